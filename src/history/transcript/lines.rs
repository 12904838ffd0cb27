//! Lines of a log that keep their numbers.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use tftriage_grammar::Line;

use crate::redact::Redactor;

#[derive(Default, Serialize, Deserialize)]
pub struct Lines {
    /// Each line ends in a line feed.
    text: String,
    /// Runs of consecutive numbers: the first, and how many there are.
    numbers: Vec<[usize; 2]>,
}

impl Lines {
    pub fn with_capacity(bytes: usize) -> Self {
        Self { text: String::with_capacity(bytes), numbers: Vec::new() }
    }

    pub fn push(&mut self, number: usize, text: &str) {
        let text = if memchr::memchr(b'\n', text.as_bytes()).is_some() { &text.replace('\n', " ") } else { text };
        self.text.push_str(text);
        self.text.push('\n');
        match self.numbers.last_mut() {
            Some([first, count]) if *first + *count == number => *count += 1,
            _ => self.numbers.push([number, 1]),
        }
    }

    /// Tells whether anything was masked.
    pub fn redact(&mut self, redactor: &mut Redactor) -> bool {
        let Cow::Owned(redacted) = redactor.text(&self.text) else { return false };
        self.text = redacted;
        true
    }

    pub fn iter(&self) -> impl Iterator<Item = Line<'_>> {
        let numbers = self.numbers.iter().flat_map(|&[first, count]| first..first.saturating_add(count));
        let mut start = 0;
        numbers.zip(memchr::memchr_iter(b'\n', self.text.as_bytes())).map(move |(number, end)| {
            let text = &self.text[std::mem::replace(&mut start, end + 1)..end];
            Line { number, text }
        })
    }
}

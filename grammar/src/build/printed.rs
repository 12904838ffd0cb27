//! Adds a run of lines that are exactly as Terraform printed them, and keeps their text with one copy.

use std::str::Utf8Error;

use super::TreeBuilder;
use crate::context::era::{self, Era};
use crate::model::tree::{LineData, Tag};
use crate::syntax::printed::Window;
use crate::{Kind, Line, limits};

const LONGEST_RUN: usize = 64 << 10;

pub struct Run<'a> {
    /// The text after it.
    pub rest: &'a str,
    /// The releases that print what it holds.
    pub era: Era,
}

impl TreeBuilder {
    /// Takes lines from the start of `text` for as long as none needs judgement, and counts them in `number`.
    #[inline(never)]
    pub fn printed_lines<'a>(&mut self, text: &'a str, number: &mut usize) -> Run<'a> {
        let mut run = Run { rest: text, era: era::ANY };
        if !self.is_sound() || u32::try_from(*number + LONGEST_RUN).is_err() {
            return run;
        }
        let (bytes, start) = (&text.as_bytes()[..text.len().min(LONGEST_RUN)], self.tree.text.len());
        let (mut at, mut latest) = (0, *number as u32);
        while let Some(window) = bytes.get(at..).and_then(|rest| Window::new(rest, (start + at) as u32))
            && let Some(length) = self.printed_line(window, latest + 1, &mut run.era)
        {
            (at, latest) = (at + length + 1, latest + 1);
        }
        self.tree.text.push_str(&text[..at]);
        (run.rest, *number) = (&text[at..], latest as usize);
        run
    }

    /// The same for one line that was cut out of its wrapper.
    pub fn printed_line_alone(&mut self, line: Line<'_>) -> Option<Run<'static>> {
        const BLANKS: Result<&str, Utf8Error> = str::from_utf8(&[b' '; Window::BYTES]);
        if line.text.len() >= Window::BYTES || line.number == 0 {
            return None;
        }
        let mut padded = std::mem::take(&mut self.padded);
        padded.clear();
        padded.push_str(line.text);
        padded.push('\n');
        padded.push_str(BLANKS.unwrap_or_default());
        let run = self.printed_lines(&padded[..Window::BYTES], &mut (line.number - 1));
        let taken = (run.rest.len() < Window::BYTES).then_some(Run { rest: "", ..run });
        self.padded = padded;
        taken
    }

    /// Whether nothing is open or missing, so that a `}` ends the resource.
    #[inline(always)]
    pub fn is_whole(&self) -> bool {
        self.open.is_empty() && self.is_sound()
    }

    /// Whether brackets alone give the structure, and the longest run would still leave it under its size limit.
    #[inline(always)]
    fn is_sound(&self) -> bool {
        /// The most memory that one byte of text can come to, in lines of a few bytes each.
        const GROWTH: usize = 32;
        let has_room = self.tree.bytes() + GROWTH * LONGEST_RUN < limits::RESOURCE_BYTES;
        has_room && !self.went_too_deep && !self.has_gaps && !self.is_in_heredoc()
    }

    /// Keeps a line whose text follows with the whole run's.
    #[inline(always)]
    pub(super) fn keep_printed(&mut self, window: Window<'_>, number: u32, length: usize) {
        self.tree.lines.push(LineData { number, text: window.span(0, length) });
    }

    /// Returns the line's length, or `None` with nothing changed.
    #[inline(always)]
    fn printed_line(&mut self, window: Window<'_>, number: u32, era: &mut Era) -> Option<usize> {
        let head = window.head()?;
        let (index, tail) = if let Some((name, value, end)) = window.member(head.column) {
            let is_in_place = match (self.inside(), name.tag == Tag::Absent) {
                (Some(Kind::List | Kind::JsonEncode), false) => false,
                (Some(Kind::Map), false) => value.kind != Kind::Block,
                (Some(Kind::Map), true) if matches!(value.slot.tag, Tag::Plain | Tag::Text) => false,
                (_, is_element) => !is_element || head.column >= 8,
            };
            if !is_in_place || (value.opens && self.open.len() >= limits::NESTING) {
                return None;
            }
            let is_unknown_block = value.kind == Kind::Block && !value.opens;
            if window.ends_at(end) {
                if is_unknown_block {
                    *era = era.and(era::UNKNOWN_BLOCKS);
                }
                self.keep_printed(window, number, end);
                self.start(name, head.sign, value, head.column);
                return Some(end);
            }
            let tail = window.tail(end).filter(|_| self.open.len() + 1 < limits::NESTING && !is_unknown_block)?;
            self.keep_printed(window, number, tail.length);
            (self.start(name, head.sign, value, head.column), tail)
        } else if let Some(bracket) = window.closer(head.column) {
            let node = self.open.last().filter(|frame| frame.is_closed_by(bracket))?.node;
            let tail = window.tail(head.column + 1)?;
            self.keep_printed(window, number, tail.length);
            self.close_to(self.open.len() - 1);
            self.latest = Some(node);
            (node, tail)
        } else {
            let (hidden, length) = window.hidden(head)?;
            self.keep_printed(window, number, length);
            self.hidden(hidden);
            *era = era.and(era::HIDDEN_COUNTS);
            return Some(length);
        };
        self.conclude(index, tail.second, tail.marker, head.column);
        Some(tail.length)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::{entry::entry, whole};

    const PARENTS: [&str; 5] = ["a = 1", "a {", "a = {", "a = [", "a = jsonencode("];
    const SIGNS: [&str; 5] = ["  ", "+ ", "- ", "~ ", "! "];
    const NAMES: [&str; 9] = ["", "b = ", "B-2    = ", "b ", "\"é c\" = ", "\"b\\n\" = ", "-b = ", "b.c = ", "true "];
    #[rustfmt::skip]
    const VALUES: [&str; 21] = [
        "\"x\"", "\"\"", "\"é\"", "\"x", "\"0123456789012345678901234567890123456789012345678\"", "12", "-1", "1.5", "null", "true",
        "false", "(known after apply)", "(sensitive value)", "{", "{}", "[", "[]", "jsonencode(", "}", "]", ")",
    ];
    const TAILS: [&str; 8] =
        ["", ",", " -> null", " -> \"y\",", " -> {", " -> []", " # forces replacement", " -> 2, # forces replacement"];

    #[test]
    fn the_grammar_takes_each_printed_line_to_mean_the_same() {
        let mut taken = 0;
        let starts = SIGNS.iter().flat_map(|sign| NAMES.map(|name| format!("          {sign}{name}")));
        let lines = starts.flat_map(|start| VALUES.map(|value| TAILS.map(|tail| format!("{start}{value}{tail}"))));
        for (text, parent) in lines.flatten().flat_map(|text| PARENTS.map(|parent| (text.clone(), parent))) {
            let [mut printed, mut grammar] = [(); 2].map(|()| {
                let mut tree = TreeBuilder::default();
                add_by_grammar(&mut tree, &format!("      ~ {parent}"));
                tree
            });
            if printed.printed_line_alone(Line { number: 1, text: &text }).is_some() {
                add_by_grammar(&mut grammar, &text);
                assert_eq!(printed.inside(), grammar.inside(), "{text} in {parent}");
                assert_eq!(printed.finish(None), grammar.finish(None), "{text} in {parent}");
                taken += 1;
            }
        }
        assert!(taken > 5000, "{taken}");
    }

    fn add_by_grammar(tree: &mut TreeBuilder, text: &str) {
        tree.line(Line { number: 1, text });
        tree.entry(&whole(entry(text)).unwrap_or_else(|| panic!("{text}")));
    }
}

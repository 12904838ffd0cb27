//! Masks secrets, account ids and e-mail addresses, so that a text can be posted and still diagnoses the same.
//!
//! `sieve` picks the lines worth reading, and `plain` takes away their colour and escapes. `shapes` finds what is secret
//! by its form, `attributes` what is secret by its name, and `blocks` follows values over several lines. `placeholders`
//! numbers what they find, and knows it again where it recurs. Nothing but the masked spans changes, so lines keep their
//! numbers.
//!
//! ```
//! let mut redactor = tftriage::redact::Redactor::new();
//! assert_eq!(redactor.text(r#"~ password = "old" -> "new""#), r#"~ password = "REDACTED-1" -> "REDACTED-2""#);
//! assert_eq!(redactor.text("DB_PASSWORD=new"), "DB_PASSWORD=REDACTED-2");
//! ```

mod attributes;
mod blocks;
mod names;
mod placeholders;
mod plain;
mod quoted;
mod shapes;
mod sieve;

use std::{borrow::Cow, cmp::Reverse, ops::Range};

use placeholders::Placeholders;
use plain::Plain;
use sieve::Sieve;

/// Replaces secrets with numbered placeholders. Equal values get equal placeholders for as long as it lives.
///
/// Creating one allocates nothing. It keeps hashes of the values that it has seen, not the values.
#[derive(Debug, Default)]
pub struct Redactor {
    placeholders: Placeholders,
    stream: Position,
}

impl Redactor {
    /// Starts with no placeholders.
    pub fn new() -> Self {
        Self::default()
    }

    /// Redacts a text that stands alone: a value, a line or a whole log. A key or heredoc left open ends with it.
    pub fn text<'a>(&mut self, text: &'a str) -> Cow<'a, str> {
        self.redact(text, &mut Position::default())
    }

    /// Redacts the next whole line or lines of a stream. A key or heredoc left open continues in the next call.
    pub fn lines<'a>(&mut self, lines: &'a str) -> Cow<'a, str> {
        let mut position = std::mem::take(&mut self.stream);
        let redacted = self.redact(lines, &mut position);
        self.stream = position;
        redacted
    }

    /// Reads the next whole lines of a stream only to know their secrets in later calls. It uses up no numbers.
    pub fn learn(&mut self, lines: &str) {
        let mut sieve = Sieve::new(lines);
        for line in split_lines(lines) {
            if !sieve.catches(&line) && !self.stream.is_open() {
                continue;
            }
            let line = Plain::new(&lines[line]);
            for Span { range, kind } in self.stream.spans(&line.text) {
                self.placeholders.learn(&line.text[range], kind);
            }
        }
    }

    fn redact<'a>(&mut self, text: &'a str, position: &mut Position) -> Cow<'a, str> {
        let (start, known) = (position.clone(), self.placeholders.recognisable());
        let redacted = self.pass(text, position);
        if self.placeholders.recognisable() == known {
            return redacted;
        }
        // A value may occur before the line that shows it to be a secret.
        *position = start;
        self.pass(text, position)
    }

    fn pass<'a>(&mut self, text: &'a str, position: &mut Position) -> Cow<'a, str> {
        let (mut redacted, mut copied) = (String::new(), 0);
        let mut sieve = Sieve::new(text);
        for range in split_lines(text) {
            let is_suspicious = sieve.catches(&range) || position.is_open();
            if !is_suspicious && self.placeholders.recognisable() == 0 {
                if sieve.is_done() {
                    break;
                }
                continue;
            }
            let (start, line) = (range.start, Plain::new(&text[range]));
            let mut spans = if is_suspicious { position.spans(&line.text) } else { Vec::new() };
            self.placeholders.find_again(&line.text, &mut spans);
            for Span { range, kind } in merged(spans) {
                let Some(placeholder) = self.placeholders.of(&line.text[range.clone()], kind) else { continue };
                let original = line.original(range);
                redacted += &text[copied..start + original.start];
                redacted += &placeholder;
                copied = start + original.end;
            }
        }
        if copied == 0 { text.into() } else { (redacted + &text[copied..]).into() }
    }
}

/// What earlier lines have left open.
#[derive(Debug, Clone, Default)]
struct Position {
    key: blocks::PrivateKey,
    attributes: attributes::Attributes,
}

impl Position {
    fn is_open(&self) -> bool {
        self.key.is_open() || self.attributes.is_open()
    }

    /// What the next line itself shows to be secret.
    fn spans(&mut self, line: &str) -> Vec<Span> {
        let mut spans = Vec::new();
        self.key.find(line, &mut spans);
        self.attributes.find(line, &mut spans);
        shapes::find(line, &mut spans);
        spans
    }
}

/// A part of a plain line to mask.
#[derive(Debug)]
struct Span {
    range: Range<usize>,
    kind: Kind,
}

/// The form of a placeholder. An id keeps its form, so that the ARN or path around it still reads as one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Secret,
    Email,
    Number,
    Guid,
}

impl Span {
    fn secret(range: Range<usize>) -> Self {
        Self { range, kind: Kind::Secret }
    }

    /// A secret without the white space around it, which may be the whole difference between two values.
    fn trimmed(line: &str, range: Range<usize>) -> Self {
        let text = line[range.clone()].trim_start();
        let start = range.end - text.len();
        Self::secret(start..start + text.trim_end().len())
    }
}

/// The lines that are not empty. A carriage return also ends one, so that no placeholder swallows it.
fn split_lines(text: &str) -> impl Iterator<Item = Range<usize>> {
    let ends = memchr::memchr2_iter(b'\n', b'\r', text.as_bytes()).chain([text.len()]);
    ends.scan(0, |start, end| Some(std::mem::replace(start, end + 1)..end)).filter(|line| !line.is_empty())
}

/// The spans in order, with those that overlap made one.
fn merged(mut spans: Vec<Span>) -> Vec<Span> {
    spans.retain(|span| !span.range.is_empty());
    spans.sort_by_key(|span| (span.range.start, Reverse(span.range.end), Reverse(span.kind)));
    spans.dedup_by(|later, earlier| {
        let overlaps = later.range.start < earlier.range.end;
        if overlaps && later.range.end > earlier.range.end {
            *earlier = Span::secret(earlier.range.start..later.range.end);
        }
        overlaps
    });
    spans
}

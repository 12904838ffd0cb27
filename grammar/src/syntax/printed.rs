//! The commonest lines of a resource, spelled exactly as Terraform prints them. Nine lines in ten of a plan are read
//! here. [`entry`](super::entry) is the grammar: it takes all these lines to mean the same, and reads what this refuses.

use super::scan::{self, STEP, Step};
use crate::model::tree::{Operand, Slot, Span, Tag};
use crate::{Kind, Marker, Sign};

/// Longer lines are refused. A position is then one byte, and so inside the window without a check.
const LONGEST: usize = 255;

/// A line and the text after it, with its place among the spans.
#[derive(Clone, Copy)]
pub struct Window<'a> {
    bytes: &'a [u8; LONGEST + 1 + STEP],
    start: u32,
}

/// A line up to its value.
pub struct Head {
    pub sign: Sign,
    /// Where the name, or else the value, starts.
    pub column: usize,
}

/// What follows a value or a closing bracket.
pub struct Tail {
    pub second: Option<Operand>,
    pub marker: Option<Marker>,
    /// The length of the whole line, without its `\n`.
    pub length: usize,
}

impl<'a> Window<'a> {
    /// `None` close to the end of `text`. Spans count from `start`.
    #[inline(always)]
    pub fn new(text: &'a [u8], start: u32) -> Option<Self> {
        text.first_chunk().map(|bytes| Self { bytes, start })
    }

    /// `      ~ `
    #[inline(always)]
    pub fn head(self) -> Option<Head> {
        const SIGNS: [Sign; 256] = {
            let mut signs = [Sign::Unchanged; 256];
            signs[b'+' as usize] = Sign::Add;
            signs[b'-' as usize] = Sign::Remove;
            signs[b'~' as usize] = Sign::Update;
            signs
        };
        let indent = self.after_spaces(0);
        let sign = if self.byte(indent + 1) == b' ' { SIGNS[usize::from(self.byte(indent))] } else { Sign::Unchanged };
        (indent >= 4).then_some(Head { sign, column: indent + 2 * usize::from(sign != Sign::Unchanged) })
    }

    /// `}`, `]` or `)`
    #[inline(always)]
    pub fn closer(self, at: usize) -> Option<Kind> {
        match self.byte(at) {
            b'}' => Some(Kind::Map),
            b']' => Some(Kind::List),
            b')' => Some(Kind::JsonEncode),
            _ => None,
        }
    }

    /// `ami = "a"`, `"Name" = {`, `ebs {` or `"a"`. Returns the name, the value, and where that ends.
    #[inline(always)]
    pub fn member(self, at: usize) -> Option<(Slot, Operand, usize)> {
        let (span, end) = match self.byte(at) {
            b'"' => self.string(at)?,
            b'-' => (Span::default(), at),
            _ => {
                let end = self.position(at, scan::ends_name);
                (self.span(at, end), end)
            }
        };
        let (name, next) = (Slot { tag: Tag::Plain, span }, self.after_spaces(end));
        let (name, at) = if end > at && self.after(next, b"= ").is_some() {
            (name, next + 2)
        } else if end > at && self.after(end, b" {").is_some() && self.byte(at) != b'"' {
            return Some((name, Operand::opening(Kind::Block), end + 2));
        } else {
            (Slot::ABSENT, at)
        };
        self.operand(at).map(|(operand, end)| (name, operand, end))
    }

    /// ` -> "b", # forces replacement` and the line's end.
    #[inline(always)]
    pub fn tail(self, mut at: usize) -> Option<Tail> {
        let (mut second, mut marker) = (None, None);
        if self.byte(at) != b'\n' {
            if let Some(start) = self.after(at, b" -> ") {
                (second, at) = self.operand(start).map(|(operand, end)| (Some(operand), end))?;
            }
            at += usize::from(self.byte(at) == b',');
            if self.byte(at) != b'\n' {
                (at, marker) = (self.after(at, b" # forces replacement\n")? - 1, Some(Marker::ForcesReplacement));
            }
        }
        (at <= LONGEST).then_some(Tail { second, marker, length: at })
    }

    #[inline(always)]
    fn operand(self, at: usize) -> Option<(Operand, usize)> {
        let word = |tag, end: Option<usize>| Some((Operand::leaf(Slot::of(tag)), end?));
        let collection = |kind, closer| match self.byte(at + 1) == closer {
            true => Some((Operand::empty(kind), at + 2)),
            false => Some((Operand::opening(kind), at + 1)),
        };
        match self.byte(at) {
            b'"' => self.string(at).map(|(span, end)| (Operand::leaf(Slot { tag: Tag::Plain, span }), end)),
            b'(' => word(Tag::Unknown, self.after(at, b"(known after apply)")),
            b'{' => collection(Kind::Map, b'}'),
            b'[' => collection(Kind::List, b']'),
            b'n' => word(Tag::Null, self.after(at, b"null")),
            b't' => word(Tag::True, self.after(at, b"true")),
            b'f' => word(Tag::False, self.after(at, b"false")),
            b'j' => Some((Operand::opening(Kind::JsonEncode), self.after(at, b"jsonencode(")?)),
            first => {
                let digits = at + usize::from(first == b'-');
                let end = self.position(digits, |step| !scan::within(step, b'0', b'9'));
                (end > digits).then_some((Operand::leaf(Slot { tag: Tag::Number, span: self.span(at, end) }), end))
            }
        }
    }

    /// What is between the quotes of a plain string, and where it ends.
    #[inline(always)]
    fn string(self, at: usize) -> Option<(Span, usize)> {
        let end = self.position(at + 1, scan::ends_plain_text);
        (self.byte(end) == b'"').then_some((self.span(at + 1, end), end + 1))
    }

    #[inline(always)]
    fn after_spaces(self, at: usize) -> usize {
        self.position(at, |step| !scan::one_of(step, b" "))
    }

    #[inline(always)]
    fn after<const N: usize>(self, at: usize, words: &[u8; N]) -> Option<usize> {
        self.step(at).starts_with(words).then_some(at + N)
    }

    #[inline(always)]
    fn position(self, mut at: usize, test: impl Fn(Step) -> Step) -> usize {
        loop {
            let length = scan::position_in_step(self.step(at), &test);
            at += length;
            if length < STEP || at > LONGEST {
                return at;
            }
        }
    }

    /// Past [`LONGEST`] this gives the wrong bytes, but positions only grow, so `tail` refuses the line.
    #[inline(always)]
    fn step(self, at: usize) -> &'a [u8; STEP] {
        self.bytes[at & LONGEST..].first_chunk().unwrap_or(&[0; STEP])
    }

    #[inline(always)]
    fn byte(self, at: usize) -> u8 {
        self.step(at)[0]
    }

    #[inline(always)]
    pub fn span(self, start: usize, end: usize) -> Span {
        Span { start: self.start + start as u32, end: self.start + end as u32 }
    }
}

//! The commonest lines of a plan, spelled exactly as Terraform prints them. The other modules here are the grammar: it
//! takes all these lines to mean the same, and reads what this refuses.

use std::hint::select_unpredictable;

use super::scan::{self, STEP, Step};
use crate::model::tree::{Operand, SHORT, Slot, Span, Tag};
use crate::{Action, Hidden, Kind, Marker, ReplaceOrder, Sign};

/// Longer lines are refused. A position is then one byte, and so inside the window without a check.
const LONGEST: usize = 255;

/// A line and the text after it, with its place among the spans.
#[derive(Clone, Copy)]
pub struct Window<'a> {
    bytes: &'a [u8; Window::BYTES],
    start: u32,
}

/// `  # module.a["b"].aws_x.y[0] will be created`
pub struct Header<'a> {
    pub line: &'a str,
    pub address: &'a str,
    pub resource_type: &'a str,
    pub name: &'a str,
    pub action: Action,
}

/// A line up to its value.
#[derive(Clone, Copy)]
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

/// The header of a managed resource. Returns the text after it.
#[inline(always)]
pub fn header(text: &str) -> Option<(&str, Header<'_>)> {
    const START: &[u8; 4] = b"  # ";
    let line = Window::new(text.as_bytes(), 0)?;
    let [at, type_end, name_end, end] = line.address(line.after(0, START)?)?;
    let (length, action) = (line.after(end, b" will be created").zip(Some(Action::Create)))
        .or_else(|| line.after(end, b" will be destroyed").zip(Some(Action::Delete)))
        .or_else(|| line.after(end, b" will be updated in-place").zip(Some(Action::Update)))
        .or_else(|| line.after(end, b" must be replaced").zip(Some(Action::Replace)))?;
    // A type with no underscore may be a word such as `data`, or may have lost its underscores to Markdown.
    let underscore = scan::position_in_step(line.step(at), |step| scan::one_of(step, b"_"));
    (line.ends_at(length) && underscore < STEP.min(type_end - at)).then_some(())?;
    let (address, resource_type, name) = (&text[START.len()..end], &text[at..type_end], &text[type_end + 1..name_end]);
    Some((&text[length + 1..], Header { line: &text[..length], address, resource_type, name, action }))
}

/// `-/+ resource "aws_x" "y" {`. Returns the line's length, and the order that its sign gives.
#[inline(always)]
pub fn opening(text: &str) -> Option<(usize, Option<ReplaceOrder>)> {
    let line = Window::new(text.as_bytes(), 0)?;
    let order = match line.step(0)[..3] {
        [b' ', b' ', b'+' | b'-' | b'~'] => None,
        [b'-', b'/', b'+'] => Some(ReplaceOrder::DeleteFirst),
        [b'+', b'/', b'-'] => Some(ReplaceOrder::CreateFirst),
        _ => return None,
    };
    let label = |at| line.position(at, |step| scan::ends_plain_text(step) | scan::one_of(step, b"["));
    let labels_end = label(line.after(label(line.after(3, b" resource \"")?), b"\" \"")?);
    line.after(labels_end, b"\" {").filter(|&end| line.ends_at(end)).map(|length| (length, order))
}

/// `aws_x.y: Refreshing state... [id=a]`. Returns the text after it.
#[inline(always)]
pub fn refresh(text: &str) -> Option<&str> {
    let line = Window::new(text.as_bytes(), 0)?;
    let [.., end] = line.address(0)?;
    let id = line.after(end, b": Refreshing state... [id=")?;
    let end = line.position(id, |step| scan::ends_plain_text(step) | scan::one_of(step, b" ["));
    line.ends_at(end).then(|| &text[end + 1..])
}

impl<'a> Window<'a> {
    pub const BYTES: usize = LONGEST + 1 + STEP;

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
        // Signs come in no order that a processor could guess, so they are read without a branch.
        let sign = SIGNS[usize::from(select_unpredictable(self.byte(indent + 1) == b' ', self.byte(indent), 0))];
        let column = indent + 2 * usize::from(sign != Sign::Unchanged);
        (column >= 4).then_some(Head { sign, column })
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
        let (name, end) = match self.byte(at) {
            b'"' => self.string(at)?,
            b'}' | b']' | b')' | b'#' => return None,
            b'-' => (Slot::ABSENT, at),
            _ => {
                let end = self.position(at, scan::ends_name);
                (self.plain(at, end), end)
            }
        };
        let next = self.after_spaces(end);
        let (name, at) = if end > at && self.after(next, b"= ").is_some() {
            (name, next + 2)
        } else if end > at && self.after(end, b" {").is_some() && self.byte(at) != b'"' {
            return Some((name, Operand::opening(Kind::Block), end + 2));
        } else if let Some(end) = self.after(end, b" (known after apply)").filter(|_| end > at && self.byte(at) != b'"')
        {
            return Some((name, Operand { kind: Kind::Block, ..Operand::leaf(Slot::of(Tag::Unknown)) }, end));
        } else {
            (Slot::ABSENT, at)
        };
        self.operand(at).map(|(operand, end)| (name, operand, end))
    }

    /// A line of a heredoc whose text starts in `column`, and is not blank. Returns its sign and its length.
    #[inline(always)]
    pub fn heredoc_line(self, column: usize) -> Option<(u8, usize)> {
        let (indent, sign) = (self.after_spaces(0), self.byte(column - 2));
        let is_laid_out = indent >= column - 2 && matches!(sign, b' ' | b'+' | b'-') && self.byte(column - 1) == b' ';
        let end = self.position(column, scan::controls);
        (is_laid_out && end > indent && self.ends_at(end)).then_some((sign, end))
    }

    /// `# (3 unchanged blocks hidden)`. Returns the line's length too.
    #[inline(never)]
    pub fn hidden(self, head: Head) -> Option<(Hidden, usize)> {
        let start = self.after(head.column, b"# (").filter(|_| head.sign == Sign::Unchanged)?;
        let end = self.after_digits(start).filter(|&end| end - start < 5)?;
        let count = (start..end).fold(0, |count, at| count * 10 + u16::from(self.byte(at) & 0xf));
        let (what, none) = (self.after(end, b" unchanged ")?, Hidden::default());
        let (end, hidden) = (self.after(what, b"attribute").map(|end| (end, Hidden { attributes: count, ..none })))
            .or_else(|| self.after(what, b"block").map(|end| (end, Hidden { blocks: count, ..none })))
            .or_else(|| self.after(what, b"element").map(|end| (end, Hidden { elements: count, ..none })))?;
        let end = self.after(end + usize::from(self.byte(end) == b's'), b" hidden)")?;
        self.ends_at(end).then_some((hidden, end))
    }

    #[inline(always)]
    pub fn ends_at(self, at: usize) -> bool {
        self.byte(at) == b'\n' && at <= LONGEST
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
            b'"' => self.string(at).map(|(slot, end)| (Operand::leaf(slot), end)),
            b'(' => word(Tag::Unknown, self.after(at, b"(known after apply)"))
                .or_else(|| word(Tag::Sensitive, self.after(at, b"(sensitive value)"))),
            b'{' => collection(Kind::Map, b'}'),
            b'[' => collection(Kind::List, b']'),
            b'n' => word(Tag::Null, self.after(at, b"null")),
            b't' => word(Tag::True, self.after(at, b"true")),
            b'f' => word(Tag::False, self.after(at, b"false")),
            b'j' => Some((Operand::opening(Kind::JsonEncode), self.after(at, b"jsonencode(")?)),
            first => {
                let end = self.after_digits(at + usize::from(first == b'-'))?;
                Some((Operand::leaf(Slot { tag: Tag::Number, span: self.span(at, end) }), end))
            }
        }
    }

    /// A string with no escapes, and where it ends.
    #[inline(always)]
    fn string(self, at: usize) -> Option<(Slot, usize)> {
        let end = self.position(at + 1, scan::ends_plain_text);
        if self.byte(end) == b'"' {
            return Some((self.plain(at + 1, end), end + 1));
        }
        self.closing_quote(end).map(|end| (Slot { tag: Tag::Text, span: self.span(at + 1, end) }, end + 1))
    }

    #[inline(always)]
    fn plain(self, start: usize, end: usize) -> Slot {
        Slot { tag: if end - start <= SHORT { Tag::Plain } else { Tag::Text }, span: self.span(start, end) }
    }

    #[cold]
    fn closing_quote(self, at: usize) -> Option<usize> {
        Some(self.position(at, scan::ends_literal_text)).filter(|&end| self.byte(end) == b'"')
    }

    /// `module.a.aws_x.y[0]`. Returns where its type starts, and where the type, the name and all of it end.
    #[inline(never)]
    fn address(self, mut at: usize) -> Option<[usize; 4]> {
        loop {
            let call = self.after(at, b"module.");
            let type_end = call.map_or_else(|| self.position(at, scan::ends_name), |call| call - 1);
            let (name_end, end) = self.instance(self.after(type_end, b".").filter(|_| type_end > at)?)?;
            match call {
                Some(_) => at = self.after(end, b".")?,
                None => return Some([at, type_end, name_end, end]),
            }
        }
    }

    /// `y`, `y[0]` or `y["a"]`. Returns the end of the name, and of all.
    #[inline(always)]
    fn instance(self, at: usize) -> Option<(usize, usize)> {
        let name_end = Some(self.position(at, scan::ends_name)).filter(|&end| end > at && end <= LONGEST)?;
        let end = if let Some(key) = self.after(name_end, b"[\"") {
            self.after(self.position(key, |step| scan::ends_plain_text(step) | scan::one_of(step, b"[")), b"\"]")?
        } else if let Some(index) = self.after(name_end, b"[") {
            self.after(self.after_digits(index).filter(|&end| end < index + 20)?, b"]")?
        } else {
            name_end
        };
        Some((name_end, end))
    }

    /// `None` if there are none.
    #[inline(always)]
    fn after_digits(self, at: usize) -> Option<usize> {
        Some(self.position(at, |step| !scan::within(step, b'0', b'9'))).filter(|&end| end > at)
    }

    #[inline(always)]
    fn after_spaces(self, mut at: usize) -> usize {
        loop {
            let spaces = scan::spaces_in_half(self.step(at));
            at += spaces;
            if spaces < STEP / 2 || at > LONGEST {
                return at;
            }
        }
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

    /// Past [`LONGEST`] this gives the wrong bytes, but positions only grow, so the line is refused at its end.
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

//! Adds a run of lines that are exactly as Terraform printed them, and keeps their text with one copy.

use super::TreeBuilder;
use crate::model::tree::{LineData, Tag};
use crate::syntax::printed::Window;
use crate::{Kind, limits};

impl TreeBuilder {
    /// Takes lines from the start of `text` for as long as none needs judgement. Returns the rest, and counts the
    /// lines in `number`.
    pub fn printed_lines<'a>(&mut self, text: &'a str, number: &mut usize) -> &'a str {
        /// The most memory that one byte of text can come to, in lines of a few bytes each.
        const GROWTH: usize = 32;
        if self.went_too_deep || self.has_gaps || self.is_in_heredoc() {
            return text;
        }
        let room = limits::RESOURCE_BYTES.saturating_sub(self.bytes()) / GROWTH;
        let (bytes, start) = (&text.as_bytes()[..text.len().min(room)], self.tree.text.len());
        let (mut at, mut latest) = (0, *number);
        while let Some(window) = bytes.get(at..).and_then(|rest| Window::new(rest, (start + at) as u32))
            && let Some(length) = self.printed_line(window, u32::try_from(latest + 1).unwrap_or(u32::MAX))
        {
            (at, latest) = (at + length + 1, latest + 1);
        }
        let (taken, rest) = text.split_at(at);
        self.tree.text.push_str(taken);
        *number = latest;
        rest
    }

    /// Returns the line's length, or `None` with nothing changed.
    #[inline(always)]
    fn printed_line(&mut self, window: Window<'_>, number: u32) -> Option<usize> {
        let head = window.head()?;
        let (index, tail) = if let Some(bracket) = window.closer(head.column) {
            let node = self.open.last().filter(|frame| frame.is_closed_by(bracket))?.node;
            let tail = window.tail(head.column + 1)?;
            self.tree.lines.push(LineData { number, text: window.span(0, tail.length) });
            self.close_to(self.open.len() - 1);
            self.latest = Some(node);
            (node, tail)
        } else {
            let (name, value, end) = window.member(head.column)?;
            let is_in_place = match (self.inside(), name.tag == Tag::Absent) {
                (Some(Kind::List | Kind::JsonEncode), false) => false,
                (Some(Kind::Map), false) => value.kind != Kind::Block,
                (Some(Kind::Map), true) if value.slot.tag == Tag::Plain => false,
                (_, is_element) => !is_element || head.column >= 8,
            };
            let tail = window.tail(end).filter(|_| is_in_place && self.open.len() + 1 < limits::NESTING)?;
            self.tree.lines.push(LineData { number, text: window.span(0, tail.length) });
            (self.start(name, head.sign, value, head.column), tail)
        };
        self.conclude(index, tail.second, tail.marker, head.column);
        Some(tail.length)
    }
}

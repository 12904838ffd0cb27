//! Prints a [`Report`](crate::triage::Report). JSON needs no code here, since a report serialises itself.

pub(crate) mod document;
pub(crate) mod lookup;
pub mod markdown;
pub(crate) mod outline;
mod redacted;
pub(crate) mod sarif;
pub mod text;
pub(crate) mod upgrade;

use std::borrow::Cow;

pub(crate) use crate::lookup::wording;
pub use crate::triage::is_code;

/// Text that is safe in a terminal: control characters other than the line feed, and those that reorder text, become `?`.
pub fn printable(text: &str) -> Cow<'_, str> {
    let is_unsafe =
        |c: char| c.is_control() && c != '\n' || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if text.contains(is_unsafe) { text.replace('\t', " ").replace(is_unsafe, "?").into() } else { text.into() }
}

//! JSON's punctuation and escapes, written straight into a buffer.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::ser::{Formatter, Serializer};

use crate::model::tree::SHORT;
use crate::syntax::scan::{self, STEP, Step};

/// JSON text in the making. Members are each followed by a comma, and [`Json::close`] takes back the last.
#[derive(Default)]
pub struct Json(pub Vec<u8>);

impl Json {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    #[inline(always)]
    pub fn raw(&mut self, text: &str) -> &mut Self {
        self.0.extend_from_slice(text.as_bytes());
        self
    }

    #[inline(always)]
    pub fn close(&mut self, bracket: u8) -> &mut Self {
        match self.0.last_mut() {
            Some(last @ b',') => *last = bracket,
            _ => self.0.push(bracket),
        }
        self
    }

    pub fn string(&mut self, text: &str) -> &mut Self {
        self.raw("\"");
        self.escape_all(text.as_bytes());
        self.raw("\"")
    }

    /// Writes the first `length` bytes of `text` as a string, and then `after`. It is quickest if the text goes on.
    #[inline(never)]
    pub fn string_from(&mut self, text: &[u8], length: usize, after: u8) {
        self.raw("\"").escape_start(text, length);
        self.0.extend_from_slice(&[b'"', after]);
    }

    /// The same for a short text that needs no escape.
    #[inline(always)]
    pub fn plain_string_from(&mut self, text: &[u8; SHORT], length: usize, after: u8) {
        let start = self.0.len();
        self.0.extend_from_slice(&[b'"'; SHORT + 3]);
        let written = &mut self.0[start..][..SHORT + 3];
        written[1..=SHORT].copy_from_slice(text);
        written[length + 1..length + 3].copy_from_slice(&[b'"', after]);
        self.0.truncate(start + length + 3);
    }

    /// Writes one of our own words as a string.
    pub fn word(&mut self, word: &'static str) -> &mut Self {
        self.raw("\"").raw(word).raw("\"")
    }

    /// Makes a string of the JSON that was written since it had this length.
    pub fn quote_from(&mut self, length: usize) {
        let end = self.0.len();
        // The quoted text is made after the other, with room for a whole step to be read and written anywhere.
        let mut to = end + STEP;
        self.0.resize(to + 2 * (end - length) + STEP + 2, b'"');
        let (inner, quoted) = self.0.split_at_mut(to);
        let (mut from, start) = (length, std::mem::replace(&mut to, 1));
        while let Some(step) = inner[from..].first_chunk::<STEP>().filter(|_| from < end) {
            let plain = scan::position_in_step(step, |step| scan::one_of(step, b"\"\\")).min(end - from);
            quoted[to..][..STEP].copy_from_slice(step);
            (from, to) = (from + plain, to + plain);
            if plain < STEP && from < end {
                quoted[to..][..2].copy_from_slice(&[b'\\', step[plain]]);
                (from, to) = (from + 1, to + 2);
            }
        }
        quoted[to] = b'"';
        self.0.copy_within(start..=start + to, length);
        self.0.truncate(length + to + 1);
    }

    #[inline(always)]
    pub fn optional(&mut self, text: Option<&str>) -> &mut Self {
        match text {
            Some(text) => self.string(text),
            None => self.raw("null"),
        }
    }

    pub fn strings(&mut self, texts: &[&str]) -> &mut Self {
        self.raw("[");
        for text in texts {
            self.string(text).raw(",");
        }
        self.close(b']')
    }

    #[inline(always)]
    pub fn boolean(&mut self, value: bool) -> &mut Self {
        if value { self.raw("true") } else { self.raw("false") }
    }

    /// Writes a value that holds no text.
    pub fn numbers(&mut self, value: &impl Serialize) -> &mut Self {
        // Writing to memory cannot fail.
        let _ = serde_json::to_writer(&mut self.0, value);
        self
    }

    fn escape_start(&mut self, mut text: &[u8], mut length: usize) {
        while length > 0 {
            let Some(step) = text.first_chunk() else { return self.escape_all(&text[..length]) };
            let (start, mut taken) = (self.0.len(), scan::position_in_step(step, may_need_escape).min(length));
            self.0.extend_from_slice(step);
            self.0.truncate(start + taken);
            if taken < length.min(STEP) {
                taken += self.escape_first(&text[taken..length]);
            }
            (text, length) = (&text[taken..], length - taken);
        }
    }

    #[inline(always)]
    fn escape_all(&mut self, mut text: &[u8]) {
        loop {
            let (plain, rest) = text.split_at(scan::position(text, may_need_escape));
            self.0.extend_from_slice(plain);
            if rest.is_empty() {
                return;
            }
            text = &rest[self.escape_first(rest)..];
        }
    }

    /// Returns how many bytes it took.
    #[inline(always)]
    fn escape_first(&mut self, text: &[u8]) -> usize {
        let letter = match *text {
            [byte @ (b'"' | b'\\'), ..] => byte,
            [b'\n', ..] => b'n',
            _ => return self.escape_rarer(text),
        };
        self.0.extend_from_slice(&[b'\\', letter]);
        1
    }

    #[cold]
    fn escape_rarer(&mut self, text: &[u8]) -> usize {
        let (written, taken) = match *text {
            [b'\t', ..] => (b"\\t".to_vec(), 1),
            [b'\r', ..] => (b"\\r".to_vec(), 1),
            [0x08, ..] => (b"\\b".to_vec(), 1),
            [0x0c, ..] => (b"\\f".to_vec(), 1),
            [0xc2, code @ ..0xa0, ..] => (format!("\\u{code:04x}").into_bytes(), 2),
            [code @ ..0x80, ..] => (format!("\\u{code:04x}").into_bytes(), 1),
            _ => (text[..1].to_vec(), 1),
        };
        self.0.extend(written);
        taken
    }
}

/// What JSON must escape, and the control characters that it allows. Those past ASCII start with `0xc2`.
#[inline(always)]
fn may_need_escape(step: Step) -> Step {
    scan::ends_literal_text(step) | scan::one_of(step, b"\x7f\xc2")
}

pub fn serialize(out: &mut impl Write, value: &impl Serialize) -> io::Result<()> {
    Ok(value.serialize(&mut Serializer::with_formatter(out, NoControls))?)
}

/// Also escapes the control characters that JSON allows.
struct NoControls;

impl Formatter for NoControls {
    fn write_string_fragment<W: ?Sized + Write>(&mut self, out: &mut W, fragment: &str) -> io::Result<()> {
        if scan::position(fragment.as_bytes(), may_need_escape) == fragment.len() {
            return out.write_all(fragment.as_bytes());
        }
        let mut json = Json::default();
        json.escape_all(fragment.as_bytes());
        out.write_all(&json.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_character_is_read_back_from_every_place_and_no_control_is_left() {
        for character in ('\0'..'\u{101}').chain(['│', '😀']) {
            for before in [0, 5, 30, 31, 32, 33, 70] {
                let text = format!("{}{character}z", "a".repeat(before));
                let mut json = Json::default();
                json.raw("[").string(&text).raw(",");
                json.string_from(text.as_bytes(), text.len(), b',');
                json.string_from(format!("{text}{:40}", '"').as_bytes(), text.len(), b']');
                assert_eq!(serde_json::from_slice::<[String; 3]>(&json.0).unwrap(), [text.as_str(); 3]);
                assert!(!String::from_utf8(json.0).unwrap().contains(char::is_control), "{text:?}");
            }
        }
    }
}

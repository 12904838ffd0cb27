//! JSON's punctuation and escapes, written straight into a buffer.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::ser::{Formatter, Serializer};

use crate::model::tree::SHORT;
use crate::syntax::scan::{self, STEP, Step};

/// JSON text in the making. Members are each followed by a comma, and [`Json::close`] takes back the last.
#[derive(Default)]
pub struct Json {
    /// The text, and room after it. A copy of fixed size can go there, and then count for less.
    buffer: Vec<u8>,
    length: usize,
}

impl Json {
    pub fn bytes(&self) -> &[u8] {
        &self.buffer[..self.length]
    }

    pub fn len(&self) -> usize {
        self.length
    }

    pub fn truncate(&mut self, length: usize) {
        self.length = self.length.min(length);
    }

    #[inline(always)]
    pub fn raw(&mut self, text: &str) -> &mut Self {
        self.append(text.as_bytes())
    }

    #[inline(always)]
    pub fn close(&mut self, bracket: u8) -> &mut Self {
        self.length -= usize::from(self.buffer.get(self.length.wrapping_sub(1)) == Some(&b','));
        self.append(&[bracket])
    }

    pub fn string(&mut self, text: &str) -> &mut Self {
        if scan::position(text.as_bytes(), scan::ends_plain_text) == text.len() {
            return self.word(text);
        }
        self.raw("\"").escape_all(text.as_bytes());
        self.raw("\"")
    }

    /// Writes the first `length` bytes of `text` as a string, and then `after`. It is quickest if the text goes on.
    #[inline(never)]
    pub fn string_from(&mut self, mut text: &[u8], mut length: usize, after: u8) {
        self.raw("\"");
        while length > 0
            && let Some(step) = text.first_chunk()
        {
            let mut taken = scan::position_in_step(step, may_need_escape).min(length);
            self.room(STEP).copy_from_slice(step);
            self.length += taken;
            if taken < length.min(STEP) {
                taken += self.escape_first(&text[taken..length]);
            }
            (text, length) = (&text[taken..], length - taken);
        }
        if length > 0 {
            self.escape_all(&text[..length]);
        }
        self.append(&[b'"', after]);
    }

    /// The same for a short text that needs no escape.
    #[inline(always)]
    pub fn plain_string_from(&mut self, text: &[u8; SHORT], length: usize, after: u8) {
        // The remainder changes nothing, but shows the compiler that all of this is inside the room.
        const MOST: usize = SHORT.next_power_of_two();
        let (start, length) = (self.length, length % MOST);
        let room = self.room(MOST + 2);
        room[0] = b'"';
        room[1..=SHORT].copy_from_slice(text);
        room[length + 1..length + 3].copy_from_slice(&[b'"', after]);
        self.length = start + length + 3;
    }

    /// Writes text that needs no escape, such as one of our own words, as a string.
    #[inline(always)]
    pub fn word(&mut self, word: &str) -> &mut Self {
        let (start, room) = (self.length, self.room(word.len() + 2));
        (room[0], room[word.len() + 1]) = (b'"', b'"');
        room[1..=word.len()].copy_from_slice(word.as_bytes());
        self.length = start + word.len() + 2;
        self
    }

    /// Makes a string of the JSON that was written since it had this length.
    pub fn quote_from(&mut self, length: usize) {
        // The quoted text is made after the other, with room for a whole step to be read and written anywhere.
        let (end, start) = (self.length, self.length + STEP);
        self.room(2 * (end - length + STEP + 1));
        let (inner, quoted) = self.buffer.split_at_mut(start);
        let (mut from, mut to) = (length, 1);
        while let Some(step) = inner[from..].first_chunk::<STEP>().filter(|_| from < end) {
            let plain = scan::position_in_step(step, |step| scan::one_of(step, b"\"\\")).min(end - from);
            quoted[to..][..STEP].copy_from_slice(step);
            (from, to) = (from + plain, to + plain);
            if plain < STEP && from < end {
                quoted[to..][..2].copy_from_slice(&[b'\\', step[plain]]);
                (from, to) = (from + 1, to + 2);
            }
        }
        (quoted[0], quoted[to]) = (b'"', b'"');
        self.buffer.copy_within(start..=start + to, length);
        self.length = length + to + 1;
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
        let _ = serde_json::to_writer(&mut *self, value);
        self
    }

    #[inline(always)]
    fn append(&mut self, bytes: &[u8]) -> &mut Self {
        let end = self.length + bytes.len();
        self.room(bytes.len()).copy_from_slice(bytes);
        self.length = end;
        self
    }

    #[inline(always)]
    fn room(&mut self, bytes: usize) -> &mut [u8] {
        let (start, end) = (self.length, self.length + bytes);
        if start <= end && end <= self.buffer.len() {
            &mut self.buffer[start..end]
        } else {
            &mut self.grow(bytes)[..bytes]
        }
    }

    /// Returns the room after the text.
    #[cold]
    #[inline(never)]
    fn grow(&mut self, bytes: usize) -> &mut [u8] {
        self.buffer.resize(self.length + bytes + (4 << 10), 0);
        &mut self.buffer[self.length..]
    }

    #[inline(always)]
    fn escape_all(&mut self, mut text: &[u8]) {
        loop {
            let (plain, rest) = text.split_at(scan::position(text, may_need_escape));
            self.append(plain);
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
        self.append(&[b'\\', letter]);
        1
    }

    #[inline(never)]
    fn escape_rarer(&mut self, text: &[u8]) -> usize {
        let start = text[..text.len().min(4)].utf8_chunks().next().map_or("", |chunk| chunk.valid());
        let character = start.chars().next().unwrap_or_default();
        match character {
            '\t' => _ = self.raw("\\t"),
            '\r' => _ = self.raw("\\r"),
            '\x08' => _ = self.raw("\\b"),
            '\x0c' => _ = self.raw("\\f"),
            _ if is_unsafe(character) => _ = write!(self, "\\u{:04x}", u32::from(character)),
            _ => _ = self.append(&text[..character.len_utf8()]),
        }
        character.len_utf8()
    }
}

impl Write for Json {
    #[inline(always)]
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.append(bytes);
        Ok(bytes.len())
    }

    #[inline(always)]
    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.write(bytes).map(drop)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// What JSON must escape, and the first bytes of the unsafe characters that it allows.
#[inline(always)]
fn may_need_escape(step: Step) -> Step {
    scan::ends_literal_text(step) | scan::one_of(step, b"\x7f\xc2\xd8\xe2")
}

/// Whether it is a control character, or reorders text or breaks a line, and so could disguise what a terminal shows.
pub fn is_unsafe(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

pub fn serialize(out: &mut impl Write, value: &impl Serialize) -> io::Result<()> {
    Ok(value.serialize(&mut Serializer::with_formatter(out, NoControls))?)
}

/// Also escapes the unsafe characters that JSON allows.
struct NoControls;

impl Formatter for NoControls {
    fn write_string_fragment<W: ?Sized + Write>(&mut self, out: &mut W, fragment: &str) -> io::Result<()> {
        if scan::position(fragment.as_bytes(), may_need_escape) == fragment.len() {
            return out.write_all(fragment.as_bytes());
        }
        fragment.chars().try_for_each(|character| match is_unsafe(character) {
            true => write!(out, "\\u{:04x}", u32::from(character)),
            false => out.write_all(character.encode_utf8(&mut [0; 4]).as_bytes()),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_character_is_read_back_from_every_place_and_no_control_is_left() {
        for character in ('\0'..'\u{101}').chain(['│', '😀', 'ع', '\u{61c}', '\u{202e}', '\u{2069}']) {
            for before in [0, 5, 30, 31, 32, 33, 70] {
                let text = format!("{}{character}z", "a".repeat(before));
                let mut json = Json::default();
                json.raw("[").string(&text).raw(",");
                json.string_from(text.as_bytes(), text.len(), b',');
                json.string_from(format!("{text}{:40}", '"').as_bytes(), text.len(), b']');
                assert_eq!(serde_json::from_slice::<[String; 3]>(json.bytes()).unwrap(), [text.as_str(); 3]);
                assert!(!str::from_utf8(json.bytes()).unwrap().contains(is_unsafe), "{text:?}");
            }
        }
    }
}

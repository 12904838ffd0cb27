//! Blanks, names and quoted strings.

use std::sync::OnceLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};

use super::{Parsed, mismatch, scan};

/// `text` without its leading spaces and tabs.
#[inline(always)]
pub fn skip_blanks(text: &str) -> &str {
    let bytes = text.as_bytes();
    // Plans are mostly indentation and alignment, so spaces are counted eight at a time.
    let mut at = 0;
    while let Some(word) = word_at(bytes, at) {
        let others = word ^ (ONES * u64::from(b' '));
        if others != 0 {
            at += others.trailing_zeros() as usize / 8;
            break;
        }
        at += 8;
    }
    while matches!(bytes.get(at), Some(b' ' | b'\t')) {
        at += 1;
    }
    &text[at..]
}

/// The same, quicker where there is seldom more than one space.
#[inline(always)]
pub fn skip_space(text: &str) -> &str {
    let rest = text.strip_prefix(' ').unwrap_or(text);
    if matches!(rest.as_bytes().first(), Some(b' ' | b'\t')) { rest.trim_start_matches([' ', '\t']) } else { rest }
}

const ONES: u64 = u64::from_le_bytes([1; 8]);

#[inline(always)]
fn word_at(bytes: &[u8], at: usize) -> Option<u64> {
    bytes.get(at..at + 8)?.first_chunk().copied().map(u64::from_le_bytes)
}

/// The position of the first quote, backslash or control character, or else the length.
#[inline(always)]
fn plain_length(bytes: &[u8]) -> usize {
    scan::position(bytes, scan::ends_literal_text)
}

/// The number of blanks that start `line`.
pub fn indent(line: &str) -> usize {
    line.len() - skip_blanks(line).len()
}

/// Splits `text` after its longest start whose bytes all pass `test`, which must treat non-ASCII bytes alike.
#[inline(always)]
pub fn split_while(text: &str, test: impl Fn(u8) -> bool) -> (&str, &str) {
    text.split_at(text.bytes().position(|byte| !test(byte)).unwrap_or(text.len()))
}

/// Whether `byte` may be part of an attribute or resource name.
#[inline(always)]
pub fn is_name_byte(byte: u8) -> bool {
    const NAME: [bool; 256] = byte_set(b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-");
    NAME[usize::from(byte)]
}

/// A table that tells whether a byte is one of `members`.
pub const fn byte_set(members: &[u8]) -> [bool; 256] {
    let (mut table, mut at) = ([false; 256], 0);
    while at < members.len() {
        table[members[at] as usize] = true;
        at += 1;
    }
    table
}

/// `instance_type`
#[inline(always)]
pub fn identifier(input: &str) -> Parsed<'_, &str> {
    let (name, rest) = split_while(input, is_name_byte);
    if name.is_empty() || name.starts_with('-') { mismatch() } else { Ok((rest, name)) }
}

/// `"a \"b\""`. Returns what is between the quotes, still escaped.
pub fn quoted(input: &str) -> Parsed<'_, &str> {
    let Some(body) = input.strip_prefix('"') else { return mismatch() };
    let mut at = 0;
    while let Some(rest) = body.as_bytes().get(at..) {
        at += plain_length(rest);
        at += match body.as_bytes()[at..] {
            [b'"', ..] => return Ok((&body[at + 1..], &body[..at])),
            [b'\\', b'"' | b'\\', ..] => 2,

            [b'\n' | b'\r' | 0x1b, ..] => break,
            _ => 1,
        };
    }
    mismatch()
}

/// A quoted string that has no escapes, as most have.
#[inline(always)]
pub fn plain_quoted(input: &str) -> Parsed<'_, &str> {
    let Some(body) = input.strip_prefix('"') else { return mismatch() };
    let (text, rest) = body.split_at(plain_length(body.as_bytes()));
    rest.strip_prefix('"').map_or(mismatch(), |rest| Ok((rest, text)))
}

/// The position of the first `quote` in `body` that no backslash escapes.
#[inline]
pub fn closing_quote(body: &str, quote: u8) -> Option<usize> {
    let mut at = 0;
    loop {
        at += memchr::memchr2(quote, b'\\', body.as_bytes().get(at..)?)?;
        if body.as_bytes()[at] == quote {
            return Some(at);
        }
        at += 2;
    }
}

/// Appends `escaped` to `out`, decoding the escapes of Go, JSON and Python. An unknown escape stays as it is.
pub fn unescape_into(escaped: &str, out: &mut String) {
    let mut rest = escaped;
    while let Some(at) = memchr::memchr(b'\\', rest.as_bytes()) {
        out.push_str(&rest[..at]);
        let (after, character) = escape(&rest[at + 1..]).unwrap_or((&rest[at + 1..], '\\'));
        out.push(character);
        rest = after;
    }
    out.push_str(rest);
}

fn escape(input: &str) -> Option<(&str, char)> {
    let hex = |from: usize, digits: usize| u32::from_str_radix(input.get(from..from + digits)?, 16).ok();
    let code = |digits: usize| Some((input.get(1 + digits..)?, char::from_u32(hex(1, digits)?)?));
    let character = match input.as_bytes().first()? {
        b'n' => '\n',
        b't' => '\t',
        b'r' => '\r',
        b'a' => '\x07',
        b'b' => '\x08',
        b'f' => '\x0c',
        b'v' => '\x0b',
        byte @ (b'"' | b'\'' | b'\\' | b'/') => char::from(*byte),
        b'x' => return code(2),
        b'U' => return code(8),
        b'u' => {
            return code(4).or_else(|| {
                let pair = [hex(1, 4)? as u16, hex(7, 4).filter(|_| input.get(5..7) == Some("\\u"))? as u16];
                Some((&input[11..], char::decode_utf16(pair).next()?.ok()?))
            });
        }
        _ => return None,
    };
    Some((&input[1..], character))
}

/// The start of `text`, at most `bytes` long.
#[inline]
pub fn clip(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}

/// `text` with each run of whitespace made one space.
pub fn squeeze(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Whether a string is still open at the end of `text`.
pub fn is_in_quotes(text: &str) -> bool {
    let after_quotes = std::iter::successors(Some(text), |rest| Some(&rest[closing_quote(rest, b'"')? + 1..]));
    after_quotes.count().is_multiple_of(2)
}

/// Phrases that are looked for all at once. The searcher is built when it is first needed.
pub struct Phrases(fn() -> Vec<&'static str>, OnceLock<Option<AhoCorasick>>);

impl Phrases {
    pub const fn new(phrases: fn() -> Vec<&'static str>) -> Self {
        Self(phrases, OnceLock::new())
    }

    /// The index of each phrase that occurs in `text`.
    pub fn each_in<'a>(&'a self, text: &'a str) -> impl Iterator<Item = usize> {
        let build = || {
            let mut builder = AhoCorasick::builder();
            builder.match_kind(MatchKind::LeftmostFirst).kind(Some(AhoCorasickKind::ContiguousNFA)).build(self.0()).ok()
        };
        let found = self.1.get_or_init(build).iter().flat_map(move |searcher| searcher.find_iter(text));
        found.map(|found| found.pattern().as_usize())
    }
}

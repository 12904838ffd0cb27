//! Resource addresses.

use super::text::{clip, closing_quote, is_name_byte, split_while};
use super::{Parsed, mismatch, phrase, scan};
use crate::Mode;

const LONGEST_ADDRESS: usize = 2048;

/// What an address says about its resource.
#[derive(Debug, Clone, Copy)]
pub struct Parts<'a> {
    pub mode: Mode,
    pub resource_type: &'a str,
    pub name: &'a str,
}

impl Parts<'_> {
    /// Whether the type is spelled as providers spell theirs, which sets an address apart from a file or host name.
    pub fn is_conventional(&self) -> bool {
        let is_lower_case = |byte: u8| is_name_byte(byte) && !byte.is_ascii_uppercase();
        self.resource_type.bytes().all(is_lower_case) && (self.resource_type.contains('_') || self.mode == Mode::Data)
    }
}

/// `module.a["b c"].aws_x.y[0]`: everything up to a blank, colon or comma outside keys and `<redactions>`.
pub fn address(input: &str) -> Parsed<'_, &str> {
    let length = length_before(input, b" \t:,[<");
    if length == 0 || length >= LONGEST_ADDRESS { mismatch() } else { Ok((&input[length..], &input[..length])) }
}

/// An address whose type is conventional, so that it can be told from prose.
pub fn conventional_address(input: &str) -> Parsed<'_, &str> {
    let (rest, text) = address(input)?;
    if parts(text).is_some_and(|parts| parts.is_conventional()) { Ok((rest, text)) } else { mismatch() }
}

/// Splits an address, whose modules may be elided. `None` if it has no type and name.
pub fn parts(address: &str) -> Option<Parts<'_>> {
    all_parts(address).or_else(|| all_parts(address.rsplit_once("...")?.1))
}

fn all_parts(address: &str) -> Option<Parts<'_>> {
    let mut rest = address;
    while let Some(call) = rest.strip_prefix("module.") {
        rest = after_step(call)?;
    }
    let modes = [("data.", Mode::Data), ("ephemeral.", Mode::Ephemeral)];
    let (rest, mode) = phrase(rest, &modes).unwrap_or((rest, Mode::Managed));
    let (resource_type, rest) = rest.split_at(scan::position(rest.as_bytes(), scan::ends_name));
    let instance = rest.strip_prefix('.').filter(|_| !resource_type.is_empty())?;
    let (name, rest) = instance.split_at(scan::position(instance.as_bytes(), scan::ends_name));
    if rest.is_empty() {
        return (!name.is_empty()).then_some(Parts { mode, resource_type, name });
    }
    let whole = &instance[..step_length(instance)];
    let name = Some(split_while(whole, |byte| byte != b'[').0).filter(|name| !name.is_empty()).unwrap_or(whole);
    // Before 0.10 an index was a further step.
    let further = after_step(instance)?;
    let ends_here = further.is_empty() || further[..step_length(further)].bytes().all(|byte| byte.is_ascii_digit());
    ends_here.then_some(Parts { mode, resource_type, name })
}

/// What follows the first step and its dot. `None` if that step is empty.
#[inline(always)]
fn after_step(text: &str) -> Option<&str> {
    let (step, rest) = text.split_at(step_length(text));
    (!step.is_empty()).then(|| rest.strip_prefix('.').unwrap_or(rest))
}

fn step_length(text: &str) -> usize {
    length_before(text, b".[<")
}

/// The length up to the first of `stops` that is neither a bracket nor inside one.
#[inline(always)]
fn length_before<const N: usize>(text: &str, stops: &[u8; N]) -> usize {
    const LONGEST_REDACTION: usize = 80;
    let text = clip(text, LONGEST_ADDRESS + 4);
    let bytes = text.as_bytes();
    let mut at = 0;
    loop {
        at += scan::position(&bytes[at..], |step| scan::one_of(step, stops));
        let closing = |bracket: u8| bytes[at..].iter().take(LONGEST_REDACTION).position(|&byte| byte == bracket);
        let skipped = match bytes[at..] {
            [b'[', b'"', ..] => closing_quote(&text[at + 2..], b'"').map(|end| end + 2),
            [b'[', ..] => closing(b']'),
            [b'<', ..] => closing(b'>'),
            _ => return at,
        };
        at += skipped.unwrap_or(0) + 1;
    }
}

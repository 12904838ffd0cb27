//! Hashes what a tree says, and not how its lines were laid out.

use std::hash::{Hash, Hasher};

use crate::Tree;
use crate::model::tree::{NodeData, SHORT, Span};

pub struct Values<'a>(pub &'a Tree);

/// Hashing many short strings one by one is slow, so about this many bytes are gathered first.
const FULL: usize = 512;
/// For one node.
const ROOM: usize = 4 + 3 * (1 + SHORT);

impl Hash for Values<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let Self(tree) = self;
        let (mut gathered, mut length) = ([0; FULL + ROOM], 0);
        for NodeData { name, before, after, sign, marker, .. } in &tree.nodes {
            let room = &mut gathered[length % FULL..][..ROOM];
            room[..4].copy_from_slice(&[before.tag as u8, after.tag as u8, *sign as u8, marker.is_some().into()]);
            let mut used = gather(tree, name.span, room, 4, state);
            if before.span.end > 0 {
                used = gather(tree, before.span, room, used, state);
            }
            if after.span.end > 0 && after.span != before.span {
                used = gather(tree, after.span, room, used, state);
            }
            length += used;
            if length >= FULL {
                state.write(&gathered[..std::mem::take(&mut length)]);
            }
        }
        state.write(&gathered[..length]);
    }
}

/// Adds a span after the `used` bytes of `room`, and returns how many are used then.
#[inline(always)]
fn gather(tree: &Tree, span: Span, room: &mut [u8], used: usize, state: &mut impl Hasher) -> usize {
    room[used] = span.len() as u8;
    let Some(start) = tree.short(span).filter(|_| span.len() <= SHORT) else {
        hash_long(tree.slice(span), state);
        return used + 1;
    };
    room[used + 1..][..SHORT].copy_from_slice(start);
    used + 1 + span.len()
}

#[cold]
fn hash_long(text: &str, state: &mut impl Hasher) {
    text.hash(state);
}

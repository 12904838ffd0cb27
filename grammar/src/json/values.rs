//! `before`, `after` and their masks.

use std::ops::Range;

use super::text::Json;
use crate::model::tree::{NodeData, Slot, Tag};
use crate::{Kind, Node, Sign, Tree};

const BEFORE: usize = 0;
const AFTER: usize = 1;
const VALUES: u8 = 0;
const UNKNOWN: u8 = Tag::Unknown.bit(AFTER);
const WAS_SENSITIVE: u8 = Tag::Sensitive.bit(BEFORE);
const SENSITIVE: u8 = Tag::Sensitive.bit(AFTER);

/// Writes a resource, given whether it exists before and after.
pub fn resource(json: &mut Json, tree: &Tree, exists: [bool; 2]) {
    View::<BEFORE, VALUES>::of(tree).resource(json.raw(",\"before\":"), exists);
    View::<AFTER, VALUES>::of(tree).resource(json.raw(",\"after\":"), exists);
    View::<AFTER, UNKNOWN>::of(tree).resource(json.raw(",\"after_unknown\":"), exists);
    View::<BEFORE, WAS_SENSITIVE>::of(tree).resource(json.raw(",\"before_sensitive\":"), exists);
    View::<AFTER, SENSITIVE>::of(tree).resource(json.raw(",\"after_sensitive\":"), exists);
}

/// Writes an output from the nodes of `tree` that give its two sides. Each member is followed by a comma.
pub fn output(json: &mut Json, tree: &Tree, nodes: [Node<'_>; 2]) {
    let nodes = nodes.map(|node| node.index as usize);
    View::<BEFORE, VALUES>::of(tree).output(json.raw(",\"before\":"), nodes);
    View::<AFTER, VALUES>::of(tree).output(json.raw("\"after\":"), nodes);
    View::<AFTER, UNKNOWN>::of(tree).output(json.raw("\"after_unknown\":"), nodes);
    View::<BEFORE, WAS_SENSITIVE>::of(tree).output(json.raw("\"before_sensitive\":"), nodes);
    View::<AFTER, SENSITIVE>::of(tree).output(json.raw("\"after_sensitive\":"), nodes);
}

/// One of the five things that are written from a tree: a side's values, or where they have the tag whose bit is `MASK`.
#[derive(Clone, Copy)]
struct View<'a, const SIDE: usize, const MASK: u8> {
    tree: &'a Tree,
    /// How many `jsonencode` strings this is inside.
    quoting: u8,
}

impl<'a, const SIDE: usize, const MASK: u8> View<'a, SIDE, MASK> {
    fn of(tree: &'a Tree) -> Self {
        Self { tree, quoting: 0 }
    }

    #[inline(always)]
    fn resource(self, json: &mut Json, exists: [bool; 2]) {
        if MASK == VALUES && !exists[SIDE] {
            json.raw("null");
        } else if MASK != VALUES && (!exists[SIDE] || self.tree.holds & MASK == 0) {
            json.raw("{}");
        } else {
            self.object(json, 0..self.tree.nodes.len(), Kind::Block);
        }
    }

    fn output(self, json: &mut Json, nodes: [usize; 2]) {
        self.value(json, nodes[SIDE], &self.tree.nodes[nodes[SIDE]]);
    }

    #[inline(always)]
    fn slot(node: &NodeData) -> &Slot {
        if SIDE == BEFORE { &node.before } else { &node.after }
    }

    /// Whether the view shows anything of the node.
    #[inline(always)]
    fn concerns(node: &NodeData) -> bool {
        if MASK == VALUES { Self::slot(node).tag != Tag::Unknown } else { node.holds & MASK != 0 }
    }

    /// A removed attribute becomes null, but a removed key or element is gone.
    #[inline(always)]
    fn exists(node: &NodeData, parent: Kind) -> bool {
        match Self::slot(node).tag {
            Tag::Absent => false,
            Tag::Null => {
                SIDE == BEFORE || node.sign != Sign::Remove || (parent == Kind::Block && node.kind != Kind::Block)
            }
            _ => true,
        }
    }

    /// The nodes of a range that are not inside another of them, with their indices.
    #[inline(always)]
    fn siblings(self, Range { mut start, end }: Range<usize>) -> impl Iterator<Item = (usize, &'a NodeData)> {
        let nodes = &self.tree.nodes[..end];
        std::iter::from_fn(move || {
            let node = nodes.get(start)?;
            Some((std::mem::replace(&mut start, node.end as usize), node))
        })
    }

    #[inline(always)]
    fn string(self, json: &mut Json, Slot { tag, span }: Slot, after: u8) {
        if tag == Tag::Plain
            && let Some(text) = self.tree.short(span)
        {
            json.plain_string_from(text, span.len(), after);
        } else {
            json.string_from(&self.tree.text.as_bytes()[span.start as usize..], span.len(), after);
        }
    }

    /// Writes a value and a comma.
    #[inline(always)]
    fn value(self, json: &mut Json, index: usize, node: &NodeData) {
        let slot = Self::slot(node);
        match slot.tag {
            Tag::Collection if MASK == VALUES || (Self::concerns(node) && node.kind != Kind::JsonEncode) => {
                self.collection(json, index + 1..node.end as usize, node.kind);
            }
            Tag::Collection if Self::concerns(node) => _ = json.raw("true,"),
            tag if MASK != VALUES && tag.bit(SIDE) == MASK => _ = json.raw("true,"),
            _ if MASK != VALUES => _ = json.raw("false,"),
            Tag::Plain => self.string(json, Slot { tag: Tag::Plain, ..*slot }, b','),
            Tag::Number if is_json_number(self.tree.slice(slot.span)) => {
                json.raw(self.tree.slice(slot.span)).raw(",");
            }
            Tag::Text | Tag::Number | Tag::Unreadable => self.string(json, Slot { tag: Tag::Text, ..*slot }, b','),
            Tag::True => _ = json.raw("true,"),
            Tag::False => _ = json.raw("false,"),
            _ => _ = json.raw("null,"),
        }
    }

    #[inline(always)]
    fn collection(self, json: &mut Json, children: Range<usize>, kind: Kind) {
        match kind {
            Kind::List => self.array(json, children),
            Kind::JsonEncode => self.document(json, children),
            _ => self.object(json, children, kind),
        }
        json.raw(",");
    }

    fn array(self, json: &mut Json, nodes: Range<usize>) {
        json.raw("[");
        for (index, node) in self.siblings(nodes) {
            if Self::exists(node, Kind::List) {
                self.value(json, index, node);
            }
        }
        json.close(b']');
    }

    fn object(self, json: &mut Json, Range { start: mut next, end }: Range<usize>, kind: Kind) {
        json.raw("{");
        let nodes = &self.tree.nodes[..end];
        while let Some(node) = nodes.get(next) {
            let index = std::mem::replace(&mut next, node.end as usize);
            if node.kind == Kind::Block && node.name.tag != Tag::Absent {
                next = self.blocks(json, node.name, index..end);
            } else if Self::concerns(node) && Self::exists(node, kind) && node.name.tag != Tag::Absent {
                self.string(json, node.name, b':');
                self.value(json, index, node);
            }
        }
        json.close(b'}');
    }

    /// Blocks of one type are a list. If one is unknown, so is the list. Returns the index after those that start `nodes`.
    fn blocks(self, json: &mut Json, name: Slot, nodes: Range<usize>) -> usize {
        let is_alike = |other: Slot| {
            other == name || (other.tag == name.tag && self.tree.slice(other.span) == self.tree.slice(name.span))
        };
        let (mut end, mut is_unknown, mut is_shown) = (nodes.start, false, false);
        for (_, node) in self.siblings(nodes.clone()) {
            if node.kind != Kind::Block || !is_alike(node.name) {
                break;
            }
            end = node.end as usize;
            is_unknown |= Self::slot(node).tag == Tag::Unknown;
            is_shown |= Self::concerns(node);
        }
        if is_unknown && MASK == UNKNOWN {
            self.string(json, name, b':');
            json.raw("true,");
        } else if is_shown && !is_unknown {
            self.string(json, name, b':');
            self.collection(json, nodes.start..end, Kind::List);
        }
        end
    }

    /// A string that holds JSON. Each level of them doubles the backslashes, so deep ones stay structures.
    fn document(self, json: &mut Json, children: Range<usize>) {
        const MOST_QUOTING: u8 = 3;
        let Some((index, root)) = self.siblings(children).find(|(_, root)| Self::exists(root, Kind::Map)) else {
            json.raw("null");
            return;
        };
        let start = json.len();
        Self { quoting: self.quoting.saturating_add(1), ..self }.value(json, index, root);
        json.truncate(json.len() - 1);
        if self.quoting < MOST_QUOTING {
            json.quote_from(start);
        }
    }
}

/// The grammar also takes `007` and `1.`, which JSON does not.
fn is_json_number(text: &str) -> bool {
    let digits = text.strip_prefix('-').unwrap_or(text);
    let is_plain =
        matches!(digits.as_bytes(), b"0" | [b'1'..=b'9', ..]) && digits.bytes().all(|byte| byte.is_ascii_digit());
    is_plain || serde_json::from_str::<&serde_json::value::RawValue>(text).is_ok()
}

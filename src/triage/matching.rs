//! Decides which entries match a cause, a deletion or a message.

use std::{cmp::Reverse, rc::Rc};

use tftriage_facts::{
    Direction,
    path::{covers, overlaps},
};
use tftriage_grammar::{Action, Document, Kind, Node, ResourceChange, Sign, Value, Versions};
use tftriage_kb::{Condition, Kb, Known, Match, On, Origin, Pattern, Result, normalise};

use super::{
    address,
    cause::{self, Cause, Movement},
    errors,
    standing::Standing,
};

/// An entry that matches.
#[derive(Debug, Clone)]
pub struct Hit {
    pub known: Rc<Known>,
    /// The position of the `[[match]]` that holds.
    matcher: usize,
    /// The entry's attribute path that matched, or empty.
    pub attribute: String,
    /// The named groups of its pattern.
    pub groups: Vec<(String, String)>,
}

/// A diagnostic, as entries see it.
pub struct Message<'a> {
    pub on: On,
    /// With single spaces.
    pub text: &'a str,
    pub resource_type: Option<&'a str>,
    pub address: Option<&'a str>,
}

/// The entries that match one cause of a replacement or update, the most specific first.
pub fn for_cause(kb: &Kb, on: On, change: &ResourceChange, cause: &Cause<'_>) -> Result<Vec<Hit>> {
    for_change(kb, on, change, |matcher| {
        matcher.attribute.iter().find(|attribute| attribute_matches(matcher, attribute, change, cause)).cloned()
    })
}

/// The entries that match a deletion, or a replacement with no marker, the most specific first.
pub fn for_resource(kb: &Kb, change: &ResourceChange) -> Result<Vec<Hit>> {
    let on = if change.action == Some(Action::Delete) { On::Delete } else { On::Replace };
    for_change(kb, on, change, |matcher| {
        let shown = matcher
            .attribute
            .iter()
            .find(|attribute| on == On::Delete && !cause::nodes_at(change, attribute).is_empty());
        shown.cloned().or(matcher.attribute.is_empty().then(String::new))
    })
}

/// The entries that match a message, the most specific first.
pub fn for_message(kb: &Kb, message: &Message<'_>) -> Result<Vec<Hit>> {
    let lower = normalise(message.text);
    let occurs = |phrase: &String| lower.contains(&normalise(phrase));
    let mut hits = Vec::new();
    for known in kb.entries_for_message(&lower)? {
        for (index, matcher) in known.entry.matches.iter().enumerate() {
            let fits = matcher.on == message.on
                && matcher.phrases.iter().all(occurs)
                && !matcher.unless.iter().any(occurs)
                && message.resource_type.is_none_or(|name| matcher.covers_type(name))
                && address_matches(matcher, message.address);
            if let Some(groups) = fits.then(|| groups(matcher.pattern.as_ref(), message.text)).flatten() {
                hits.push(Hit { known: Rc::clone(&known), matcher: index, attribute: String::new(), groups });
            }
        }
    }
    Ok(ranked(hits))
}

/// For each cause, deletion and diagnostic of a text, the entries that match it, the most specific first.
pub fn claims(kb: &Kb, document: &Document) -> Result<Vec<Vec<Hit>>> {
    let mut claims = Vec::new();
    for change in document.plans.iter().flat_map(|plan| &plan.resource_changes) {
        let (on, causes) = match change.action {
            Some(Action::Replace) if change.tree.marked().next().is_some() => (On::Replace, cause::forced(change)),
            Some(Action::Update) => (On::Update, cause::changed(change)),
            Some(Action::Delete | Action::Replace) => {
                claims.push(for_resource(kb, change)?);
                continue;
            }
            _ => continue,
        };
        for cause in causes {
            claims.push(for_cause(kb, on, change, &cause)?);
        }
    }
    for diagnostic in &document.diagnostics {
        claims.push(for_message(kb, &errors::message(diagnostic, &errors::message_text(diagnostic)))?);
    }
    for hits in &mut claims {
        let versions = &document.context.versions;
        hits.retain(|hit| {
            !matches!(Standing::with_entry(&hit.known.entry, None, None, versions), Standing::NotAffected)
        });
    }
    Ok(claims)
}

/// Whether the resource shows what the condition describes.
pub fn shows(change: &ResourceChange, condition: &Condition) -> bool {
    let nodes = cause::nodes_at(change, &condition.attribute);
    let moves = || cause::movements(&nodes).iter().any(|movement| is_allowed(movement, &condition.direction));
    let has_value = |pattern| side_matches(pattern, &nodes, Node::before) || side_matches(pattern, &nodes, Node::after);
    !nodes.is_empty() && (condition.direction.is_empty() || moves()) && condition.value.as_ref().is_none_or(has_value)
}

impl Hit {
    pub fn matcher(&self) -> &Match {
        &self.known.entry.matches[self.matcher]
    }

    /// Sorts the most specific first. Equal values mean that neither entry has the better claim.
    pub fn specificity(&self) -> Reverse<(bool, usize, usize)> {
        let matcher = self.matcher();
        let length = self.attribute.len() + matcher.phrases.iter().map(String::len).sum::<usize>();
        Reverse((self.known.origin == Origin::Team, matcher.keys(), length))
    }

    /// False if the match is for one module's resources and this address is known to be elsewhere.
    pub fn fits_module(&self, address: Option<&str>, versions: &Versions) -> bool {
        self.matcher().module.as_ref().is_none_or(|source| address::may_be_in(address, source, versions))
    }
}

fn for_change(
    kb: &Kb,
    on: On,
    change: &ResourceChange,
    attribute: impl Fn(&Match) -> Option<String>,
) -> Result<Vec<Hit>> {
    let Some(resource_type) = &change.resource_type else { return Ok(Vec::new()) };
    let mut hits = Vec::new();
    for known in kb.entries_for_type(resource_type)?.iter() {
        for (index, matcher) in known.entry.matches.iter().enumerate() {
            if matcher.on == on
                && matcher.covers_type(resource_type)
                && let Some(attribute) = attribute(matcher)
                && matcher.with.iter().all(|condition| shows(change, condition))
                && !matcher.without.iter().any(|condition| shows(change, condition))
                && address_matches(matcher, change.address.as_deref())
            {
                hits.push(Hit { known: Rc::clone(known), matcher: index, attribute, groups: Vec::new() });
            }
        }
    }
    Ok(ranked(hits))
}

fn attribute_matches(matcher: &Match, attribute: &str, change: &ResourceChange, cause: &Cause<'_>) -> bool {
    let fits = |nodes: &[Node<'_>]| {
        let movements = cause::movements(nodes);
        !movements.is_empty()
            && movements.iter().all(|movement| is_allowed(movement, &matcher.direction))
            && matcher.before.as_ref().is_none_or(|pattern| side_matches(pattern, nodes, Node::before))
            && matcher.after.as_ref().is_none_or(|pattern| side_matches(pattern, nodes, Node::after))
    };
    if covers(attribute, &cause.path) {
        // A block that comes or goes as a whole gives its direction to what is marked inside it.
        let whole = |node: &Node<'_>| matches!(node.sign(), Sign::Add | Sign::Remove);
        let outer = || cause::nodes_at(change, attribute);
        fits(&cause.nodes)
            || attribute != cause.path && !cause.is_unknown() && outer().iter().all(whole) && fits(&outer())
    } else if covers(&cause.path, attribute) {
        let inner = cause.inner_marked();
        let nodes = cause::nodes_at(change, attribute);
        let is_at_fault = if inner.is_empty() {
            nodes.iter().any(|node| !is_deep_in_marked_object(*node, cause))
        } else {
            inner.iter().any(|marked| overlaps(&marked.path, attribute))
        };
        is_at_fault && fits(&nodes)
    } else {
        false
    }
}

/// The marker of a changed map may be for any of its keys, but that of an object does not single out a part of it.
fn is_deep_in_marked_object(node: Node<'_>, cause: &Cause<'_>) -> bool {
    let [outer] = cause.nodes[..] else { return false };
    let is_key = node.kind() != Kind::Map && node.parent().is_some_and(|parent| cause::path_of(parent) == cause.path);
    outer.kind() == Kind::Map
        && outer.name().is_some()
        && outer.sign() == Sign::Update
        && outer.marker().is_some()
        && !is_key
}

fn is_allowed(movement: Movement, allowed: &[Direction]) -> bool {
    if allowed.is_empty() {
        !movement.contains(&Direction::Unknown)
    } else {
        movement.iter().any(|direction| allowed.contains(direction))
    }
}

/// Whether one side of a node matches. For a collection, one of its elements must, a changed one if there is any.
fn side_matches<'a>(pattern: &Pattern, nodes: &[Node<'a>], side: fn(Node<'a>) -> Value<'a>) -> bool {
    let matches = |node: Node<'a>| match side(node) {
        Value::Absent | Value::Null => pattern.matches_whole("") || pattern.matches_whole("null"),
        value => cause::text_of(value).is_some_and(|text| pattern.matches_whole(text)),
    };
    nodes.iter().any(|&node| {
        let changes = node.sign() != Sign::Unchanged;
        let elements = cause::subtree(node).skip(1).filter(|inner| !changes || inner.sign() != Sign::Unchanged);
        matches(node) || elements.filter(|inner| cause::text_of(side(*inner)).is_some()).any(matches)
    })
}

fn address_matches(matcher: &Match, address: Option<&str>) -> bool {
    matcher.address.as_ref().is_none_or(|pattern| address.is_some_and(|address| pattern.find(address).is_some()))
}

/// `None` if there is a pattern and the text lacks it.
fn groups(pattern: Option<&Pattern>, text: &str) -> Option<Vec<(String, String)>> {
    let Some(pattern) = pattern else { return Some(Vec::new()) };
    let found = pattern.find(text)?;
    Some(
        pattern
            .group_names()
            .filter_map(|name| Some((name.to_owned(), found.name(name)?.as_str().to_owned())))
            .collect(),
    )
}

fn ranked(mut hits: Vec<Hit>) -> Vec<Hit> {
    hits.sort_by_key(Hit::specificity);
    let mut seen = Vec::new();
    hits.retain(|hit| {
        let first = !seen.contains(&hit.known.id);
        seen.push(hit.known.id.clone());
        first
    });
    hits
}

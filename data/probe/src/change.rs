//! The changes to try on an attribute, and whether a plan really shows one.

use serde_json::Value;
use tftriage_facts::Direction;

use crate::{
    samples::Samples,
    schema::{Attribute, Nested, Nesting, Shape, Type},
    state::{self, Arguments},
    value,
};

/// One attribute's move from one argument to another.
#[derive(Debug, Clone)]
pub struct Change<'a> {
    pub attribute: &'a Attribute,
    pub direction: Direction,
    pub before: Value,
    pub after: Value,
    /// Further arguments on both sides.
    pub around: Arguments,
    /// Changes of the same round never overlap, so one plan can hold them all.
    pub round: Round,
}

/// A group of changes. Where calls are limited, the earlier rounds are the ones that run.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Round {
    /// Between the first two values.
    Value(Way),
    Presence(Way),
    /// Blocks at one depth.
    Block(usize, Way),
    Element(Way),
    /// Between the values at two further positions.
    Choice(usize, usize),
}

/// Whether a change is made or undone.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Way {
    There,
    Back,
}

/// Every change to try on `attribute`. An enumeration moves between all pairs of its first `choices` values.
pub fn changes<'a>(attribute: &'a Attribute, samples: &Samples, choices: usize) -> Vec<Change<'a>> {
    match &attribute.shape {
        Shape::Plain(kind) => value_changes(attribute, kind, samples, choices),
        Shape::Nested(nested) => {
            let Some(fewest) = count_to_grow_from(attribute, nested) else { return Vec::new() };
            let round = |way| Round::Block(attribute.depth(), way);
            there_and_back(attribute, [Direction::Add, Direction::Remove], [fewest.into(), (fewest + 1).into()], round)
                .into()
        }
    }
}

/// Whether a configuration can change `attribute` itself. A block that must be there exactly once only has contents.
pub fn can_change(attribute: &Attribute) -> bool {
    match &attribute.shape {
        Shape::Plain(_) => true,
        Shape::Nested(nested) => count_to_grow_from(attribute, nested).is_some(),
    }
}

impl Change<'_> {
    /// The dotted path of the attribute.
    pub fn path(&self) -> &str {
        &self.attribute.path
    }

    /// For a block: the same change with all of the block's own arguments set, if any of them is optional.
    pub fn filled(&self, samples: &Samples) -> Option<Self> {
        let is_optional_value = |child: &&Attribute| child.settable && !child.required && child.children().is_empty();
        let around: Arguments =
            self.attribute.children().iter().filter(is_optional_value).map(|child| samples.argument(child)).collect();
        (!around.is_empty()).then(|| Self { around, ..self.clone() })
    }

    /// Whether going from `prior` to `planned` shows this change, rather than suppressing it or putting in a default.
    pub fn shows(&self, prior: &Value, planned: &Value) -> bool {
        let [before, after] = [prior, planned].map(|side| {
            let mut values = value::at(side, self.path());
            values.retain(|value| !value::is_blank(value));
            values
        });
        let size = |values: &[&Value]| values.iter().map(|value| self.size(value)).sum::<usize>();
        !after.iter().any(|value| value::is_unknown(value))
            && match self.direction {
                Direction::Set => before.is_empty() && !after.is_empty(),
                Direction::Unset => !before.is_empty() && after.is_empty(),
                Direction::Add => size(&before) < size(&after),
                Direction::Remove => size(&before) > size(&after),
                _ => before != after,
            }
    }

    fn size(&self, value: &Value) -> usize {
        match (&self.attribute.shape, value) {
            (Shape::Nested(Nested { nesting: Nesting::Single, .. }), _) => 1,
            (_, Value::Array(elements)) => elements.len(),
            (_, Value::Object(entries)) => entries.len(),
            _ => 0,
        }
    }
}

fn count_to_grow_from(attribute: &Attribute, nested: &Nested) -> Option<u64> {
    let (fewest, most) = nested.block_limits.unwrap_or_default();
    let fewest = fewest.max(attribute.required.into());
    let most = if nested.nesting == Nesting::Single { 1 } else { most };
    (most == 0 || fewest < most).then_some(fewest)
}

fn value_changes<'a>(attribute: &'a Attribute, kind: &Type, samples: &Samples, choices: usize) -> Vec<Change<'a>> {
    let Some(sample) = samples.get(attribute).filter(|sample| !sample.values.is_empty()) else { return Vec::new() };
    let values = &sample.values[..sample.values.len().min(choices)];
    let whole = |position: usize| state::convert(kind, &values[position]);
    let mut found = Vec::new();
    for (from, to) in (0..values.len()).flat_map(|from| (0..values.len()).map(move |to| (from, to))) {
        let direction = match kind {
            _ if from == to => continue,
            Type::Bool if values[to] == true => Direction::Enable,
            Type::Bool => Direction::Disable,
            Type::Number if values[from].as_f64() < values[to].as_f64() => Direction::Increase,
            Type::Number => Direction::Decrease,
            _ if sample.meaningful || (from, to) == (0, 1) => Direction::Change,
            _ => continue,
        };
        let round = match (from, to) {
            (0, 1) => Round::Value(Way::There),
            (1, 0) => Round::Value(Way::Back),
            _ => Round::Choice(from, to),
        };
        found.push(Change {
            attribute,
            direction,
            before: whole(from),
            after: whole(to),
            around: Arguments::new(),
            round,
        });
    }
    if !attribute.required {
        let both =
            there_and_back(attribute, [Direction::Set, Direction::Unset], [Value::Null, whole(0)], Round::Presence);
        // Leaving out a computed attribute keeps its value.
        found.extend(both.into_iter().take(if attribute.computed { 1 } else { 2 }));
    }
    if let (Type::Collection(nesting, element), [first, second, ..]) = (kind, values) {
        let longer = value::collect(*nesting, [first, second].map(|value| state::convert(element, value)).into());
        found.extend(there_and_back(
            attribute,
            [Direction::Add, Direction::Remove],
            [whole(0), longer],
            Round::Element,
        ));
    }
    found
}

fn there_and_back(
    attribute: &Attribute,
    [there, back]: [Direction; 2],
    [before, after]: [Value; 2],
    round: impl Fn(Way) -> Round,
) -> [Change<'_>; 2] {
    let made =
        Change { attribute, direction: there, before, after, around: Arguments::new(), round: round(Way::There) };
    let (before, after) = (made.after.clone(), made.before.clone());
    [made.clone(), Change { direction: back, before, after, round: round(Way::Back), ..made }]
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn shows(direction: Direction, before: Value, after: Value) -> bool {
        let shape = Shape::Plain(Type::String);
        let attribute = Attribute { path: "disk.tier".into(), required: false, settable: true, computed: false, shape };
        let (around, round) = (Arguments::new(), Round::Value(Way::There));
        let change =
            Change { attribute: &attribute, direction, before: Value::Null, after: Value::Null, around, round };
        change.shows(&json!({"disk": [{"tier": before}]}), &json!({"disk": [{"tier": after}]}))
    }

    #[test]
    fn a_suppressed_or_normalised_change_does_not_show() {
        assert!(shows(Direction::Change, json!("a"), json!("b")));
        assert!(!shows(Direction::Change, json!("a"), json!("a")));
        assert!(!shows(Direction::Set, json!(null), json!("")));
    }

    #[test]
    fn a_move_to_or_from_a_default_is_not_setting_or_unsetting() {
        assert!(shows(Direction::Unset, json!("a"), json!("")));
        assert!(!shows(Direction::Unset, json!("a"), json!("default")));
        assert!(!shows(Direction::Set, json!("default"), json!("a")));
    }
}

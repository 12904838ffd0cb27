//! Reads a resource's value tree as a list of causes: which attribute changes, and in which direction.

use foldhash::HashMap;
use tftriage_facts::Direction;
use tftriage_grammar::{Kind, Marker, Node, ResourceChange, Sign, Value};

/// One attribute or block that changes.
#[derive(Debug, Clone)]
pub struct Cause<'a> {
    /// Dotted, without list positions.
    pub path: String,
    /// Several where a block is repeated, as when a set's element is removed and added again. Never empty.
    pub nodes: Vec<Node<'a>>,
}

/// One thing that happens to a value, under each name that fits it, the most exact first.
pub type Movement = &'static [Direction];

const UNKNOWN: Movement = &[Direction::Unknown];
/// A resource with more causes than this is judged by the first of them.
const MOST_CAUSES: usize = 64;

/// What forces a replacement. A block that is marked because of what is inside it gives way to that.
pub fn forced(change: &ResourceChange) -> Vec<Cause<'_>> {
    let mut nodes = Vec::new();
    for root in change.tree.roots() {
        collect_forced(root, &mut nodes);
    }
    // Terraform 0.11 marks the id of every replacement, as a consequence.
    nodes.retain(|node| !(node.parent().is_none() && node.name() == Some("id") && node.after() == Value::Unknown));
    group(nodes)
}

/// What an update changes.
pub fn changed(change: &ResourceChange) -> Vec<Cause<'_>> {
    let mut nodes = Vec::new();
    for root in change.tree.roots() {
        collect_changed(root, &mut nodes);
    }
    group(nodes)
}

/// The outermost nodes with this dotted path.
pub fn nodes_at<'a>(change: &'a ResourceChange, path: &str) -> Vec<Node<'a>> {
    fn descend<'a>(node: Node<'a>, path: &str, found: &mut Vec<Node<'a>>) {
        let rest = match node.name() {
            Some(name) if name == path => return found.push(node),
            Some(name) => path.strip_prefix(name).and_then(|rest| rest.strip_prefix('.')),
            None => Some(path),
        };
        if let Some(rest) = rest {
            node.children().for_each(|child| descend(child, rest, found));
        }
    }
    let mut found = Vec::new();
    change.tree.roots().for_each(|root| descend(root, path, &mut found));
    found
}

/// A node's dotted path.
pub fn path_of(node: Node<'_>) -> String {
    node.path().join(".")
}

/// A node and everything inside it, parents first.
pub fn subtree(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let mut stack = vec![node];
    std::iter::from_fn(move || {
        let next = stack.pop()?;
        let first_child = stack.len();
        stack.extend(next.children());
        stack[first_child..].reverse();
        Some(next)
    })
}

/// A string, number or boolean as text.
pub fn text_of(value: Value<'_>) -> Option<&str> {
    match value {
        Value::String(text) | Value::Number(text) => Some(text),
        Value::Bool(true) => Some("true"),
        Value::Bool(false) => Some("false"),
        _ => None,
    }
}

/// What happens to these nodes, which share a path. Empty if nothing does.
pub fn movements(nodes: &[Node<'_>]) -> Vec<Movement> {
    let mut all: Vec<Movement> = nodes.iter().flat_map(|node| movements_of(*node)).collect();
    let has = |all: &[Movement], direction| all.iter().any(|movement| movement[0] == direction);
    if has(&all, Direction::Add) && has(&all, Direction::Remove) {
        // One element or block in place of another is also a change.
        all.retain(|movement| !matches!(movement[0], Direction::Add | Direction::Remove));
        all.extend([&[Direction::Add, Direction::Change] as Movement, &[Direction::Remove, Direction::Change]]);
    }
    all.sort_unstable();
    all.dedup();
    all
}

impl<'a> Cause<'a> {
    pub fn movements(&self) -> Vec<Movement> {
        movements(&self.nodes)
    }

    /// The whole new value is `(known after apply)`.
    pub fn is_unknown(&self) -> bool {
        self.nodes.iter().all(|node| node.after() == Value::Unknown)
    }

    /// The new value is unknown, or is a collection with an unknown element in place of a known one.
    pub fn has_unknown(&self) -> bool {
        self.is_unknown() || self.nodes.iter().flat_map(|node| node.children()).any(is_unknown_element)
    }

    /// It names a version, and the new one's numbers are lower.
    pub fn is_downgrade(&self) -> bool {
        let numbers = |value| -> Vec<u64> {
            text_of(value)
                .unwrap_or_default()
                .split(|c: char| !c.is_ascii_digit())
                .filter_map(|part| part.parse().ok())
                .collect()
        };
        let (old, new) = (numbers(self.nodes[0].before()), numbers(self.nodes[0].after()));
        self.path.ends_with("version")
            && old.iter().zip(&new).find(|(old, new)| old != new).is_some_and(|(old, new)| new < old)
    }

    /// The old values that go away, from the node itself or from inside it.
    pub fn old_values(&self) -> impl Iterator<Item = &'a str> {
        let leaves = self.nodes.iter().flat_map(|node| subtree(*node));
        leaves.filter(|node| node.sign() != Sign::Unchanged).filter_map(|node| text_of(node.before()))
    }

    /// The paths inside it that carry markers of their own.
    pub fn inner_marked(&self) -> Vec<Self> {
        let inner = self.nodes.iter().flat_map(|node| subtree(*node).skip(1)).filter(|node| node.marker().is_some());
        group(inner.filter(|node| node.name().is_some() && path_of(*node) != self.path).collect())
    }

    /// What alone tells the two sides apart, if they say the same.
    pub fn cosmetic(&self) -> Option<&'static str> {
        let [node] = self.nodes[..] else { return None };
        let changed = |node: &Node<'_>| node.sign() != Sign::Unchanged;
        match (node.kind(), node.before(), node.after()) {
            (Kind::JsonEncode, ..) if node.marker() == Some(Marker::WhitespaceForcesReplacement) => Some("whitespace"),
            (Kind::JsonEncode, ..) if node.line().text.contains("# whitespace changes") => Some("whitespace"),
            (Kind::JsonEncode, Value::Collection, Value::Collection)
                if subtree(node).skip(1).any(|inner| changed(&inner)) =>
            {
                same_leaves(node).then_some("JSON form")
            }
            (Kind::List, Value::Collection, Value::Collection)
                if node.children().all(|item| item.kind() == Kind::Leaf) =>
            {
                (node.children().any(|item| changed(&item)) && same_leaves(node)).then_some("order")
            }
            (_, Value::String(old), Value::String(new)) if old != new && !old.is_empty() => {
                let json =
                    |text| serde_json::from_str::<serde_json::Value>(text).ok().filter(|value| value.is_object());
                if old.eq_ignore_ascii_case(new) {
                    Some("case")
                } else if old.split_whitespace().eq(new.split_whitespace()) {
                    Some("whitespace")
                } else {
                    (old.starts_with('{') && json(old).is_some() && json(old) == json(new)).then_some("JSON form")
                }
            }
            _ => None,
        }
    }

    /// The path as `ignore_changes` takes it.
    pub fn reference(&self) -> String {
        let mut chain: Vec<_> = std::iter::successors(Some(self.nodes[0]), |node| node.parent()).collect();
        chain.reverse();
        let mut reference = String::new();
        for node in chain {
            reference.push_str(node.name().unwrap_or_default());
            // A block that comes or goes may be a set's element, which has no index.
            if node.kind() != Kind::Block || node.sign() != Sign::Update {
                break;
            }
            reference.push_str("[0].");
        }
        reference.trim_end_matches("[0].").to_owned()
    }
}

fn collect_forced<'a>(node: Node<'a>, found: &mut Vec<Node<'a>>) {
    let marked_inside = || subtree(node).skip(1).any(|inner| inner.marker().is_some());
    let marked = node.marker().is_some();
    let whole = matches!(node.sign(), Sign::Add | Sign::Remove) || node.after() == Value::Unknown;
    if node.kind() == Kind::JsonEncode
        || node.kind() == Kind::List && node.children().any(|item| item.marker().is_some())
    {
        found.extend((marked || marked_inside()).then_some(node));
    } else if !marked || !whole && marked_inside() {
        node.children().for_each(|child| collect_forced(child, found));
    } else if !whole && node.kind() == Kind::Block {
        let mut inside = Vec::new();
        node.children().for_each(|child| collect_changed(child, &mut inside));
        inside.retain(|child| child.after() != Value::Unknown && !is_empty_to_null(*child));
        found.extend(if inside.is_empty() { vec![node] } else { inside });
    } else {
        found.push(node);
    }
}

fn collect_changed<'a>(node: Node<'a>, found: &mut Vec<Node<'a>>) {
    match (node.kind(), node.sign()) {
        (Kind::Block, Sign::Update | Sign::Unchanged) => {
            node.children().for_each(|child| collect_changed(child, found))
        }
        (_, Sign::Unchanged) => {}
        _ => found.push(node),
    }
}

fn group(nodes: Vec<Node<'_>>) -> Vec<Cause<'_>> {
    let mut causes: Vec<Cause<'_>> = Vec::new();
    let mut positions: HashMap<String, usize> = HashMap::default();
    for node in nodes {
        let path = path_of(node);
        match positions.get(&path) {
            Some(&position) => causes[position].nodes.push(node),
            None if causes.len() < MOST_CAUSES => {
                positions.insert(path.clone(), causes.len());
                causes.push(Cause { path, nodes: vec![node] });
            }
            None => {}
        }
    }
    causes
}

fn movements_of(node: Node<'_>) -> Vec<Movement> {
    use Direction::{Add, Change, Decrease, Disable, Enable, Increase, Remove, Set, Unset};
    let is_collection = matches!(node.kind(), Kind::Block | Kind::List | Kind::Map);
    let is_nothing = |value| matches!(value, Value::Absent | Value::Null | Value::String(""));
    let number = |value| text_of(value).and_then(|text| text.parse::<f64>().ok());
    let movement: Movement = match (node.before(), node.after()) {
        (_, Value::Unknown) => UNKNOWN,
        _ if node.sign() == Sign::Unchanged && node.marker().is_none() && !is_collection => return Vec::new(),
        (old, _) if is_nothing(old) && is_collection => &[Add, Set],
        (_, new) if is_nothing(new) && is_collection => &[Remove, Unset],
        _ if is_collection && node.kind() != Kind::Block => {
            let element = |child: Node<'_>| -> &[Movement] {
                match child.sign() {
                    Sign::Add => &[&[Add]],
                    Sign::Remove => &[&[Remove]],
                    Sign::Update if child.name().is_none() => &[&[Add], &[Remove]],
                    Sign::Update => &[&[Change]],
                    Sign::Unchanged => &[],
                }
            };
            let elements: Vec<Movement> = node.children().flat_map(element).copied().collect();
            if !elements.is_empty() || node.sign() == Sign::Unchanged {
                return elements;
            }
            &[Change]
        }
        _ if node.sign() == Sign::Unchanged && node.marker().is_none() => return Vec::new(),
        (old, Value::Bool(true)) if is_nothing(old) => &[Set, Enable],
        (Value::Bool(true), new) if is_nothing(new) => &[Unset, Disable],
        (old, _) if is_nothing(old) => &[Set],
        (_, new) if is_nothing(new) => &[Unset],
        (old, new) => match (text_of(old), text_of(new), number(old).zip(number(new))) {
            (Some("false"), Some("true"), _) => &[Enable, Change],
            (Some("true"), Some("false"), _) => &[Disable, Change],
            (.., Some((old, new))) if old < new => &[Increase, Change],
            (.., Some((old, new))) if old > new => &[Decrease, Change],
            _ => &[Change],
        },
    };
    vec![movement]
}

fn is_unknown_element(node: Node<'_>) -> bool {
    node.after() == Value::Unknown && node.parent().is_some_and(|parent| parent.kind() != Kind::Block)
}

/// `- tags = {} -> null` and the like, which every replacement prints.
fn is_empty_to_null(node: Node<'_>) -> bool {
    let empty = matches!(node.before(), Value::String("") | Value::Number("0") | Value::Bool(false))
        || node.before() == Value::Collection && node.children().next().is_none();
    empty && node.after() == Value::Null
}

/// Whether both sides have the same values under the same names, however they are arranged.
fn same_leaves(node: Node<'_>) -> bool {
    let (mut old, mut new) = (Vec::new(), Vec::new());
    let mut changed_objects = 0;
    for inner in subtree(node).skip(1).filter(|inner| inner.sign() != Sign::Unchanged) {
        if matches!(inner.after(), Value::Unknown | Value::Sensitive) {
            return false;
        }
        changed_objects += usize::from(inner.name().is_none() && inner.kind() == Kind::Map);
        let chain = std::iter::successors(Some(inner), |node| node.parent());
        let names: Vec<_> = chain.filter_map(Node::name).collect();
        old.extend(text_of(inner.before()).map(|text| (names.clone(), text)));
        new.extend(text_of(inner.after()).map(|text| (names.clone(), text)));
    }
    old.sort_unstable();
    new.sort_unstable();
    // Values that trade places between two objects of a list, such as two statements, change the meaning.
    !old.is_empty() && old == new && changed_objects <= 1
}

//! A resource type's schema, as one tree in which blocks and object attributes look alike.

use anyhow::Result;
use prost::Message;
use serde_json::Value;
use tftriage_facts::path::covers;

use crate::protocol::{self, Protocol};

/// The schema of a resource type.
#[derive(Debug)]
pub struct Resource {
    pub name: String,
    /// The version of its state.
    pub version: i64,
    pub attributes: Vec<Attribute>,
    /// How many attributes it has at all depths. The cost of a call grows with it.
    pub size: usize,
}

/// An attribute or a block.
#[derive(Debug)]
pub struct Attribute {
    /// Dotted, without list positions.
    pub path: String,
    pub required: bool,
    /// Required or optional.
    pub settable: bool,
    pub computed: bool,
    pub shape: Shape,
}

/// What an attribute holds.
#[derive(Debug)]
pub enum Shape {
    Plain(Type),
    Nested(Nested),
}

/// A type without named parts.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Type {
    String,
    Number,
    Bool,
    Collection(Nesting, Box<Type>),
    /// Dynamic, a tuple, or objects more than one collection deep. Never probed.
    Other,
}

/// One or more objects.
#[derive(Debug)]
pub struct Nested {
    pub nesting: Nesting,
    /// The fewest and most elements of a block, with 0 for no limit. `None` for an attribute, which is null when absent.
    pub block_limits: Option<(u64, u64)>,
    pub attributes: Vec<Attribute>,
}

/// How elements are held.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Nesting {
    Single,
    List,
    Set,
    Map,
}

impl Resource {
    /// Reads an encoded schema message.
    pub fn decode(name: &str, encoded: &[u8], protocol: Protocol) -> Result<Self> {
        let schema = protocol::Schema::decode(encoded)?;
        let attributes = block("", &schema.block, protocol)?;
        let mut resource = Self { name: name.to_owned(), version: schema.version, attributes, size: 0 };
        resource.size = resource.walk(|_| true).len();
        Ok(resource)
    }

    /// The attributes that `keep` accepts, parents first. Nothing below a rejected one is visited.
    pub fn walk(&self, keep: impl Fn(&Attribute) -> bool) -> Vec<&Attribute> {
        let mut found = Vec::new();
        let mut waiting: Vec<_> = self.attributes.iter().rev().collect();
        while let Some(attribute) = waiting.pop() {
            if keep(attribute) {
                found.push(attribute);
                waiting.extend(attribute.children().iter().rev());
            }
        }
        found
    }

    /// The attribute at a dotted path.
    pub fn find(&self, path: &str) -> Option<&Attribute> {
        self.walk(|attribute| covers(&attribute.path, path)).pop().filter(|attribute| attribute.path == path)
    }
}

impl Attribute {
    /// The last part of the path.
    pub fn name(&self) -> &str {
        self.path.rsplit('.').next().unwrap_or_default()
    }

    /// 1 at the top level.
    pub fn depth(&self) -> usize {
        self.path.split('.').count()
    }

    /// The attributes directly inside this one.
    pub fn children(&self) -> &[Attribute] {
        match &self.shape {
            Shape::Plain(_) => &[],
            Shape::Nested(nested) => &nested.attributes,
        }
    }
}

impl Type {
    /// The type of the innermost elements.
    pub fn scalar(&self) -> &Self {
        match self {
            Self::Collection(_, element) => element.scalar(),
            scalar => scalar,
        }
    }

    fn from_json(json: &Value) -> Self {
        match (json.as_str(), collection(json)) {
            (Some("string"), _) => Self::String,
            (Some("number"), _) => Self::Number,
            (Some("bool"), _) => Self::Bool,
            (_, Some(nesting)) => Self::Collection(nesting, Box::new(Self::from_json(&json[1]))),
            _ => Self::Other,
        }
    }
}

fn block(prefix: &str, message: &protocol::Block, protocol: Protocol) -> Result<Vec<Attribute>> {
    const GROUP: i32 = 5;
    let mut found = attributes(prefix, &message.attributes, protocol)?;
    for nested in &message.blocks {
        let path = format!("{prefix}{}", nested.name);
        let shape = Shape::Nested(Nested {
            nesting: nesting(nested.nesting),
            block_limits: Some((nested.min_items, nested.max_items)),
            attributes: block(&format!("{path}."), &nested.block, protocol)?,
        });
        let required = nested.min_items > 0 || nested.nesting == GROUP;
        found.push(Attribute { path, required, settable: true, computed: false, shape });
    }
    found.sort_by(|left, right| left.path.cmp(&right.path));
    Ok(found)
}

fn attributes(prefix: &str, messages: &[Vec<u8>], protocol: Protocol) -> Result<Vec<Attribute>> {
    let attribute = |encoded: &Vec<u8>| {
        let protocol::Attribute { name, type_json, required, optional, computed } = Message::decode(&encoded[..])?;
        let path = format!("{prefix}{name}");
        let object = match protocol {
            Protocol::Five => None,
            Protocol::Six => protocol::AttributeSix::decode(&encoded[..])?.nested,
        };
        let shape = match object {
            Some(object) => Shape::Nested(Nested {
                nesting: nesting(object.nesting),
                block_limits: None,
                attributes: attributes(&format!("{path}."), &object.attributes, protocol)?,
            }),
            None => shape(&path, &serde_json::from_slice(&type_json)?),
        };
        Ok(Attribute { path, required, settable: required || optional, computed, shape })
    };
    messages.iter().map(attribute).collect()
}

/// An object type does not say which of its parts are required, so all count as optional.
fn shape(path: &str, json: &Value) -> Shape {
    let (nesting, element) = collection(json).map_or((Nesting::Single, json), |nesting| (nesting, &json[1]));
    let Some(parts) = element[1].as_object() else { return Shape::Plain(Type::from_json(json)) };
    let part = |(name, json): (&String, &Value)| {
        let path = format!("{path}.{name}");
        Attribute { shape: shape(&path, json), path, required: false, settable: true, computed: false }
    };
    Shape::Nested(Nested { nesting, block_limits: None, attributes: parts.iter().map(part).collect() })
}

fn collection(json: &Value) -> Option<Nesting> {
    match json[0].as_str()? {
        "list" => Some(Nesting::List),
        "set" => Some(Nesting::Set),
        "map" => Some(Nesting::Map),
        _ => None,
    }
}

fn nesting(code: i32) -> Nesting {
    match code {
        2 => Nesting::List,
        3 => Nesting::Set,
        4 => Nesting::Map,
        _ => Nesting::Single,
    }
}

//! Weighs the statements about versions against each other.

use std::collections::{BTreeMap, BTreeSet};

use crate::syntax::text::split_while;
use crate::{Component, Constraint, Versions, limits};

/// How far a statement is believed. Among equals the first wins, because the reporter writes before the commenters.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Trust {
    /// A name and a number. It counts only if a resource type shows that the name is a provider's.
    IfInUse,
    /// Said in passing.
    Mentioned,
    /// Printed by a tool, or typed where a template asks for it.
    Stated,
}

#[derive(Default)]
pub struct VersionBook {
    pub found: Versions,
    exact: BTreeMap<Component, (Trust, String)>,
    in_use: foldhash::HashSet<String>,
}

impl VersionBook {
    /// Takes a version. One with fewer than three numbers becomes a constraint.
    pub fn state(&mut self, component: Component, text: &str, trust: Trust, line: usize) {
        match number(text) {
            Some(Number::Exact(version)) => {
                let has_room = self.exact.len() < limits::FACTS;
                if self.exact.get(&component).map_or(has_room, |(earlier, _)| trust > *earlier) {
                    self.exact.insert(component, (trust, version.to_owned()));
                }
            }
            Some(Number::Series(series)) if trust == Trust::Stated => {
                self.constrain(component, &format!("~> {series}.0"), line)
            }
            _ => {}
        }
    }

    pub fn constrain(&mut self, component: Component, text: &str, line: usize) {
        let constraints = &mut self.found.constraints;
        let is_known = constraints.iter().any(|known| known.component == component && known.text == text);
        if !is_known && constraints.len() < limits::FACTS && text.contains(|character: char| character.is_ascii_digit())
        {
            constraints.push(Constraint { component, text: text.to_owned(), line });
        }
    }

    pub fn module_call(&mut self, name: &str, source: &str) {
        if self.found.module_calls.len() < limits::FACTS {
            let source = registry_module(source).unwrap_or(source);
            self.found.module_calls.entry(name.to_owned()).or_insert_with(|| source.to_owned());
        }
    }

    pub fn provider_in_use(&mut self, name: &str) {
        if !self.in_use.contains(name) && self.in_use.len() < limits::FACTS && name.len() < 100 {
            self.in_use.insert(name.to_owned());
        }
    }

    /// Adds the statements of the text that follows.
    pub fn append(&mut self, later: Self) {
        later.exact.into_iter().for_each(|(component, (trust, version))| self.state(component, &version, trust, 0));
        later.in_use.iter().collect::<BTreeSet<_>>().into_iter().for_each(|name| self.provider_in_use(name));
        later.found.constraints.into_iter().for_each(|bound| self.constrain(bound.component, &bound.text, bound.line));
        later.found.module_calls.iter().for_each(|(name, source)| self.module_call(name, source));
        self.found.opentofu |= later.found.opentofu;
    }

    pub fn finish(self) -> Versions {
        let mut found = self.found;
        for (component, (trust, version)) in self.exact {
            match component {
                Component::Provider(name)
                    if trust == Trust::IfInUse && !self.in_use.contains(name.trim_end_matches("-beta")) => {}
                Component::Core => found.core = Some(version),
                Component::Provider(name) if name.is_empty() => found.unnamed_provider = Some(version),
                Component::Module(source) if source.is_empty() => found.unnamed_module = Some(version),
                Component::Provider(name) => drop(found.providers.insert(name, version)),
                Component::Module(source) => drop(found.modules.insert(source, version)),
            }
        }
        found
    }
}

pub enum Number<'a> {
    /// `1.2.3` or `1.2.3-beta1`
    Exact(&'a str),
    /// `1.2` or `1.2.x`
    Series(&'a str),
}

/// Reads a word that is wholly a version, with or without a `v`.
pub fn number(word: &str) -> Option<Number<'_>> {
    let word = word.strip_prefix(['v', 'V']).map_or(word, |rest| rest.strip_prefix('.').unwrap_or(rest));
    let (digits, suffix) = split_while(word, |byte| byte.is_ascii_digit() || byte == b'.');
    let parts = digits.split('.').filter(|part| (1..5).contains(&part.len())).count();
    let is_suffix = ["-alpha", "-beta", "-rc", "-dev"].iter().any(|start| suffix.starts_with(start));
    match (parts, digits.matches('.').count()) {
        (3, 2) if suffix.is_empty() || is_suffix => Some(Number::Exact(word)),
        (2, 1) if suffix.is_empty() => Some(Number::Series(digits)),
        (1 | 2, dots) if dots == parts && matches!(suffix, "x" | "X" | "*") => {
            Some(Number::Series(digits.trim_end_matches('.')))
        }
        _ => None,
    }
}

/// The provider that `registry.terraform.io/hashicorp/aws` or `AWS` names.
pub fn provider(source: &str) -> Component {
    let name = source.rsplit('/').next().unwrap_or_default().to_ascii_lowercase();
    // Reporters name the cloud.
    let alias = [("gcp", "google"), ("azure", "azurerm")]
        .into_iter()
        .find(|(cloud, _)| *cloud == name && !source.contains('/'));
    Component::Provider(alias.map_or(name, |(_, provider)| provider.to_owned()))
}

/// `NAMESPACE/NAME/PROVIDER`, if `source` is a registry module.
pub fn registry_module(source: &str) -> Option<&str> {
    let source = source.split("//").next()?;
    let source = source
        .split_once('/')
        .filter(|(host, _)| host.contains('.') && host.len() > 2)
        .map_or(source, |(_, rest)| rest);
    let is_step = |step: &str| !step.is_empty() && step.bytes().all(crate::syntax::text::is_name_byte);
    (source.split('/').count() == 3 && source.split('/').all(is_step)).then_some(source)
}

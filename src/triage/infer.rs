//! Works out the resource type of a fragment that has no header.

use tftriage_facts::path::overlaps;
use tftriage_grammar::{Context, Kind as NodeKind, ResourceChange};
use tftriage_kb::{Kb, Result};

use super::{
    casebook::{self, Casebook, Kind},
    cause,
    errors::Errors,
    losses::Losses,
};

/// Only this many fragments of one input are looked up, by this many of their paths, among this many named types.
const MOST: usize = 40;

/// Gives each fragment the one type that fits it: of those that the text declares, else mentions, else of all that were measured.
pub fn resource_types(kb: &Kb, book: &mut Casebook, errors: &Errors, context: &Context) -> Result<()> {
    if book.cases.iter().all(|case| case.change.resource_type.is_some()) {
        return Ok(());
    }
    let hinted = context.hints.resource_types.iter().map(|hint| hint.resource_type.as_str());
    let cut_short = book.cases.iter().filter(|case| matches!(case.kind, Kind::Unmarked));
    let planned = cut_short.filter_map(|case| case.change.resource_type.as_deref());
    let mut named: Vec<String> = hinted.chain(planned).chain(errors.resource_types()).map(str::to_owned).collect();
    named.sort_unstable();
    named.dedup();
    named.truncate(MOST);
    let words =
        context.hints.prose.iter().flat_map(|line| line.text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_'));
    let measured = kb.resource_types()?;
    let mut mentioned: Vec<_> =
        words.filter_map(|word| measured.binary_search_by(|name| name.as_str().cmp(word)).ok()).collect();
    mentioned.sort_unstable();
    mentioned.dedup();

    for case in book.cases.iter_mut().filter(|case| case.change.resource_type.is_none()).take(MOST) {
        let paths = paths(&case.change);
        let mut fitting = best_fits(kb, named.iter().cloned(), &paths)?;
        if fitting.is_empty() {
            fitting = best_fits(kb, mentioned.iter().take(MOST).map(|position| measured[*position].clone()), &paths)?;
        }
        if fitting.is_empty() {
            fitting = candidates(kb, &case.change)?;
        }
        if let [only] = &fitting[..] {
            (case.change.resource_type, case.type_inferred) = (Some(only.clone()), true);
            case.losses = Losses::of(casebook::stake_of(kb, &case.change)?, case.count);
        }
    }
    Ok(())
}

/// The measured types that have a fragment's attributes.
pub fn candidates(kb: &Kb, fragment: &ResourceChange) -> Result<Vec<String>> {
    let paths = paths(fragment);
    let forced = cause::forced(fragment).into_iter().map(|cause| cause.path).find(|path| paths.contains(path));
    match forced.or_else(|| paths.first().cloned()) {
        Some(path) => best_fits(kb, kb.types_with(&path)?.into_iter().take(MOST * MOST), &paths),
        None => Ok(Vec::new()),
    }
}

/// The types that have the most of these paths. A few may be missing, since schemas change and pastes are edited.
fn best_fits(kb: &Kb, types: impl Iterator<Item = String>, paths: &[String]) -> Result<Vec<String>> {
    let mut scored = Vec::new();
    for name in types {
        let (attributes, entries) = (kb.attributes(&name)?, kb.entries_for_type(&name)?);
        let matches =
            entries.iter().flat_map(|known| &known.entry.matches).filter(|matcher| matcher.resource.contains(&name));
        let curated: Vec<_> = matches.flat_map(|matcher| &matcher.attribute).collect();
        let is_curated = |path: &str| curated.iter().any(|own| overlaps(own, path));
        // The atlas lists computed attributes at the top level only.
        let has = |path: &&String| attributes.cells.contains_key(*path) || is_curated(path);
        scored.push((paths.iter().filter(has).count(), name));
    }
    let highest =
        scored.iter().map(|(score, _)| *score).max().filter(|score| *score > 0 && score * 5 >= paths.len() * 4);
    Ok(scored.into_iter().filter(|(score, _)| Some(*score) == highest).map(|(_, name)| name).collect())
}

/// The paths of a fragment's attributes and blocks, without map keys and values that only the provider sets.
fn paths(fragment: &ResourceChange) -> Vec<String> {
    let in_schema = |node: &tftriage_grammar::Node<'_>| {
        let mut parents = std::iter::successors(node.parent(), |parent| parent.parent());
        let is_computed =
            node.after() == tftriage_grammar::Value::Unknown && node.parent().is_some() && node.marker().is_none();
        node.name().is_some_and(|name| name != "id")
            && !is_computed
            && parents.all(|parent| parent.kind() == NodeKind::Block)
    };
    let mut paths: Vec<_> = fragment.tree.nodes().filter(in_schema).take(MOST).map(cause::path_of).collect();
    paths.sort_unstable();
    paths.dedup();
    paths
}

//! Triage's reasoning for a reader who has no plan to show: what `lookup` and `upgrade` ask of it.

use tftriage_facts::Version;
use tftriage_grammar::Versions;
use tftriage_kb::{Kb, Known, On, Result, Severity, Verdict};

use super::{
    Finding, KnownVersions,
    fill::Values,
    installed::{self, Installed},
    matching::{self, Message},
    standing::{self, Standing},
};
pub(crate) use super::{
    address::{module_calls, steps as address_steps},
    installed::{PREVIEW, is_module},
    matching::Hit as Quoted,
    measured::{has_children, provider_of},
    standing::describe as describe_fix,
};

/// An entry in the words of a finding, and the verdict unless the reader's release is older than the problem.
pub fn finding(
    known: &Known,
    severity: Severity,
    placeholders: &[(String, String)],
    given: &KnownVersions,
) -> (Finding, Option<Verdict>) {
    let mut finding = Finding::from_known(known, &Values::default().with_groups(placeholders), severity);
    match Standing::with_entry(&known.entry, None, None, &versions(given)) {
        Standing::NotAffected => {
            "Your release is older than this problem, so look for another cause.".clone_into(&mut finding.fix_advice);
            return (finding, None);
        }
        _ if known.entry.affects.is_empty() => {}
        standing => standing::conclude_without_text(&mut finding, standing),
    }
    let verdict = finding.verdict;
    (finding, Some(verdict))
}

/// The entries whose error or warning a text quotes, the most specific first.
pub fn quoted(kb: &Kb, text: &str, resource_type: Option<&str>, address: Option<&str>) -> Result<Vec<Quoted>> {
    let mut hits = Vec::new();
    for on in [On::Error, On::Warning] {
        hits.extend(matching::for_message(kb, &Message { on, text, resource_type, address })?);
    }
    hits.retain(|hit| super::prose::is_quotation(hit) || hit.matcher().pattern.is_some());
    Ok(hits)
}

/// What the reader calls a provider, and their release of it.
pub fn installed(provider: &str, given: &KnownVersions) -> (String, Option<Version>) {
    let installed = Installed::of(provider, &versions(given));
    (installed.name.clone(), installed.version().cloned())
}

fn versions(given: &KnownVersions) -> Versions {
    let mut versions = Versions::default();
    installed::apply(given, &mut versions);
    versions
}

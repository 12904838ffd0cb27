//! The finding for a replacement whose markers are shown.

use tftriage_facts::Direction;
use tftriage_grammar::{ResourceChange, Versions};
use tftriage_kb::{Kb, On, Result, Severity, Verdict};

use super::{
    Basis, Confidence, Evidence, Finding,
    casebook::Case,
    cause::{self, Cause},
    fill::Values,
    infer,
    knock_on::Upstream,
    matching::{self, Hit},
    measured, rule,
    standing::{self, Standing},
};

/// How many causes are explained and quoted. All of them are listed, and all count for the verdict.
const MOST_EXPLAINED: usize = 4;
const MOST_TYPES_NAMED: usize = 4;

pub fn finding(kb: &Kb, case: &Case, upstream: &Upstream, severity: Severity, versions: &Versions) -> Result<Finding> {
    let change = &case.change;
    let causes = cause::forced(change);
    let mut answers = Vec::new();
    for cause in &causes {
        let (finding, standing) = answer(kb, change, cause, upstream, severity, versions)?;
        answers.push((finding, (cause.path.as_str(), standing)));
    }
    // The best-founded answer leads, and among equals one that no upgrade will cure.
    answers.sort_by_key(|(finding, (_, standing))| {
        (finding.basis, !matches!(standing, Standing::NoFix), finding.id == rule::FORCED)
    });
    let (answers, standings): (Vec<_>, Vec<_>) = answers.into_iter().unzip();
    let mut answers = answers.into_iter();
    let Some(mut finding) = answers.next() else {
        return Ok(Finding::from_known(&*kb.rule(rule::FORCED)?, &Values::of(change), severity));
    };
    answers.take(MOST_EXPLAINED - 1).for_each(|other| finding.absorb(other));

    if finding.id == rule::UPSTREAM {
        finding.fix_advice = "An upgrade is not the answer.".to_owned();
    } else {
        standing::conclude(&mut finding, &standings);
    }
    finding.attributes = causes.iter().map(|cause| cause.path.clone()).collect();
    finding.evidence = causes.iter().take(2 * MOST_EXPLAINED).map(marker).collect();
    finding.evidence.extend(
        upstream
            .evidence
            .clone()
            .filter(|_| finding.id == rule::UPSTREAM || finding.related.iter().any(|id| id == rule::UPSTREAM)),
    );

    if let Some(id) = rule::for_reason(change.action_reason) {
        let reason = kb.rule(id)?;
        finding.cautions.push(format!("It would be replaced even without this change. {}.", reason.entry.title));
        finding.absorb(Finding::from_known(&reason, &Values::of(change), severity));
    }
    if let (Some(_), Some(cause)) = (&case.drift, causes.iter().find(|cause| !cause.is_unknown())) {
        let mut drift = Finding::from_known(&*kb.rule(rule::DRIFT)?, &Values::of_cause(change, cause), severity);
        finding.workarounds.splice(..0, drift.workarounds.drain(..));
        finding.absorb(drift);
    }
    if change.resource_type.is_none() {
        ask_for_header(kb, change, &mut finding)?;
    }
    Ok(finding)
}

/// The most specific entry for a cause that applies to the reader's versions.
pub fn curated(
    kb: &Kb,
    on: On,
    change: &ResourceChange,
    cause: &Cause<'_>,
    versions: &Versions,
) -> Result<Option<(Hit, Standing)>> {
    let hits = matching::for_cause(kb, on, change, cause)?;
    Ok(Standing::of_best(hits, change.address.as_deref(), Some(change), versions))
}

/// The finding for two values that differ in form alone.
pub fn cosmetic(
    kb: &Kb,
    cause: &Cause<'_>,
    difference: &str,
    values: &Values<'_>,
    severity: Severity,
) -> Result<Finding> {
    let finding = Finding::from_known(&*kb.rule(rule::COSMETIC)?, values, severity);
    let title = format!("The old and new {} differ only in {difference}", cause.path);
    Ok(Finding { title, confidence: Confidence::Likely, ..finding })
}

fn answer(
    kb: &Kb,
    change: &ResourceChange,
    cause: &Cause<'_>,
    upstream: &Upstream,
    severity: Severity,
    versions: &Versions,
) -> Result<(Finding, Standing)> {
    let values = Values::of_cause(change, cause);
    if let Some((hit, standing)) = curated(kb, On::Replace, change, cause, versions)? {
        return Ok((Finding::from_known(&hit.known, &values.with_attribute(&hit.attribute), severity), standing));
    }
    if cause.is_unknown() {
        return Ok((unknown(kb, cause, upstream, values, severity)?, Standing::NoFix));
    }
    let mut finding = match cause.cosmetic() {
        Some(difference) => cosmetic(kb, cause, difference, &values, severity)?,
        None => Finding::from_known(&*kb.rule(rule::FORCED)?, &values, severity),
    };
    let Some(resource_type) = &change.resource_type else {
        return Ok((
            Finding { title: format!("{} {} forces a replacement", verb(cause), cause.path), ..finding },
            Standing::NoFix,
        ));
    };
    let answer = measured::answer(kb, resource_type, cause, versions)?;
    if finding.id == rule::FORCED {
        finding.title = format!("{} {} replaces {resource_type}", verb(cause), cause.path);
        finding.explanation.clear();
        if answer.basis != Basis::Rule {
            (finding.id, finding.basis) = (format!("{resource_type}.{}", answer.path), answer.basis);
            finding.references.clear();
        }
        if answer.basis == Basis::ReleaseNote {
            finding.confidence = Confidence::Likely;
        }
    }
    finding.explain(&answer.explanation);
    finding.references.splice(..0, answer.links);
    Ok((finding, answer.standing))
}

fn unknown(kb: &Kb, cause: &Cause<'_>, upstream: &Upstream, values: Values<'_>, severity: Severity) -> Result<Finding> {
    let candidates = upstream.candidates.join(" or ");
    let source = if candidates.is_empty() { "its source" } else { &candidates };
    let mut finding = Finding::from_known(&*kb.rule(rule::UPSTREAM)?, &values.with("upstream", Some(source)), severity);
    finding.title = format!("{} is unknown until apply, which forces a replacement", cause.path);
    if candidates.is_empty() {
        finding.ask.push(format!(
            "Where does {} come from, and does the plan say `will be read during apply` for it?",
            cause.path
        ));
    } else {
        let why = if upstream.is_read { "is not read until the apply" } else { "gets new values in this plan" };
        finding.explain(&format!("The likely source is {candidates}, which {why}; that link is inferred."));
    }
    Ok(finding)
}

fn ask_for_header(kb: &Kb, fragment: &ResourceChange, finding: &mut Finding) -> Result<()> {
    let types = infer::candidates(kb, fragment)?;
    finding.explanation = "The paste does not show which resource these lines belong to.".to_owned();
    if (1..=MOST_TYPES_NAMED).contains(&types.len()) {
        finding.explain(&format!("They fit {}.", types.join(" and ")));
    }
    if finding.id == rule::FORCED {
        (finding.verdict, finding.fix_advice) = (Verdict::CauseUnknown, String::new());
    }
    finding.ask.insert(0, "Can you include the `# ... must be replaced` line above these lines?".to_owned());
    Ok(())
}

/// The nearest marker line for a cause: on it, inside it, or on the block around it.
fn marker(cause: &Cause<'_>) -> Evidence {
    let node = cause.nodes[0];
    let marked = cause::subtree(node).find(|inner| inner.marker().is_some()).unwrap_or(node);
    let line = marked.line();
    Evidence::new(line.number, line.text, "forces the replacement")
}

fn verb(cause: &Cause<'_>) -> &'static str {
    let is_whole = |side| cause.nodes.iter().all(|node| node.sign() == side);
    match cause.movements()[..] {
        [[Direction::Set, ..]] => "Setting",
        [[Direction::Unset, ..]] => "Unsetting",
        [[Direction::Increase, ..]] => "Increasing",
        [[Direction::Decrease, ..]] => "Decreasing",
        [[Direction::Enable, ..]] => "Turning on",
        [[Direction::Disable, ..]] => "Turning off",
        [[Direction::Add, ..]] if is_whole(tftriage_grammar::Sign::Add) => "Adding",
        [[Direction::Add, ..]] => "Adding to",
        [[Direction::Remove, ..]] if is_whole(tftriage_grammar::Sign::Remove) => "Removing",
        [[Direction::Remove, ..]] => "Removing from",
        _ => "Changing",
    }
}

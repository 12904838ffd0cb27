//! Sets the reader's version against the affected releases, for one cause and for several together.

use tftriage_facts::Version;
use tftriage_grammar::{ResourceChange, Versions};
use tftriage_kb::{Entry, Verdict};

use super::{
    Finding, Fix, address,
    installed::{self, CORE, Installed},
    matching::{self, Hit},
};

/// Affected releases: from `introduced` up to, but not including, `fixed`.
#[derive(Debug, Clone, Default)]
pub struct Range {
    pub introduced: Option<Version>,
    pub fixed: Option<Version>,
    /// Set when the fix is only known to lie after this release.
    pub after: Option<Version>,
}

/// Where the reader stands with one cause.
#[derive(Debug, Clone)]
pub enum Standing {
    /// Their release is older than the problem, so it must be something else.
    NotAffected,
    /// No release is known to help.
    NoFix,
    /// They have the release that fixed it.
    FixPresent(Installed, Fix),
    /// A later release fixes it, if they do not have it already. The ranges are those that they may be in, or reach.
    Fixable(Installed, Vec<Range>),
}

impl Standing {
    pub fn new(installed: Installed, mut ranges: Vec<Range>) -> Self {
        if installed.fork || ranges.is_empty() {
            return Self::NoFix;
        }
        ranges.sort_by(|a, b| a.introduced.cmp(&b.introduced));
        let (behind, ahead): (Vec<_>, Vec<_>) = ranges
            .into_iter()
            .partition(|range| range.fixed.as_ref().is_some_and(|fixed| installed.is_at_least(fixed)));
        let reached: Vec<_> = ahead.iter().filter(|range| range.may_hold(&installed)).collect();
        match behind.last().and_then(|range| range.fix(&installed)) {
            Some(fix) if reached.is_empty() => Self::FixPresent(installed, fix),
            None if reached.is_empty() => Self::NotAffected,
            _ if reached.iter().any(|range| range.fixed.is_none()) => Self::NoFix,
            _ => Self::Fixable(installed, ahead),
        }
    }

    /// Their standing with an entry. `change` decides its conditions.
    pub fn with_entry(
        entry: &Entry,
        address: Option<&str>,
        change: Option<&ResourceChange>,
        versions: &Versions,
    ) -> Self {
        let mut components: Vec<&str> = entry.affects.iter().map(|range| range.component.as_str()).collect();
        components.sort_unstable();
        components.dedup();
        components.retain(|name| !installed::is_module(name) || address::may_be_in(address, name, versions));

        let standings = components.into_iter().map(|component| {
            let affects = || entry.affects.iter().filter(move |range| range.component == component);
            let ranges = affects().map(|range| Range {
                introduced: range.introduced.clone(),
                fixed: range.fixed.clone(),
                after: None,
            });
            let does_not_help = affects().any(|range| {
                range.unless.as_ref().zip(change).is_some_and(|(unless, change)| matching::shows(change, unless))
            });
            match Self::new(Installed::of(component, versions), ranges.collect()) {
                Self::Fixable(..) if does_not_help => Self::NoFix,
                standing => standing,
            }
        });
        // What the text shows for one component counts for more than what it leaves open for another.
        let weight = |standing: &Self| match standing {
            Self::NotAffected => 0,
            Self::Fixable(installed, ranges) if is_surely_affected(installed, ranges) => 1,
            Self::FixPresent(..) => 2,
            Self::Fixable(..) => 3,
            Self::NoFix => 4,
        };
        standings.min_by_key(weight).unwrap_or(Self::NoFix)
    }

    /// The first of these entries that applies to the reader's module and versions, with their standing.
    pub fn of_best(
        hits: Vec<Hit>,
        address: Option<&str>,
        change: Option<&ResourceChange>,
        versions: &Versions,
    ) -> Option<(Hit, Self)> {
        hits.into_iter().filter(|hit| hit.fits_module(address, versions)).find_map(|hit| {
            let standing = Self::with_entry(&hit.known.entry, address, change, versions);
            (!matches!(standing, Self::NotAffected)).then_some((hit, standing))
        })
    }

    /// The releases that would help, if they do not have them.
    pub fn fixes(&self) -> Vec<Fix> {
        let Self::Fixable(installed, ranges) = self else { return Vec::new() };
        ranges.iter().filter(|range| range.may_hold(installed)).filter_map(|range| range.fix(installed)).collect()
    }
}

impl Range {
    fn may_hold(&self, installed: &Installed) -> bool {
        !self.introduced.as_ref().is_some_and(|introduced| installed.is_before(introduced))
    }

    fn surely_holds(&self, installed: &Installed) -> bool {
        self.introduced.as_ref().is_none_or(|from| installed.is_at_least(from))
            && self.fixed.as_ref().is_none_or(|to| installed.is_before(to))
    }

    fn fix(&self, installed: &Installed) -> Option<Fix> {
        Some(Fix { component: installed.name.clone(), version: self.fixed.clone()?, after: self.after.clone() })
    }
}

/// Gives a finding its verdict, fixes and the words for them. `causes` pairs each cause's name with its standing.
pub fn conclude(finding: &mut Finding, causes: &[(&str, Standing)]) {
    advise(finding, causes, ", and the text does not give your version");
}

/// [`conclude`] for a reader who gave no text, so that none is blamed for lacking their version.
pub fn conclude_without_text(finding: &mut Finding, standing: Standing) {
    advise(finding, &[("", standing)], "");
}

/// `no_version` follows the fix where nothing is known of the reader's version.
fn advise(finding: &mut Finding, causes: &[(&str, Standing)], no_version: &str) {
    let present = causes.iter().filter_map(|(_, standing)| match standing {
        Standing::FixPresent(installed, fix) => Some((installed, fix)),
        _ => None,
    });
    let unfixed: Vec<&str> = causes
        .iter()
        .filter(|(_, standing)| matches!(standing, Standing::NoFix | Standing::NotAffected))
        .map(|cause| cause.0)
        .collect();

    if !unfixed.is_empty() {
        finding.verdict = Verdict::NoFix;
        finding.fix_advice = match causes.iter().find_map(|(name, standing)| Some((name, standing.fixes().pop()?))) {
            Some((name, fix)) => format!(
                "No known fix for {}, so an upgrade alone will not stop this. {name} is fixed in {}.",
                unfixed.join(" and "),
                describe(&fix)
            ),
            None => "No known fix: no release is known to help.".to_owned(),
        };
    } else if let Some((installed, fix)) = present.max_by_key(|(_, fix)| &fix.version) {
        finding.verdict = Verdict::FixPresent;
        finding.fixes = vec![fix.clone()];
        let theirs = and_theirs(installed).unwrap_or_default();
        finding.fix_advice = format!("{} has the fix{theirs}. An upgrade is not the answer.", describe(fix));
    } else {
        offer(finding, causes, no_version);
    }
}

/// Offers, for each component, the lowest release that fixes all of its causes.
fn offer(finding: &mut Finding, causes: &[(&str, Standing)], no_version: &str) {
    let fixable = causes.iter().filter_map(|(_, standing)| match standing {
        Standing::Fixable(installed, ranges) => Some((installed, ranges, standing)),
        _ => None,
    });
    let mut fixable: Vec<_> = fixable.collect();
    fixable.sort_by_key(|(installed, ..)| &installed.name);

    let (mut sure, mut advice) = (true, Vec::new());
    for group in fixable.chunk_by(|a, b| a.0.name == b.0.name) {
        let installed = group[0].0;
        let ranges = || group.iter().flat_map(|(_, ranges, _)| ranges.iter());
        let floor =
            group.iter().filter_map(|(.., standing)| standing.fixes().first().map(|fix| fix.version.clone())).max();
        let mut fixes: Vec<Fix> = ranges().filter_map(|range| range.fix(installed)).collect();
        fixes.retain(|fix| {
            let upgraded = installed.at(&fix.version);
            floor.as_ref() <= Some(&fix.version) && !ranges().any(|range| range.surely_holds(&upgraded))
        });
        fixes.sort_by(|a, b| (&a.version, &a.after).cmp(&(&b.version, &b.after)));
        fixes.dedup_by(|later, earlier| later.version == earlier.version);
        let Some(lowest) = fixes.first().cloned() else {
            (finding.verdict, finding.fixes) = (Verdict::NoFix, Vec::new());
            finding.fix_advice = "No known release fixes all of these at once.".to_owned();
            return;
        };

        let differ = group.iter().any(|(.., standing)| standing.fixes() != group[0].2.fixes());
        let what = if differ { "is the lowest release that fixes all of them" } else { "fixes it" };
        let mut words =
            format!("{} {what}{}.", describe(&lowest), and_theirs(installed).as_deref().unwrap_or(no_version));
        // Releases after a backport can be affected again.
        let again = ranges()
            .filter(|range| range.introduced.as_ref() > Some(&lowest.version))
            .min_by_key(|range| &range.introduced);
        if let Some(Range { introduced: Some(from), fixed, .. }) = again {
            let until = fixed.as_ref().map(|fixed| format!(" until {fixed}")).unwrap_or_default();
            words += &format!(" Releases from {from} are affected again{until}.");
        }
        words += &how_to_upgrade(installed, &lowest, again.and_then(|range| range.introduced.as_ref()));
        if installed.crosses_major(&lowest.version) {
            let major = lowest.version.major();
            finding.cautions.push(format!(
                "That upgrade crosses a major version. Read the upgrade guide of {} {major} first.",
                installed.name
            ));
        }
        if !group.iter().any(|(installed, ranges, _)| is_surely_affected(installed, ranges)) {
            sure = false;
            finding.ask.push(version_question(installed));
        }
        fixes.truncate(if installed.exact { 1 } else { fixes.len() });
        finding.fixes.extend(fixes);
        advice.push(words);
    }
    finding.verdict = if sure { Verdict::Upgrade } else { Verdict::VersionUnknown };
    finding.fix_advice = advice.join("\n");
}

fn is_surely_affected(installed: &Installed, ranges: &[Range]) -> bool {
    ranges.iter().any(|range| range.surely_holds(installed))
}

/// A fix in words, with no more precision than is known.
pub fn describe(fix: &Fix) -> String {
    match &fix.after {
        Some(after) => format!("{} {} (or an earlier release after {after})", fix.component, fix.version),
        None => format!("{} {}", fix.component, fix.version),
    }
}

/// The clause that sets the reader's version beside a fix.
fn and_theirs(installed: &Installed) -> Option<String> {
    Some(match (&installed.least, &installed.below) {
        (Some(version), _) if installed.exact => format!(", and you have {version}"),
        (Some(least), Some(below)) => format!(", and yours is at least {least} and below {below}"),
        (Some(least), None) => format!(", and yours is {least} or later"),
        (None, Some(below)) => format!(", and yours is below {below}"),
        (None, None) => return None,
    })
}

fn how_to_upgrade(installed: &Installed, fix: &Fix, below: Option<&Version>) -> String {
    if installed.name == CORE {
        return "\nInstall that release or a later one, and plan again.".to_owned();
    }
    let below = below.map(|version| format!(", < {version}")).unwrap_or_default();
    format!("\nSet `version = \">= {}{below}\"`, run `terraform init -upgrade`, and plan again.", fix.version)
}

fn version_question(installed: &Installed) -> String {
    match installed.name.as_str() {
        CORE => "Which version does `terraform version` print?".to_owned(),
        module if installed::is_module(module) => format!("Which version of the {module} module is installed?"),
        provider => format!("Which {provider} provider version does `terraform version` print?"),
    }
}

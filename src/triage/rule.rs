//! The ids of the general rules, whose words are in `kb/rules.toml`, and how an entry's or rule's words enter a finding.

use tftriage_grammar::ActionReason;
use tftriage_kb::{Known, Origin, Severity, Verdict};

use super::{
    Basis, Confidence, Finding, Steps,
    fill::{Values, is_code},
};

pub const ALREADY_EXISTS: &str = "already-exists";
pub const CAUSE_NOT_SHOWN: &str = "cause-not-shown";
pub const COSMETIC: &str = "cosmetic-difference";
pub const COUNT_SHIFT: &str = "count-index-shift";
pub const CREATE_FIRST: &str = "create-first-conflict";
pub const DELETE: &str = "planned-delete";
pub const DELETED_OUTSIDE: &str = "deleted-outside";
pub const DEPOSED: &str = "deposed-object";
pub const DESTROY_NOT_SHOWN: &str = "destroy-not-shown";
pub const DRIFT: &str = "drift";
pub const FORCED: &str = "forced-replacement";
pub const LOST_STATE: &str = "lost-state";
pub const MOVED: &str = "moved-address";
pub const NAME_RESERVED: &str = "name-reserved";
const REQUESTED: &str = "replace-requested";
const TAINTED: &str = "tainted";
const TRIGGERED: &str = "replace-triggered";
pub const UNKNOWN_ERROR: &str = "unknown-error";
pub const UPSTREAM: &str = "unknown-upstream";

/// The rule for a header's reason to replace a resource whatever its attributes do.
pub fn for_reason(reason: Option<ActionReason>) -> Option<&'static str> {
    match reason? {
        ActionReason::Tainted => Some(TAINTED),
        ActionReason::Requested => Some(REQUESTED),
        ActionReason::Triggers => Some(TRIGGERED),
        _ => None,
    }
}

impl Finding {
    /// A finding in the words of an entry or rule. `severity` holds unless the entry gives its own.
    pub(super) fn from_known(known: &Known, values: &Values<'_>, severity: Severity) -> Self {
        let entry = &known.entry;
        Self {
            id: known.id.clone(),
            title: entry.title.clone(),
            severity: entry.severity.unwrap_or(severity),
            confidence: Confidence::Certain,
            basis: if known.origin == Origin::Rule { Basis::Rule } else { Basis::Entry },
            address: None,
            resource_type: None,
            unit: None,
            attributes: Vec::new(),
            suspects: Vec::new(),
            explanation: values.fill(&entry.cause).replace('\n', " "),
            verdict: Verdict::NoFix,
            fixes: Vec::new(),
            fix_advice: String::new(),
            cautions: Vec::new(),
            workarounds: values.workarounds(entry),
            evidence: Vec::new(),
            references: entry.sources.clone(),
            ask: entry.ask.iter().map(|question| values.fill(question)).collect(),
            related: Vec::new(),
            affected: Vec::new(),
            count: 1,
            seen: None,
        }
    }

    /// Adds what another finding about the same resource knows. Of its workarounds only the best is kept.
    pub(super) fn absorb(&mut self, other: Self) {
        if other.id == self.id || self.related.contains(&other.id) {
            return;
        }
        self.explain(&other.explanation);
        let code = |steps: &Steps| steps.steps.lines().filter(|line| is_code(line)).collect::<String>();
        let is_same = |a: &Steps, b: &Steps| a.title == b.title || !code(a).is_empty() && code(a) == code(b);
        let best =
            other.workarounds.into_iter().next().filter(|new| !self.workarounds.iter().any(|own| is_same(own, new)));
        self.workarounds.extend(best);
        self.references.extend(
            other.references.into_iter().take(1).filter(|link| !self.references.contains(link)).collect::<Vec<_>>(),
        );
        self.related.push(other.id);
    }

    /// Adds sentences to the explanation.
    pub(super) fn explain(&mut self, sentences: &str) {
        if !self.explanation.is_empty() && !sentences.is_empty() {
            self.explanation.push(' ');
        }
        self.explanation.push_str(sentences);
    }
}

//! What the atlas and the release notes say about one cause.

use tftriage_facts::{
    Cells, Direction, FactKind, History, Outcome, Version,
    path::{covers, outward},
};
use tftriage_grammar::Versions;
use tftriage_kb::{Attributes, Kb, ReleaseFact, Result, Transition};

use super::{
    Basis,
    cause::{Cause, Movement},
    installed::Installed,
    standing::{Range, Standing},
};

/// The answer for one cause.
#[derive(Debug, Clone)]
pub struct Answer {
    /// `Rule` if nothing is known.
    pub basis: Basis,
    /// The path as the schema has it, without map keys.
    pub path: String,
    pub standing: Standing,
    pub explanation: String,
    pub links: Vec<String>,
    /// The reader's release was measured to plan this in place, so it is not what forces the replacement.
    harmless: bool,
}

/// Says whether, and since when, this change is planned in place.
pub fn answer(kb: &Kb, resource_type: &str, cause: &Cause<'_>, versions: &Versions) -> Result<Answer> {
    let attributes = kb.attributes(resource_type)?;
    let (path, mut histories) = histories(&attributes, cause);
    if let Some(histories) = &mut histories {
        // A block is measured with its required attributes alone, so what is marked inside it has a say too.
        let inner = cause
            .inner_marked()
            .into_iter()
            .flat_map(|inner| self::histories(&attributes, &inner).1.unwrap_or_default());
        histories.extend(inner.filter(|(_, history)| newest(history) != Some(Outcome::InPlace)));
    }
    let installed = Installed::of(provider_of(&attributes, resource_type), versions);
    let subject = Subject { kb, resource_type, path: &path, attributes: &attributes, installed };
    let answers = histories.iter().flatten().map(|(path, history)| subject.measured(path, history));
    // Every direction must be fixed, so the least hopeful answer stands.
    let hope = |answer: &Answer| {
        let fix = answer.standing.fixes().pop().map(|fix| fix.version);
        (answer.harmless, !matches!(answer.standing, Standing::NoFix), std::cmp::Reverse(fix))
    };
    let least_hopeful = answers.collect::<Result<Vec<_>>>()?.into_iter().min_by_key(hope);
    let mut answer = least_hopeful.map_or_else(|| subject.noted(), Ok)?;
    if cause.is_downgrade() && matches!(answer.standing, Standing::Fixable(..)) {
        answer.standing = Standing::NoFix;
        answer.explanation += " This plan goes back to an older version, which is not known to be possible in place.";
        return Ok(answer);
    }
    subject.with_lead(answer)
}

/// The standings of an attribute whose direction is not known, one for each history that it has.
pub fn standings(kb: &Kb, resource_type: &str, path: &str, versions: &Versions) -> Result<Vec<Standing>> {
    let attributes = kb.attributes(resource_type)?;
    let installed = Installed::of(&attributes.provider, versions);
    let subject = Subject { kb, resource_type, path, attributes: &attributes, installed };
    let histories = attributes.cells.get(path).map(History::grouped).unwrap_or_default();
    histories.into_iter().map(|(_, history)| Ok(subject.measured(path, history)?.standing)).collect()
}

/// Whether some change of an attribute replaces in a release that the reader may have.
pub fn may_force(cells: &Cells, installed: &Installed) -> bool {
    cells.values().any(|history| {
        history.0.iter().enumerate().any(|(position, span)| {
            let ends_before = history.0.get(position + 1).is_some_and(|next| installed.is_at_least(&next.first));
            span.outcome != Outcome::InPlace && !ends_before && !installed.is_before(&span.first)
        })
    })
}

/// Whether the atlas has attributes inside this path, as it has for a block and not for a map.
pub fn has_children(attributes: &Attributes, path: &str) -> bool {
    attributes.cells.range(format!("{path}.")..).next().is_some_and(|(next, _)| covers(path, next))
}

/// The provider's short name: the atlas's, or the start of the type as Terraform assumes.
pub fn provider_of<'a>(attributes: &'a Attributes, resource_type: &'a str) -> &'a str {
    if attributes.provider.is_empty() {
        resource_type.split('_').next().unwrap_or_default()
    } else {
        &attributes.provider
    }
}

const DEPENDS: &str = "so here it depends on the values or on other settings.";

struct Subject<'a> {
    kb: &'a Kb,
    resource_type: &'a str,
    path: &'a str,
    attributes: &'a Attributes,
    installed: Installed,
}

impl Subject<'_> {
    fn measured(&self, path: &str, history: &History) -> Result<Answer> {
        let name = &self.installed.name;
        let transitions = self.kb.transitions(self.resource_type, path, history)?;
        let (Some(oldest), Some(latest)) = (history.0.first(), history.0.last()) else { return self.noted() };
        let builds = self.kb.builds(&self.attributes.provider)?;
        let last_measured = latest.last.as_ref().or(builds.keys().next_back()).unwrap_or(&latest.first);
        let in_place_for_them = self.installed.version().filter(|theirs| history.at(theirs) == Some(Outcome::InPlace));

        let (standing, explanation) = match (latest.outcome, transitions.last()) {
            (Outcome::InPlace, None)
                if !self.installed.is_at_least(&oldest.first) && self.note_before(&oldest.first)?.is_some() =>
            {
                return self.noted();
            }
            (Outcome::InPlace, Some(fix))
                if in_place_for_them.is_none() || self.installed.is_at_least(&fix.version) =>
            {
                let range = Range { introduced: None, fixed: Some(fix.version.clone()), after: fix.after.clone() };
                let standing = Standing::new(self.installed.clone(), vec![range]);
                let mut words = format!("Measured: {name} plans this change of {path} in place {}.", since(fix));
                words += &match standing {
                    Standing::FixPresent(..) => format!(" Your version should too, {DEPENDS}"),
                    _ => " That is the plan for one minimal configuration, and does not show that the update is harmless.".to_owned(),
                };
                (standing, words)
            }
            (Outcome::InPlace, None) => {
                let span = format!("{} to {last_measured}", oldest.first);
                let words =
                    format!("Measured: {name} {span} plan this change of {path} in place for a minimal configuration");
                (Standing::NoFix, format!("{words}, {DEPENDS}"))
            }
            _ if in_place_for_them.is_some() => {
                let words = format!(
                    "Measured: your {name} release plans this change of {path} in place for a minimal configuration"
                );
                (Standing::NoFix, format!("{words}, {DEPENDS}"))
            }
            (outcome, transition) => {
                let some = if outcome == Outcome::Depends { " for some values" } else { "" };
                let newest = if latest.last.is_some() {
                    "the last release with a verdict"
                } else {
                    "the newest release measured"
                };
                let mut words =
                    format!("Measured: {path} still forces replacement{some} in {name} {last_measured}, {newest}.");
                match transition {
                    Some(began) if began.from == Outcome::InPlace => {
                        words += &format!(" It has done so {}.", since(began))
                    }
                    Some(eased) if eased.to == Outcome::Depends => {
                        words += &format!(" Other values are planned in place {}.", since(eased))
                    }
                    _ => {}
                }
                (Standing::NoFix, words)
            }
        };
        let links = transitions.last().and_then(|transition| transition.link.clone()).into_iter().collect();
        let always = latest.outcome == Outcome::InPlace && transitions.is_empty();
        let harmless = always || in_place_for_them.is_some() || matches!(standing, Standing::FixPresent(..));
        Ok(Answer { basis: Basis::Measured, path: self.path.to_owned(), standing, explanation, links, harmless })
    }

    /// The answer where no build tells: the latest release note, unless a measurement speaks against it.
    fn noted(&self) -> Result<Answer> {
        let (name, path) = (&self.installed.name, self.path);
        let contradicted = |cells: &Cells| cells.values().any(|history| newest(history) != Some(Outcome::InPlace));
        let (basis, standing, explanation, link) = match self.notes()?.pop() {
            Some(note) if note.kind == FactKind::Forces => {
                let words = format!("By its release notes, {name} {} made {path} force replacement.", note.version);
                (Basis::ReleaseNote, Standing::NoFix, words, Some(note.link))
            }
            Some(note) if !self.attributes.cells.get(path).is_some_and(contradicted) => {
                let words =
                    format!("By its release notes, {name} {} changes {path} without a replacement.", note.version);
                let standing = Standing::new(
                    self.installed.clone(),
                    vec![Range { fixed: Some(note.version), ..Range::default() }],
                );
                (
                    Basis::ReleaseNote,
                    standing,
                    format!("{words} That release was not measured for this change."),
                    Some(note.link),
                )
            }
            _ => (
                Basis::Rule,
                Standing::NoFix,
                format!("Whether any release plans this change of {path} in place is not known."),
                None,
            ),
        };
        Ok(Answer {
            basis,
            path: path.to_owned(),
            standing,
            explanation,
            links: link.into_iter().collect(),
            harmless: false,
        })
    }

    /// Mentions a later release note that the measurements do not bear out. Such a note is about certain values, or
    /// about a replacement that nobody asked for, so it is worth reading but is not offered as the fix.
    fn with_lead(&self, mut answer: Answer) -> Result<Answer> {
        let is_lead = |note: &ReleaseFact| note.kind == FactKind::InPlace && !self.installed.is_at_least(&note.version);
        if let (Standing::NoFix, Some(note)) = (&answer.standing, self.notes()?.pop().filter(is_lead)) {
            let release = format!("{} {}", self.installed.name, note.version);
            answer.explanation +=
                &format!(" By its notes, {release} stopped some replacements over it; check whether yours is one.");
            answer.links.retain(|link| *link != note.link);
            answer.links.insert(0, note.link);
        }
        Ok(answer)
    }

    /// The notes that say whether this very attribute forces replacement.
    fn notes(&self) -> Result<Vec<ReleaseFact>> {
        let mut notes =
            self.kb.notes(provider_of(self.attributes, self.resource_type), self.resource_type, self.path)?;
        notes.retain(|note| note.attribute == self.path && matches!(note.kind, FactKind::InPlace | FactKind::Forces));
        Ok(notes)
    }

    fn note_before(&self, first_measured: &Version) -> Result<Option<ReleaseFact>> {
        Ok(self.notes()?.pop().filter(|note| note.kind == FactKind::InPlace && note.version <= *first_measured))
    }
}

type Histories<'a> = Vec<(String, &'a History)>;

/// The schema path of a cause, and a history for each of its movements, or `None` if one has none.
fn histories<'a>(attributes: &'a Attributes, cause: &Cause<'_>) -> (String, Option<Histories<'a>>) {
    let found = outward(&cause.path).find_map(|path| attributes.cells.get_key_value(path));
    let Some((path, cells)) = found.filter(|(path, _)| **path == cause.path || !has_children(attributes, path)) else {
        return (cause.path.clone(), None);
    };
    let history = |movement: Movement| {
        // A marked key of a map is an element of the attribute.
        let directions: Movement = match movement[0] {
            Direction::Set if *path != cause.path => &[Direction::Add],
            Direction::Unset if *path != cause.path => &[Direction::Remove],
            _ => movement,
        };
        Some((path.clone(), directions.iter().find_map(|direction| cells.get(direction))?))
    };
    (path.clone(), cause.movements().into_iter().map(history).collect())
}

fn newest(history: &History) -> Option<Outcome> {
    history.0.last().map(|span| span.outcome)
}

fn since(transition: &Transition) -> String {
    match &transition.after {
        Some(after) => format!("since a release after {after}, at the latest {}", transition.version),
        None => format!("since {}", transition.version),
    }
}

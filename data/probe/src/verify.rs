//! Checks cells of the atlas, drawn at random, against a real `terraform plan`.
//!
//! Terraform validates a configuration and the prober does not. A cell for which no valid one is found is reported, and
//! another is drawn.

use std::{collections::BTreeMap, path::Path};

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde_json::Value;
use tftriage_facts::{Atlas, Direction, Outcome, Version, path::covers};

use crate::{
    change::Change,
    conda::{Installed, Package},
    plugin::{Failure, Plugin},
    samples::{Samples, mentioned_paths},
    schema::{Attribute, Resource},
    settings::Settings,
    state::{self, Arguments},
    survey::{self, Cells},
    terraform::Terraform,
    trial::{self, Trial},
};

/// Checks `count` cells, prints a line for each, and returns how many disagree.
pub fn count_disagreements(providers: &[(Atlas, Settings)], count: usize, seed: u64) -> Result<usize> {
    let package = Package::search("terraform")?;
    let terraform = package.install(package.releases.keys().next_back().context("there is no Terraform")?)?;
    let mut claims: Vec<_> = providers.iter().flat_map(|(atlas, settings)| claims(atlas, settings)).collect();
    fastrand::Rng::with_seed(seed).shuffle(&mut claims);
    let (changed, steady): (Vec<_>, Vec<_>) = claims.into_iter().partition(|claim| claim.expected.len() > 1);
    let (mut agreeing, mut disagreeing, mut passed_over) = (0, 0, 0);
    let mut builds = Builds { terraform: &terraform.binary, latest: BTreeMap::new() };
    for (claims, until) in [(changed, count / 2), (steady, count)] {
        for claim in claims {
            if agreeing + disagreeing == until {
                break;
            }
            let (tally, word, detail) = match builds.check(&claim)? {
                Err(reason) => (&mut passed_over, "passed over", format!("{reason:#}").replace('\n', " ")),
                Ok(seen) if seen.iter().zip(&claim.expected).all(|(seen, (_, expected))| seen == expected.as_str()) => {
                    (&mut agreeing, "agrees", String::new())
                }
                Ok(seen) => (&mut disagreeing, "DISAGREES", seen.join(" ")),
            };
            *tally += 1;
            let expected: Vec<_> =
                claim.expected.iter().map(|(version, outcome)| format!("{outcome}:{version}")).collect();
            println!(
                "{word}\t{}.{}\t{}\t{}\t{detail}",
                claim.resource,
                claim.path,
                claim.direction,
                expected.join(" ")
            );
        }
    }
    let checked = agreeing + disagreeing;
    println!("{agreeing} of {checked} cells agree; {passed_over} more were passed over");
    ensure!(checked == count, "only {checked} cells could be checked");
    Ok(disagreeing)
}

/// What the atlas says of one cell: in the newest build, or in the builds on both sides of a change.
struct Claim<'a> {
    provider: &'a str,
    settings: &'a Settings,
    resource: &'a str,
    path: &'a str,
    direction: Direction,
    expected: Vec<(&'a Version, Outcome)>,
}

/// Installs builds as claims need them, and keeps each provider's latest one.
struct Builds<'a> {
    terraform: &'a Path,
    latest: BTreeMap<String, (Version, Installed)>,
}

impl Builds<'_> {
    /// What Terraform plans in each build of `claim`. The inner error says why this cell cannot be planned.
    fn check(&mut self, claim: &Claim) -> Result<Result<Vec<String>>> {
        let mut seen = Vec::new();
        for (version, _) in &claim.expected {
            let installed = match self.latest.remove(claim.provider).filter(|(kept, _)| kept == *version) {
                Some((_, installed)) => installed,
                None => Package::of_provider(claim.provider)?.install(version)?,
            };
            let observed = observe(self.terraform, &installed.binary, version, claim);
            self.latest.insert(claim.provider.to_owned(), ((*version).clone(), installed));
            match observed {
                Ok(outcome) => seen.push(outcome),
                Err(reason) => return Ok(Err(reason.context(version.to_string()))),
            }
        }
        Ok(Ok(seen))
    }
}

/// Every cell with a definite outcome, in builds that Terraform can configure. One plan could not contradict `depends`.
fn claims<'a>(atlas: &'a Atlas, settings: &'a Settings) -> Vec<Claim<'a>> {
    let mut found = Vec::new();
    for (resource, attributes) in &atlas.resources {
        for (path, direction, history) in attributes
            .iter()
            .flat_map(|(path, cells)| cells.iter().map(move |(direction, history)| (path, *direction, history)))
        {
            let claim = |expected| Claim { provider: &atlas.provider, settings, resource, path, direction, expected };
            match (&history.0[..], atlas.builds.keys().next_back()) {
                ([only], Some(newest)) if only.last.is_none() => found.push(claim(vec![(newest, only.outcome)])),
                (spans, _) => found.extend(spans.windows(2).filter_map(|pair| {
                    Some(claim(vec![(pair[0].last.as_ref()?, pair[0].outcome), (&pair[1].first, pair[1].outcome)]))
                })),
            }
        }
    }
    found.retain(|claim| {
        claim.expected.iter().all(|(version, outcome)| *outcome != Outcome::Depends && settings.can_configure(version))
    });
    found
}

/// Has Terraform plan the first change of the cell that is valid and that the provider does not suppress.
fn observe(program: &Path, binary: &Path, version: &Version, claim: &Claim) -> Result<String> {
    let mut plugin = Plugin::start(binary, version, claim.settings)?;
    let resource = plugin.resource(claim.resource)?.context("the build has no such type")?;
    let terraform = Terraform::new(program, (claim.provider, binary), claim.settings, plugin.configuration()?)?;
    let cells = Cells::from([(claim.path.to_owned(), claim.direction)]);
    let (_, changes) = survey::changes_of(&mut plugin, claim.settings, &resource, &cells);
    let near = resource.walk(|attribute| attribute.settable && attribute.depth() <= claim.path.split('.').count() + 1);
    let samples = Samples::learn(&mut plugin, claim.settings, &resource, &near);
    let mut reason = anyhow!("there are no values to try");
    for context in survey::contexts(claim.settings, &resource) {
        for change in &changes {
            match prepare(&mut plugin, (&resource, &samples), context.clone(), change) {
                Ok((prior, configuration)) => {
                    return Ok(terraform
                        .plan(&resource, &prior, &configuration)?
                        .replace("update", Outcome::InPlace.as_str()));
                }
                Err(error) => reason = error,
            }
        }
    }
    Err(reason)
}

/// A prior state and a configuration for `change`. Arguments that validation asks for are added to both sides.
fn prepare(
    plugin: &mut Plugin,
    (resource, samples): (&Resource, &Samples),
    mut context: Arguments,
    change: &Change,
) -> Result<(Value, Value)> {
    let failed = |failure: Failure| anyhow!("{}", failure.text());
    loop {
        let [before, after] = [&[][..], &[change]]
            .map(|made| state::configuration(resource, &Trial::arguments(&context, &[change], made), samples));
        let complaints =
            [plugin.validate(resource, &before).map_err(failed)?, plugin.validate(resource, &after).map_err(failed)?]
                .concat();
        let Some(complaint) = complaints.first() else {
            let prior =
                trial::applied(resource, samples, plugin.plan(resource, &Value::Null, &before).map_err(failed)?);
            ensure!(
                change.shows(&prior, &plugin.plan(resource, &prior, &after).map_err(failed)?.planned),
                "the provider suppresses the change"
            );
            return Ok((prior, after));
        };
        let is_new = |attribute: &&Attribute| {
            attribute.settable
                && !attribute.required
                && !context.contains_key(&attribute.path)
                && !covers(&attribute.path, change.path())
        };
        let asks_for_more = ["must be specified", "required"].iter().any(|words| complaint.text.contains(words))
            && !complaint.text.contains("only one of");
        let mentioned = mentioned_paths(&complaint.text).into_iter().chain([complaint.path.clone()]);
        match mentioned.filter_map(|path| resource.find(&path)).find(is_new).filter(|_| asks_for_more) {
            Some(attribute) => context.extend([samples.argument(attribute)]),
            None => bail!("{}", complaint.text),
        }
    }
}

//! Which single upgrade would have prevented the most findings.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use anyhow::Result;
use tftriage_facts::Version;
use tftriage_kb::Range;

use super::{History, Json};
use crate::{
    history::Filter,
    triage::{Fix, reference::PREVIEW},
};

row! {
    /// The lowest release of one major version that prevents as many findings as any of that major version.
    Upgrade {
        /// A provider's short name, `terraform`, or a module's registry source.
        component: String,
        version: String,
        /// The findings that it has the fix for.
        findings: u32,
        /// Those of them whose log shows an affected version. The others' logs give no version.
        confirmed: u32,
        logs: u32,
        projects: u32,
        /// The findings' ids.
        issues: Json<Vec<String>>,
    }
}

/// The findings of one component that have the same fixes.
#[derive(Default)]
struct Group {
    findings: u32,
    confirmed: u32,
    logs: Vec<i64>,
    projects: HashSet<String>,
    issues: BTreeSet<String>,
}

impl History {
    /// The upgrades that prevent the most findings, best first.
    pub fn upgrades(&self, filter: &Filter, limit: usize) -> Result<Vec<Upgrade>> {
        let sql = "SELECT fixes, count(*), sum(verdict = 'upgrade'), json_group_array(log),
                json_group_array(DISTINCT project) FILTER (WHERE project IS NOT NULL), id
            FROM findings WHERE verdict IN ('upgrade', 'version-unknown') GROUP BY fixes, id";
        let kb = crate::knowledge().open()?;
        let mut components: BTreeMap<String, BTreeMap<BTreeSet<Version>, Group>> = BTreeMap::new();
        self.each(filter, sql, &[], |row| {
            let (Json(fixes), id): (Json<Vec<Fix>>, String) = (row.get(0)?, row.get(5)?);
            let known = kb.entry(&id)?;
            let ranges = known.as_ref().map_or(&[][..], |known| &known.entry.affects);
            for component in fixes.iter().map(|fix| &fix.component).collect::<BTreeSet<_>>() {
                let versions = fixing_releases(component, &fixes, ranges);
                let group = components.entry(component.clone()).or_default().entry(versions).or_default();
                group.findings += row.get::<_, u32>(1)?;
                group.confirmed += row.get::<_, u32>(2)?;
                group.logs.extend(row.get::<_, Json<Vec<i64>>>(3)?.0);
                group.projects.extend(row.get::<_, Json<Vec<String>>>(4)?.0);
                group.issues.insert(id.clone());
            }
            Ok(())
        })?;
        let mut upgrades: Vec<_> =
            components.iter().flat_map(|(name, groups)| best_of_each_major(name, groups)).collect();
        upgrades.sort_by_key(|upgrade| std::cmp::Reverse((upgrade.findings, upgrade.confirmed)));
        upgrades.truncate(limit);
        Ok(upgrades)
    }
}

/// A finding gives only the nearest fix to a reader whose version is known. Its entry's ranges tell whether later releases
/// have the fault again, and which of them end that.
fn fixing_releases(component: &str, fixes: &[Fix], ranges: &[Range]) -> BTreeSet<Version> {
    let offered = fixes.iter().filter(|fix| fix.component == component).map(|fix| &fix.version);
    let is_later = |range: &&Range| {
        range.component == component.trim_end_matches(PREVIEW) && range.introduced.as_ref() > offered.clone().min()
    };
    let later = ranges.iter().filter(is_later).filter_map(|range| range.fixed.as_ref());
    offered.clone().chain(later).cloned().collect()
}

fn best_of_each_major(component: &str, groups: &BTreeMap<BTreeSet<Version>, Group>) -> Vec<Upgrade> {
    let fixed_by = |version| groups.iter().filter(move |(fixes, _)| has_fix(version, fixes)).map(|(_, group)| group);
    let mut best: BTreeMap<u64, (u32, &Version)> = BTreeMap::new();
    for version in groups.keys().flatten().collect::<BTreeSet<_>>() {
        let findings = fixed_by(version).map(|group| group.findings).sum();
        if best.get(&version.major()).is_none_or(|(most, _)| findings > *most) {
            best.insert(version.major(), (findings, version));
        }
    }
    let describe = |(findings, version)| Upgrade {
        component: component.to_owned(),
        version: Version::to_string(version),
        findings,
        confirmed: fixed_by(version).map(|group| group.confirmed).sum(),
        logs: fixed_by(version).flat_map(|group| &group.logs).collect::<HashSet<_>>().len() as u32,
        projects: fixed_by(version).flat_map(|group| &group.projects).collect::<HashSet<_>>().len() as u32,
        issues: Json(Vec::from_iter(fixed_by(version).flat_map(|group| group.issues.clone()).collect::<BTreeSet<_>>())),
    };
    best.into_values().map(describe).collect()
}

/// Whether a release has one of these fixes. All but the last are backports, which hold in their own series only.
fn has_fix(release: &Version, fixes: &BTreeSet<Version>) -> bool {
    let Some(fix) = fixes.range(..=release).next_back() else { return false };
    let Some(next) = fixes.iter().find(|next| *next > release) else { return true };
    let series = if next.major() == fix.major() { 2 } else { 1 };
    release.numbers()[..series] == fix.numbers()[..series]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_backport_holds_in_its_own_series_only() {
        let fixed = |fixes: [&str; 2], releases: [&str; 5]| {
            let fixes = fixes.iter().map(|fix| fix.parse().unwrap()).collect();
            releases.map(|release| has_fix(&release.parse().unwrap(), &fixes))
        };
        let expected = [false, true, false, true, true];
        assert_eq!(fixed(["5.44.1", "6.2.0"], ["5.44.0", "5.45.0", "6.1.0", "6.2.0", "7.0.0"]), expected);
        assert_eq!(fixed(["1.5.7", "1.6.2"], ["1.5.6", "1.5.8", "1.6.1", "1.6.2", "1.7.0"]), expected);
    }
}

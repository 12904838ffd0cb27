//! A log's rows in the tables `plan`, `change`, `error` and `finding`.

use anyhow::Result;
use rusqlite::{Connection, params};
use serde_json::to_string as json;
use tftriage_grammar::Action;

use crate::triage::{Basis, Confidence, Severity, Verdict};

/// All that is derived from one transcript and stored.
#[derive(Default)]
pub struct Rows {
    pub headline: String,
    /// As JSON.
    pub versions: String,
    /// Each plan's unit.
    pub plans: Vec<Option<String>>,
    pub changes: Vec<ChangeRow>,
    pub errors: Vec<ErrorRow>,
    pub findings: Vec<FindingRow>,
}

pub struct ChangeRow {
    /// Its place in `plans`.
    pub plan: usize,
    pub line: usize,
    pub action: Option<Action>,
    pub address: Option<String>,
    pub resource_type: Option<String>,
    pub attributes: Vec<String>,
    /// Equal for two changes that take one address to the same values.
    pub fingerprint: i64,
    /// The place of the finding that covers it.
    pub finding: Option<usize>,
}

pub struct ErrorRow {
    pub unit: Option<String>,
    pub line: usize,
    pub address: Option<String>,
    pub resource_type: Option<String>,
    pub message: String,
    pub template: String,
}

pub struct FindingRow {
    pub unit: Option<String>,
    pub line: Option<usize>,
    pub id: String,
    pub severity: Severity,
    pub confidence: Confidence,
    pub basis: Basis,
    pub verdict: Verdict,
    pub is_unexplained: bool,
    pub count: usize,
    pub template: String,
    pub title: String,
    pub address: Option<String>,
    pub resource_type: Option<String>,
    /// As JSON, like `fixes`.
    pub attributes: String,
    pub fixes: String,
    pub evidence: Option<String>,
}

impl Rows {
    /// How many plans, changes and errors there are.
    pub fn count(&self) -> usize {
        self.plans.len() + self.changes.len() + self.errors.len()
    }
}

/// `unit` is given to the rows that have none.
pub fn insert(db: &Connection, log: i64, unit: Option<&str>, rows: &Rows) -> Result<()> {
    let mut statement = db.prepare_cached("INSERT INTO plan VALUES (?, ?, ?)")?;
    for (position, own_unit) in (0_i64..).zip(&rows.plans) {
        statement.execute((log, position, own_unit.as_deref().or(unit)))?;
    }
    let mut statement = db.prepare_cached("INSERT INTO change VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")?;
    for (position, change) in (0_i64..).zip(&rows.changes) {
        statement.execute(params![
            log,
            position,
            rows.plans[change.plan].as_deref().or(unit),
            change.line as i64,
            change.action.map(Action::as_str),
            change.address,
            change.resource_type,
            json(&change.attributes)?,
            change.fingerprint,
            change.finding.map(|position| position as i64),
        ])?;
    }
    let mut statement = db.prepare_cached("INSERT INTO error VALUES (?, ?, ?, ?, ?, ?, ?, ?)")?;
    for (position, error) in (0_i64..).zip(&rows.errors) {
        statement.execute(params![
            log,
            position,
            error.unit.as_deref().or(unit),
            error.line as i64,
            error.address,
            error.resource_type,
            error.message,
            error.template,
        ])?;
    }
    let mut statement =
        db.prepare_cached("INSERT INTO finding VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")?;
    for (position, finding) in (0_i64..).zip(&rows.findings) {
        statement.execute(params![
            log,
            position,
            finding.unit.as_deref().or(unit),
            finding.line.map(|line| line as i64),
            finding.id,
            finding.severity.as_str(),
            finding.confidence.as_str(),
            finding.basis.as_str(),
            finding.verdict.as_str(),
            finding.is_unexplained,
            finding.count as i64,
            finding.template,
            finding.title,
            finding.address,
            finding.resource_type,
            finding.attributes,
            finding.fixes,
            finding.evidence,
        ])?;
    }
    Ok(())
}

/// Puts new rows in place of a log's own. Tells whether the findings' ids, severities, verdicts or fixes changed.
pub fn replace(db: &Connection, log: i64, unit: Option<&str>, rows: &Rows) -> Result<bool> {
    let findings = || {
        let sql = "SELECT group_concat(id || severity || verdict || fixes) FROM finding WHERE log = ?";
        db.prepare_cached(sql)?.query_row([log], |row| row.get::<_, Option<String>>(0))
    };
    let before = findings()?;
    for table in ["plan", "change", "error", "finding"] {
        db.prepare_cached(&format!("DELETE FROM {table} WHERE log = ?"))?.execute([log])?;
    }
    db.prepare_cached("UPDATE log SET headline = ?1 WHERE id = ?2 AND headline != ?1")?
        .execute((&rows.headline, log))?;
    insert(db, log, unit, rows)?;
    Ok(findings()? != before)
}

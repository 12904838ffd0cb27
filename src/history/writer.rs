//! The one writer: stores each log whole, in batches, and never twice.

use std::{
    collections::{BTreeMap, HashMap},
    fs::File,
    path::Path,
    time::{Duration, Instant},
};

use anyhow::Context;
use rusqlite::{Connection, OptionalExtension, params};
use tftriage_facts::words;
use tftriage_kb::Kb;

use super::{Content, Filter, Label, Rematched, Time, analysis::Analyser, database, private, rows};

/// A hash that stands for a path or a content, so that neither is stored.
pub type Key = [u8; 16];

/// Holds the database's write lock. What was not committed when it is dropped is lost as a whole.
pub struct Writer {
    db: Connection,
    /// When the open transaction began.
    batch: Option<Instant>,
    _lock: File,
}

/// A log that has been read. Its names are not redacted yet.
pub struct NewLog {
    /// Where it was read from.
    pub key: Key,
    /// For a log whose stamps make it unique.
    pub fingerprint: Option<Fingerprint>,
    /// Its part in a CI job whose steps have logs of their own.
    pub role: Option<Role>,
    pub name: String,
    pub time: Time,
    pub time_source: TimeSource,
    pub project: Option<String>,
    pub job: Option<String>,
    /// For what the log itself gives no unit.
    pub unit: Option<String>,
    pub labels: Vec<Label>,
    pub bytes: u64,
    pub content: Content,
}

/// Hashes that are equal for copies of a log.
#[derive(Clone, Copy)]
pub struct Fingerprint {
    /// The one that is stored. It does not depend on what the parser finds, so it is the same in every release.
    pub of_bytes: Key,
    /// The one that databases from the first releases hold.
    pub of_transcript: Key,
}

/// A whole job's log holds those of its steps, which then do not count. A log is a step of the one whose `as_job` is
/// its own `as_step`.
#[derive(Clone, Copy)]
pub struct Role {
    pub as_job: Key,
    pub as_step: Key,
}

words! {
    /// Where a log's time comes from.
    TimeSource {
        /// Its first stamp.
        Stamp = "stamp",
        /// The date of the issue or comment.
        Post = "post",
        /// Jenkins's record of the build.
        Build = "build",
        /// When the file or archive member was last changed.
        File = "file",
        /// When it was read from a pipe.
        Ingest = "ingest",
    }
}

/// What became of a [`NewLog`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    /// It was added, or took the place of its earlier record.
    Stored,
    /// The database has it from another place.
    Copy,
}

impl Writer {
    /// How long a transaction stays open, and so how much work a killed run loses.
    const BATCH: Duration = Duration::from_millis(100);

    /// Opens or creates a database. If another writer has it, this calls `on_wait` and waits for its end.
    pub fn open(path: &Path, on_wait: impl FnOnce()) -> anyhow::Result<Self> {
        let (db, lock) = database::open_to_write(path, on_wait)?;
        Ok(Self { db, batch: None, _lock: lock })
    }

    /// For each file that was read to its end: its state, and the labels that it was read with.
    pub fn finished_files(&self) -> anyhow::Result<HashMap<Key, Key>> {
        let mut statement = self.db.prepare("SELECT state, labels FROM file")?;
        Ok(statement.query_map([], |row| row.try_into())?.collect::<Result<_, _>>()?)
    }

    /// Notes that all logs of a file are stored.
    pub fn finish_file(&mut self, key: Key, state: Key, labels: Key) -> anyhow::Result<()> {
        self.write(|db| {
            db.prepare_cached("INSERT OR REPLACE INTO file VALUES (?, ?, ?)")?.execute((key, state, labels))?;
            Ok(())
        })
    }

    /// Stores a log, in place of an earlier record of it.
    pub fn store(&mut self, log: &NewLog) -> anyhow::Result<Outcome> {
        self.write(|db| {
            let earlier = earlier_record(db, log)?;
            let mut labels = BTreeMap::new();
            if let Some(id) = earlier {
                let mut statement = db.prepare_cached("SELECT key, value FROM label WHERE log = ?")?;
                labels = statement.query_map([id], |row| row.try_into())?.collect::<Result<_, _>>()?;
                db.prepare_cached("DELETE FROM log WHERE id = ?")?.execute([id])?;
            }
            if is_copy(db, log)? {
                return Ok(Outcome::Copy);
            }
            if let Some(role) = log.role {
                db.prepare_cached("DELETE FROM log WHERE as_step = ?")?.execute([role.as_job])?;
            }
            labels.extend(log.labels.iter().map(private::label).map(|label| (label.key, label.value)));
            insert(db, earlier, log, &labels)?;
            Ok(Outcome::Stored)
        })
    }

    /// Applies this knowledge to the selected logs. `on_log` is told how many are done, and how many there are.
    pub fn rematch(
        &mut self,
        kb: &Kb,
        filter: &Filter,
        mut on_log: impl FnMut(usize, usize),
    ) -> anyhow::Result<Rematched> {
        let (views, values) = filter.views();
        let ids: Vec<i64> = {
            let mut statement = self.db.prepare(&format!("{views} SELECT id FROM logs"))?;
            statement.query_map(rusqlite::params_from_iter(values), |row| row.get(0))?.collect::<Result<_, _>>()?
        };
        let mut totals = Rematched { logs: 0, changed: 0 };
        for &id in &ids {
            let changed = self.write(|db| {
                let sql = "SELECT unit, data FROM log JOIN transcript ON log = id WHERE id = ?";
                let (unit, packed): (Option<String>, Vec<u8>) =
                    db.prepare_cached(sql)?.query_row([id], |row| row.try_into())?;
                let rows = Analyser::of_transcript(kb, &packed)
                    .with_context(|| format!("log {id} is damaged"))?
                    .into_rows()?;
                rows::replace(db, id, unit.as_deref(), &rows)
            })?;
            totals = Rematched { logs: totals.logs + 1, changed: totals.changed + u32::from(changed) };
            on_log(totals.logs as usize, ids.len());
        }
        self.commit()?;
        Ok(totals)
    }

    /// Makes everything so far permanent.
    pub fn commit(&mut self) -> anyhow::Result<()> {
        if self.batch.take().is_some() {
            self.db.execute_batch("COMMIT")?;
        }
        Ok(())
    }

    /// Commits if the open batch is due.
    pub fn commit_if_due(&mut self) -> anyhow::Result<()> {
        if self.batch.is_some_and(|began| began.elapsed() >= Self::BATCH) { self.commit() } else { Ok(()) }
    }

    /// Adds to the batch. After an error the writer must be dropped, since the batch may hold half a log.
    fn write<T>(&mut self, change: impl FnOnce(&Connection) -> anyhow::Result<T>) -> anyhow::Result<T> {
        if self.batch.is_none() {
            self.db.execute_batch("BEGIN IMMEDIATE")?;
            self.batch = Some(Instant::now());
        }
        let result = change(&self.db)?;
        self.commit_if_due()?;
        Ok(result)
    }
}

/// A path that each run overwrites holds another log each time, and its first stamp tells.
fn earlier_record(db: &Connection, log: &NewLog) -> rusqlite::Result<Option<i64>> {
    let stamp = Some(log.time.seconds()).filter(|_| log.time_source == TimeSource::Stamp);
    let sql =
        "SELECT id FROM log WHERE key = ? AND (time_source != 'stamp' OR time = ?) ORDER BY time_source = 'stamp' DESC";
    db.prepare_cached(sql)?.query_row((log.key, stamp), |row| row.get(0)).optional()
}

fn is_copy(db: &Connection, log: &NewLog) -> rusqlite::Result<bool> {
    let has = |sql, key: Key| db.prepare_cached(sql)?.exists([key]);
    if let Some(role) = log.role
        && has("SELECT 1 FROM log WHERE as_job = ?", role.as_step)?
    {
        return Ok(true);
    }
    let Some(Fingerprint { of_bytes, of_transcript }) = log.fingerprint else { return Ok(false) };
    let sql = "SELECT 1 FROM log WHERE fingerprint = ?";
    Ok(has(sql, of_bytes)? || has(sql, of_transcript)?)
}

fn insert(db: &Connection, id: Option<i64>, log: &NewLog, labels: &BTreeMap<String, String>) -> anyhow::Result<()> {
    let [project, job, unit] = [("project", &log.project), ("job", &log.job), ("unit", &log.unit)]
        .map(|(key, found)| labels.get(key).cloned().or_else(|| found.as_deref().map(private::name)));
    let Content { transcript, rows } = &log.content;
    let id =
        db.prepare_cached("INSERT INTO log VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")?.insert(params![
            id,
            log.key,
            log.fingerprint.map(|fingerprint| fingerprint.of_bytes),
            log.role.map(|role| role.as_job),
            log.role.map(|role| role.as_step),
            private::name(&log.name),
            log.time.seconds(),
            log.time_source.as_str(),
            project,
            job,
            unit,
            i64::try_from(log.bytes)?,
            rows.headline,
            rows.versions,
        ])?;
    for (key, value) in labels {
        db.prepare_cached("INSERT INTO label VALUES (?, ?, ?)")?.execute((id, key, value))?;
    }
    db.prepare_cached("INSERT INTO transcript VALUES (?, ?)")?.execute((id, transcript))?;
    rows::insert(db, id, unit.as_deref(), rows)
}

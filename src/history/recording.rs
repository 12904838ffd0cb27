//! One log on its way from the parser to the database: it is redacted and packed, and then analysed.

use std::io;

use tftriage_grammar::{Context, Diagnostic, Plan};
use tftriage_kb::Kb;

use super::{
    analysis::Analyser,
    rows::Rows,
    transcript::{Packer, Record, StoredPlan},
};
use crate::redact::Redactor;

/// A small log's steps wait to be asked for, so that each can be taken for several logs in a row. A large log takes
/// them as it is read.
pub struct Recording<'kb> {
    /// Not redacted or packed yet.
    found: Vec<Found>,
    /// Not analysed yet.
    records: Vec<Record>,
    /// The size of all that was ever found.
    bytes: usize,
    redactor: Redactor,
    analyser: Analyser<'kb>,
    /// Set once it is sealed.
    transcript: Option<Vec<u8>>,
}

/// What the parser sends.
pub enum Found {
    Plan(Plan),
    Diagnostic(Box<Diagnostic>),
    Unparsed(usize),
    Context(Box<Context>),
}

/// What is stored of a log's text.
pub struct Content {
    pub transcript: Vec<u8>,
    pub rows: Rows,
}

/// A log is held in memory until it is stored whole, and these bound that.
const MOST_ROWS: usize = 500_000;
const LARGEST_TRANSCRIPT: usize = 64 << 20;

impl<'kb> Recording<'kb> {
    /// The most that a small log's plans and diagnostics take.
    pub const SMALL: usize = 512 << 10;

    pub(super) fn new(kb: &'kb Kb) -> Self {
        let (found, records, bytes, redactor, transcript) = Default::default();
        Self { found, records, bytes, redactor, analyser: Analyser::new(kb), transcript }
    }

    /// Roughly how much memory it takes, if it is small.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub(super) fn is_large(&self) -> bool {
        self.bytes > Self::SMALL
    }

    pub(super) fn add(&mut self, found: Found, packer: &mut Packer) -> io::Result<()> {
        self.bytes = self.bytes.saturating_add(found.bytes());
        self.found.push(found);
        if self.is_large() { self.pack(packer).and_then(|()| self.analyse()) } else { Ok(()) }
    }

    /// Ends the transcript.
    pub fn seal(&mut self, packer: &mut Packer) -> io::Result<()> {
        if self.transcript.is_none() {
            if !self.is_large() {
                packer.start();
            }
            self.pack(packer)?;
            self.transcript = Some(packer.finish()?);
        }
        Ok(())
    }

    /// Takes the steps that are left.
    pub fn finish(mut self, packer: &mut Packer) -> io::Result<Content> {
        self.seal(packer)?;
        self.analyse()?;
        let rows = self.analyser.into_rows().map_err(io::Error::other)?;
        Ok(Content { transcript: self.transcript.unwrap_or_default(), rows })
    }

    fn pack(&mut self, packer: &mut Packer) -> io::Result<()> {
        for found in self.found.drain(..) {
            let record = found.redact(&mut self.redactor)?;
            refuse_if_too_much(packer.push(&record)? > LARGEST_TRANSCRIPT)?;
            self.records.push(record);
        }
        Ok(())
    }

    fn analyse(&mut self) -> io::Result<()> {
        self.records.drain(..).for_each(|record| record.replay(&mut self.analyser));
        refuse_if_too_much(self.analyser.row_count() > MOST_ROWS)
    }
}

impl Found {
    /// Roughly how much memory it takes.
    fn bytes(&self) -> usize {
        const FIXED: usize = 512;
        let texts = match self {
            Self::Plan(plan) => {
                plan.resource_changes.iter().chain(&plan.resource_drift).map(|change| FIXED + change.tree.bytes()).sum()
            }
            Self::Diagnostic(found) => {
                found.text.len() + found.detail.len() + found.excerpt.as_ref().map_or(0, String::len)
            }
            Self::Unparsed(_) => 0,
            Self::Context(context) => context.hints.prose.iter().map(|line| line.text.len()).sum(),
        };
        FIXED + texts
    }

    fn redact(self, redactor: &mut Redactor) -> serde_json::Result<Record> {
        match self {
            Self::Plan(plan) => Ok(Record::Plan(StoredPlan::of(plan, redactor))),
            Self::Diagnostic(diagnostic) => Record::of_diagnostic(&diagnostic, redactor),
            Self::Unparsed(number) => Ok(Record::Unparsed(number)),
            Self::Context(context) => Record::of_context(*context, redactor),
        }
    }
}

impl Content {
    /// Roughly how much memory it takes.
    pub fn bytes(&self) -> usize {
        self.transcript.len() + 256 * self.rows.count() + 1024 * (self.rows.findings.len() + self.rows.errors.len())
    }
}

fn refuse_if_too_much(is_past_limit: bool) -> io::Result<()> {
    const REASON: &str = "one log holds more than 500,000 changes and errors, or 64 MiB of them compressed; split it";
    if is_past_limit { Err(io::Error::other(REASON)) } else { Ok(()) }
}

//! The parser's sink for a log that is to be stored.

use std::io;

use tftriage_grammar::{Context, Diagnostic, LogFacts, Plan, Sink, SourceLine};
use tftriage_kb::Kb;

use super::{
    analysis::{Analyser, Analysis},
    transcript::{Packer, Record, StoredPlan},
};
use crate::redact::Redactor;

/// Redacts what the parser finds, adds it to a transcript and analyses it.
pub struct Recorder<'a> {
    packer: &'a mut Packer,
    analyser: Analyser<'a>,
    redactor: Redactor,
    facts: LogFacts,
    /// A sink cannot fail, so the failure waits to be asked for.
    failure: &'a Failure,
}

/// Why a log cannot be stored. Its reader checks this, so as to stop early.
pub type Failure = std::cell::RefCell<Option<io::Error>>;

/// What is stored of a log's text.
pub struct Content {
    pub transcript: Vec<u8>,
    pub analysis: Analysis,
}

impl Content {
    /// Roughly how much memory it takes.
    pub fn bytes(&self) -> usize {
        let Analysis { report, rows } = &self.analysis;
        self.transcript.len() + 256 * rows.count() + 2048 * (report.findings.len() + rows.errors.len())
    }
}

/// A log is held in memory until it is stored whole, and these bound that.
const MOST_ROWS: usize = 500_000;
const LARGEST_TRANSCRIPT: usize = 64 << 20;

impl<'a> Recorder<'a> {
    pub fn new(kb: &'a Kb, packer: &'a mut Packer, failure: &'a Failure) -> Self {
        packer.start();
        Self { packer, analyser: Analyser::new(kb), redactor: Redactor::new(), facts: LogFacts::default(), failure }
    }

    /// The content, and what the log says about itself, which is not redacted.
    pub fn finish(self) -> io::Result<(Content, LogFacts)> {
        self.failure.take().map_or(Ok(()), Err)?;
        let analysis = self.analyser.finish("").map_err(io::Error::other)?;
        Ok((Content { transcript: self.packer.finish()?, analysis }, self.facts))
    }

    fn record(&mut self, record: impl FnOnce(&mut Redactor) -> serde_json::Result<Record>) {
        let add = || -> io::Result<()> {
            let record = record(&mut self.redactor)?;
            let size = self.packer.push(&record)?;
            record.replay(&mut self.analyser);
            if size > LARGEST_TRANSCRIPT || self.analyser.row_count() > MOST_ROWS {
                return Err(io::Error::other(
                    "one log holds more than 500,000 changes and errors, or 64 MiB of them compressed; split it",
                ));
            }
            Ok(())
        };
        if let Err(error) = add() {
            self.failure.replace(Some(error));
        }
    }
}

impl Sink for Recorder<'_> {
    fn plan(&mut self, plan: Plan) {
        self.record(|redactor| Ok(Record::Plan(StoredPlan::of(plan, redactor))));
    }

    fn diagnostic(&mut self, diagnostic: Diagnostic) {
        self.record(|redactor| Record::of_diagnostic(&diagnostic, redactor));
    }

    fn unparsed(&mut self, line: SourceLine) {
        self.record(|_| Ok(Record::Unparsed(line.number)));
    }

    fn context(&mut self, mut context: Context) {
        self.facts = std::mem::take(&mut context.log);
        self.record(|redactor| Record::of_context(context, redactor));
    }
}

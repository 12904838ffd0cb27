//! The parser's sink for a log that is to be stored.

use std::io;

use tftriage_grammar::{Context, Diagnostic, LogFacts, Plan, Sink, SourceLine};
use tftriage_kb::Kb;

use super::{
    recording::{Found, Recording},
    transcript::Packer,
};

/// Makes a [`Recording`] of what the parser finds. It holds little, and works off the rest as it comes.
pub struct Recorder<'a, 'kb> {
    packer: &'a mut Packer,
    recording: Recording<'kb>,
    facts: LogFacts,
    /// A sink cannot fail, so the failure waits to be asked for.
    failure: &'a Failure,
}

/// Why a log cannot be stored. Its reader checks this, so as to stop early.
pub type Failure = std::cell::RefCell<Option<io::Error>>;

impl<'a, 'kb> Recorder<'a, 'kb> {
    pub fn new(kb: &'kb Kb, packer: &'a mut Packer, failure: &'a Failure) -> Self {
        packer.start();
        Self { packer, recording: Recording::new(kb), facts: LogFacts::default(), failure }
    }

    /// The recording, and what the log says about itself, which is not redacted.
    pub fn finish(mut self) -> io::Result<(Recording<'kb>, LogFacts)> {
        self.failure.take().map_or(Ok(()), Err)?;
        if self.recording.is_large() {
            // The packer holds the start of its transcript, and the next log needs the packer.
            self.recording.seal(self.packer)?;
        }
        Ok((self.recording, self.facts))
    }

    fn record(&mut self, found: Found) {
        if let Err(error) = self.recording.add(found, self.packer) {
            self.failure.replace(Some(error));
        }
    }
}

impl Sink for Recorder<'_, '_> {
    fn plan(&mut self, mut plan: Plan) {
        // They are not stored, so they need not be held.
        plan.output_changes = Vec::new();
        self.record(Found::Plan(plan));
    }

    fn diagnostic(&mut self, diagnostic: Diagnostic) {
        self.record(Found::Diagnostic(Box::new(diagnostic)));
    }

    fn unparsed(&mut self, line: SourceLine) {
        self.record(Found::Unparsed(line.number));
    }

    fn context(&mut self, mut context: Context) {
        self.facts = std::mem::take(&mut context.log);
        self.record(Found::Context(Box::new(context)));
    }
}

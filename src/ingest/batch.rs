//! Logs that a worker has parsed, and finishes together.
//!
//! The code that one log goes through is larger than a core's cache. Taking each step for several logs in a row keeps
//! that step's code there.

use std::sync::Arc;

use super::{job::Job, lock, worker::Worker};
use crate::history::{Content, NewLog, Outcome, Recording};

#[derive(Default)]
pub struct Batch<'a, 'kb>(Vec<Parsed<'a, 'kb>>);

pub struct Parsed<'a, 'kb> {
    /// Its file does not count as finished while this is held.
    pub job: Arc<Job<'a>>,
    pub name: String,
    pub recording: Recording<'kb>,
    pub describe: Box<dyn FnOnce(Content) -> NewLog + 'a>,
}

const MOST_LOGS: usize = 16;

impl<'a, 'kb> Worker<'a, 'kb> {
    /// Stores a log, now or with the next few. The next log of a pipe may be long in coming, so those do not wait.
    pub(super) fn store(&mut self, log: Parsed<'a, 'kb>) {
        let (is_piped, Batch(logs)) = (log.job.is_pipe(), &mut self.batch);
        logs.push(log);
        let bytes = logs.iter().fold(0, |bytes, log| log.recording.bytes().saturating_add(bytes));
        if is_piped || logs.len() >= MOST_LOGS || bytes > Recording::SMALL {
            self.finish_batch();
        }
    }

    /// Sends all that it holds to the writer. It must be called before anything that may wait.
    pub(super) fn finish_batch(&mut self) {
        let Batch(logs) = &mut self.batch;
        logs.retain_mut(|log| {
            log.recording.seal(&mut self.packer).map_err(|error| log.job.fail(&log.name, error)).is_ok()
        });
        for Parsed { job, name, recording, describe } in logs.drain(..) {
            let log = match recording.finish(&mut self.packer) {
                Ok(content) => describe(content),
                Err(error) => {
                    job.fail(&name, error);
                    continue;
                }
            };
            let totals = Arc::clone(&self.run.totals);
            self.run.outbox.send(log.content.bytes(), move |writer| {
                match writer.store(&log)? {
                    Outcome::Stored => lock(&totals).read += 1,
                    Outcome::Copy => lock(&totals).unchanged += 1,
                }
                Ok(())
            });
        }
    }
}

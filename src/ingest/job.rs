//! One file in progress. Several workers may be reading members of it.

use std::{
    io::{self, Read},
    sync::atomic::{AtomicBool, AtomicI64, AtomicU64, Ordering::Relaxed},
};

use super::{
    Run,
    limits::{self, Watched},
};
use crate::history::Key;

pub struct Job<'a> {
    run: &'a Run<'a>,
    /// The file's key and state. `None` for a pipe.
    file: Option<(Key, Key)>,
    /// Its bytes that the progress bar does not show yet.
    unshown: AtomicU64,
    /// How much more may be unpacked.
    allowance: AtomicI64,
    has_failed: AtomicBool,
}

impl<'a> Job<'a> {
    pub fn new(run: &'a Run<'a>, file: Option<(Key, Key)>, size: u64) -> Self {
        Self { run, file, unshown: size.into(), allowance: limits::FREE_EXPANSION.into(), has_failed: false.into() }
    }

    pub fn is_pipe(&self) -> bool {
        self.file.is_none()
    }

    /// Counts the file's own bytes.
    pub fn source<R: Read>(&self, reader: R) -> Watched<R, impl FnMut(&[u8]) -> io::Result<()>> {
        Watched(reader, |bytes: &[u8]| {
            let length = bytes.len() as u64;
            if !self.is_refused() {
                self.allowance.fetch_add(length as i64 * limits::EXPANSION, Relaxed);
            }
            let shown = if self.file.is_some() { length.min(self.unshown.load(Relaxed)) } else { length };
            self.unshown.store(self.unshown.load(Relaxed).saturating_sub(shown), Relaxed);
            self.run.request.progress.inc(shown);
            Ok(())
        })
    }

    /// Counts bytes that come out of a decompressor.
    pub fn unpacked(&self, reader: impl Read) -> impl Read {
        Watched(reader, |bytes: &[u8]| {
            self.allowance.fetch_sub(bytes.len() as i64, Relaxed);
            limits::refuse_if(self.is_refused(), "it unpacks to more than 500 times its size")
        })
    }

    /// Whether it has gone past the limit on expansion, so that no more of it is read.
    pub fn is_refused(&self) -> bool {
        self.allowance.load(Relaxed) < 0
    }

    /// Reports a part that cannot be read. The file is then read again by the next run.
    pub fn fail(&self, name: &str, error: io::Error) {
        let is_first = !self.has_failed.swap(true, Relaxed);
        self.run.totals().failed += u64::from(is_first);
        (self.run.request.on_failure)(anyhow::Error::new(error).context(format!("cannot read {name}")));
    }
}

/// The last worker to let go has stored the last log.
impl Drop for Job<'_> {
    fn drop(&mut self) {
        self.run.request.progress.inc(*self.unshown.get_mut());
        if let Some((key, state)) = self.file.filter(|_| !*self.has_failed.get_mut() && !std::thread::panicking()) {
            let labels = self.run.labels;
            self.run.outbox.send(0, move |writer| writer.finish_file(key, state, labels));
        }
    }
}

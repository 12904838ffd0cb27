//! Reads one log's text and stores it.

use std::{
    io::{self, Read},
    sync::Arc,
};

use tftriage_grammar::{LogFacts, Options, Parser};

use super::{
    batch::Parsed,
    job::Job,
    key,
    limits::{LineLength, Watched},
    place::Place,
    worker::Worker,
};
use crate::history::{Content, Failure, Fingerprint, Key, NewLog, Recorder, Recording, Time, TimeSource};

/// A function that is handed each part of a text in turn.
pub type ReadPart<'r> = &'r mut dyn FnMut(&mut dyn Read) -> io::Result<()>;

/// How much of a log goes into its fingerprint, for the fractions of seconds in its first stamps.
const STAMPED_HEAD: usize = 1024;

/// A text that has been read.
pub struct Text<'kb> {
    pub recording: Recording<'kb>,
    pub facts: LogFacts,
    pub bytes: u64,
    /// The CRC-32 of those bytes.
    pub checksum: u32,
    /// The place's key. What came through a pipe is known by its content and labels instead.
    pub key: Key,
}

impl<'a, 'kb> Worker<'a, 'kb> {
    /// `head` is the start of what `reader` gives.
    pub(super) fn log(
        &mut self,
        job: &Arc<Job<'a>>,
        place: &Place,
        head: &[u8],
        reader: &mut dyn Read,
    ) -> io::Result<()> {
        self.log_in_parts(job, place, head, |read| read(reader))
    }

    pub(super) fn log_in_parts(
        &mut self,
        job: &Arc<Job<'a>>,
        place: &Place,
        head: &[u8],
        parts: impl FnOnce(ReadPart<'_>) -> io::Result<()>,
    ) -> io::Result<()> {
        let Text { recording, facts, bytes, checksum, key: own_key } =
            self.text(place.key, Options::without_prose(), parts)?;
        let (name, labels) = (place.name.clone(), self.run.request.labels);
        let (place, head) = (place.clone(), head[..head.len().min(STAMPED_HEAD)].to_vec());
        let describe = Box::new(move |content: Content| {
            let stamp = facts.first_timestamp.and_then(Time::from_seconds);
            let (time, time_source) = stamp.map_or(place.time, |time| (time, TimeSource::Stamp));
            let names = place.names();
            // Logs without stamps may be alike to the byte and still be different runs.
            let fingerprint = stamp.filter(|_| place.key.is_some()).map(|time| {
                let numbers = [time.seconds().to_le_bytes(), bytes.to_le_bytes()].concat();
                let [folder, file] = place.last_names().map(str::as_bytes);
                let project = names.project.as_deref().unwrap_or_default().as_bytes();
                let with = |contents: &[u8]| key([project, folder, file, &numbers, &head, contents]);
                Fingerprint { of_bytes: with(&checksum.to_le_bytes()), of_transcript: with(&content.transcript) }
            });
            NewLog {
                key: own_key,
                fingerprint,
                role: place.role().filter(|_| place.key.is_some()),
                name: place.name,
                time,
                time_source,
                project: facts.project.or(names.project),
                job: facts.job.or(names.job),
                unit: names.unit,
                labels: labels.to_vec(),
                bytes,
                content,
            }
        });
        self.store(Parsed { job: Arc::clone(job), name, recording, describe });
        Ok(())
    }

    /// Parses and records a text.
    pub(super) fn text(
        &mut self,
        known_key: Option<Key>,
        options: Options,
        parts: impl FnOnce(ReadPart<'_>) -> io::Result<()>,
    ) -> io::Result<Text<'kb>> {
        let failure = Failure::default();
        let mut parser = Parser::new(Recorder::new(self.kb, &mut self.packer, &failure), options);
        let (mut bytes, mut line, mut hasher) =
            (0, LineLength::default(), known_key.is_none().then(blake3::Hasher::new));
        let mut checksum = flate2::Crc::new();
        parts(&mut |part| {
            let watched = Watched(part, |piece: &[u8]| {
                bytes += piece.len() as u64;
                checksum.update(piece);
                if let Some(hasher) = &mut hasher {
                    hasher.update(piece);
                }
                failure.take().map_or_else(|| line.check(piece), Err)
            });
            self.buffers.read_text(watched, |text| parser.push(text))
        })?;
        let (recording, facts) = parser.finish().finish()?;
        let by_content = hasher.map(|hasher| key([&hasher.finalize().as_bytes()[..], &self.run.labels]));
        Ok(Text {
            recording,
            facts,
            bytes,
            checksum: checksum.sum(),
            key: known_key.or(by_content).unwrap_or_default(),
        })
    }
}

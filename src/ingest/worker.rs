//! One core's loop: takes files, and members of archives that other workers offer.

use std::{
    fs::{self, File, Metadata},
    io::{self, Read},
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
    time::UNIX_EPOCH,
};

use crossbeam_channel::{Receiver, Sender};
use tftriage_kb::Kb;

use super::{Run, batch::Batch, job::Job, key, lock, place::Place, walk::Found};
use crate::{
    history::{Packer, Time, TimeSource},
    input,
};

pub struct Worker<'a, 'kb> {
    pub(super) run: &'a Run<'a>,
    pub(super) kb: &'kb Kb,
    pub(super) packer: Packer,
    pub(super) buffers: input::Buffers,
    pub(super) batch: Batch<'a, 'kb>,
    /// The latest file's folder, and its real path.
    folder: Option<(PathBuf, PathBuf)>,
    /// Where to offer members, while there are files left.
    offers: Option<Sender<Member<'a>>>,
}

/// A small member of an archive, which any worker may read.
pub struct Member<'a> {
    bytes: Vec<u8>,
    place: Place,
    job: Arc<Job<'a>>,
}

/// A larger member is read as a stream, by the worker that has its archive.
const LARGEST_OFFERED: u64 = 2 << 20;

/// Works until all files are done or the writer has failed.
pub fn work<'a>(
    run: &'a Run<'a>,
    files: &Mutex<impl Iterator<Item = anyhow::Result<Found>>>,
    (offers, offered): (Sender<Member<'a>>, Receiver<Member<'a>>),
) -> anyhow::Result<()> {
    let (kb, (buffers, batch, folder)) = (&run.request.knowledge.open()?, Default::default());
    let mut worker = Worker { run, kb, packer: Packer::new()?, buffers, batch, folder, offers: Some(offers) };
    while run.can_write() {
        if let Ok(member) = offered.try_recv() {
            worker.take(member);
            continue;
        }
        let Some(found) = lock(files).next() else { break };
        if let Err(error) = found.and_then(|found| worker.file(&found)) {
            run.totals().failed += 1;
            (run.request.on_failure)(error);
        }
    }
    worker.offers = None;
    loop {
        offered.try_iter().for_each(|member| worker.take(member));
        worker.finish_batch();
        let Ok(member) = offered.recv() else { return Ok(()) };
        worker.take(member);
    }
}

impl<'a> Worker<'a, '_> {
    /// Reads a member of an archive, or offers it to the other workers. A failure is reported.
    pub(super) fn member(&mut self, job: &Arc<Job<'a>>, place: Place, size: u64, reader: &mut dyn Read) {
        let mut read = || match self.offers.as_ref().filter(|offers| size <= LARGEST_OFFERED && !offers.is_full()) {
            Some(offers) => {
                let mut bytes = Vec::with_capacity(size as usize);
                reader.take(LARGEST_OFFERED + 1).read_to_end(&mut bytes)?;
                super::limits::refuse_if(bytes.len() as u64 != size, "its size is not what the archive says")?;
                if let Err(refused) = offers.try_send(Member { bytes, place: place.clone(), job: Arc::clone(job) }) {
                    self.take(refused.into_inner());
                }
                Ok(())
            }
            None => self.unpack(job, &place, reader, None),
        };
        read().unwrap_or_else(|error| job.fail(&place.name, error));
    }

    fn take(&mut self, Member { bytes, place, job }: Member<'a>) {
        self.unpack(&job, &place, &mut &bytes[..], None).unwrap_or_else(|error| job.fail(&place.name, error));
    }

    fn file(&mut self, Found { path, depth, may_be_link }: &Found) -> anyhow::Result<()> {
        let name = input::name(Some(path));
        let cannot_read = |error| anyhow::Error::new(error).context(format!("cannot read {name}"));
        let metadata = (path != Path::new("-")).then(|| fs::metadata(path)).transpose().map_err(cannot_read)?;
        let Some(metadata) = metadata.filter(Metadata::is_file) else {
            return if *depth == 0 { self.pipe(path, name) } else { Ok(self.skip()?) };
        };
        let real = if *may_be_link { path.canonicalize() } else { self.real_path(path) }.map_err(cannot_read)?;
        if self.run.own_files.contains(&real) {
            return Ok(());
        }
        let changed = metadata.modified().map_err(cannot_read)?.duration_since(UNIX_EPOCH).unwrap_or_default();
        let time = Time::from_seconds(changed.as_secs() as i64).unwrap_or_default();
        let mut place = Place::of_file(name.clone(), &real, *depth, (time, TimeSource::File));
        let own_key = place.key.unwrap_or_default();
        let state = key([&own_key[..], &metadata.len().to_le_bytes(), &changed.as_nanos().to_le_bytes()]);

        let has_its_labels = |labels| labels == &self.run.labels || self.run.request.labels.is_empty();
        if self.run.finished_files.get(&state).is_some_and(has_its_labels) {
            self.run.totals().unchanged += 1;
            self.run.request.progress.inc(metadata.len());
            return Ok(());
        }
        if place.is_jenkins_log() {
            place.time = start_of_build(&real).map_or(place.time, |time| (time, TimeSource::Build));
        }
        let file = File::open(path).map_err(cannot_read)?;
        let job = Arc::new(Job::new(self.run, Some((own_key, state)), metadata.len()));
        self.unpack(&job, &place, &mut job.source(&file), Some(&file)).unwrap_or_else(|error| job.fail(&name, error));
        Ok(())
    }

    /// For a file that is no link. Resolving a path takes a system call for each component, so a folder's is kept.
    fn real_path(&mut self, path: &Path) -> io::Result<PathBuf> {
        let (Some(folder), Some(file)) = (path.parent(), path.file_name()) else { return path.canonicalize() };
        let (_, real) = match &mut self.folder {
            Some(latest) if latest.0 == folder => latest,
            latest => latest.insert((folder.to_owned(), folder.canonicalize()?)),
        };
        Ok(real.join(file))
    }

    fn pipe(&mut self, path: &Path, name: String) -> anyhow::Result<()> {
        self.finish_batch();
        let (job, place) = (Arc::new(Job::new(self.run, None, 0)), Place::of_pipe(name));
        let mut source = job.source(input::open(Some(path))?);
        self.unpack(&job, &place, &mut source, None).unwrap_or_else(|error| job.fail(&place.name, error));
        Ok(())
    }

    pub(super) fn skip(&self) -> io::Result<()> {
        self.run.totals().skipped += 1;
        Ok(())
    }
}

/// From the `build.xml` beside a Jenkins log. It declares XML 1.1, which parsers refuse, and one number is all we need.
fn start_of_build(log: &Path) -> Option<Time> {
    let record = Some(log.with_file_name("build.xml")).filter(|record| record.is_file())?;
    let mut bytes = Vec::new();
    File::open(record).ok()?.take(super::limits::LARGEST_HELD).read_to_end(&mut bytes).ok()?;
    let text = String::from_utf8_lossy(&bytes);
    let milliseconds = |tag| text.rsplit_once(tag)?.1.split('<').next()?.parse::<i64>().ok().filter(|time| *time > 0);
    Time::from_seconds(milliseconds("<startTime>").or_else(|| milliseconds("<timestamp>"))? / 1000)
}

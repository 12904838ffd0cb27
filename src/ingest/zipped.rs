//! Zip archives, among them GitHub's run archives, which hold each line twice.

use std::{
    collections::{BTreeMap, HashSet},
    io::{self, Read, Seek},
    sync::Arc,
};

use zip::ZipArchive;

use super::{
    job::Job,
    place::{Place, numbered},
    worker::Worker,
};
use crate::history::Time;

/// The first step of every GitHub job.
const FIRST_STEP: &str = "Set up job";

impl<'a> Worker<'a, '_> {
    pub(super) fn zip(&mut self, job: &Arc<Job<'a>>, place: &Place, reader: impl Read + Seek) -> io::Result<()> {
        let mut archive = ZipArchive::new(reader)?;
        let names: Vec<_> = archive.file_names_raw().map(|name| String::from_utf8_lossy(name).into_owned()).collect();
        if ["tfplan", "tfstate"].iter().all(|part| names.iter().any(|name| name == part)) {
            // A saved plan is a zip too.
            return self.skip();
        }
        for (name, parts) in logs(&names) {
            if job.is_refused() || !self.run.can_write() {
                break;
            }
            let mut read = || -> io::Result<()> {
                let mut first = archive.by_index(parts[0])?;
                let member = place.member(&name, first.last_modified().and_then(time_of));
                if parts.len() == 1 {
                    if first.is_file() {
                        let size = first.size();
                        self.member(job, member, size, &mut job.unpacked(&mut first));
                    }
                    return Ok(());
                }
                drop(first);
                self.log_in_parts(job, &member, &[], |read| {
                    parts
                        .iter()
                        .try_for_each(|part| read(&mut job.unpacked(archive.by_index(*part)?).chain(&b"\n"[..])))
                })
            };
            read().unwrap_or_else(|error| job.fail(&format!("{}/{name}", place.name), error));
        }
        Ok(())
    }
}

/// Each log's name and members. A job's steps are left out if its own file is there, and else make one log.
fn logs(names: &[String]) -> Vec<(String, Vec<usize>)> {
    let split = |name| {
        let (folder, file) = str::rsplit_once(name, '/').unwrap_or(("", name));
        numbered(file).map(|(number, title)| (folder, number, title))
    };
    let inside = |folder: &str, name: &str| format!("{folder}{}{name}", if folder.is_empty() { "" } else { "/" });
    let files = || names.iter().filter_map(|name| split(name));
    let whole_jobs: HashSet<_> = files().map(|(folder, _, title)| inside(folder, title)).collect();
    let stepped_jobs: HashSet<_> =
        files().filter(|(.., title)| *title == FIRST_STEP).map(|(folder, ..)| folder).collect();

    let (mut logs, mut steps) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
    for (index, name) in names.iter().enumerate() {
        match split(name) {
            Some((folder, ..)) if whole_jobs.contains(folder) => {}
            Some((folder, number, _)) if stepped_jobs.contains(folder) => {
                steps.entry(folder).or_default().push((number, index))
            }
            _ => logs.push((name.clone(), vec![index])),
        }
    }
    for (folder, mut parts) in steps {
        parts.sort_unstable();
        let (above, job) = folder.rsplit_once('/').unwrap_or(("", folder));
        logs.push((inside(above, &format!("0_{job}.txt")), parts.into_iter().map(|(_, index)| index).collect()));
    }
    logs
}

/// A zip's times have no zone, and are taken as UTC. 1980 is what archivers write for none.
fn time_of(time: zip::DateTime) -> Option<Time> {
    let (date, clock) = ([time.month(), time.day()], [time.hour(), time.minute(), time.second()]);
    let text =
        format!("{}-{:02}-{:02}T{:02}:{:02}:{:02}Z", time.year(), date[0], date[1], clock[0], clock[1], clock[2]);
    Time::first_of(&text).ok().filter(|_| time.year() > 1980)
}

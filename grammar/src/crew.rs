//! Threads that read ahead. Each part of the input starts at a plan, so a new lane can read it.

use std::collections::VecDeque;
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};

use crate::Tree;
use crate::json::{Json, append_plan};
use crate::lane::Lane;
use crate::read::{Finding, Findings, Sentences};
use crate::syntax::landmark::{Landmark, landmark};

const MOST_SPARE_TREES: usize = 64;

/// Whole lines from the start of one plan to the start of another, with what a lane must know of the text before them.
pub struct Part {
    pub text: String,
    pub lines_before: usize,
    pub prose_bytes: usize,
    /// An empty buffer, if plans are to be written as JSON.
    pub json: Option<Json>,
}

/// A part, and the lane that has read it and holds its findings.
pub struct Read {
    pub text: String,
    pub lane: Lane,
}

/// A part, and where to send it once it is read.
type Task = (Part, Sender<Read>);

/// Takes parts, and gives them back read in the same order. The thread that waits for one is a member too.
pub struct Crew {
    queue: Option<Sender<Task>>,
    tasks: Arc<Mutex<Receiver<Task>>>,
    threads: Vec<JoinHandle<()>>,
    underway: VecDeque<Receiver<Read>>,
    kept: Kept,
}

impl Crew {
    /// It is smaller if the system gives too few threads.
    pub fn new(size: usize) -> Self {
        let (queue, tasks) = mpsc::channel();
        let tasks = Arc::new(Mutex::new(tasks));
        let hire = |_| {
            let (tasks, mut kept) = (Arc::clone(&tasks), Kept::default());
            let next = move || tasks.lock().ok()?.recv().ok();
            thread::Builder::new().spawn(move || std::iter::from_fn(next).for_each(|task| read(task, &mut kept))).ok()
        };
        let threads = (1..size).filter_map(hire).collect();
        Self { queue: Some(queue), tasks, threads, underway: VecDeque::new(), kept: Kept::default() }
    }

    /// Whether each member has enough waiting for it. More would only take memory.
    pub fn is_busy(&self) -> bool {
        self.underway.len() >= 3 * (self.threads.len() + 1)
    }

    pub fn give(&mut self, part: Part) {
        let (answer, read) = mpsc::channel();
        if let Some(queue) = &self.queue {
            _ = queue.send((part, answer));
        }
        self.underway.push_back(read);
    }

    /// The oldest part that is underway. Until that is read, this thread reads others.
    pub fn take(&mut self) -> Option<Read> {
        let oldest = self.underway.pop_front()?;
        loop {
            if let Ok(read) = oldest.try_recv() {
                return Some(read);
            }
            // A member that holds the lock is waiting, so nothing is left.
            let task = self.tasks.try_lock().ok().and_then(|tasks| tasks.try_recv().ok());
            match task {
                Some(task) => read(task, &mut self.kept),
                None => return Some(oldest.recv().expect("a thread of the parser has panicked")),
            }
        }
    }
}

impl Drop for Crew {
    fn drop(&mut self) {
        self.queue = None;
        self.threads.drain(..).for_each(|thread| _ = thread.join());
    }
}

/// What a thread lends to each of its lanes in turn.
#[derive(Default)]
struct Kept(Sentences, Vec<Tree>);

impl Kept {
    fn swap(&mut self, findings: &mut Findings) {
        std::mem::swap(&mut self.0, &mut findings.sentences);
        std::mem::swap(&mut self.1, &mut findings.spare_trees);
    }
}

/// Where the last plan of `text` starts, if that is after `from`.
pub fn last_plan_start(text: &str, from: usize) -> Option<usize> {
    let mut line_starts = memchr::memrchr_iter(b'\n', &text.as_bytes()[from..]).map(|at| from + at + 1);
    line_starts.find(|&at| {
        // A rule above the sentence ends a drift report, which belongs to the plan.
        text[at..].starts_with(['T', 'O', 'A'])
            && matches!(landmark(&text[at..]), Ok((_, Landmark::Preamble)))
            && !text[..at].ends_with("─\n\n")
    })
}

fn read((Part { text, lines_before, prose_bytes, mut json }, answer): Task, kept: &mut Kept) {
    let (mut lane, mut found) = (Lane::new(prose_bytes, lines_before), Vec::new());
    kept.swap(lane.findings());
    let mut deliver = |findings: &mut Findings| {
        if let Some(json) = &mut json {
            // While they are still in this core's cache.
            write_plans(&mut findings.ready, json, &mut findings.spare_trees);
        }
        found.append(&mut findings.ready);
    };
    lane.read_lines(&text, &mut deliver);
    lane.end_before_plan(&mut deliver);
    let findings = lane.findings();
    kept.swap(findings);
    (findings.ready, findings.written) = (found, json.unwrap_or_default());
    // No one waits for it if the parser was dropped.
    let _ = answer.send(Read { text, lane });
}

fn write_plans(findings: &mut [Finding], json: &mut Json, spare: &mut Vec<Tree>) {
    for finding in findings {
        let Finding::Plan { plan, contents } = finding else { continue };
        let written = Finding::WrittenPlan { bytes: append_plan(json, plan), contents: *contents };
        let changes = plan.resource_changes.iter_mut().chain(&mut plan.resource_drift);
        spare.extend(changes.map(|change| std::mem::take(&mut change.tree)).take(MOST_SPARE_TREES - spare.len()));
        *finding = written;
    }
}

//! Threads that read ahead. Each part of the input starts at a plan, so a new lane can read it.

use std::collections::VecDeque;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::{self, JoinHandle};

use crate::Tree;
use crate::json::{Json, append_plan};
use crate::lane::Lane;
use crate::read::{Finding, Findings, Sentences};
use crate::syntax::landmark::{Landmark, landmark};

const MOST_SPARE_TREES: usize = 64;

/// Whole lines, with what a lane must know of the text before them.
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

/// Takes parts, and gives them back read in the same order.
pub struct Crew {
    /// The one that has waited longest for a part is first.
    members: VecDeque<Sender<(Part, Sender<Read>)>>,
    threads: Vec<JoinHandle<()>>,
    underway: VecDeque<Receiver<Read>>,
}

impl Crew {
    /// `None` if the system gives no threads.
    pub fn new(size: usize) -> Option<Self> {
        let hire = |_| {
            let (sender, parts) = mpsc::channel::<(Part, Sender<Read>)>();
            let mut kept = Kept::default();
            let work = move || parts.into_iter().for_each(|(part, answer)| _ = answer.send(read(part, &mut kept)));
            Some((sender, thread::Builder::new().spawn(work).ok()?))
        };
        let (members, threads) = (0..size).map(hire).collect::<Option<_>>()?;
        Some(Self { members, threads, underway: VecDeque::new() })
    }

    /// Whether each thread has enough waiting for it. More would only take memory.
    pub fn is_busy(&self) -> bool {
        self.underway.len() >= 3 * self.members.len()
    }

    pub fn give(&mut self, part: Part) {
        let (answer, read) = mpsc::channel();
        // A thread that has panicked takes nothing, and `take` reports it.
        let _ = self.members[0].send((part, answer));
        self.members.rotate_left(1);
        self.underway.push_back(read);
    }

    /// Waits for the oldest part that is underway.
    pub fn take(&mut self) -> Option<Read> {
        self.underway.pop_front().map(|read| read.recv().expect("a thread of the parser has panicked"))
    }
}

impl Drop for Crew {
    fn drop(&mut self) {
        self.members.clear();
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

fn read(Part { text, lines_before, prose_bytes, mut json }: Part, kept: &mut Kept) -> Read {
    let (mut lane, mut found) = (Lane::new(prose_bytes, lines_before), Vec::new());

    kept.swap(lane.findings());
    lane.read_lines(&text, &mut |findings: &mut Findings| {
        found.extend(findings.ready.drain(..).map(|finding| match finding {
            // While the plan is still in this core's cache.
            Finding::Plan { plan, contents } if let Some(written) = &mut json => {
                let bytes = append_plan(written, &plan);
                let spare = &mut findings.spare_trees;
                let trees = plan.resource_changes.into_iter().map(|change| change.tree);
                spare.extend(trees.take(MOST_SPARE_TREES - spare.len()));
                Finding::WrittenPlan { bytes, contents }
            }
            other => other,
        }));
    });
    let findings = lane.findings();
    kept.swap(findings);
    (findings.ready, findings.written) = (found, json.unwrap_or_default());
    Read { text, lane }
}

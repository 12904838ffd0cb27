//! The threads that do everything which takes time, so that the one that talks to clients never waits.

use std::{
    num::NonZero,
    panic::{self, AssertUnwindSafe},
    sync::Arc,
    thread,
};

use anyhow::anyhow;
use crossbeam_channel::{Receiver, Sender};
use tftriage_kb::{Kb, Knowledge};
use tokio::sync::{Semaphore, oneshot};

use super::failure::Result;

/// One thread per core, each with its own connection to the knowledge base.
pub struct Workers {
    jobs: Sender<Job>,
    idle: Arc<Semaphore>,
}

type Job = Box<dyn FnOnce(&Kb) + Send>;

/// Even on one core, a large paste must not hold up every other request.
const FEWEST: usize = 2;
/// The same as the main thread's, so that whatever the command line can parse, a worker can.
const STACK_BYTES: usize = 8 << 20;

impl Workers {
    pub fn start(knowledge: &Knowledge) -> std::io::Result<Self> {
        let count = thread::available_parallelism().map_or(FEWEST, NonZero::get).max(FEWEST);
        let (jobs, queue) = crossbeam_channel::unbounded();
        for _ in 0..count {
            let (knowledge, queue) = (knowledge.clone(), queue.clone());
            thread::Builder::new().name("worker".to_owned()).stack_size(STACK_BYTES).spawn(move || {
                // A panic fails one request. The worker goes on with a fresh connection.
                while panic::catch_unwind(AssertUnwindSafe(|| work(&knowledge, &queue))).is_err() {}
            })?;
        }
        Ok(Self { jobs, idle: Arc::new(Semaphore::new(count)) })
    }

    /// Waits for an idle worker, first come first served, and runs the job on it.
    pub async fn run<T: Send + 'static>(&self, job: impl FnOnce(&Kb) -> Result<T> + Send + 'static) -> Result<T> {
        let turn = Arc::clone(&self.idle).acquire_owned().await?;
        let (answer, answered) = oneshot::channel();
        // If the job cannot be sent it is dropped, and `answered` fails below.
        let _ = self.jobs.send(Box::new(move |kb| {
            let _ = answer.send(job(kb));
            drop(turn);
        }));
        answered.await.map_err(|_| anyhow!("a fault in tftriage stopped this request"))?
    }
}

fn work(knowledge: &Knowledge, queue: &Receiver<Job>) -> tftriage_kb::Result<()> {
    let kb = knowledge.open()?;
    queue.iter().for_each(|job| job(&kb));
    Ok(())
}

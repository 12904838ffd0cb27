//! The history database: what `ingest` stores of each log, and the questions that can be asked of it.
//!
//! A [`Recording`] turns what the parser finds into a redacted `transcript`, and `analysis` turns that into `rows`. The
//! one [`Writer`] stores both.
//!
//! A [`History`] only reads, and works while an ingest runs. Each question takes a [`Filter`] and gives rows that
//! serialise as the JSON of the `history` commands.

mod analysis;
mod database;
mod filter;
pub mod print;
mod private;
mod query;
mod recorder;
mod recording;
mod rows;
mod template;
mod transcript;
mod writer;

pub use database::own_files;
pub use filter::{Filter, Label, Time};
pub use query::*;
pub use recorder::{Failure, Recorder};
pub use recording::{Content, Recording};
pub use transcript::Packer;
pub use writer::{Fingerprint, Key, NewLog, Outcome, Role, TimeSource, Writer};

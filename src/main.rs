//! The `tftriage` command.

use std::process::ExitCode;

use clap::Parser;
use tftriage::cli::{self, Cli};

/// Ingest and parse allocate on every core at once, which the C library's allocator does slowly.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    Cli::try_parse().map_or_else(cli::refuse, Cli::run)
}

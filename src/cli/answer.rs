//! The formats that `lookup` and `upgrade` print in.

use std::io::{self, Write};

use serde::Serialize;

use crate::report::{
    outline::{self, Block},
    write_json,
};

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// For a terminal
    Text,
    /// One indented object
    Json,
    /// For a ticket or pull request
    Markdown,
}

impl Format {
    pub fn print(self, answer: &impl Serialize, blocks: impl FnOnce() -> Vec<Block>) -> anyhow::Result<()> {
        match self {
            Self::Text => {
                let mut out = super::styled_stdout();
                outline::write_text(&mut out, &blocks())?;
                out.flush()?;
            }
            Self::Json => write_json(io::stdout(), &serde_json::to_string_pretty(answer)?)?,
            Self::Markdown => write!(io::stdout(), "{}", outline::markdown(&blocks()))?,
        }
        Ok(())
    }
}

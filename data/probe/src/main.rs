//! Measures which changes a Terraform provider plans as replacements, and writes the atlas.
//!
//! A [`campaign`] runs each build as a [`plugin`]. A [`survey`] of a resource type learns [`samples`] that the provider
//! accepts, lists each attribute's [`change`]s and has a [`trial`] plan them. Surveys go to a [`journal`] and into the
//! [`readings`], which make the atlas and choose the next build to bisect with.

mod campaign;
mod change;
mod conda;
mod coverage;
mod journal;
mod plugin;
mod protocol;
mod readings;
mod samples;
mod sandbox;
mod schema;
mod settings;
mod state;
mod survey;
mod terraform;
mod trial;
mod value;
mod verify;

use std::{ops::Bound, path::PathBuf, process::ExitCode};

use anyhow::Result;
use clap::{Parser, Subcommand};
use tftriage_facts::Version;

use crate::{campaign::Campaign, conda::Package, journal::Journal, settings::Settings};

/// Measures which changes a Terraform provider plans as replacements.
#[derive(Parser)]
#[command(version)]
struct Options {
    #[command(subcommand)]
    command: Command,
    /// The directory of the atlas files
    #[arg(long, global = true, value_name = "DIR", default_value = "data/atlas")]
    atlas: PathBuf,
    /// The directory of common.toml and PROVIDER.toml
    #[arg(long, global = true, value_name = "DIR", default_value = "data/probe/settings")]
    settings: PathBuf,
    /// Where raw results are kept, so that an interrupted run resumes
    #[arg(long, global = true, value_name = "DIR", default_value = "target/probe")]
    cache: PathBuf,
}

#[derive(Subcommand)]
enum Command {
    /// Probe every attribute of a release, and add it to the atlas
    #[command(after_help = "Example:\n  tftriage-probe add aws 6.46.0")]
    Add {
        /// The provider's short name
        provider: String,
        /// The release
        #[arg(id = "release", value_name = "VERSION")]
        version: Version,
        /// Probe this file instead of conda-forge's build
        #[arg(long, value_name = "FILE")]
        binary: Option<PathBuf>,
        /// Resource types to leave out, separated by commas
        #[arg(long, value_name = "TYPES", value_delimiter = ',')]
        except: Vec<String>,
    },
    /// Narrow down the releases in which outcomes changed, with conda-forge's builds
    #[command(after_help = "Example:\n  tftriage-probe bisect aws --builds 5")]
    Bisect {
        /// The provider's short name
        provider: String,
        /// Builds to probe before any other
        first: Vec<Version>,
        /// The most builds to probe
        #[arg(long, default_value_t = 20)]
        builds: usize,
        /// The oldest release to choose
        #[arg(long, value_name = "VERSION")]
        from: Option<Version>,
        /// The newest release to choose
        #[arg(long, value_name = "VERSION")]
        to: Option<Version>,
    },
    /// Say what share of a release's settable attributes has a verdict, from the raw results of `add`
    #[command(after_help = "Example:\n  tftriage-probe coverage aws 6.46.0")]
    Coverage {
        /// The provider's short name
        provider: String,
        /// The release
        #[arg(id = "release", value_name = "VERSION")]
        version: Version,
    },
    /// Compare cells drawn at random with a real `terraform plan`. Exits with 1 if one disagrees
    #[command(after_help = "Example:\n  tftriage-probe verify aws google --cells 10")]
    Verify {
        /// The short names of the providers to draw from
        #[arg(required = true)]
        providers: Vec<String>,
        /// How many cells. Half of them are changes between releases, and are planned on both sides
        #[arg(long, default_value_t = 40)]
        cells: usize,
        /// The same seed draws the same cells from the same atlas
        #[arg(long, default_value_t = 1)]
        seed: u64,
    },
    #[command(hide = true)]
    Sandbox(sandbox::Inside),
}

fn main() -> ExitCode {
    Options::parse().run().unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::from(2)
    })
}

impl Options {
    fn run(&self) -> Result<ExitCode> {
        match &self.command {
            Command::Add { provider, version, binary, except } => {
                let mut campaign = self.campaign(provider)?;
                match binary {
                    Some(binary) => campaign.add(version, binary, except)?,
                    None => campaign.add(version, &Package::of_provider(provider)?.install(version)?.binary, except)?,
                }
                campaign.save()?;
            }
            Command::Bisect { provider, first, builds, from, to } => {
                let mut campaign = self.campaign(provider)?;
                let bound = |end: &Option<Version>| end.clone().map_or(Bound::Unbounded, Bound::Included);
                campaign.bisect(first, *builds, (bound(from), bound(to)))?;
                campaign.save()?;
            }
            Command::Coverage { provider, version } => {
                print!("{}", coverage::report(&Journal::new(&self.cache.join(provider), version))?);
            }
            Command::Verify { providers, cells, seed } => {
                let load = |provider: &String| {
                    Ok((campaign::read_atlas(&self.atlas_file(provider))?, Settings::load(&self.settings, provider)?))
                };
                let providers = providers.iter().map(load).collect::<Result<Vec<_>>>()?;
                if verify::count_disagreements(&providers, *cells, *seed)? > 0 {
                    return Ok(ExitCode::FAILURE);
                }
            }
            Command::Sandbox(inside) => return inside.run(),
        }
        Ok(ExitCode::SUCCESS)
    }

    fn campaign(&self, provider: &str) -> Result<Campaign> {
        let settings = Settings::load(&self.settings, provider)?;
        Campaign::open(provider, settings, self.atlas_file(provider), self.cache.join(provider))
    }

    fn atlas_file(&self, provider: &str) -> PathBuf {
        self.atlas.join(format!("{provider}.atlas"))
    }
}

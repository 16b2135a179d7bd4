//! The options that the commands have in common.

use std::path::PathBuf;

use clap::{Args, ColorChoice, ValueEnum};

use crate::project::options::Given;

/// The options of the table, and those that no other way in has.
#[derive(Args, Clone)]
#[command(next_help_heading = "Input", about = None, long_about = None)]
pub struct Inputs {
    #[command(flatten)]
    pub given: Given,
    /// Read the usual arguments from FILE [default: the nearest noderender.yml]
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Only this scenario of noderender.yml
    #[arg(long, value_name = "NAME")]
    pub scenario: Option<String>,
    /// Do not read noderender.yml
    #[arg(long, conflicts_with = "config")]
    pub no_config: bool,
    #[arg(short = 'C', long, hide = true)]
    pub check: bool,
    // These options of `ansible-playbook` say only how to reach a host.
    #[arg(long, hide = true)]
    pub become_method: Option<String>,
    #[arg(short = 'K', long, hide = true)]
    pub ask_become_pass: bool,
    #[arg(short = 'k', long, hide = true)]
    pub ask_pass: bool,
}

impl Inputs {
    pub fn says_what_to_evaluate(&self) -> bool {
        self.given.says_what_to_evaluate() || self.config.is_some() || self.scenario.is_some() || self.check
    }
}

/// How to report.
#[derive(Args)]
#[command(next_help_heading = "Reporting", about = None, long_about = None)]
pub struct Display {
    /// Text, one JSON document, text with GitHub annotations, or a comment for a pull request
    #[arg(long, global = true, default_value = "human")]
    pub format: Format,
    /// When to use colour. NO_COLOR turns `auto` off
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto")]
    pub color: ColorChoice,
    /// As the command line has them. In `noderender.yml`, `redact` is for the golden tree alone.
    #[arg(skip)]
    pub deny_warnings: bool,
    #[arg(skip)]
    pub redact: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Format {
    Human,
    Json,
    Github,
    Markdown,
}

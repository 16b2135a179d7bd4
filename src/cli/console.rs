//! Standard output and standard error, in the format that was asked for.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::ColorChoice;
use serde_json::{Value as Json, json};

use super::common_args::{Display, Format};
use super::{Outcome, Status};
use crate::diagnostic::{Code, Diagnostic};
use crate::input::loader::Loader;
use crate::project::settings::Settings;
use crate::report::github::{self, Allowance, Annotation};
use crate::report::markdown::Comment;
use crate::report::style::{self, Page};
use crate::report::{self, Report};
use crate::secrets::Secrets;
use crate::value::Error;

/// The version of the JSON documents. Keys may be added within one version, but none removed or changed.
const JSON_FORMAT: u32 = 1;

pub struct Console {
    format: Format,
    color_out: bool,
    color_err: bool,
    /// `--deny-warnings` was given, which holds for every scenario.
    always_deny_warnings: bool,
    deny_warnings: bool,
    scenario: Option<String>,
    /// The JSON of each scenario that has ended, when several run.
    scenarios: serde_json::Map<String, Json>,
    /// Whether secrets are hidden in files and data too.
    pub redact: bool,
    /// It holds the run's secrets.
    loader: Arc<Loader>,
    /// What `--format json` prints at the end.
    result: serde_json::Map<String, Json>,
    diagnostics: Vec<Json>,
    /// What `--format markdown` prints at the end.
    comment: Comment,
    annotations: Allowance,
    printed: bool,
    write_error: Option<io::Error>,
}

impl Console {
    pub fn new(display: &Display) -> Self {
        let color = |detected| match display.color {
            ColorChoice::Auto => detected != anstream::ColorChoice::Never,
            chosen => chosen == ColorChoice::Always,
        };
        Self {
            format: display.format,
            color_out: color(anstream::AutoStream::choice(&io::stdout())),
            color_err: color(anstream::AutoStream::choice(&io::stderr())),
            always_deny_warnings: display.deny_warnings,
            deny_warnings: display.deny_warnings,
            scenario: None,
            scenarios: serde_json::Map::new(),
            redact: display.redact,
            loader: Arc::new(Loader::default()),
            result: serde_json::Map::new(),
            diagnostics: Vec::new(),
            comment: Comment::default(),
            annotations: Allowance::default(),
            printed: false,
            write_error: None,
        }
    }

    pub fn adopt(&mut self, settings: &Settings) {
        self.deny_warnings = self.always_deny_warnings || settings.deny_warnings;
        self.scenario.clone_from(&settings.scenario);
    }

    /// Heads what one of several scenarios prints.
    pub fn start_scenario(&mut self) {
        if self.format == Format::Markdown {
            self.comment.start_scenario(self.scenario.as_deref().unwrap_or_default());
        } else if self.format != Format::Json {
            let mut page = Page::new(self.color_out);
            let gap = if self.scenarios.is_empty() { "" } else { "\n" };
            page.styled(
                style::STRONG,
                format_args!("{gap}Scenario {}", self.scenario.as_deref().unwrap_or_default()),
            );
            self.print(page.into_text().as_bytes());
        }
    }

    pub fn finish_scenario(&mut self, outcome: Outcome) -> Status {
        let (name, status) = (self.scenario.take().unwrap_or_default(), self.status_of(outcome));
        let document = self.with_results(json!({"status": status as u8}));
        self.scenarios.insert(name, document);
        status
    }

    pub fn hide_secrets_of(&mut self, loader: &Arc<Loader>) {
        self.loader = loader.clone();
    }

    pub fn secrets(&self) -> &Secrets {
        self.loader.secrets()
    }

    pub fn is_json(&self) -> bool {
        self.format == Format::Json
    }

    pub fn shows_progress(&self) -> bool {
        io::stderr().is_terminal()
    }

    /// Fails under `--deny-warnings`, so call it before anything is written.
    pub fn warn(&mut self, warnings: &[Diagnostic]) -> Outcome<()> {
        self.diagnose(warnings);
        if self.deny_warnings && !warnings.is_empty() {
            let message = format!("{} denied by --deny-warnings", style::count(warnings.len(), "warning"));
            return Err(Error::from(Diagnostic::error(Code::DeniedWarnings, message)).into());
        }
        Ok(())
    }

    /// A command's result.
    pub fn report(&mut self, report: &impl Report) {
        if self.format == Format::Json {
            if let Json::Object(fields) = report.json(self.secrets()) {
                self.result.extend(fields);
            }
            return;
        }
        if self.format == Format::Markdown {
            return report.comment(&mut self.comment, self.loader.secrets());
        }
        let mut page = Page::new(self.color_out);
        report.write(&mut page, self.secrets());
        self.print(self.for_log(page).as_bytes());
        if self.format == Format::Github {
            self.annotate(report.annotations(self.secrets()));
        }
    }

    /// A result that goes to standard error, because standard output is another program's.
    pub fn report_aside(&mut self, report: &impl Report) {
        if self.format == Format::Json {
            return self.report(report);
        }
        let mut page = Page::new(self.color_err);
        report.write(&mut page, self.secrets());
        _ = io::stderr().write_all(page.into_text().as_bytes());
    }

    /// A result that is text for a program to read. In a JSON document it is the value of `key`.
    pub fn text(&mut self, key: &str, text: &str) {
        if self.format == Format::Json {
            self.result.insert(key.to_owned(), text.into());
        } else {
            self.print(text.as_bytes());
        }
    }

    /// Output that is the same in every format. It takes the place of the JSON document.
    pub fn print(&mut self, bytes: &[u8]) {
        self.printed = true;
        let mut stdout = io::stdout().lock();
        match stdout.write_all(bytes).and_then(|()| stdout.flush()) {
            // A reader that has seen enough, such as `head`, is no fault and changes no exit status.
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => self.write_error = Some(error),
            _ => {}
        }
    }

    pub fn finish(&mut self, command: &str, outcome: Outcome) -> Status {
        let status = self.status_of(outcome);
        if self.format == Format::Json && !self.printed {
            let mut document = json!({"format": JSON_FORMAT, "command": command, "status": status as u8});
            if let Some(name) = &self.scenario {
                document["scenario"] = name.as_str().into();
            } else if !self.scenarios.is_empty() {
                document["scenarios"] = std::mem::take(&mut self.scenarios).into();
            }
            let document = self.with_results(document);
            self.print(format!("{document:#}\n").as_bytes());
        }
        if self.format == Format::Markdown && !self.printed {
            let comment = std::mem::take(&mut self.comment).into_text(command);
            self.print(comment.as_bytes());
        }
        for total in std::mem::take(&mut self.annotations).totals() {
            self.print(total.command(None).as_bytes());
        }
        let Some(error) = self.write_error.take() else { return status };
        self.diagnose(&[Error::io("write", Path::new("standard output"), &error).into_diagnostic()]);
        Status::Trouble
    }

    /// Reports the failure, if it is one.
    fn status_of(&mut self, outcome: Outcome) -> Status {
        outcome.unwrap_or_else(|mut failure| {
            failure.loader.iter().for_each(|loader| self.hide_secrets_of(loader));
            failure.put_errors_last();
            self.diagnose(&failure.diagnostics);
            self.comment.verdict("failed");
            let status = if failure.io { Status::Trouble } else { Status::Fault };
            super::keep(failure);
            status
        })
    }

    fn with_results(&mut self, mut document: Json) -> Json {
        std::mem::take(&mut self.result).into_iter().for_each(|(key, value)| document[key] = value);
        document["diagnostics"] = std::mem::take(&mut self.diagnostics).into();
        document
    }

    pub fn diagnose(&mut self, diagnostics: &[Diagnostic]) {
        let loader = self.loader.clone();
        let (all, secrets) = (diagnostics.iter(), loader.secrets());
        let mut page = Page::new(self.color_err);
        report::diagnostic::write_all(&mut page, diagnostics, secrets);
        // There is nowhere left to report a failure to write to standard error.
        _ = io::stderr().write_all(self.for_log(page).as_bytes());
        match self.format {
            Format::Human => {}
            Format::Markdown => {
                all.for_each(|each| self.comment.fold(report::diagnostic::fold(each, secrets)))
            }
            Format::Json => self.diagnostics.extend(all.map(|each| report::diagnostic::json(each, secrets))),
            Format::Github => {
                self.annotate(all.map(|each| report::diagnostic::annotation(each, secrets)).collect());
            }
        }
    }

    fn for_log(&self, page: Page) -> String {
        if self.format == Format::Github { github::inert(&page.into_text()) } else { page.into_text() }
    }

    fn annotate(&mut self, mut annotations: Vec<Annotation>) {
        annotations.retain(|each| self.annotations.admits(each));
        let workspace = std::env::var_os("GITHUB_WORKSPACE").map(PathBuf::from);
        let commands: String = annotations.iter().map(|each| each.command(workspace.as_deref())).collect();
        self.print(commands.as_bytes());
    }
}

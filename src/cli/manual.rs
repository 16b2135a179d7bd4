//! What the program prints about itself: shell completions, the manual page and the presets.

use std::io::{self, Write};
use std::path::Path;

use clap::CommandFactory;
use clap_mangen::Man;

use super::args::Cli;
use super::console::Console;
use super::{Outcome, Status};
use crate::profiles::assumed;
use crate::value::Error;

pub fn completions(shell: clap_complete::Shell, console: &mut Console) -> Outcome {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "noderender", &mut script);
    console.text("text", &String::from_utf8_lossy(&script));
    Ok(Status::Done)
}

pub fn preset(name: Option<&str>, console: &mut Console) -> Outcome {
    let text = name.map_or_else(|| Ok(assumed::PRESETS.join("\n") + "\n"), assumed::printed)?;
    console.text("text", &text);
    Ok(Status::Done)
}

pub fn man(console: &mut Console) -> Outcome {
    let page = page().map_err(|error| Error::io("write", Path::new("the manual page"), &error))?;
    console.text("text", &String::from_utf8_lossy(&page));
    Ok(Status::Done)
}

/// One page for all commands, so that `noderender man > noderender.1` installs everything.
fn page() -> io::Result<Vec<u8>> {
    let cli = Cli::command();
    let whole = Man::new(cli.clone());
    let mut page = Vec::new();
    whole.render_title(&mut page)?;
    whole.render_name_section(&mut page)?;
    writeln!(page, ".SH SYNOPSIS\n{}", verbatim(&usage(&cli, "noderender")))?;
    whole.render_options_section(&mut page)?;
    writeln!(page, ".SH COMMANDS")?;
    for command in cli.get_subcommands().filter(|it| !it.is_hide_set()) {
        let name = format!("noderender {}", command.get_name());
        let about = command.get_about().map(ToString::to_string).unwrap_or_default();
        writeln!(page, ".SS \"{name}\"\n{}\n.PP\n{}.", verbatim(&usage(command, &name)), roff(&about))?;
        // The options that commands share are listed once, above.
        for argument in
            command.get_arguments().filter(|it| it.get_help_heading().is_none() && !it.is_hide_set())
        {
            let long = argument.get_long().map(|long| format!("--{long}"));
            let values = argument.get_value_names().filter(|_| argument.get_action().takes_values());
            let words: Vec<_> =
                long.into_iter().chain(values.into_iter().flatten().map(|it| it.to_string())).collect();
            if let Some(help) = argument.get_help() {
                writeln!(page, ".TP\n\\fB{}\\fR\n{}", roff(&words.join(" ")), roff(&help.to_string()))?;
            }
        }
        if let Some(examples) = command.get_after_help() {
            writeln!(page, ".PP\n{}", verbatim(&examples.to_string()))?;
        }
    }
    for section in cli.get_after_help().map(ToString::to_string).unwrap_or_default().split("\n\n") {
        if let Some((title, body)) = section.split_once(":\n") {
            writeln!(page, ".SH \"{}\"\n{}", title.to_uppercase(), verbatim(body))?;
        }
    }
    Ok(page)
}

fn usage(command: &clap::Command, name: &str) -> String {
    let usage = command.clone().bin_name(name).render_usage().to_string();
    usage.trim_start_matches("Usage:").lines().map(str::trim).collect::<Vec<_>>().join("\n")
}

fn verbatim(text: &str) -> String {
    format!(".nf\n{}\n.fi", roff(text))
}

fn roff(text: &str) -> String {
    let line =
        |line: &str| format!("\\&{}", line.replace('\\', "\\e").replace('-', "\\-").replace('\'', "\\(aq"));
    text.lines().map(line).collect::<Vec<_>>().join("\n")
}

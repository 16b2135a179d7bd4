//! `explain --file`: the source of each line of one rendered file.

use super::console::Console;
use super::{Outcome, Status, keep};
use crate::commands::line_origins::SourceMaps;
use crate::diagnostic::{Code, Diagnostic, near_spelling};
use crate::hostfs::tree::Kind;
use crate::project::{Options, Project};
use crate::report::explain_file::ExplainedFile;
use crate::value::Error;

/// The project must be loaded with `trace`.
pub fn explain(
    project: &Project,
    options: &Options,
    host: &str,
    path: &str,
    console: &mut Console,
) -> Outcome {
    let run = keep(project.render()?);
    let tree = run.rendered.hosts.iter().find(|tree| **tree.host() == *host);
    let entry = tree.and_then(|tree| tree.entries().get(path));
    let (Some(tree), Some(content)) =
        (tree, entry.and_then(|it| it.content.as_ref().filter(|_| it.kind != Kind::Undecided)))
    else {
        let fault = match entry.filter(|it| it.kind == Kind::Undecided) {
            Some(entry) => {
                Diagnostic::error(Code::UnknownValue, format!("only a live host could decide {path}"))
                    .at(&entry.task.span)
                    .help("a render with `--allow-unknown` writes its draft")
            }
            None => {
                let paths = tree.into_iter().flat_map(|tree| tree.entries().keys());
                let help = near_spelling(path, paths).map(|meant| format!("did you mean {meant}?"));
                let fault =
                    Diagnostic::error(Code::MissingFile, format!("no task writes {path} on `{host}`"));
                help.into_iter().fold(fault, Diagnostic::help)
            }
        };
        return Err(Error::from(fault).into());
    };
    let origins = SourceMaps::of(options, [(tree, path)])?.origins(tree, path)?;
    console.report(&ExplainedFile { host, path, text: content.shown()?, origins });
    Ok(Status::Done)
}

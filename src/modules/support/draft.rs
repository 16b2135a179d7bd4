//! What a file module would do to an undecided path, as a part of its draft.

use std::path::Path;
use std::sync::Arc;

use super::args::Args;
use super::call::Call;
use super::install::read_source;
use crate::input::files;
use crate::secrets::REDACTED;
use crate::value::draft::{self, Draft, Kind, Pieces};
use crate::value::expression::spell;
use crate::value::{Condition, Result, Value};

/// Gives the whole text that a module would write. `None` if that does not come from the task or the project.
pub type DraftContent = fn(&Args, &Call) -> Option<Value>;

/// One task's part in a draft.
pub struct DraftStep {
    pub text: Pieces,
    /// What earlier tasks did to the path no longer matters.
    pub replaces: bool,
}

/// `names_path` keeps the task's own path among the arguments, for a draft whose place does not tell it.
pub fn step(
    call: &Call,
    content: Option<Value>,
    condition: Option<&Arc<str>>,
    names_path: bool,
) -> DraftStep {
    let (module, own_path) = (call.module.name, call.module.path_argument());
    let content = content.as_ref().map(draft::pieces);
    // As in a decided file, the text of a `no_log` task is compared but never shown.
    let content = content.map(|it| if call.manner.no_log { it.concealed() } else { it });
    let shown = |(name, value): (&Value, &Value)| match (name.as_str()?, value) {
        ("src" | "content", _) if content.is_some() => None,
        ("_original_basename", _) => None,
        (name, _) if !names_path && name == own_path => None,
        // What is unknown has no mark, though the text around its hole may be secret.
        (name, Value::Marker(_)) if call.manner.no_log && name != own_path => {
            Some(format!("{name}: {REDACTED}"))
        }
        (name, Value::Int(bits)) if name.ends_with("mode") => Some(format!("{name}: {bits:04o}")),
        (name, _) => {
            Some(format!("{name}: {}", draft::text(value).trim_end_matches('\n').replace('\n', "\n    ")))
        }
    };
    let mut arguments: Vec<_> = call.args.iter().filter_map(shown).collect();
    // It owns what it makes.
    let user = call.manner.become_user.as_ref().filter(|_| call.manner.becomes != Some(false));
    arguments.extend(user.map(|name| format!("become_user: {}", draft::text(&name.clone().into()))));
    arguments.sort();
    let text = match &content {
        Some(content) if arguments.is_empty() => content.clone(),
        Some(content) => Pieces::of(Kind::Heading, format!("written with {}", arguments.join(", ")))
            .then_text("\n")
            .then(content),
        None => {
            let lines: String = arguments.iter().map(|line| format!("\n  {line}")).collect();
            Pieces::of(Kind::Task, module).then_text(&lines).then_text("\n")
        }
    };
    let is_forced = call.args.get("force").is_none_or(|it| it.as_ansible_boolean() == Some(true));
    let replaces = content.is_some() && is_forced && condition.is_none();
    let guarded = condition.map(|it| Pieces::either(&Condition::test(it, true), &text, &Pieces::default()));
    DraftStep { text: guarded.unwrap_or(text), replaces }
}

/// An argument, which may be unknown.
pub fn argument(args: &Args, name: &str) -> Option<Value> {
    args.value(name).map_or_else(|unknown| Some(unknown.into()), Option::<&Value>::cloned)
}

/// What `read` makes of the file that `src` names, or of each file that it may name.
pub fn of_source(
    src: &Value,
    call: &Call,
    subdirectory: &'static str,
    read: &dyn Fn(&Path, &str) -> Result<Pieces>,
) -> Value {
    let src = draft::certain(src);
    if let Some(Draft::Choice { condition, then, otherwise: Some(otherwise) }) = Draft::of(src) {
        let [then, otherwise] = [then, otherwise].map(|arm| of_source(arm, call, subdirectory, read));
        return draft::printed_choice(condition, &then, &otherwise);
    }
    let pieces = match src.as_str().map(|name| read(&call.sources.find(subdirectory, name)?, name)) {
        Some(Ok(pieces)) => pieces,
        Some(Err(error)) if error.draft().is_some() => return error.into(),
        // A task made it on the controller, and that task is under review.
        Some(Err(error)) if error.is_unknown() => {
            Pieces::line(spell!["a copy of ", draft::pieces(src).spelt()])
        }
        _ => Pieces::not_drafted(spell![": the file ", draft::expression(src)]).then_text("\n"),
    };
    Draft::Text(pieces).marker()
}

/// For a module whose `src` is a file or directory of the project, unless `remote_src` is set.
pub fn of_project_files(args: &Args, call: &Call, is_remote_by_default: bool) -> Option<Value> {
    let src = argument(args, "src")
        .filter(|_| args.loose_flag("remote_src", is_remote_by_default).is_ok_and(|it| !it))?;
    Some(of_source(&src, call, "files", &|path, _| of_files(args, call, path)))
}

fn of_files(args: &Args, call: &Call, path: &Path) -> Result<Pieces> {
    if !files::is_dir(path) {
        return read_source(args, call, path)?.as_draft();
    }
    let mut text = Pieces::default();
    // A link to a directory could lead in a circle.
    for child in files::list(path)?.iter().filter(|it| !(files::is_link(it) && files::is_dir(it))) {
        let (name, inner) =
            (child.file_name().unwrap_or_default().to_string_lossy(), of_files(args, call, child)?);
        let inner = if inner.ends_line() { inner } else { inner.then_text("\n") };
        text = text
            .then(&Pieces::line(spell!["begin ", name]))
            .then(&inner)
            .then(&Pieces::line(spell!["end ", name]));
    }
    Ok(text)
}

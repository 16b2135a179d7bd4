//! `no_log`: what such a task is given, sets and gives back is secret.

use crate::modules::ModuleKind;
use crate::run::convert::flag;
use crate::run::worker::Worker;
use crate::secrets::Secrets;
use crate::value::Map;
use crate::value::secret::Secrecy;
use crate::vars::Scope;

/// The arguments of the file modules that hold a file's text, as opposed to its place and attributes.
const TEXTS: [&str; 9] =
    ["content", "line", "value", "values", "block", "replace", "regexp", "regex", "search_string"];

/// If that cannot be told, it is safer to say yes.
pub fn is_set(worker: &Worker, scope: &Scope) -> bool {
    flag(scope, worker.context.step.keywords.no_log.as_ref()).unwrap_or(true)
}

pub fn conceal_arguments(module: ModuleKind, args: &mut Map, secrets: &Secrets) {
    for (name, value) in args {
        let secrecy = match module {
            ModuleKind::File if name.as_str().is_some_and(|name| TEXTS.contains(&name)) => Secrecy::CERTAIN,
            // Projects set it on whole blocks to keep their logs short, so it makes no later file private.
            ModuleKind::SetFact | ModuleKind::Remote => Secrecy::SUSPECTED,
            _ => continue,
        };
        // A step or a file's draft is hidden whole, but a fact's draft goes on into others.
        *value = match module {
            ModuleKind::SetFact => secrets.concealed(value, secrecy),
            _ => secrets.traced_value(value.concealed(secrecy)),
        };
    }
}

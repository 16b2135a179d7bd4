//! What a file module's task makes secret besides the text that it is given.

use super::disk::Disk;
use crate::hostfs::tree::Kind;
use crate::value::secret::Secrecy;
use crate::value::{Map, Result, Value};

/// The modules that write a whole file. Under `no_log`, the others are given their text marked.
const WHOLE: [&str; 3] = ["template", "copy", "assemble"];

const PATHS: [&str; 4] = ["dest", "path", "destfile", "name"];

/// For when the module has run.
pub fn mark(disk: &mut Disk, result: &mut Map) -> Result<()> {
    // A result may name a path that the task was given, or one that a link leads to.
    let (mut names, arguments) = (disk.tree.secrets_in_paths.clone(), disk.call.args.iter());
    let paths =
        arguments.filter(|(name, _)| name.as_str().is_some_and(|it| it == "src" || PATHS.contains(&it)));
    for given in paths.map(|(_, given)| given).filter(|_| disk.call.wants_result) {
        given.each_secret(&mut |part, secrecy| names.add(part, secrecy));
    }
    result.values_mut().for_each(|value: &mut Value| *value = names.mark(value));
    if disk.paths.is_empty() {
        return Ok(());
    }
    for given in PATHS.into_iter().filter_map(|name| disk.call.args.get(name)) {
        // A credential's name may as well stand for the path of a key.
        given.each_secret(&mut |part, secrecy| {
            if secrecy.is_certain || !part.contains('/') {
                disk.tree.secrets_in_paths.add(part.trim_matches('/'), secrecy);
            }
        });
    }
    for path in disk.paths.iter().filter(|_| disk.call.manner.no_log && WHOLE.contains(&disk.module)) {
        if let Some(entry) = disk.tree.entry_mut(path).filter(|entry| entry.kind == Kind::File) {
            entry.content =
                entry.content.take().map(|it| it.concealed(Some(Secrecy::CERTAIN))).transpose()?;
        }
    }
    Ok(())
}

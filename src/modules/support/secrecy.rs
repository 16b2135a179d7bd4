//! What a file module's task makes secret besides the text that it is given.

use super::disk::Disk;
use super::module::Family;
use crate::hostfs::tree::Kind;
use crate::value::secret::Secrecy;
use crate::value::{Map, Result, Value};

/// For when the module has run.
pub fn mark(disk: &mut Disk, result: &mut Map) -> Result<()> {
    let own_path = disk.call.module.path_argument();
    // A result may name a path that the task was given, or one that a link leads to.
    let (mut names, arguments) = (disk.tree.secrets_in_paths.clone(), disk.call.args.iter());
    let paths = arguments.filter(|(name, _)| name.as_str().is_some_and(|it| it == "src" || it == own_path));
    for given in paths.map(|(_, given)| given).filter(|_| disk.call.wants_result) {
        given.each_secret(&mut |part, secrecy| names.add(part, secrecy));
    }
    result.values_mut().for_each(|value: &mut Value| *value = names.mark(value));
    if disk.paths.is_empty() {
        return Ok(());
    }
    if let Some(given) = disk.call.args.get(own_path) {
        // A credential's name may as well stand for the path of a key.
        given.each_secret(&mut |part, secrecy| {
            if secrecy.is_certain || !part.contains('/') {
                disk.tree.secrets_in_paths.add(part.trim_matches('/'), secrecy);
            }
        });
    }
    // Under `no_log`, the modules that edit are given their text marked.
    let is_hidden = disk.call.manner.no_log && disk.is(Family::WholeFile);
    for path in disk.paths.iter().filter(|_| is_hidden) {
        if let Some(entry) = disk.tree.entry_mut(path).filter(|entry| entry.kind == Kind::File) {
            let Some(content) = entry.content.take() else { continue };
            let (bytes, content) = (content.bytes()?, content.concealed(Some(Secrecy::CERTAIN))?);
            let mark = content.mark().map(|mark| disk.call.loader.secrets().traced(&bytes, mark));
            entry.content = Some(content.with_mark(mark));
        }
    }
    Ok(())
}

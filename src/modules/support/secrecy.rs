//! What a file module's task makes secret besides the text that it is given.

use super::disk::Disk;
use crate::hostfs::tree::Kind;
use crate::value::Result;
use crate::value::secret::Secrecy;

/// The modules that write a whole file. Under `no_log`, the others are given their text marked.
const WHOLE: [&str; 3] = ["template", "copy", "assemble"];

/// For when the module has run.
pub fn mark(disk: &mut Disk) -> Result<()> {
    if disk.paths.is_empty() {
        return Ok(());
    }
    for given in ["dest", "path", "destfile", "name"].into_iter().filter_map(|name| disk.call.args.get(name))
    {
        // A credential's name may as well stand for the path of a key.
        given.each_secret(&mut |part, secrecy| {
            if secrecy == Secrecy::Certain || !part.contains('/') {
                disk.tree.note_secret_in_path(part);
            }
        });
    }
    for path in disk.paths.iter().filter(|_| disk.call.manner.no_log && WHOLE.contains(&disk.module)) {
        if let Some(entry) = disk.tree.entry_mut(path).filter(|entry| entry.kind == Kind::File) {
            entry.content =
                entry.content.take().map(|it| it.concealed(Some(Secrecy::Certain))).transpose()?;
        }
    }
    Ok(())
}

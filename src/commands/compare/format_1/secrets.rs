//! Release 0.2.0 left private keys and ignored files in clear, and hid `proxy_pass`. Neither changes a host.

use crate::commands::compare::Subject;
use crate::commands::compare::pair::{Difference, EDITS};
use crate::output::{Item, Snapshot};
use crate::secrets::REDACTED;
use crate::value::Result;

/// Whether that is all that there is to `difference`.
pub fn explain(difference: &Difference, trees: [&Snapshot; 2]) -> Result<bool> {
    let items = trees.map(|tree| tree.hosts.get(&difference.host)?.paths.get(&difference.path));
    let (Subject::File, [Some(old), Some(new)]) = (difference.subject, items) else { return Ok(false) };
    // A file with a secret is private, unless its task states a mode.
    let follows = |name| name == EDITS || name == "mode" && old.chmod.is_none() && new.chmod.is_none();
    Ok(difference.attributes.iter().all(|it| follows(it.name)) && is_same_in_clear(old, new)?)
}

fn is_same_in_clear(old: &Item, new: &Item) -> Result<bool> {
    let (Some(stored), Some(fresh)) = (&old.content, &new.content) else { return Ok(false) };
    if stored.same_bytes(fresh)? {
        return Ok(old.secret_lines != new.secret_lines);
    }
    let clear = new.unredacted.as_ref().unwrap_or(fresh);
    let [Ok(old), Ok(new), Ok(clear_text)] =
        [stored.bytes()?, fresh.bytes()?, clear.bytes()?].map(|it| String::from_utf8(it.to_vec()))
    else {
        return stored.same_bytes(clear);
    };
    let [old, new, clear] = [&old, &new, &clear_text].map(|text| Vec::from_iter(text.split('\n')));
    let is_same =
        |((old, new), clear): ((&&str, &&str), &&str)| old == new || old == clear || hid_upstream(old, new);
    Ok(old.len() == new.len() && old.iter().zip(&new).zip(&clear).all(is_same))
}

fn hid_upstream(old: &str, new: &str) -> bool {
    let ends = old.split_once(REDACTED);
    let upstream = ends.and_then(|(start, end)| new.strip_prefix(start)?.strip_suffix(end));
    upstream.is_some_and(|it| it.contains("://") || it.contains(':') && old.contains("_pass"))
}

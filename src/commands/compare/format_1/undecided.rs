//! Release 0.2.0 knew of fewer modules that they may write a file, and so decided some that are now drafts.

use std::sync::Arc;

use super::spelling::is_same_text;
use crate::hostfs::tree::Kind;
use crate::output::review::HostReview;
use crate::output::{Item, Snapshot};
use crate::value::Result;

/// The paths whose new draft says just what the old tree decided.
pub fn only_drafted(
    host: &str,
    trees: [&Snapshot; 2],
    [old, new]: [&HostReview; 2],
) -> Result<Vec<Arc<str>>> {
    let mut found = Vec::new();
    for (path, draft) in new.drafts.iter().filter(|(path, _)| !old.drafts.contains_key(*path)) {
        if let ([Some(was), Some(is)], Some(text)) =
            (trees.map(|it| it.hosts.get(host)?.paths.get(path)), &draft.content)
            && is.kind == Kind::Undecided
            && says_the_same(was, &text.text()?)?
        {
            found.push(path.clone());
        }
    }
    Ok(found)
}

fn says_the_same(decided: &Item, draft: &str) -> Result<bool> {
    let stated = [&decided.chmod, &decided.owner, &decided.group];
    if !stated.into_iter().flatten().all(|it| draft.contains(&**it)) || draft.contains("«if ") {
        return Ok(false);
    }
    match (decided.kind, &decided.content) {
        (Kind::File, Some(content)) => {
            let text = draft
                .split_once("»\n")
                .filter(|it| it.0.starts_with("«written with "))
                .map_or(draft, |it| it.1);
            Ok(content.text().is_ok_and(|it| is_same_text(&it, text)))
        }
        (Kind::Edit, _) => {
            let drafted: Vec<_> =
                draft.lines().filter_map(|it| it.strip_prefix("«edited: ")?.strip_suffix('»')).collect();
            let stored: Vec<_> =
                decided.edits.iter().filter_map(|it| it.json.as_ref()?.text().ok()).collect();
            Ok(stored.len() == drafted.len()
                && stored.iter().zip(drafted).all(|(old, new)| is_same_text(old, new)))
        }
        _ => Ok(false),
    }
}

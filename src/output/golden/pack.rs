//! Writes golden trees.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::manifest::{self, Line, Record};
use super::names;
use crate::hostfs::store::Content;
use crate::output::item::{HostFiles, Item};
use crate::output::layout::Layout;
use crate::output::manifest::{EDITS_DIR, EDITS_FILE, MANIFEST, Members, edits_json, host_json};
use crate::output::review::{DRAFTS_DIR, Review, ReviewFiles};
use crate::output::snapshot::Snapshot;
use crate::output::write::{GIT_FILES, replace_all};
use crate::value::{Error, Result};

/// They outrank the repository's own rules, which could drop a file or change its line ends.
const GIT_RULES: [(&str, &str); 2] = [(GIT_FILES[0], "!*\n"), (GIT_FILES[1], "* -text -filter -ident\n")];

/// Whether it is a draft, its path for any host, and its digest.
type Identity = (bool, String, [u8; 32]);

/// The tree and the host that store a file.
type Holder<'a> = (&'a Path, &'a str);

#[derive(Default)]
struct Copies<'a> {
    holders: HashMap<Identity, Holder<'a>>,
    /// Another host of the holder's own tree has it too.
    shared_within: HashSet<Identity>,
}

/// The directories must lie side by side. Each is replaced whole or not at all, and must hold none of `inputs`.
pub fn write(trees: &[(&Path, &Snapshot)], inputs: &[PathBuf]) -> Result<()> {
    let mut copies = Copies::default();
    for &(dir, snapshot) in trees {
        let files = snapshot.hosts.iter().map(|(name, host)| (false, name, &host.paths));
        let drafts =
            snapshot.review.iter().flat_map(|it| &it.hosts).map(|(name, host)| (true, name, &host.drafts));
        for (is_draft, host, items) in files.chain(drafts) {
            for (path, item) in items {
                let Some(identity) = identity(is_draft, host, path, item)? else { continue };
                let holder = *copies.holders.entry(identity.clone()).or_insert((dir, host));
                copies.shared_within.extend((holder.0 == dir && holder.1 != &**host).then_some(identity));
            }
        }
    }
    trees.iter().try_for_each(|(dir, snapshot)| write_one(dir, snapshot, &copies, inputs))
}

fn identity(is_draft: bool, host: &str, path: &str, item: &Item) -> Result<Option<Identity>> {
    let of = |content: &Content| Ok((is_draft, names::for_any_host(path, host).into(), content.sha256()?));
    item.content.as_ref().map(of).transpose()
}

fn write_one(dir: &Path, snapshot: &Snapshot, copies: &Copies, inputs: &[PathBuf]) -> Result<()> {
    let mut lines = Vec::new();
    // Notes the lines of a host's files or drafts, and gives those that its own directory holds.
    let mut divide = |is_draft: bool, host: &Arc<str>, items: &BTreeMap<Arc<str>, Item>| {
        let mut own = BTreeMap::new();
        for (path, item) in items {
            let identity = identity(is_draft, host, path, item)?;
            let holder =
                identity.as_ref().and_then(|it| copies.holders.get(it)).copied().unwrap_or((dir, host));
            let is_own = holder == (dir, &**host);
            let copy = match holder {
                (tree, name) if tree != dir => {
                    Some(format!("{}/{name}", tree.file_name().unwrap_or_default().display()))
                }
                (_, name) => identity.filter(|it| copies.shared_within.contains(it)).map(|_| name.to_owned()),
            };
            let record =
                serde_json::to_string(&Record { item: &Item { digest: None, ..item.clone() }, copy });
            let record = record.map_err(|error| Error::new(format!("cannot write the manifest: {error}")))?;
            let any = names::for_any_host(path, host).into();
            match (is_draft, is_own) {
                (false, _) => lines.push((host.clone(), Line::Path { path: any, record })),
                (true, false) => lines.push((host.clone(), Line::Draft { path: any, record })),
                (true, true) => {}
            }
            if is_own && item.content.is_some() {
                own.insert(Arc::from(names::on_disk(path)), item.clone());
            }
        }
        Ok::<_, Error>(own)
    };

    let (mut stored, mut headers, no_review) = (Vec::new(), Vec::new(), Review::default());
    let review = snapshot.review.as_ref().unwrap_or(&no_review);
    let mut own_drafts = HashMap::default();
    for (name, host) in &review.hosts {
        own_drafts.insert(&**name, divide(true, name, &host.drafts)?);
    }
    for (name, host) in &snapshot.hosts {
        stored.push((name, HostFiles { paths: divide(false, name, &host.paths)?, ..HostFiles::default() }));
        let header = host_json(&HostFiles { plan: None, paths: BTreeMap::new(), ..host.clone() })?;
        headers.push((name.clone(), Line::Host(String::from_utf8_lossy(&header).replace('\n', ""))));
    }
    let manifest =
        Content::new(manifest::write(headers.into_iter().chain(lines), snapshot.redacted).into_bytes());

    let mut edits = Members::new();
    for edit in snapshot.hosts.values().flat_map(|host| host.paths.values()).flat_map(|item| &item.edits) {
        if let Some(json) = edit.json.as_ref().filter(|_| !edits.contains_key(&*edit.id)) {
            edits.insert((*edit.id).into(), json.bytes()?.to_vec().into());
        }
    }
    let (edits_path, edits) =
        (format!("/{EDITS_FILE}"), (!edits.is_empty()).then(|| Content::new(edits_json(&edits))));
    let rules = GIT_RULES.map(|(name, text)| (name, Content::new(text.as_bytes().to_vec())));
    let mut review = ReviewFiles::new(review, None, snapshot.redacted)?;
    review.0.retain_mut(|(path, ..)| {
        *path = names::on_disk(path).into_owned();
        let in_drafts = path
            .strip_prefix(&format!("/{DRAFTS_DIR}/"))
            .and_then(|rest| Some(rest.split_at(rest.find('/')?)));
        in_drafts.is_none_or(|(host, path)| own_drafts.get(host).is_some_and(|own| own.contains_key(path)))
    });

    let mut layouts = vec![Layout::of_files(MANIFEST, [("", &manifest)], 0o644), review.layout()];
    layouts.push(Layout::of_tree(EDITS_DIR, edits.iter().map(|edits| (&*edits_path, edits, 0o644))));
    layouts.extend(rules.iter().map(|(name, text)| Layout::of_files(name, [("", text)], 0o644)));
    layouts.extend(stored.iter().map(|(name, host)| Layout::of_host(name, host)));
    replace_all(layouts, dir, inputs)
}

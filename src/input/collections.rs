//! Where collections are, and what their `meta/runtime.yml` says of redirects and action groups.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashMap;
use parking_lot::Mutex;

use crate::data::node::Node;
use crate::diagnostic::source::SourceFile;
use crate::input::documents::Documents;
use crate::input::{decode, files};
use crate::value::{Error, Result};

const FOLDER: &str = "ansible_collections";
/// A default of each role that is not installed. Where it is not defined, no name can be such a role's.
pub const ANY_ROLE_DEFAULT: &str = "any default of an absent role";

#[derive(Debug, Default)]
pub struct Collections {
    /// Each is named `ansible_collections`. The first that has a collection is the only one read.
    roots: Vec<PathBuf>,
    /// The one that the project itself is, which comes before an installed copy.
    pub own: Option<OwnCollection>,
    documents: Arc<Documents>,
    homes: Mutex<HashMap<String, Option<PathBuf>>>,
    runtimes: Mutex<HashMap<String, Result<Option<Arc<Node>>>>>,
}

#[derive(Clone, Debug)]
pub struct OwnCollection {
    /// `namespace.name`.
    pub name: String,
    pub dir: PathBuf,
}

/// `namespace.collection` and the rest of a qualified name.
pub fn split_name(name: &str) -> Option<(&str, &str)> {
    let (at, _) = name.match_indices('.').nth(1).filter(|_| !name.contains('/'))?;
    Some((&name[..at], &name[at + 1..]))
}

impl Collections {
    pub fn new(search_path: impl IntoIterator<Item = PathBuf>) -> Self {
        let root = |dir: PathBuf| if dir.ends_with(FOLDER) { dir } else { dir.join(FOLDER) };
        let roots = search_path.into_iter().map(root).filter(|root| files::is_dir(root)).collect();
        Self { roots, ..Self::default() }
    }

    pub fn with(self, own: Option<OwnCollection>, documents: Arc<Documents>) -> Self {
        Self { own, documents, ..self }
    }

    /// A file or directory of a collection, if it exists.
    pub fn path(&self, collection: &str, inner: &Path) -> Option<PathBuf> {
        let own = self.own.iter().filter(|own| own.name == collection).map(|own| own.dir.clone());
        let mut homes = own.chain(self.roots.iter().map(|root| root.join(collection.replace('.', "/"))));
        let mut known = self.homes.lock();
        let home = known.entry(collection.into()).or_insert_with(|| homes.find(|home| files::is_dir(home)));
        Some(home.as_ref()?.join(inner)).filter(|path| files::exists(path))
    }

    /// The playbook `namespace.collection.name`.
    pub fn playbook(&self, name: &str) -> Option<PathBuf> {
        let (collection, short) = split_name(name)?;
        let stem = short.trim_end_matches(".yml").trim_end_matches(".yaml").replace('.', "/");
        let named = |extension| self.path(collection, Path::new(&format!("playbooks/{stem}.{extension}")));
        named("yml").or_else(|| named("yaml"))
    }

    /// The Python file of a plugin that has a file to itself, such as an action.
    pub fn plugin(&self, kind: &str, name: &str) -> Option<PathBuf> {
        let (collection, short) = split_name(name)?;
        self.path(collection, Path::new(&format!("plugins/{kind}/{}.py", short.replace('.', "/"))))
    }

    /// The name that a chain of redirects ends in, if there is a redirect. `kind` is a key of `plugin_routing`.
    pub fn redirect(&self, kind: &str, name: &str) -> Result<Option<String>> {
        let mut chain = vec![name.to_owned()];
        while let Some((collection, short)) = chain.last().and_then(|name| split_name(name))
            && let Some(runtime) = self.runtime(collection)?
            && let Some(target) = at_keys(&runtime, &["plugin_routing", kind, short, "redirect"])
            && let Some(next) = target.as_str()
        {
            if chain.iter().any(|earlier| earlier == next) {
                return Err(Error::new(format!("the redirects of `{name}` form a loop")).at(&target.span));
            }
            chain.push(next.into());
        }
        Ok(chain.pop().filter(|last| last != name))
    }

    /// The qualified names in `namespace.collection.group`, with those of the groups that it extends.
    /// `None` if the collection is installed and has no such group.
    pub fn action_group(&self, group: &str) -> Result<Option<Vec<String>>> {
        let (mut groups, mut actions, mut done) = (vec![group.to_owned()], Vec::new(), 0);
        while let Some(name) = groups.get(done).cloned() {
            done += 1;
            let Some((collection, short)) = split_name(&name) else { continue };
            let Some(runtime) = self.runtime(collection)? else { continue };
            let listed =
                [short, &name].into_iter().find_map(|key| at_keys(&runtime, &["action_groups", key]));
            if listed.is_none() && done == 1 {
                return Ok(None);
            }
            let qualified = |name: &str| {
                if split_name(name).is_some() { name.to_owned() } else { format!("{collection}.{name}") }
            };
            for entry in listed.and_then(|it| it.as_list()).unwrap_or_default() {
                actions.extend(entry.as_str().map(qualified));
                let extended = at_keys(entry, &["metadata", "extend_group"]);
                let extended =
                    extended.map_or(&[][..], |it| it.as_list().unwrap_or(std::slice::from_ref(it)));
                for other in extended.iter().filter_map(|it| it.as_str()).map(qualified) {
                    if !groups.contains(&other) {
                        groups.push(other);
                    }
                }
            }
        }
        Ok(Some(actions))
    }

    fn runtime(&self, collection: &str) -> Result<Option<Arc<Node>>> {
        let read = |path: PathBuf| {
            let file = SourceFile::new(&path, decode::text(&path, &files::read(&path)?)?);
            Ok(self.documents.parse(&file, false)?.root.clone())
        };
        let mut runtimes = self.runtimes.lock();
        let known = runtimes.entry(collection.into());
        known
            .or_insert_with(|| self.path(collection, Path::new("meta/runtime.yml")).map(read).transpose())
            .clone()
    }
}

/// The collection that a playbook belongs to, in which its short names are looked for first.
pub fn owner_of(playbook_dir: &Path) -> Option<String> {
    let dir = files::absolute(playbook_dir);
    let names: Vec<_> = dir.iter().map(|name| name.to_string_lossy()).collect();
    let at = names.iter().rposition(|name| name == FOLDER)?;
    Some(format!("{}.{}", names.get(at + 1)?, names.get(at + 2)?))
}

fn at_keys<'a>(node: &'a Arc<Node>, keys: &[&str]) -> Option<&'a Arc<Node>> {
    keys.iter().try_fold(node, |node, key| node.get(key))
}

//! What hosts hold before any task runs: the `--base` directory, read as it is needed, over what is assumed.

use std::collections::BTreeMap;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use crate::diagnostic::{Code, Diagnostic};
use crate::hostfs::store::Content;
use crate::hostfs::system::System;
use crate::input::files;
use crate::value::{Error, Result};

pub struct Base {
    root: Option<BaseNode>,
    assumed: Arc<foldhash::HashMap<Arc<str>, System>>,
}

/// One file, link or directory. Links are never followed on this machine.
pub struct BaseNode {
    path: PathBuf,
    pub mode: u32,
    pub is_dir: bool,
    pub target: Option<Arc<str>>,
    children: OnceLock<Result<BTreeMap<String, BaseNode>>>,
    content: OnceLock<Result<Content>>,
}

impl Base {
    /// `None` if nothing is known of any host.
    pub fn open(
        dir: Option<&Path>,
        assumed: Arc<foldhash::HashMap<Arc<str>, System>>,
    ) -> Result<Option<Arc<Self>>> {
        if let Some(dir) = dir.filter(|dir| !files::is_dir(dir)) {
            let message = format!("--base {} is not a directory", dir.display());
            return Err(Diagnostic::error(Code::MissingFile, message).into());
        }
        let root = dir.map(|dir| BaseNode::new(dir.into(), 0o755, true, None));
        Ok((root.is_some() || !assumed.is_empty()).then(|| Arc::new(Self { root, assumed })))
    }

    pub(super) fn has_directory(&self) -> bool {
        self.root.is_some()
    }

    pub(super) fn assumed(&self, host: &str) -> Option<&System> {
        self.assumed.get(host)
    }

    /// The host's own copy of `path` if there is one, else the common one.
    pub fn get(&self, host: &str, path: &str) -> Result<Option<&BaseNode>> {
        Ok(self.layers(host, path)?.next())
    }

    pub fn names(&self, host: &str, dir: &str) -> Result<Vec<&str>> {
        let mut names = Vec::new();
        for layer in self.layers(host, dir)?.filter(|node| node.is_dir) {
            names.extend(layer.children()?.keys().map(String::as_str));
        }
        Ok(names)
    }

    fn layers(&self, host: &str, path: &str) -> Result<impl Iterator<Item = &BaseNode>> {
        let names = || path.split('/').filter(|name| !name.is_empty());
        let Some(root) = &self.root else { return Ok(None.into_iter().chain(None)) };
        let own = root.descend(std::iter::once(host).chain(names()))?;
        Ok(own.into_iter().chain(root.descend(names())?))
    }
}

impl BaseNode {
    fn new(path: PathBuf, mode: u32, is_dir: bool, target: Option<Arc<str>>) -> Self {
        Self { path, mode, is_dir, target, children: OnceLock::new(), content: OnceLock::new() }
    }

    /// The bytes of a regular file.
    pub fn content(&self) -> Result<Content> {
        let read = || {
            if !files::is_file(&self.path) {
                return Err(Error::unsupported(format_args!(
                    "reading the special file {}",
                    self.path.display()
                )));
            }
            Ok(Content::new(files::read(&self.path)?))
        };
        self.content.get_or_init(read).clone()
    }

    fn descend<'a>(&self, names: impl Iterator<Item = &'a str>) -> Result<Option<&Self>> {
        let mut node = self;
        for name in names {
            let Some(child) = node.children()?.get(name) else { return Ok(None) };
            node = child;
        }
        Ok(Some(node))
    }

    fn children(&self) -> Result<&BTreeMap<String, Self>> {
        self.children.get_or_init(|| self.read_children()).as_ref().map_err(Error::clone)
    }

    fn read_children(&self) -> Result<BTreeMap<String, Self>> {
        if !self.is_dir {
            return Ok(BTreeMap::new());
        }
        let child = |path: PathBuf| {
            let metadata = files::link_metadata(&path).map_err(|error| Error::io("read", &path, &error))?;
            let target = metadata.is_symlink().then(|| files::link_target(&path)).flatten();
            let target = target.map(|target| target.to_string_lossy().into());
            let name = path.file_name().unwrap_or_default().to_string_lossy().into();
            Ok((name, Self::new(path, metadata.permissions().mode() & 0o7777, metadata.is_dir(), target)))
        };
        files::list(&self.path)?.into_iter().map(child).collect()
    }
}

//! Lays a commit out in the copy, and finds the files that differ from it.

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::fs::{self, Metadata, Permissions};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use super::Revision;
use super::git::{Repository, output};
use crate::value::{Error, Result};

impl Revision {
    /// Writes the commit's files through an index of our own. `git archive` would obey `export-ignore`.
    pub(super) fn export(&mut self, repository: &Repository, commit: &OsStr) -> Result<()> {
        let (copy, index) = (self.copy_of(&repository.dir), self.copy.with_file_name("index"));
        fs::create_dir_all(&copy).map_err(|error| Error::io("create", &copy, &error))?;
        let mut prefix = OsString::from("--prefix=");
        prefix.push(copy.join(""));
        let with_index = |words: &[&str], last: &OsStr| {
            let mut git = repository.git(&["-c", "core.sparseCheckout=false", "-c", "core.splitIndex=false"]);
            output(git.env("GIT_INDEX_FILE", &index).args(words).arg(last))
        };
        with_index(&["read-tree"], commit)?;
        with_index(&["checkout-index", "--all"], &prefix)?;
        let keeps_modes =
            repository.line(&["config", "--type=bool", "--default=true", "core.fileMode"])? == "true";
        let mut old = BTreeSet::new();
        // Each entry is `MODE OBJECT STAGE\tPATH`.
        for entry in with_index(&["ls-files", "--stage"], "-z".as_ref())?.split(|&byte| byte == 0) {
            let fields: Vec<_> =
                entry.splitn(4, |byte| b" \t".contains(byte)).map(OsStr::from_bytes).collect();
            let &[mode, object, _, name] = &*fields else { continue };
            let path = repository.dir.join(name);
            if mode != "160000" {
                self.compare(&path, keeps_modes).map_err(|error| Error::io("compare", &path, &error))?;
            } else if path.join(".git").exists() {
                self.export(&repository.submodule(path.clone())?, object)?;
            }
            old.insert(path);
        }
        let added = repository.files(&["--cached", "--others"])?.into_iter().filter(|it| !old.contains(it));
        self.changed.extend(added.filter(|path| path.is_file()));

        // Installed roles, password files and empty directories are in no revision, so both sides use today's.
        let mut shared = repository.files(&["--others", "--ignored", "--directory"])?;
        let filled =
            BTreeSet::from_iter(repository.files(&["--others", "--directory", "--no-empty-directory"])?);
        shared.extend(
            repository.files(&["--others", "--directory"])?.into_iter().filter(|it| !filled.contains(it)),
        );
        shared.push(repository.dir.join(".git"));
        shared.iter().try_for_each(|path| self.lend_if_absent(path))?;
        for dir in old.iter().flat_map(|path| path.ancestors().skip(1)).collect::<BTreeSet<_>>() {
            if let Some(today) =
                dir.metadata().ok().filter(|it| it.is_dir() && dir.starts_with(&self.work_tree))
            {
                let mode = Permissions::from_mode(today.mode() | 0o700);
                fs::set_permissions(self.copy_of(dir), mode)
                    .map_err(|error| Error::io("write", &copy, &error))?;
            }
        }
        Ok(())
    }

    /// Of a file's mode git keeps only whether it is executable, so the rest is taken to be as it is today.
    fn compare(&mut self, path: &Path, keeps_modes: bool) -> io::Result<()> {
        let copy = self.copy_of(path);
        let old = copy.symlink_metadata()?;
        let is_alike =
            |today: &Metadata| today.is_file() && (!keeps_modes || (today.mode() ^ old.mode()) & 0o100 == 0);
        if !old.is_file() {
            return Ok(());
        }
        if let Some(today) = path.symlink_metadata().ok().filter(is_alike) {
            if today.len() == old.len() && fs::read(path)? == fs::read(&copy)? {
                return fs::remove_file(&copy).and_then(|()| std::os::unix::fs::symlink(path, &copy));
            }
            fs::set_permissions(&copy, today.permissions())?;
        }
        self.changed.push(path.into());
        Ok(())
    }

    /// Lends the copy what the work tree has at `path`, as far as it has nothing of its own there.
    pub fn lend_if_absent(&self, path: &Path) -> Result<()> {
        let link = self.copy_of(path);
        // A link on the way may lead into the work tree, where nothing must be made.
        let mut on_the_way = link.ancestors().take_while(|dir| *dir != self.copy);
        if !path.starts_with(&self.work_tree) || on_the_way.any(|it| it.is_symlink() || it.is_file()) {
            return Ok(());
        }
        if link.is_dir() {
            let mut inside = path.read_dir().into_iter().flatten().flatten();
            return inside.try_for_each(|entry| self.lend_if_absent(&entry.path()));
        }
        let lent = link
            .parent()
            .map_or(Ok(()), fs::create_dir_all)
            .and_then(|()| std::os::unix::fs::symlink(path, &link));
        lent.map_err(|error| Error::io("write", &link, &error))
    }

    fn copy_of(&self, path: &Path) -> PathBuf {
        self.copy.join(path.strip_prefix(&self.work_tree).unwrap_or(path))
    }
}

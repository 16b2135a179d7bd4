//! `copy` of a directory, from the project or within the host.

use std::path::Path;
use std::sync::Arc;

use super::args::Args;
use super::attributes::RequestedAttributes;
use super::call::{failure, result_of};
use super::disk::Disk;
use super::entries::{directory, put_link};
use super::inspect::{self, known_only_to_host};
use super::install::{base_name, copy_attributes, destination, read_source};
use super::mode::Mode;
use crate::hostfs::tree::{Shape, join};
use crate::input::files;
use crate::limits::COPIED_PATHS;
use crate::value::{Error, Map, Result};

/// With `contents_only` the directory itself is not made inside `dest`.
pub fn from_project(args: &Args, disk: &mut Disk, dir: &Path, contents_only: bool) -> Result<Map> {
    let dest = join(&args.path("dest")?, "");
    let top = if contents_only { dest.clone() } else { join(&dest, &name_of(&files::absolute(dir))?) };
    let directories = RequestedAttributes::with_mode_from(args, "directory_mode")?;
    let children = files::list(dir)?;
    // As in Ansible, `follow` counts only for a directory that holds no other.
    let follows = args.loose_flag("follow", false)? && !children.iter().any(|it| files::is_dir(it));
    let mut walk = Walk { args, disk, directories, follows, seen: 0, files: Vec::new() };
    if !contents_only || !children.is_empty() {
        walk.upload(dir, &top, &mut Vec::new())?;
    }
    Ok(match (&walk.files[..], walk.seen) {
        ([only], 1) => inspect::written(args, walk.disk, &only.0, &only.1)?,
        // It is the result for whichever path came last, and that is up to the controller's file system.
        ([_], _) => result_of(
            ["dest", "path", "src", "state", "checksum", "mode", "owner", "group", "uid", "gid", "size"]
                .map(|key| (key, known_only_to_host(key, &dest))),
        ),
        _ => result_of([("src", known_only_to_host("source", &dest)), ("dest", dest.into())]),
    })
}

/// `name` is the directory to make inside `dest`, if any.
pub fn from_host(args: &Args, disk: &mut Disk, dir: &Arc<str>, name: Option<&str>) -> Result<Map> {
    let dest = args.path("dest")?;
    let (named, real) = (disk.tree.resolve(&dest, false)?, disk.tree.resolve(&dest, true)?);
    let top = disk.tree.resolve(&join(&dest, name.unwrap_or_default()), true)?;
    if Path::new(&*top).starts_with(&**dir) && top != *dir {
        return Err(Error::unsupported("copying a directory into itself"));
    }
    disk.write_or_mark_undecided(&top, |disk| {
        match disk.shape(&real)? {
            Shape::File if !args.loose_flag("force", true)? => return Ok(()),
            Shape::Absent if named != real => {
                return Err(failure(format!("{dest} is a link that leads nowhere")));
            }
            _ if dest.ends_with('/') => {
                disk.make_directories(&real, &RequestedAttributes::with_mode_from(args, "directory_mode")?)?
            }
            _ => disk.require_parent(&real)?,
        }
        let mode = disk.tree.find(dir)?.mode.ok_or_else(|| disk.tree.unknown(dir));
        Walk {
            args,
            disk,
            directories: RequestedAttributes::without_mode(args)?,
            follows: false,
            seen: 0,
            files: Vec::new(),
        }
        .duplicate(dir, &top)?;
        disk.set_attributes(&real, &copy_attributes(args, &|| mode.clone())?)
    })?;
    Ok(result_of([("dest", dest.into())]))
}

struct Walk<'a, 'b> {
    args: &'a Args<'a>,
    disk: &'a mut Disk<'b>,
    directories: RequestedAttributes,
    /// Whether a file is written through a link at its place.
    follows: bool,
    seen: usize,
    /// Each uploaded file as the task names it, and where that leads.
    files: Vec<(String, Arc<str>)>,
}

impl Walk<'_, '_> {
    /// `above` holds the real paths of the directories being copied, to notice a link back to one.
    fn upload(&mut self, dir: &Path, dest: &str, above: &mut Vec<std::path::PathBuf>) -> Result<()> {
        let dest = self.disk.tree.resolve(dest, true)?;
        self.disk.make_directories(&dest, &self.directories)?;
        let children = files::list(dir)?;
        if children.is_empty() {
            directory(self.disk, &dest, &self.directories)?;
        }
        above.extend(files::real_path(dir).or_else(|| Some(dir.into())));
        for child in children {
            self.count()?;
            let dest = join(&dest, &name_of(&child)?);
            let leads_back =
                || files::real_path(&child).is_some_and(|real| above.iter().any(|it| it.starts_with(&real)));
            let leads_nowhere = || !files::is_dir(&child) && !files::is_file(&child);
            let follow = self.args.loose_flag("local_follow", true)?;
            if let Some(target) =
                files::link_target(&child).filter(|_| !follow || leads_nowhere() || leads_back())
            {
                let path = self.disk.tree.resolve(&dest, false)?;
                put_link(self.disk, &path, &target.to_string_lossy().into(), true)?;
                let requested = RequestedAttributes::without_mode(self.args)?;
                if !requested.is_empty() {
                    self.disk.set_attributes(&path, &requested)?;
                }
            } else if files::is_dir(&child) {
                self.upload(&child, &dest, above)?;
            } else if files::is_file(&child) {
                let path = destination(self.disk, &dest, self.follows)?;
                self.files.push((dest, path.clone()));
                let (args, content) = (self.args, read_source(self.args, self.disk.call, &child)?);
                self.disk.write_or_mark_undecided(&path, |disk| {
                    let requested = copy_attributes(args, &|| files::mode(&child))?;
                    disk.write(&path, content, &requested, args.loose_flag("force", true)?)
                })?;
            } else {
                return Err(failure(format!("{} is neither a file nor a directory", child.display())));
            }
        }
        above.pop();
        Ok(())
    }

    /// What is new or differs takes its source's mode.
    fn duplicate(&mut self, dir: &str, dest: &Arc<str>) -> Result<()> {
        let children = self.disk.tree.all_children(dir)?;
        let is_merge = self.disk.shape(dest)? == Shape::Directory;
        directory(self.disk, dest, &self.attributes_for(dir, !is_merge)?)?;
        for child in children {
            self.count()?;
            let dest = self.disk.tree.resolve(&join(dest, base_name(&child)), false)?;
            let source = self.disk.tree.resolve(&child, self.args.loose_flag("local_follow", false)?)?;
            match self.disk.shape(&source)? {
                // Ansible leaves a link out of an existing directory unless it is told what to do with it.
                Shape::Link(_) if is_merge && self.args.value("local_follow")?.is_none() => {}
                Shape::Link(target) => put_link(self.disk, &dest, &target, true)?,
                Shape::Directory => self.duplicate(&source, &dest)?,
                _ => {
                    let content = self.disk.tree.read(&source)?;
                    let requested =
                        self.attributes_for(&source, self.disk.differs(&dest, &content)? != Some(false))?;
                    self.disk.write(&dest, content, &requested, true)?;
                }
            }
        }
        Ok(())
    }

    fn attributes_for(&self, source: &str, with_mode: bool) -> Result<RequestedAttributes> {
        let mode = self.disk.tree.find(source)?.mode.filter(|_| with_mode);
        Ok(mode.map(Mode::Bits).into_iter().fold(self.directories.clone(), RequestedAttributes::with_mode))
    }

    fn count(&mut self) -> Result<()> {
        self.seen += 1;
        if self.seen > COPIED_PATHS {
            return Err(Error::limit("the size of a copied directory", format_args!("{COPIED_PATHS} paths")));
        }
        Ok(())
    }
}

fn name_of(path: &Path) -> Result<String> {
    let name = path.file_name().and_then(|name| name.to_str()).map(Into::into);
    name.ok_or_else(|| {
        Error::unsupported(format_args!("the name of {}, which is not UTF-8,", path.display()))
    })
}

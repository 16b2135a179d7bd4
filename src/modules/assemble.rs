//! `assemble`: one file from the fragments in a directory.

use super::support::args::Args;
use super::support::attributes::RequestedAttributes;
use super::support::call::failure;
use super::support::disk::Disk;
use super::support::install::{base_name, read_source};
use super::support::module::{Family, Module};
use super::support::parameters::{FILE_ATTRIBUTES, VALIDATE_AND_BACKUP};
use super::support::{draft, inspect};
use crate::hostfs::store::Content;
use crate::hostfs::tree::Shape;
use crate::input::files;
use crate::python::re::{Flags, Regex};
use crate::value::secret::{Mark, MarkBuilder};
use crate::value::{Map, Result, check_text};

pub const MODULE: Module = Module::file("assemble", Family::WholeFile, run)
    .takes(&[
        "src, dest, delimiter, regexp:regex, remote_src:bool=yes, ignore_hidden:bool=no, decrypt:bool=yes",
        VALIDATE_AND_BACKUP,
        FILE_ATTRIBUTES,
    ])
    .uses_local(|args| args.local("src").filter(|_| !args.is_on("remote_src")))
    .drafted_by(|args, call| draft::of_project_files(args, call, true));

fn run(args: &Args, disk: &mut Disk) -> Result<Map> {
    let dest = args.path("dest")?;
    let path = disk.tree.resolve(&dest, false)?;
    if disk.is_directory(&dest)? {
        return Err(failure(format!("{dest} is a directory")));
    }
    disk.write_or_mark_undecided(&path, |disk| {
        let regexp =
            args.text("regexp")?.map(|it| Regex::compile(it.expose(), Flags::default())).transpose()?;
        let ignore_hidden = args.flag("ignore_hidden", false)?;
        let is_chosen = |name: &str| {
            let matches = regexp.as_ref().map_or(Ok(true), |regexp| regexp.is_match(name));
            matches.map(|matches| matches && !(ignore_hidden && name.starts_with('.')))
        };
        let is_remote = args.loose_flag("remote_src", true)?;
        let read = if is_remote { on_host } else { in_project };
        let fragments = read(args, disk, &is_chosen)?;
        let mut delimiter = unescape(args.text("delimiter")?.unwrap_or_default().expose())?;
        // On the controller, Ansible ends the delimiter's line even if it has ended.
        if !(delimiter.is_empty() || is_remote && delimiter.ends_with(b"\n")) {
            delimiter.push(b'\n');
        }
        let (text, mark) = concatenate(&fragments, &delimiter)?;
        let content = disk.call.store.bytes(text)?.with_mark(mark);
        disk.write(&path, content, &RequestedAttributes::from_args(args)?, true)
    })?;
    inspect::written(args, disk, &dest, &path)
}

fn on_host(args: &Args, disk: &Disk, is_chosen: &dyn Fn(&str) -> Result<bool>) -> Result<Vec<Content>> {
    let src = args.path("src")?;
    let dir = disk.tree.resolve(&src, true)?;
    match disk.shape(&dir)? {
        Shape::Absent => return Err(failure(format!("Source ({src}) does not exist"))),
        Shape::File => return Err(failure(format!("Source ({src}) is not a directory"))),
        _ => {}
    }
    let mut fragments = Vec::new();
    for child in disk.tree.all_children(&dir)? {
        let path = disk.tree.resolve(&child, true)?;
        if is_chosen(base_name(&child))? && matches!(disk.shape(&path)?, Shape::File | Shape::Unknown) {
            fragments.push(disk.tree.read(&path)?);
        }
    }
    Ok(fragments)
}

fn in_project(args: &Args, disk: &Disk, is_chosen: &dyn Fn(&str) -> Result<bool>) -> Result<Vec<Content>> {
    let src = args.required("src")?.expose_shared();
    let dir = disk.call.sources.find("files", &src)?;
    if !files::is_dir(&dir) {
        return Err(failure(format!("Source ({src}) is not a directory")));
    }
    let mut fragments = Vec::new();
    for child in files::list(&dir)? {
        if is_chosen(base_name(&child.to_string_lossy()))? && files::is_file(&child) {
            fragments.push(read_source(args, disk.call, &child)?);
        }
    }
    Ok(fragments)
}

/// Each fragment and delimiter starts on a line of its own.
fn concatenate(fragments: &[Content], delimiter: &[u8]) -> Result<(Vec<u8>, Option<Mark>)> {
    let (mut text, mut mark) = (Vec::new(), MarkBuilder::default());
    let mut ended_line = None;
    for fragment in fragments {
        if ended_line == Some(false) {
            text.push(b'\n');
        }
        if ended_line.is_some() {
            text.extend(delimiter);
        }
        let bytes = fragment.bytes()?;
        check_text(text.len() + bytes.len())?;
        mark.add_at(fragment.mark(), text.len());
        text.extend_from_slice(&bytes);
        ended_line = Some(bytes.ends_with(b"\n"));
    }
    let mark = mark.finish(&text);
    Ok((text, mark))
}

/// The escapes of a Python bytes literal, which have no `\u` and give bytes rather than characters.
fn unescape(mut text: &str) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    while let Some((plain, rest)) = text.split_once('\\') {
        bytes.extend(plain.as_bytes());
        let octal = rest.bytes().take(3).take_while(|digit| (b'0'..=b'7').contains(digit)).count();
        let (byte, length) = match rest.chars().next() {
            Some('x') => (rest.get(1..3).and_then(|digits| u8::from_str_radix(digits, 16).ok()), 3),
            Some(_) if octal > 0 => {
                (u16::from_str_radix(&rest[..octal], 8).ok().map(|number| number as u8), octal)
            }
            Some(letter) => match "abfnrtv\\'\"".find(letter) {
                Some(at) => (Some(b"\x07\x08\x0c\n\r\t\x0b\\'\""[at]), 1),
                None => (Some(b'\\'), 0),
            },
            None => (None, 0),
        };
        bytes.push(byte.ok_or_else(|| failure("the delimiter holds a broken escape"))?);
        text = &rest[length..];
    }
    bytes.extend(text.as_bytes());
    Ok(bytes)
}

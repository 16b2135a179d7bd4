//! `copy` of one file: from `content`, from the project, or from elsewhere on the host.

use std::sync::Arc;

use super::support::args::Args;
use super::support::call::failure;
use super::support::disk::Disk;
use super::support::install::{COPY_PARAMETERS, COPY_RESULT, Source, base_name, install, read_source};
use super::support::module::{Family, Module};
use super::support::parameters::{FILE_ATTRIBUTES, VALIDATE_AND_BACKUP};
use super::support::{copy_tree, draft};
use crate::data::json;
use crate::hostfs::tree::Shape;
use crate::input::files;
use crate::value::{Bytes, Error, Map, Result, Text, Value, secret};

pub const MODULE: Module = Module::file("copy", Family::WholeFile, run)
    .takes(&[COPY_PARAMETERS, VALIDATE_AND_BACKUP, FILE_ATTRIBUTES])
    .gives(COPY_RESULT)
    .uses_local(|args| args.local("src").filter(|_| !args.is_on("remote_src")))
    .drafted_by(|args, call| {
        draft::argument(args, "content").or_else(|| draft::of_project_files(args, call, false))
    });

fn run(args: &Args, disk: &mut Disk) -> Result<Map> {
    let src = args.text("src")?.map(Text::expose_shared).filter(|src| !src.is_empty());
    match (src, args.value("content").transpose()) {
        (Some(_), Some(_)) => Err(failure("src and content are mutually exclusive")),
        (None, None) => Err(failure("src (or content) is required")),
        (None, Some(content)) => {
            if args.loose_flag("remote_src", false)? {
                return Err(failure("content cannot be used with remote_src"));
            }
            let content = content.and_then(|value| match value.as_object() {
                Some(Bytes(bytes)) => disk.call.store.bytes(bytes.clone()),
                None => disk.call.store.text(&content_text(value)?),
            });
            // Ansible copies it from a private temporary file.
            let name = args.text("_original_basename")?;
            install(
                args,
                disk,
                Source {
                    name: name.as_ref().map(Text::expose),
                    content,
                    mode: &|| Ok(0o600),
                    template: None,
                },
            )
        }
        (Some(_), None) if args.loose_flag("remote_src", false)? => from_host(args, disk),
        (Some(src), None) => {
            let path = disk.call.sources.find("files", &src)?;
            if files::is_dir(&path) {
                return copy_tree::from_project(args, disk, &path, src.ends_with('/'));
            }
            let content = read_source(args, disk.call, &path);
            let source =
                Source { name: Some(base_name(&src)), content, mode: &|| files::mode(&path), template: None };
            install(args, disk, source)
        }
    }
}

fn from_host(args: &Args, disk: &mut Disk) -> Result<Map> {
    let src = args.path("src")?;
    let path = disk.tree.resolve(&src, true)?;
    let found = disk.tree.find(&path)?;
    if found.shape == Shape::Absent || (found.shape == Shape::File && src.ends_with('/')) {
        return Err(failure(format!("Source {src} not found")));
    }
    let named = disk.tree.resolve(&src, src.ends_with('/'))?;
    if named != path
        && (found.shape == Shape::Directory || named == disk.tree.resolve(&args.path("dest")?, false)?)
    {
        return Err(Error::unsupported("`remote_src` with a link to a directory, or a link onto itself,"));
    }
    if found.shape == Shape::Directory || src.ends_with('/') {
        return copy_tree::from_host(args, disk, &path, (!src.ends_with('/')).then(|| base_name(&src)));
    }
    let mode: Result<u32, Error> = found.mode.ok_or_else(|| disk.tree.unknown(&path));
    let content = disk.tree.read(&path);
    install(
        args,
        disk,
        Source { name: Some(base_name(&src)), content, mode: &|| mode.clone(), template: None },
    )
}

fn content_text(value: &Value) -> Result<Text> {
    match value {
        Value::Dict(_) | Value::List(_) | Value::Tuple(_) if holds_time(value)? => {
            Err(Error::new("`content` holds a date, which is not JSON serializable"))
        }
        Value::Dict(_) | Value::List(_) | Value::Tuple(_) => {
            secret::derive(|given| json::emit(&given(value), &Default::default()).map(Value::from))?.to_text()
        }
        other => other.to_text(),
    }
}

fn holds_time(value: &Value) -> Result<bool> {
    let inner = match value {
        Value::Dict(dict) => Arc::new(dict.entries()?.values().cloned().collect()),
        other => other.as_sequence().unwrap_or_default(),
    };
    inner
        .iter()
        .try_fold(matches!(value.bare(), Value::Time(_)), |found, item| Ok(found || holds_time(item)?))
}

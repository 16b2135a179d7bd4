//! `template`: render a file, then copy it.

use std::path::Path;

use super::support::args::Args;
use super::support::call::Call;
use super::support::disk::Disk;
use super::support::draft;
use super::support::install::{COPY_PARAMETERS, COPY_RESULT, Source, base_name, install, read_source};
use super::support::module::{Family, LocalFile, Module};
use super::support::parameters::{FILE_ATTRIBUTES, VALIDATE_AND_BACKUP};
use crate::hostfs::store::Content;
use crate::input::files;
use crate::jinja::Syntax;
use crate::python::codecs::Encoding;
use crate::secrets::signs;
use crate::value::draft::Pieces;
use crate::value::{self, Error, Map, Result, Value};

pub const MODULE: Module = Module::file("template", Family::WholeFile, run)
    .takes(&[
        "trim_blocks:bool=yes, lstrip_blocks:bool=no, newline_sequence=\n, variable_start_string={{, \
        variable_end_string=}}, block_start_string={%, block_end_string=%}, comment_start_string={#, \
        comment_end_string=#}, output_encoding=utf-8",
        COPY_PARAMETERS,
        VALIDATE_AND_BACKUP,
        FILE_ATTRIBUTES,
    ])
    .gives(COPY_RESULT)
    .uses_local(|args| Some(LocalFile { subdir: "templates", ..args.local("src")? }))
    .drafted_by(drafted);

fn run(args: &Args, disk: &mut Disk) -> Result<Map> {
    let (Some(src), Some(dest)) = (args.text("src")?, args.text("dest")?) else {
        return Err(Error::new("src and dest are required"));
    };
    let (src, dest) = (src.expose(), dest.expose());
    if args.value("content")?.is_some() || args.loose_flag("remote_src", false)? {
        return Err(Error::new("`template` takes neither `content` nor `remote_src`"));
    }
    let path = disk.call.sources.find("templates", src)?;
    let source = Source {
        name: Some(base_name(src)),
        content: render(args, disk.call, &path, src, dest),
        mode: &|| files::mode(&path),
        template: Some(path.clone()),
    };
    install(args, disk, source)
}

fn drafted(args: &Args, call: &Call) -> Option<Value> {
    let dest = value::draft::text(&draft::argument(args, "dest")?);
    let read = |path: &Path, src: &str| match render(args, call, path, src, &dest) {
        Err(error) if error.draft().is_none() && !error.is_unknown() => {
            Ok(Pieces::as_written().then(&read_source(args, call, path)?.as_draft()?))
        }
        rendered => rendered?.as_draft(),
    };
    Some(draft::of_source(&draft::argument(args, "src")?, call, "templates", &read))
}

fn render(args: &Args, call: &Call, path: &Path, src: &str, dest: &str) -> Result<Content> {
    let mut syntax = Syntax::default();
    syntax.trim_blocks = args.loose_flag("trim_blocks", syntax.trim_blocks)?;
    syntax.lstrip_blocks = args.loose_flag("lstrip_blocks", syntax.lstrip_blocks)?;
    for name in args.names().filter(|name| name.ends_with("_string") || *name == "newline_sequence") {
        args.value(name)?.map(|value| syntax.set(name, value)).transpose()?;
    }
    let (scope, var_store) = (call.scope, call.scope.var_store());
    let render = || scope.render_template(path, &syntax, src, dest);
    let tracer = var_store.settings().observer.as_ref().filter(|it| !it.mapped.is_empty());
    let text = match tracer.and_then(|it| Some((it, scope.host()?))) {
        Some((observer, host)) => {
            let set_at =
                |name: &str| scope.definitions(name).first().map(|it| (it.node.span.clone(), it.described()));
            observer.mapping(var_store.inventory().host_name(host), path, render, &set_at)?
        }
        None => render()?,
    };
    match args.text("output_encoding")?.filter(|name| !name.is_empty()) {
        Some(name) => {
            let encoded = Encoding::named(name.expose())?.encode(text.expose(), "strict")?;
            if encoded == text.expose().as_bytes() {
                return call.store.text(&text);
            }
            let mark = text.mark().cloned().or_else(|| signs::url_passwords(text.expose().as_bytes()));
            call.store.bytes(encoded)?.concealed(mark.map(|mark| mark.secrecy()))
        }
        None => call.store.text(&text),
    }
}

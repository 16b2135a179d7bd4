//! The files of the project that a task sends to a host or runs, so that a change to one changes the task's step.

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use regex::Regex;
use sha2::{Digest, Sha256};

use crate::input::files;
use crate::input::untracked::Standing;
use crate::limits;
use crate::modules::{RAW, module_named};
use crate::run::known_files::Names;
use crate::run::steps::{Key, Keyword};
use crate::run::worker::Worker;
use crate::value::{Map, Result, Value};

/// They come and go with tools, and differ between clones.
const UNTRACKED: [&str; 3] = [".git", "__pycache__", ".terraform"];

pub fn sent_files(worker: &Worker, module: &str, args: &Map) -> Vec<Keyword> {
    let context = worker.context;
    let named = module_named(module).local_files(args).into_iter().filter_map(|file| {
        let path = context.sources.find(file.subdir, &file.name).ok()?.to_path_buf();
        Some((file.name, path))
    });
    let code = context.known_files.of_module(module, || code_of(worker, module));
    let all = named
        .chain(code.iter().cloned())
        .chain(named_to_unknown_module(worker, module, args))
        .chain(named_on_controller(worker, module, args));
    let keyword = |(name, path): (String, PathBuf)| {
        let digest =
            context.known_files.digest(&path, || digest(&path).unwrap_or_else(|_| "cannot be read".into()));
        Keyword::new(Key::Sends, Value::dict([(name, digest)]))
    };
    all.filter(|(_, path)| is_tracked(worker, path)).map(keyword).collect()
}

/// The keys and keyword arguments in the project's own module, if it may return facts. Their names are among them.
pub fn possible_facts(worker: &Worker, module: &str) -> Names {
    static KEY: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"["'](\w+)["'] *[:\]]|(\w+)=[^=]"#).expect("it is a valid pattern"));
    worker.context.known_files.facts_of(module, || {
        let code = code_of(worker, module);
        let bytes = code.iter().filter_map(|(_, path)| files::read(path).ok()).collect::<Vec<_>>().concat();
        let text = Some(String::from_utf8_lossy(&bytes)).filter(|it| it.contains("ansible_facts"))?;
        let keys = KEY.captures_iter(&text).map(|it| it.extract::<1>().1[0]);
        Some(Arc::new(keys.filter(|it| *it != "item").map(String::from).collect()))
    })
}

/// The project's own module or action of that name, and the code that it may import.
/// An installed collection is left out, since its release differs between machines.
fn code_of(worker: &Worker, module: &str) -> Vec<(String, PathBuf)> {
    let settings = worker.context.var_store.settings();
    let in_collections = std::iter::once(module.to_owned())
        .chain(worker.context.step.keywords.collections.iter().map(|it| format!("{it}.{module}")))
        .flat_map(|name| ["modules", "action"].map(|kind| settings.config.collections.plugin(kind, &name)))
        .flatten();
    let is_module = |path: &PathBuf| {
        let is_code =
            path.extension().is_none_or(|it| !["yml", "yaml", "md", "pyc"].iter().any(|other| it == *other));
        is_code && path.file_stem().is_some_and(|it| it == module) && files::is_file(path)
    };
    let in_libraries =
        settings.plugins.libraries().into_iter().flat_map(|dir| files::list(&dir).unwrap_or_default());
    let own = in_libraries.filter(is_module).chain(in_collections).filter(|it| is_in_project(worker, it));
    let with_imports = own.flat_map(|file| {
        let imports =
            file.ancestors().nth(2).map(|top| top.join("module_utils")).filter(|it| files::is_dir(it));
        std::iter::once(file).chain(imports)
    });
    with_imports.filter_map(|path| Some((path.file_name()?.to_string_lossy().into_owned(), path))).collect()
}

/// A module that has no entry may send any file of the project that one of its arguments names.
fn named_to_unknown_module(worker: &Worker, module: &str, args: &Map) -> Vec<(String, PathBuf)> {
    let values = args.values().filter(|it| module_named(module).name.is_empty() && it.secrecy().is_none());
    let items = values.flat_map(|it| it.as_sequence().map_or_else(|| vec![it.clone()], |all| all.to_vec()));
    let file = |item: Value| {
        let name = item.as_str().filter(|it| it.contains(['/', '.']) && !it.contains(['\n', ' ', ':']))?;
        let path =
            ["files", "templates"].into_iter().find_map(|dir| worker.context.sources.find(dir, name).ok())?;
        (files::is_file(&path) && is_in_project(worker, &path)).then(|| (name.to_owned(), path.to_path_buf()))
    };
    items.filter_map(file).collect()
}

/// On the controller, any module can read any file that an argument or a word of its command line names.
fn named_on_controller(worker: &Worker, module: &str, args: &Map) -> Vec<(String, PathBuf)> {
    let is_localhost = |name: &str| matches!(name, "localhost" | "127.0.0.1");
    let is_local = match &worker.delegate {
        Some(name) => name.as_str().is_some_and(is_localhost),
        None => {
            is_localhost(worker.own_tree().host())
                || worker
                    .context
                    .step
                    .keywords
                    .connection_keyword("connection")
                    .is_some_and(|it| it.as_str() == Some("local"))
        }
    };
    if !is_local || module_named(module).file.is_some() {
        return Vec::new();
    }
    let playbook_dir = files::absolute(worker.context.playbook_dir);
    let start =
        args.get("chdir").and_then(Value::as_str).map_or(playbook_dir.clone(), |it| playbook_dir.join(it));
    let inputs = args
        .iter()
        .filter(|(name, _)| !matches!(name.as_str(), Some("chdir" | "creates" | "removes" | "dest")));
    let texts = inputs.flat_map(|(name, value)| {
        let items = value.as_sequence().map_or_else(|| vec![value.clone()], |it| it.to_vec());
        items
            .into_iter()
            .filter_map(|it| it.to_text().ok())
            .filter(|it| it.mark().is_none())
            .map(move |it| (name, it))
    });
    let words = texts.flat_map(|(name, text)| match name.as_str() {
        Some(RAW) => text.expose().split([' ', '\n', '=', '"', '\'', '<', '@']).map(str::to_owned).collect(),
        _ => vec![text.expose().to_owned()],
    });
    let found = words
        .filter(|word| word.contains(['/', '.']))
        .map(|word| (files::absolute(&start.join(&word)), word));
    let is_input =
        |path: &Path| is_in_project(worker, path) && !playbook_dir.starts_with(path) && files::exists(path);
    found.filter(|(path, _)| is_input(path)).map(|(path, word)| (word, path)).collect()
}

/// What git ignores differs between clones, and may be a secret that a digest would give away.
pub fn is_tracked(worker: &Worker, path: &Path) -> bool {
    worker.context.var_store.loader().untracked.standing(path) != Standing::KeptOut
}

pub fn is_in_project(worker: &Worker, path: &Path) -> bool {
    let path = files::absolute(path);
    [worker.context.playbook_dir, Path::new(".")].iter().any(|top| path.starts_with(files::absolute(top)))
}

fn digest(path: &Path) -> Result<String> {
    let mut hasher = Sha256::new();
    add(path, 0, &mut hasher)?;
    Ok(format!("sha256:{}", hex::encode(&hasher.finalize()[..8])))
}

/// A file alone has the digest that `sha256sum` gives.
fn add(path: &Path, depth: usize, hasher: &mut Sha256) -> Result<()> {
    if !files::is_dir(path) {
        hasher.update(files::read(path)?);
        return Ok(());
    }
    // An output of ours would have to hold its own digest.
    let is_source = |it: &PathBuf| {
        !UNTRACKED.iter().any(|name| it.ends_with(name)) && !files::exists(&it.join(".review"))
    };
    for child in files::list(path)?.into_iter().filter(is_source).filter(|_| depth < limits::DIRECTORY_DEPTH)
    {
        let mut own = Sha256::new();
        // A link to a directory could lead in a circle, and one to nothing has no content.
        if files::is_file(&child) || !files::is_link(&child) {
            add(&child, depth + 1, &mut own)?;
            own.update([u8::from(files::is_file(&child) && files::mode(&child)? & 0o100 != 0)]);
        }
        hasher.update(child.file_name().unwrap_or_default().as_encoded_bytes());
        hasher.update(own.finalize());
    }
    Ok(())
}

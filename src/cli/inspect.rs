//! The commands that answer a question and write nothing.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::console::Console;
use super::progress::Progress;
use super::{Outcome, Status, args, keep, render, settings, usage};
use crate::commands::{credentials, explain, route};
use crate::data::json;
use crate::data::node::{self, Node};
use crate::diagnostic::source::SourceFile;
use crate::diagnostic::{Code, Diagnostic, near_spelling};
use crate::input::files;
use crate::inventory::{HostId, Inventory};
use crate::jinja::Syntax;
use crate::project::{Failure, Options, Project, Sources};
use crate::report::explain::Explained;
use crate::report::route::Routes;
use crate::report::value::{self, Evaluated};
use crate::run::written::Written;
use crate::secrets::mask;
use crate::value::{Error, Result, Value};
use crate::vars::{Layer, Scope, Stack};

pub fn inventory(mut args: args::Inventory, console: &mut Console) -> Outcome {
    let has_others = args.sources.len() + args.inputs.given.inventories.as_ref().map_or(0, Vec::len) > 1;
    let is_group = |word: &mut PathBuf| {
        args.graph && has_others && !word.exists() && !word.to_string_lossy().contains([',', '.', '/'])
    };
    let root = args
        .sources
        .pop_if(is_group)
        .map_or_else(|| "all".into(), |group| group.to_string_lossy().into_owned());
    let options = settings::one(args.sources, args.inputs, console)?.options;
    let sources = Sources::load(&options, false)?;
    let playbook_dir = sources.playbook_dir();
    let Sources { loader, mut inventory, extra, .. } = sources;
    console.hide_secrets_of(&loader);
    inventory.set_playbook_dir(&playbook_dir, &loader)?;
    let inventory = keep(inventory);
    let limit = options.limit.map(|pattern| inventory.limit(&pattern, &loader)).transpose()?;
    console.warn(&loader.take_warnings())?;
    if args.graph {
        console.text("text", &inventory.graph(&root, limit.as_deref())?);
        return Ok(Status::Done);
    }
    let listing = match &args.host {
        Some(name) => inventory.host_listing(find_host(inventory, name)?, &extra),
        None => inventory.listing(limit.as_deref(), &extra),
    };
    let listing = if console.redact { value::hidden("", &listing, loader.secrets())? } else { listing };
    console.print((json::emit(keep(listing), &json::EmitOptions::nice())? + "\n").as_bytes());
    Ok(Status::Done)
}

pub fn facts(args: args::Facts, console: &mut Console) -> Outcome {
    let options = settings::one(args.sources, args.inputs, console)?.options;
    let project = load(&options, console)?;
    let (inventory, computed) = (project.var_store().inventory(), project.computed());
    let facts = match (&args.host, &options.limit) {
        (Some(name), _) => computed.facts_of(find_host(inventory, name)?),
        (None, limit) => {
            let hosts = inventory.limit(limit.as_deref().unwrap_or("all"), project.var_store().loader())?;
            let hosts =
                hosts.into_iter().map(|host| (inventory.host_name(host).clone(), computed.facts_of(host)));
            Value::dict([
                ("profile", project.profile().name().into()),
                ("release", computed.release.as_deref().map_or(Value::None, Value::from)),
                ("groups", computed.groups()),
                ("hosts", Value::dict(hosts)),
            ])
        }
    };
    let layout = json::EmitOptions { sort_keys: false, ensure_ascii: false, ..json::EmitOptions::nice() };
    console.print((json::emit(&value::hidden("", &facts, console.secrets())?, &layout)? + "\n").as_bytes());
    Ok(Status::Done)
}

pub fn template(mut args: args::Template, console: &mut Console) -> Outcome {
    let file = args.expr.is_none().then(|| last_word(&mut args.words, "a template or --expr")).transpose()?;
    let project = load(&settings::one(args.words, args.inputs, console)?.options, console)?;
    let var_store = project.var_store();
    let scope = Scope::new(var_store, find_host(var_store.inventory(), &args.host)?, &Stack::default());
    let role = args.role.or_else(|| role_holding(file.as_deref()?));
    let scope =
        role_layers(project, role.as_deref())?.into_iter().fold(scope, |scope, layer| scope.with(layer));
    let evaluated = project.install(|| match (&file, &args.expr) {
        (Some(file), _) => scope.render_file(file, &Syntax::default()).map(Value::from),
        (None, text) => evaluate(&scope, text.as_deref().unwrap_or_default()),
    });
    let value = evaluated.map_err(|error| Failure { diagnostics: scope.describe(&error), ..error.into() })?;
    console.warn(&var_store.loader().take_warnings())?;
    match (value.as_str().filter(|_| file.is_some()), console.redact) {
        (Some(text), false) => console.text("text", text),
        (Some(_), true) => {
            console.text("text", &mask::lines(console.secrets(), &value.shown()?.expose_text()?))
        }
        (None, false) => console.report(&Evaluated::new(&value)?),
        (None, true) => console.report(&Evaluated::new(&value::hidden("", &value, console.secrets())?)?),
    }
    Ok(Status::Done)
}

/// The directory of the role whose `templates` holds the file.
fn role_holding(file: &Path) -> Option<String> {
    let file = files::absolute(file);
    let dirs = file.ancestors().filter(|dir| dir.ends_with("templates")).filter_map(Path::parent);
    dirs.into_iter()
        .find(|dir| dir.join("defaults").is_dir() || dir.join("tasks").is_dir())?
        .to_str()
        .map(String::from)
}

fn role_layers(project: &Project, role: Option<&str>) -> Result<Vec<Arc<Layer>>> {
    let playbooks = project.playbooks();
    let dir = playbooks.first().and_then(|it| it.parent()).filter(|it| !it.starts_with(files::BUILTIN));
    let written = Written::new(project.var_store(), dir.unwrap_or(Path::new("")));
    Ok(role.map(|role| written.role_layers(role)).transpose()?.into_iter().flatten().collect())
}

fn evaluate(scope: &Scope, text: &str) -> Result<Value> {
    let node = Node::text(text, SourceFile::new("<--expr>", text).whole());
    if node::is_template(text) { scope.expand(&node) } else { scope.evaluate(&node) }
}

pub fn explain(mut args: args::Explain, console: &mut Console) -> Outcome {
    let variable = args.file.is_none().then(|| last_word(&mut args.words, "a variable")).transpose()?;
    let variable = variable.unwrap_or_default().to_string_lossy().into_owned();
    let options = Options {
        trace: true,
        allow_unknown: true,
        ..settings::one(args.words, args.inputs, console)?.options
    };
    let project = load(&options, console)?;
    let host = find_host(project.var_store().inventory(), &args.host)?;
    if let Some(path) = &args.file {
        return super::explain_file::explain(project, &options, &args.host, path, console);
    }
    let layers = role_layers(project, args.role.as_deref())?;
    let explanation = project.install(|| explain::explain(project, host, &variable, layers));
    if explanation.value.is_ok() || !explanation.definitions.is_empty() {
        console.report(&Explained { host: &args.host, explanation: &explanation });
    }
    explanation
        .value
        .map(|_| Status::Done)
        .map_err(|diagnostics| Failure { diagnostics, ..Failure::default() })
}

pub fn route(mut args: args::Route, console: &mut Console) -> Outcome {
    let url = last_word(&mut args.words, "a URL")?.to_string_lossy().into_owned();
    let options = settings::one(args.words, args.inputs, console)?.options;
    let (project, run) = render::evaluate(&options, &Progress::start(console.shows_progress()), console)?;
    find_host(project.var_store().inventory(), &args.host)?;
    let tree = run.rendered.hosts.iter().find(|tree| **tree.host() == args.host);
    let tree = tree.ok_or_else(|| {
        Error::from(Diagnostic::error(Code::UnknownHost, format!("nothing is rendered for `{}`", args.host)))
    })?;
    console.report(&Routes { host: &args.host, services: route::route(tree, &url)?, url: &url });
    Ok(Status::Done)
}

fn load(options: &Options, console: &mut Console) -> Outcome<&'static Project> {
    let project = keep(Project::load(options)?);
    console.hide_secrets_of(project.var_store().loader());
    credentials::register_variables(project.var_store());
    console.warn(project.warnings())?;
    Ok(project)
}

/// The argument that follows the inventories.
fn last_word(words: &mut Vec<PathBuf>, what: &str) -> Outcome<PathBuf> {
    words.pop().ok_or_else(|| usage(&format!("{what} is needed"), "give it after the inventories"))
}

fn find_host(inventory: &Inventory, name: &str) -> Result<HostId> {
    inventory.host_id(name).ok_or_else(|| {
        let names: Vec<_> = inventory.hosts().map(|host| inventory.host_name(host)).collect();
        let in_full = names.iter().find(|each| each.split('.').next() == Some(name));
        let help = match in_full.or_else(|| near_spelling(name, &names)) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None => format!("it has {}", crate::report::style::hosts(&names)),
        };
        Diagnostic::error(Code::UnknownHost, format!("the inventory has no host `{name}`")).help(help).into()
    })
}

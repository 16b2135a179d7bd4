//! The program's half of `noderender.files.tasks`. The action plugin starts it for one host, and applies its plan.

mod ansible;

use std::path::PathBuf;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Value as Json, json};

pub use ansible::Ansible;
use ansible::Written;

use crate::data::node::{Kind, Node};
use crate::diagnostic::source::SourceFile;
use crate::input::ansible_version::AnsibleVersion;
use crate::input::collections::Collections;
use crate::input::loader::Loader;
use crate::inventory::Inventory;
use crate::output::PlannedStep;
use crate::playbook::Keywords;
use crate::plugins::{Plugins, Python};
use crate::project::{Failure, Options, environment};
use crate::run::Tags;
use crate::run::in_place::{self, InPlaceTask, OuterRole, Surroundings};
use crate::value::{Error, Result};
use crate::vars::{Settings, VarStore};

/// What the action plugin says first.
#[derive(Deserialize)]
pub struct Request {
    file: String,
    /// Where our task is written.
    place: (PathBuf, usize),
    playbook_dir: PathBuf,
    roles: Vec<OuterRole>,
    includes: Vec<PathBuf>,
    is_handler: bool,
    tags: Vec<String>,
    only_tags: Vec<String>,
    skip_tags: Vec<String>,
    notify: Vec<String>,
    module_defaults: Written,
    is_check: bool,
    becomes: bool,
    become_user: Option<String>,
    ansible_version: String,
    config_file: Option<String>,
    python: PathBuf,
    /// The playbooks and roles whose plugins Ansible has found so far.
    plugin_dirs: Vec<PathBuf>,
    collection_dirs: Vec<PathBuf>,
    /// In hexadecimal.
    vault_passwords: Vec<String>,
}

pub struct Plan {
    pub tasks: Json,
    /// It holds the warnings, and knows the secrets that they must not show.
    pub loader: Arc<Loader>,
}

/// Call it on a thread whose stack has `limits::STACK_BYTES`.
pub fn plan(request: Request) -> Result<Plan, Failure> {
    let (var_store, ansible) = connect(&request)?;
    let loader = var_store.loader().clone();
    let planned = || -> Result<Json> {
        let file = request.file.clone();
        let tasks = in_place::evaluate(&var_store, &file, &surroundings(request, &ansible)?)?;
        tasks.iter().map(task_json).collect()
    };
    match planned() {
        Ok(tasks) => Ok(Plan { tasks, loader }),
        Err(error) => Err(Failure::from(error).after(&[], &loader)),
    }
}

fn connect(request: &Request) -> Result<(Arc<VarStore>, Arc<Ansible>)> {
    let version: AnsibleVersion = request.ansible_version.parse().map_err(Error::new)?;
    let mut options =
        Options { environment: environment(), ansible_version: Some(version), ..Options::default() };
    let environment = options.environment.clone();
    options.environment.extend(request.config_file.clone().map(|file| ("ANSIBLE_CONFIG".into(), file)));
    let mut config = options.config()?;
    (config.becomes, config.become_user) = (request.becomes, request.become_user.clone());
    config.collections = Arc::new(Collections::new(request.collection_dirs.clone()));
    let passwords: Vec<_> = request.vault_passwords.iter().filter_map(|it| hex::decode(it).ok()).collect();
    let loader = Arc::new(Loader::configured(&config).with_passwords(&passwords, [].iter()));

    // Ansible runs this code anyway.
    let python = Python::At(request.python.clone());
    let plugins =
        Plugins::new(&python, &config, &environment, std::slice::from_ref(&request.playbook_dir), None)?;
    request.plugin_dirs.iter().try_for_each(|dir| plugins.add_directory(dir))?;
    let ansible = Arc::new(Ansible::new(loader.clone()));
    let settings =
        Settings { config, plugins: Arc::new(plugins), environment, no_sharing: true, ..Settings::default() };
    let inventory = Inventory::from_ini(&SourceFile::new("", ""))?;
    let mut var_store = VarStore::new(inventory, loader, Default::default(), settings)?;
    var_store.live = Some(ansible.clone());
    Ok((Arc::new(var_store), ansible))
}

fn surroundings(request: Request, ansible: &Ansible) -> Result<Surroundings> {
    let Request { place: (file, line), playbook_dir, roles, includes, is_handler, is_check, .. } = request;
    let text = ansible.loader().text(&file).unwrap_or_else(|_| SourceFile::new(&file, ""));
    let start = text.text().split_inclusive('\n').take(line.saturating_sub(1)).map(str::len).sum();
    let span = text.span(start, start + text.text()[start..].find('\n').unwrap_or(0));
    let nodes =
        |texts: &[String]| texts.iter().map(|it| Node::computed(it.as_str(), &span)).collect::<Vec<_>>();
    let keywords = Keywords {
        tags: nodes(&request.tags),
        notify: Some(Node::new(Kind::List(nodes(&request.notify)), span.clone())),
        module_defaults: ansible
            .node("module_defaults", request.module_defaults)?
            .as_map()
            .unwrap_or_default()
            .into(),
        ..Keywords::default()
    };
    let tags = Tags::new(request.only_tags.iter(), request.skip_tags.iter());
    Ok(Surroundings { span, playbook_dir, roles, includes, is_handler, keywords, tags, is_check })
}

/// As `tasks.py` of the deploy reads a task, with what the action plugin needs besides.
fn task_json(task: &InPlaceTask) -> Result<Json> {
    let planned = |step| PlannedStep::new(step, None, false);
    let items = task.items.iter().map(|steps| steps.iter().map(planned).collect());
    let items = serde_json::to_value(items.collect::<Result<Vec<Vec<_>>>>()?)
        .map_err(|it| Error::new(it.to_string()))?;
    let mut json = json!({
        "name": task.name,
        "place": format!("{}:{}", task.span.file().path().display(), task.span.line()),
        "notify": task.notify,
        "user": task.user,
        "ignore_errors": task.ignore_errors,
        "no_log": task.no_log,
        "no_diff": task.no_diff,
    });
    json["items"] = items;
    task.changed.inspect(|&changed| json["changed"] = changed.into());
    Ok(json)
}

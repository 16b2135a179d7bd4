//! A play's `vars_files` and `vars_prompt`.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use indexmap::IndexMap;

use super::actions::guess::possible_files;
use super::convert::with_scope_help;
use super::plan::frame::Frame;
use super::state::RunState;
use super::state::hosts::TargetHost;
use crate::data::node::{Node, Vars};
use crate::diagnostic::{Code, Diagnostic};
use crate::input::files;
use crate::jinja::library::lookups::find_file;
use crate::playbook::{Play, Prompt};
use crate::value::{Condition, Error, Result, draft};
use crate::vars::{Layer, Level, Scope, maybe_defined};

/// Adds what the files give without a host. That is all of it, unless a name is a template.
pub fn load_shared_vars_files(state: &mut RunState, play: &Play) -> Result<()> {
    let scope = Scope::without_host(&state.var_store, state.play.variables.stack());
    let mut warnings = Vec::new();
    let layer = read_vars_files(state, play, &scope, &mut HashMap::new(), &mut warnings)?;
    if !has_templated_vars_files(play) {
        state.log.diagnostics.extend(warnings);
    }
    layer.into_iter().for_each(|layer| state.play.variables.add(layer));
    Ok(())
}

pub fn load_own_vars_files(state: &mut RunState, play: &Play, targets: &[TargetHost]) -> Result<()> {
    let stack = state.play.variables.stack().clone();
    let mut layers = HashMap::new();
    for &TargetHost { host, .. } in targets.iter().filter(|_| has_templated_vars_files(play)) {
        let mut warnings = Vec::new();
        let scope = Scope::new(&state.var_store, host, &stack).before_tasks();
        state.hosts[host].play.vars_files = read_vars_files(state, play, &scope, &mut layers, &mut warnings)?;
        state.log.diagnostics.extend(warnings.into_iter().map(|it| it.on_host(&state.hosts[host].name)));
    }
    Ok(())
}

/// The files that were read. For each unknown name: the files that fit it, the definitions under them, and its draft.
type LayerKey = (Vec<PathBuf>, Vec<(Vec<PathBuf>, Vec<usize>, Option<String>)>);

/// What `files` define, when only a host could tell which of them is read. Each draft has the value from every file.
fn of_one_file(files: IndexMap<PathBuf, Vars>, mut vars: Vars, cause: &Error) -> Vars {
    for (path, defined) in files {
        let file = path.file_name().unwrap_or_default().to_string_lossy();
        let is_read = Condition::test(format!("{file} is read"), true);
        for (name, node) in defined {
            let earlier = vars.get(&name).cloned();
            vars.insert(name, maybe_defined(cause.clone(), is_read.clone(), node, earlier));
        }
    }
    vars
}

/// Hosts that read the same files share a layer through `layers`.
fn read_vars_files(
    state: &RunState,
    play: &Play,
    scope: &Scope,
    layers: &mut HashMap<LayerKey, Arc<Layer>>,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Option<Arc<Layer>>> {
    let search_path = [state.play.dir.clone()];
    let mut read = LayerKey::default();
    let mut guessed = Vars::default();
    let mut layer = |read: &LayerKey, guessed: &Vars| -> Result<Arc<Layer>> {
        if let Some(layer) = layers.get(read) {
            return Ok(layer.clone());
        }
        let mut vars = Vars::default();
        for path in &read.0 {
            state
                .var_store
                .settings()
                .config
                .hash_behaviour
                .combine(&mut vars, &state.var_store.loader().vars(path)?);
        }
        vars.extend(guessed.clone());
        let layer = Layer::new(Level::VarsFiles, vars);
        layers.insert(read.clone(), layer.clone());
        Ok(layer)
    };
    for choices in &play.vars_files {
        let mut skipped = None;
        for choice in choices {
            let scope =
                if choice.constant().is_some() { scope.clone() } else { scope.with(layer(&read, &guessed)?) };
            let name = match scope.expand(choice) {
                Ok(name) => name.as_str().map(str::to_owned).ok_or_else(|| name.mismatch("a file's name"))?,
                Err(error) if error.is_unknown() => {
                    let mut files = possible_files(&scope, choice, None, &search_path);
                    files.retain(|path, _| !read.0.iter().any(|it| files::absolute(it) == *path));
                    let so_far = layer(&read, &guessed)?;
                    // What the same entries gave without a host does not count.
                    let under = |name: &Arc<str>| {
                        let mut others = scope
                            .definitions(name)
                            .into_iter()
                            .filter(|it| it.level != Level::VarsFiles.name());
                        Some((
                            name.clone(),
                            so_far.vars.get(name).cloned().or_else(|| Some(others.next()?.node))?,
                        ))
                    };
                    let earlier: Vars = files.values().flat_map(Vars::keys).filter_map(under).collect();
                    let addresses = earlier.values().map(|it| Arc::as_ptr(it).addr()).collect();
                    read.1.push((
                        files.keys().cloned().collect(),
                        addresses,
                        draft::fingerprint(&error.clone().into()),
                    ));
                    guessed.extend(of_one_file(files, earlier, &error));
                    continue;
                }
                Err(error) if error.is_undefined() => {
                    skipped = Some((choice, error.into_diagnostic().message));
                    break;
                }
                Err(error) => return Err(with_scope_help(&scope, error)),
            };
            let found = find_file(&search_path, "vars", &name);
            skipped = found.is_none().then(|| (choice, format!("{name} does not exist")));
            if let Some(path) = found {
                read.0.push(path);
                break;
            }
        }
        warnings.extend(skipped.map(|(choice, why)| {
            let message = format!("this entry of `vars_files` is passed over, as Ansible does: {why}");
            Diagnostic::warning(Code::MissingVarsFile, message).at(&choice.span)
        }));
    }
    (!play.vars_files.is_empty()).then(|| layer(&read, &guessed)).transpose()
}

/// Nobody is asked: as in Ansible without a terminal, a prompt takes its default.
pub fn answer_prompts(state: &mut RunState, prompts: &[Prompt]) -> Result<()> {
    let mut answers = Vars::default();
    for prompt in prompts {
        let span = &prompt.name.span;
        let name = state.expand_statically(&prompt.name, &Frame::default())?.expose_text()?;
        let give = format!("give it with `-e {name}=VALUE`");
        let answer = match &prompt.default {
            _ if prompt.encrypted => {
                Error::unsupported("`encrypt` in `vars_prompt`").at(span).help(give).into()
            }
            Some(default) => state.expand_statically(default, &Frame::default())?.to_text()?.into(),
            None => crate::value::Value::from(
                Error::unsupported("a prompt without a default").at(span).help(give),
            ),
        };
        answers.insert(name, Node::computed(answer, span));
    }
    state.play.variables.add(Layer::new(Level::PlayVars, answers));
    Ok(())
}

fn has_templated_vars_files(play: &Play) -> bool {
    play.vars_files.iter().flatten().any(|name| name.constant().is_none())
}

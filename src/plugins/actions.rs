//! Action plugins that make a file and hand it to `copy` or `template`.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use regex::Regex;

use super::directories::Claim;
use super::exchange::Exchange;
use super::holes::Holes;
use super::wire::garbled;
use super::{Plugins, takes_builtin_name};
use crate::input::collections::split_name;
use crate::input::files;
use crate::jinja::plugin::{PluginCaller, PluginKind, PluginSource};
use crate::value::draft::{self, Draft, Pieces};
use crate::value::expression::spell;
use crate::value::{Bytes, Error, Map, Result, Value};

/// What a task's module name stands for.
#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    /// The module of that name.
    AsWritten,
    /// A collection redirects it to this module.
    Renamed(Arc<str>),
    /// The action plugin of this name, which we run.
    Plugin(Arc<str>),
    /// One that we would run with `--plugins`.
    UnrunPlugin,
}

/// A plugin's call of a module.
pub struct Handover {
    pub module: Arc<str>,
    pub args: Map,
    /// Those that the plugin added to the task's.
    pub variables: Map,
    /// Its `src` is a temporary file.
    pub is_made: bool,
}

/// Runs a module for a plugin, and gives its result. `None` if that module needs a live host.
pub type FileModules<'a> = &'a mut dyn FnMut(Handover) -> Result<Option<Value>>;

impl Plugins {
    /// `collections` are searched for a short name first. `is_native` says that we evaluate a module of that name.
    pub fn action(&self, written: &str, collections: &[Arc<str>], is_native: bool) -> Result<Action> {
        let all = &self.config.collections;
        let name = written.strip_prefix("ansible.legacy.").unwrap_or(written);
        let is_qualified = split_name(name).is_some();
        let listed =
            collections.iter().filter(|_| !is_qualified && name == written).map(|it| format!("{it}.{name}"));
        for candidate in listed.chain((is_qualified && !is_native).then(|| name.to_owned())) {
            let target = all.redirect("action", &candidate)?.or(all.redirect("modules", &candidate)?);
            let resolved = target.as_deref().unwrap_or(&candidate);
            if let Some(file) = all.plugin("action", resolved) {
                return self.action_in(&file, resolved, is_native);
            }
            if let Some(target) = target {
                return Ok(Action::Renamed(target.into()));
            }
            if all.plugin("modules", resolved).is_some() {
                return Ok(Action::AsWritten);
            }
        }
        let claim = self.directories.read().claim(PluginKind::Action, name);
        match claim {
            Claim::Certain(file) => self.action_in(&file, name, is_native),
            _ => Ok(Action::AsWritten),
        }
    }

    /// Running a plugin to see what it does is not safe, since it may act from this machine on something else.
    fn action_in(&self, file: &Path, name: &str, is_native: bool) -> Result<Action> {
        static HANDS_OVER: LazyLock<Regex> = LazyLock::new(|| {
            let name = r#"['"](ansible\.(legacy|builtin)\.)?(copy|template)['"]"#;
            let as_action = format!(r"action_loader(?s:.*){name}|{name}(?s:.*)action_loader");
            let as_module = format!(r"(module_name\s*=|_execute_module\()\s*{name}");
            let as_base_class = r"plugins\.action(\.| +import .*\b)(copy|template)\b";
            Regex::new(&format!("{as_action}|{as_module}|{as_base_class}")).expect("it is valid")
        });
        let makes_files = HANDS_OVER.is_match(&String::from_utf8_lossy(&files::read(file)?));
        match (makes_files, self.may_run(), is_native) {
            (true, true, _) => Ok(Action::Plugin(name.into())),
            (_, false, true) => Err(takes_builtin_name(PluginKind::Action, name, file)),
            (false, true, true) => Err(Error::unsupported(format_args!(
                "the action {}, which replaces a built-in one and hands no file to `copy` or `template`,",
                file.display()
            ))),
            (true, false, false) => Ok(Action::UnrunPlugin),
            (false, _, false) => Ok(Action::AsWritten),
        }
    }

    /// The plugin's result, or `None` if it came to need a live host.
    pub fn run_action(
        &self,
        name: &str,
        args: &Map,
        check_mode: bool,
        caller: PluginCaller,
        file_modules: &mut dyn FnMut(Handover) -> Result<Option<Value>>,
    ) -> Result<Option<Value>> {
        let loader = caller.resolver.loader();
        // Finding it loads it, once for all forks.
        self.provider(PluginKind::Action, name, false, loader)?;
        let mut exchange = Exchange::new(self, PluginKind::Action, name, loader).on_behalf_of(caller);
        exchange.file_modules = Some(file_modules);
        exchange.run_unless_host_needed("action", &[args.clone().into(), check_mode.into()])
    }

    /// Runs a plugin that has met an unknown value again, with holes, and writes nothing.
    /// Gives the arguments of the `copy` that it would call, in which `content` is a draft.
    pub fn draft_action(&self, name: &str, args: &Map, caller: PluginCaller) -> Map {
        let mut handed = None;
        let mut note = |handover: Handover| {
            handed = Some(handover.args).filter(|args| args.contains_key("content"));
            Ok(None)
        };
        let mut exchange =
            Exchange::new(self, PluginKind::Action, name, caller.resolver.loader()).on_behalf_of(caller);
        exchange.file_modules = Some(&mut note);
        exchange.wire.holes = Some(Holes::default());
        // With holes for values it may well fail, and the draft then says so.
        let _ = exchange.run_unless_host_needed("action", &[args.clone().into(), true.into()]);
        let holes = exchange.wire.holes.take().unwrap_or_default();
        let Some(mut copy) = handed else {
            let given = draft::expression(&args.clone().into());
            let remark = Pieces::not_drafted(spell![": what `", name, "` makes of ", given]);
            let content = Draft::Text(remark.then_text("\n").then(&holes.rendered)).marker();
            let dest = args.get_key_value("dest").map(|(key, dest)| (key.clone(), dest.clone()));
            return dest.into_iter().chain([("content".into(), content)]).collect();
        };
        for (key, value) in &mut copy {
            match value.to_text() {
                Ok(text) if key.as_str() == Some("content") => {
                    *value = Draft::Text(holes.restored(&draft::text(&text.into()))).marker()
                }
                Ok(text) if holes.occur_in(text.expose()) => {
                    *value = args.get(key).cloned().unwrap_or_default()
                }
                _ => {}
            }
        }
        copy
    }
}

/// Answers the plugin's call of a module.
pub fn hand_over(exchange: &mut Exchange, details: &[Value]) -> Result<Value> {
    let [module, args, variables, is_made] = details else { return Err(garbled()) };
    let mut args = Map::clone(&*args.expect_dict()?.entries()?);
    if let Some(content) = args.get_mut("content")
        && let Some(text) = content.as_object::<Bytes>().and_then(|bytes| str::from_utf8(&bytes.0).ok())
    {
        *content = text.into();
    }
    // Only the file holds what the plugin made. Its path and mode are the task's own.
    if let Some(content) = args.get_mut("content").filter(|_| exchange.wire.decoy.is_none()) {
        *content = exchange.marked_by_rehearsal(content.clone(), |again| {
            content_of_rehearsal(again, &exchange.module_results)
        })?;
    }
    let handover = Handover {
        module: module.expose_text()?,
        args,
        variables: Map::clone(&*exchange.marked(variables.clone())?.expect_dict()?.entries()?),
        is_made: is_made.truthy()?,
    };
    let result = Value::from(exchange.file_modules.as_mut().ok_or_else(garbled)?(handover)?);
    exchange.module_results.push(result.clone());
    Ok(result)
}

/// Runs the plugin up to the call that follows those which gave `results`, and writes nothing.
fn content_of_rehearsal(again: Exchange, results: &[Value]) -> Result<Value> {
    let (mut results, mut content) = (results.iter().cloned(), None);
    let mut replay = |mut handover: Handover| {
        content = handover.args.swap_remove("content");
        Ok(results.next())
    };
    let mut replaying = again.afresh();
    replaying.wire.decoy = again.wire.decoy;
    replaying.file_modules = Some(&mut replay);
    replaying.repeat()?;
    content.ok_or_else(garbled)
}

//! Vars plugins, which give groups and hosts more variables.

use std::path::Path;
use std::sync::Arc;

use super::exchange::Exchange;
use super::wire::parts;
use super::{Plugins, path_text};
use crate::data::node::{Entry, Kind, Node};
use crate::diagnostic::source::{SourceFile, Span};
use crate::diagnostic::{Code, Diagnostic};
use crate::input::loader::{Loader, variables};
use crate::inventory::{Entity, PluginVars, VarsPlugins};
use crate::jinja::plugin::{PluginKind, place_warnings};
use crate::secrets::signs;
use crate::value::secret::Secrecy;
use crate::value::{Cause, Error, Result, Value};

impl Plugins {
    /// The files of the project's, and the names of those that `vars_plugins_enabled` adds.
    fn vars_plugin_names(&self) -> Vec<String> {
        let directories = self.directories.read();
        let files = directories.vars_plugins().into_iter().map(|file| file.display().to_string());
        files.chain(self.config.other_vars_plugins.iter().cloned()).collect()
    }
}

impl VarsPlugins for Plugins {
    fn count(&self) -> usize {
        self.vars_plugin_names().len()
    }

    fn run(
        &self,
        dir: &Path,
        groups: &[Entity],
        hosts: &[Entity],
        loader: &Loader,
    ) -> Result<Vec<PluginVars>> {
        let names = self.vars_plugin_names();
        let is_store = |name: &&String| signs::is_secret_store(name.rsplit('/').next().unwrap_or_default());
        let store = names.iter().find(is_store);
        if let Some(name) = store.filter(|name| !self.may_run() && name.contains("sops")) {
            let refusal =
                Diagnostic::error(Code::Vault, format!("the vars plugin {name} needs --plugins and a key"));
            return Err(Error::with_cause(
                Cause::Refused,
                refusal.help("or do without both: --sealed-vaults"),
            ));
        }
        if !self.may_run() {
            return Err(Error::unsupported(format_args!("without --plugins, the vars plugin {}", names[0]))
                .amend(|it| it.note("Ansible would run it, and it could define any variable"))
                .help("pass --plugins to run it"));
        }
        // One answer holds the variables of all the plugins, so all are secret if any may be.
        let secrecy = store.map(|_| Secrecy::CERTAIN.outside());
        let label = if let [only] = &names[..] { only } else { "<vars plugins>" };
        let origin = SourceFile::with_secrecy(label, "", secrecy).whole();
        if store.is_some() {
            ["group_vars", "host_vars"]
                .iter()
                .try_for_each(|it| loader.sealed.note_sops_files(&dir.join(it), 0))?;
        }
        let describe = |entity: &Entity| {
            let vars = Value::dict(entity.vars.iter().map(|(name, node)| (name.clone(), node.unexpanded())));
            Value::list([
                entity.name.clone().into(),
                entity.is_asked.into(),
                vars,
                Value::list(entity.parents.clone()),
            ])
        };
        let arguments = [
            path_text(dir),
            Value::list(groups.iter().map(describe)),
            Value::list(hosts.iter().map(describe)),
        ];
        let mut exchange = Exchange::new(self, PluginKind::Vars, "vars", loader);
        let answer = exchange.run("vars", &arguments);
        place_warnings(loader, || origin.clone());
        let failed =
            |it: Diagnostic| Diagnostic { message: format!("a vars plugin failed: {}", it.message), ..it };
        let answer = answer
            .and_then(|it| it.iterate())
            .map_err(|error| if error.is_final() { error } else { error.amend(failed) })?;
        let vars = |value: &Value| {
            let node = node(value, &exchange, &origin)?;
            loader.conceal(&node);
            variables(&node)
        };
        let of_entity = |found: &Value| {
            let [early, late, under, over] = parts(found)?;
            let mut at_inventory_stage = vars(&early)?;
            self.config.hash_behaviour.combine(&mut at_inventory_stage, &vars(&late)?);
            Ok(PluginVars {
                at_inventory_stage: Ok(Arc::new(at_inventory_stage)),
                under_files: Ok(Arc::new(vars(&under)?)),
                over_files: Ok(Arc::new(vars(&over)?)),
            })
        };
        answer.iter().map(of_entity).collect()
    }
}

fn node(value: &Value, exchange: &Exchange, span: &Span) -> Result<Arc<Node>> {
    let kind = match value {
        Value::Str(text) if exchange.wire.templates.contains(text.expose()) => {
            return Ok(Node::text(text.expose(), span.clone()));
        }
        Value::List(list) => {
            Kind::List(list.items().iter().map(|item| node(item, exchange, span)).collect::<Result<_>>()?)
        }
        Value::Dict(dict) => {
            let entries = dict.entries()?;
            let entry = |(key, item): (&Value, &Value)| {
                Ok(Entry { key: key.clone(), key_span: span.clone(), value: node(item, exchange, span)? })
            };
            Kind::Map(entries.iter().map(entry).collect::<Result<_>>()?)
        }
        other => Kind::Final(other.clone()),
    };
    Ok(Node::new(kind, span.clone()))
}

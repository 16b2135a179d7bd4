//! Lets a project's plugin answer to the name of a filter, test or lookup.

use super::context::Caller;
use crate::input::{files, sealed};
use crate::jinja::Role;
use crate::jinja::library::{Args, lookups};
use crate::jinja::plugin::{PluginCaller, PluginKind, Provider, RUN_PLUGINS};
use crate::jinja::tree::Callee;
use crate::secrets::signs;
use crate::value::{Error, Result, Value};

impl Role {
    fn kind(self) -> PluginKind {
        match self {
            Self::Filter => PluginKind::Filter,
            Self::Test => PluginKind::Test,
        }
    }
}

impl Caller<'_> {
    pub(super) fn provider(self, role: Role, callee: &Callee) -> Result<Provider> {
        if self.0.engine().dialect.openshift && crate::jinja::library::replaces_plugin(&callee.name) {
            return Ok(Provider::Native);
        }
        self.0.plugins().provider(role.kind(), &callee.name, callee.function.is_some(), self.0.loader())
    }

    /// For a filter or test that is not ours.
    pub(super) fn apply_provided(
        self,
        provider: &Provider,
        role: Role,
        name: &str,
        input: &Value,
        mut args: Args,
    ) -> Result<Value> {
        match provider {
            Provider::Renamed(target) => self.apply_by_name(role, target, input, args),
            Provider::Python => {
                args.positional.insert(0, input.clone());
                self.outcome(self.call_plugin(role.kind(), name, args), || {
                    format!("the {} `{name}` failed", role.name())
                })
            }
            _ => Err(provider.explain(role.missing(name, self.0.engine().dialect))),
        }
    }

    /// `None` if our own lookup of that name answers.
    pub(super) fn provided_lookup(self, name: &str, args: &Args) -> Result<Option<Vec<Value>>> {
        let (is_native, sealed) = (lookups::lookup(name).is_some(), &self.0.loader().sealed);
        if sealed.is_on && !is_native && signs::is_secret_store(name) {
            // The terms of sops are files.
            let terms = args.positional.iter().filter_map(Value::as_str).filter(|_| name.contains("sops"));
            for path in terms.filter_map(|term| lookups::find_file(&self.0.search_path(), "files", term)) {
                sealed.note_file(&path, &files::read(&path)?);
            }
            return Err(sealed::hole(&format!("lookup('{name}')")));
        }
        match self.0.plugins().provider(PluginKind::Lookup, name, is_native, self.0.loader())? {
            Provider::Native if is_native => Ok(None),
            Provider::Renamed(target) => super::lookup_terms(self.0, &target, args.clone()).map(Some),
            Provider::Python => {
                Ok(Some(self.call_plugin(PluginKind::Lookup, name, args.clone())?.iterate()?.to_vec()))
            }
            other => {
                Err(other.explain(Error::unsupported(format_args!("the lookup `{name}`")).help(RUN_PLUGINS)))
            }
        }
    }

    fn call_plugin(self, kind: PluginKind, name: &str, args: Args) -> Result<Value> {
        let value =
            self.0.plugins().call(kind, name, args, PluginCaller { resolver: self.0, context: &self })?;
        value.defined().cloned()
    }
}

//! Calls filters, tests and lookups, and answers what they ask in return.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{access, globals, spend_on};
use crate::input::ansible_cfg::Config;
use crate::input::ansible_version::Behaviour;
use crate::input::loader::Loader;
use crate::jinja::joining::{TEXT_FILTERS, Verbatim, as_ordinary_text};
use crate::jinja::library::{Args, Context, lookups};
use crate::jinja::plugin::{PluginKind, Provider};
use crate::jinja::tree::Callee;
use crate::jinja::{Resolver, Role, Syntax};
use crate::value::secret::{MarkedText, observed};
use crate::value::{Cause, Error, Map, Result, Value, budget};

#[derive(Clone, Copy)]
pub struct Caller<'a>(pub &'a dyn Resolver);

/// The marker that a call's arguments make its result. A real fault outranks an unknown value.
pub fn first_marker<'v>(values: impl Iterator<Item = &'v Value>) -> Option<Value> {
    let mut markers = values.filter_map(|value| value.defined().err());
    let first = markers.next()?;
    Some(if first.is_unknown() {
        Error::join(std::iter::once(first).chain(markers)).into()
    } else {
        first.into()
    })
}

/// A call's failure is its value, as in Ansible, and counts only if that is used. Refusals cannot wait.
fn deferred(result: Result<Value>, what: impl FnOnce() -> String) -> Result<Value> {
    match result {
        Ok(value) => spend_on(value),
        Err(error) if error.is_final() => Err(error),
        Err(error) if matches!(error.cause(), Cause::Failed) && error.diagnostic().span.is_none() => {
            let prefix = what();
            Ok(error
                .amend(|it| crate::diagnostic::Diagnostic {
                    message: format!("{prefix}: {}", it.message),
                    ..it
                })
                .into())
        }
        Err(error) => Ok(error.into()),
    }
}

/// Ansible makes a list of a range that a filter or method returns.
pub fn listed(value: Value) -> Result<Value> {
    if value.as_object::<globals::Range>().is_some() { value.iterate().map(Value::from) } else { Ok(value) }
}

/// The items of `with_<name>`.
pub fn lookup_terms(resolver: &dyn Resolver, name: &str, args: Args) -> Result<Vec<Value>> {
    if let Some(found) = Caller(resolver).provided_lookup(name, &args)? {
        return Ok(found);
    }
    let lookup =
        lookups::lookup(name).ok_or_else(|| Error::unsupported(format_args!("the lookup `{name}`")))?;
    Caller(resolver).marking_lookup(name, &args, |args| lookup(&Caller(resolver), args))
}

/// What a test of a value's type says of an undefined value, where it may be asked.
fn verdict_on_undefined(test: &str) -> Option<bool> {
    match test {
        "boolean" | "false" | "float" | "integer" | "mapping" | "none" | "number" | "sameas" | "sequence"
        | "string" | "true" | "isnan" | "nan" | "vault_encrypted" => Some(false),
        "callable" | "escaped" => Some(true),
        _ => None,
    }
}

/// The filters that never look at an undefined value, but hand it on.
const HAND_ON: [&str; 4] = ["attr", "from_yaml", "from_yaml_all", "shuffle"];

impl Caller<'_> {
    /// The result of a call that `marker` spoils: the marker, unless the release fails there and then.
    pub fn failure(self, marker: Value) -> Result<Value> {
        match marker {
            Value::Marker(error) if !error.is_unknown() && self.has(Behaviour::ImmediateFailures) => {
                Err(error)
            }
            _ => Ok(marker),
        }
    }

    /// The value of a call. `what` begins the message if it failed.
    pub fn outcome(self, result: Result<Value>, what: impl FnOnce() -> String) -> Result<Value> {
        let has_failed = result.is_err();
        let value = deferred(result, what)?;
        if has_failed { self.failure(value) } else { Ok(value) }
    }

    pub fn apply(self, role: Role, callee: &Callee, input: &Value, args: Args) -> Result<Value> {
        match self.provider(role, callee)? {
            Provider::Native => {}
            provider => return self.apply_provided(&provider, role, &callee.name, input, args),
        }
        let Some(function) = callee.function else {
            // Whatever a collection's plugin does, it makes nothing known of an unknown value.
            let is_moot = callee.name.contains('.') && input.defined().is_err_and(|it| it.is_unknown());
            return if is_moot {
                Ok(input.clone())
            } else {
                Err(role.missing(&callee.name, self.0.engine().dialect))
            };
        };
        let name = || callee.name.rsplit('.').next().unwrap_or_default();
        if !function.accepts_markers
            && let Some(marker) = first_marker(std::iter::once(input).chain(args.values()))
        {
            if role == Role::Test
                && self.has(Behaviour::TypeTestsTakeUndefined)
                && input.defined().is_err_and(|error| error.is_undefined())
                && let Some(verdict) = verdict_on_undefined(name())
            {
                return Ok(verdict.into());
            }
            if name() == "items"
                && self.has(Behaviour::UnwrappedContainers)
                && input.defined().is_err_and(|it| it.is_undefined())
            {
                return Ok(Vec::new().into());
            }
            return if HAND_ON.contains(&name()) { Ok(marker) } else { self.failure(marker) };
        }
        if role == Role::Test && input.as_object::<globals::Blank>().is_some() {
            match name() {
                "defined" => return Ok(false.into()),
                "undefined" => return Ok(true.into()),
                _ => {}
            }
        }
        budget::spend(200)?;
        let call = |input: &Value, args| (function.call)(&self, input, args).and_then(listed);
        let result = self.marking(&callee.name, input, args, call);
        let value = self.outcome(result, || format!("the {} `{}` failed", role.name(), callee.name))?;
        // Ansible knows these filters by their short names alone.
        if self.has(Behaviour::TextResults) && role == Role::Filter && TEXT_FILTERS.contains(&&*callee.name) {
            return Ok(Verbatim::protect(
                if value.as_str().is_some() { as_ordinary_text(value)? } else { value },
                self.config().jinja2_native,
            ));
        }
        Ok(value)
    }

    pub(super) fn apply_by_name(self, role: Role, name: &str, input: &Value, args: Args) -> Result<Value> {
        let callee = Callee { name: name.into(), function: self.0.engine().dialect.function(role, name) };
        self.apply(role, &callee, input, args)
    }

    /// `lookup`, or `query` if `as_list`.
    pub fn lookup(self, mut args: Args, as_list: bool) -> Result<Value> {
        if args.positional.is_empty() {
            return Err(Error::new("a lookup needs its name"));
        }
        let name = args.positional.remove(0);
        let name = name.as_str().ok_or_else(|| name.mismatch("a lookup's name"))?;
        let as_list = args.take_keyword("wantlist").map_or(Ok(false), |it| it.truthy())? || as_list;
        let errors = args.take_keyword("errors").unwrap_or_default();
        budget::spend(200)?;
        let found = match lookup_terms(self.0, name, args) {
            Err(error)
                if matches!(error.cause(), Cause::Failed)
                    && matches!(errors.as_str(), Some("ignore" | "warn")) =>
            {
                return Ok(if as_list { Vec::new().into() } else { Value::None });
            }
            Err(error) => return self.outcome(Err(error), || format!("the lookup `{name}` failed")),
            Ok(found) => found,
        };
        if let Some(marker) = first_marker(found.iter()) {
            self.failure(marker)?;
        }
        if as_list || found.is_empty() {
            return Ok(found.into());
        }
        Ok(match (&found[..], found.iter().map(Value::as_str).collect::<Option<Vec<_>>>()) {
            ([only], _) => only.clone(),
            (_, Some(_)) => {
                let comma = Value::from(",");
                MarkedText::concat(found.iter().flat_map(|text| [&comma, text]).skip(1))?.into()
            }
            _ => {
                first_marker(found.iter().filter(|it| it.as_str().is_none()).take(1)).unwrap_or(found.into())
            }
        })
    }
}

impl Context for Caller<'_> {
    fn apply_filter(&self, name: &str, input: &Value, args: Args) -> Result<Value> {
        self.apply_by_name(Role::Filter, name, input, args)
    }

    fn apply_test(&self, name: &str, input: &Value, args: Args) -> Result<Value> {
        self.apply_by_name(Role::Test, name, input, args)
    }

    fn item(&self, value: &Value, key: &Value) -> Result<Value> {
        let found = access::member(value, key, false, self.config().behaviours)?;
        Ok(found.unwrap_or_else(|| access::undefined_member(value, key, &Vec::new(), None)))
    }

    fn attribute(&self, value: &Value, name: &str) -> Result<Value> {
        let found = access::attribute(value, &name.into(), self.config().behaviours);
        Ok(found.unwrap_or_else(|| access::undefined_member(value, &name.into(), &Vec::new(), None)))
    }

    fn variable(&self, name: &str) -> Value {
        let name = name.into();
        observed(|| self.0.variable(&name), Option::clone)
            .unwrap_or_else(|| access::undefined_variable(&name))
    }

    fn variables_read(&self) -> Vec<Value> {
        self.0.variables_read()
    }

    fn variable_names(&self, prefix: &str) -> Vec<Arc<str>> {
        self.0.variable_names(prefix)
    }

    fn hosts_matching(&self, pattern: &str) -> Result<Vec<Arc<str>>> {
        self.0.hosts_matching(pattern)
    }

    fn search_path(&self) -> Vec<PathBuf> {
        self.0.search_path()
    }

    fn render_file(&self, path: &Path, variables: &Map, options: &Map) -> Result<Value> {
        let mut syntax = Syntax::default();
        for (name, value) in options {
            syntax.set(&name.expose_text()?, value)?;
        }
        syntax.convert_data = options.get("convert_data").map_or(Ok(true), Value::truthy)?;
        let value = observed(|| self.0.render_file(path, variables, &syntax), |value| value.clone().ok())?;
        let is_native = self.config().jinja2_native;
        if self.has(Behaviour::TextResults) && (is_native || !syntax.convert_data) {
            return Ok(Verbatim::protect(value.to_text()?.into(), is_native));
        }
        Ok(value)
    }

    fn evaluate(&self, expression: &str, variables: &Map) -> Result<Value> {
        self.0.evaluate(expression, variables)
    }

    fn environment_variable(&self, name: &str) -> Option<String> {
        self.0.environment_variable(name)
    }

    fn mark_volatile(&self) {
        self.0.mark_volatile();
    }

    fn has_plugin(&self, kind: PluginKind, name: &str) -> Result<Option<bool>> {
        self.0.plugins().provider(kind, name, false, self.0.loader()).map(|provider| provider.exists())
    }

    fn is_observed(&self) -> bool {
        self.0.engine().observer.is_some()
    }

    fn allows_unknown(&self) -> bool {
        self.0.engine().dialect.allow_unknown
    }

    fn is_openshift(&self) -> bool {
        self.0.engine().dialect.openshift
    }

    fn loader(&self) -> &Loader {
        self.0.loader()
    }

    fn config(&self) -> &Config {
        self.0.config()
    }
}

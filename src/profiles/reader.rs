//! Reads one host's variables as typed settings. A bad one is reported at its definition, and
//! then counts as unset, so that one run finds every fault.

use std::cell::RefCell;
use std::net::IpAddr;
use std::sync::Arc;

use crate::consumers::no_proxy;
use crate::data::node::Node;
use crate::diagnostic::source::{SourceFile, Span};
use crate::diagnostic::{Code, Diagnostic, Severity};
use crate::inventory::HostId;
use crate::value::secret::Secrecy;
use crate::value::{Error, Input, Value, boolean_word};
use crate::vars::{Layer, Scope, Stack, VarStore};

/// A value, and the variable it came from.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Setting<T> {
    pub value: T,
    pub variable: &'static str,
    /// `None` for the variable's default.
    pub span: Option<Span>,
}

impl<T> Setting<T> {
    pub fn default_of(variable: &'static str, value: T) -> Self {
        Self { value, variable, span: None }
    }

    pub fn with<U>(&self, value: U) -> Setting<U> {
        Setting { value, variable: self.variable, span: self.span.clone() }
    }

    /// Its place is named but not quoted. The source may spell a secret with escapes, and it would
    /// not be recognised there.
    pub fn concealed(self) -> Self {
        let conceal = |span: Span| {
            SourceFile::with_secrecy(span.file().path(), span.file().text(), Some(Secrecy::CERTAIN))
                .span(span.range().start, span.range().end)
        };
        Self { span: self.span.map(conceal), ..self }
    }

    /// `message` goes on from the variable's name.
    pub fn error(&self, code: Code, message: impl std::fmt::Display) -> Diagnostic {
        let message = format!("`{}` {message}", self.variable);
        Diagnostic { span: self.span.clone(), ..Diagnostic::error(code, message) }
    }

    pub fn warning(&self, code: Code, message: impl std::fmt::Display) -> Diagnostic {
        Diagnostic { severity: Severity::Warning, ..self.error(code, message) }
    }
}

/// Why a value cannot be used: the rest of a sentence that starts with the variable's name.
pub type Parsed<T> = Result<T, String>;

#[derive(Default)]
pub struct Findings {
    pub diagnostics: Vec<Diagnostic>,
    /// Lines that were not written, each with what it would take.
    pub left_out: Vec<&'static str>,
    /// The secret parts of what was read.
    pub secrets: Vec<(String, Secrecy)>,
}

pub struct Reader<'a> {
    pub var_store: &'a VarStore,
    pub host: HostId,
    scope: Scope,
    /// With the installer's role defaults, which the inventory's values may refer to.
    with_defaults: Scope,
    findings: RefCell<Findings>,
}

impl<'a> Reader<'a> {
    pub fn new(var_store: &'a Arc<VarStore>, host: HostId, role_defaults: Option<&Arc<Layer>>) -> Self {
        let scope = Scope::new(var_store, host, &Stack::default());
        let with_defaults = role_defaults.map_or_else(|| scope.clone(), |layer| scope.with(layer.clone()));
        Self { var_store, host, scope, with_defaults, findings: RefCell::default() }
    }

    pub fn into_findings(self) -> Findings {
        self.findings.into_inner()
    }

    pub fn inventory_name(&self) -> &'a Arc<str> {
        self.var_store.inventory().host_name(self.host)
    }

    /// The inventory name, and where it is written.
    pub fn own_name(&self) -> Setting<Arc<str>> {
        let span = self.var_store.inventory().host_span(self.host).cloned();
        Setting { value: self.inventory_name().clone(), variable: "inventory_hostname", span }
    }

    pub fn report(&self, diagnostic: Diagnostic) {
        self.findings
            .borrow_mut()
            .diagnostics
            .push(Diagnostic { hosts: vec![self.inventory_name().clone()], ..diagnostic });
    }

    pub fn leave_out(&self, line: &'static str) {
        self.findings.borrow_mut().left_out.push(line);
    }

    pub fn is_defined(&self, variable: &str) -> bool {
        self.scope.definition(variable).is_some()
    }

    /// Null and the empty string count as unset.
    pub fn raw(&self, variable: &'static str) -> Option<Setting<Value>> {
        let definition = self.scope.definition(variable);
        let scope = if definition.is_some() { &self.with_defaults } else { &self.scope };
        let value = scope
            .variable(variable)
            .map_err(|error| scope.describe(&error).into_iter().for_each(|it| self.report(it)))
            .ok()??;
        value.each_secret(&mut |part, secrecy| {
            self.findings.borrow_mut().secrets.push((part.into(), secrecy))
        });
        let is_unset = matches!(value, Value::None | Value::Omit) || value.as_str() == Some("");
        (!is_unset).then(|| Setting { value, variable, span: definition.map(|node| node.span.clone()) })
    }

    /// A value that is passed on unchecked, so a fault in it fails only what reads it. Null if it is unset.
    pub fn passed(&self, variable: &str) -> Value {
        self.passed_through(variable, "")
    }

    /// As [`Reader::passed`], with `expression` in the variable's place unless that is empty.
    pub fn passed_through(&self, variable: &str, expression: &str) -> Value {
        let Some(definition) = self.scope.definition(variable) else { return Value::None };
        let value = match expression {
            "" => self.with_defaults.variable(variable).map(Value::from),
            _ => self.with_defaults.evaluate(&Node::text(expression, definition.span.clone())),
        };
        match value {
            Ok(value) if matches!(value, Value::Omit) || value.as_str() == Some("") => Value::None,
            Ok(value) => value,
            // By the time the installer reads it, a role or a task may have defined what is missing.
            Err(error) if error.is_undefined() => {
                unknown(format!("`{variable}`, which reads a later variable"))
            }
            Err(error) => error.into(),
        }
    }

    /// Stands for a value that only the gathered fact `name` could give.
    pub fn unknown_fact(&self, name: &str) -> Value {
        Error::unknown(vec![Input::Fact { host: Some(self.inventory_name().clone()), name: name.into() }])
            .into()
    }

    /// The first of `variables` that is set, or else the last.
    pub fn first_set(&self, variables: &[&'static str]) -> &'static str {
        let set = variables.iter().find(|variable| self.raw(variable).is_some());
        set.or(variables.last()).copied().unwrap_or_default()
    }

    pub fn parsed<T>(
        &self,
        variable: &'static str,
        parse: impl FnOnce(&Value) -> Parsed<T>,
    ) -> Option<Setting<T>> {
        let raw = self.raw(variable)?;
        let value =
            parse(&raw.value).map_err(|fault| self.report(raw.error(Code::InvalidSetting, fault))).ok()?;
        Some(raw.with(value))
    }

    pub fn value<T>(&self, variable: &'static str, parse: impl FnOnce(&Value) -> Parsed<T>) -> Option<T> {
        self.parsed(variable, parse).map(|setting| setting.value)
    }

    pub fn switch(&self, variable: &'static str, default: bool) -> bool {
        self.value(variable, switch).unwrap_or(default)
    }

    /// A key of a mapping, such as a gathered `ansible_default_ipv4`.
    pub fn field(&self, variable: &'static str, key: &str) -> Option<Setting<Value>> {
        let mapping = self.raw(variable)?;
        mapping.value.as_dict()?.get_str(key).map(|value| mapping.with(value))
    }

    /// The address of the default route in `gathered`, else the one that Ansible connects to.
    pub fn fallback_address(&self, gathered: &'static str) -> Option<Setting<IpAddr>> {
        let parse = |text: Setting<Value>| address(&text.value).ok().map(|address| text.with(address));
        let from_name = || Some(self.own_name().with(self.inventory_name().parse().ok()?));
        (self.field(gathered, "address").and_then(parse))
            .or_else(|| self.raw(self.first_set(&["ansible_ssh_host", "ansible_host"])).and_then(parse))
            .or_else(from_name)
    }

    /// Warns if this host sets a value of its own where the whole cluster takes the first master's.
    pub fn expect_shared<T: PartialEq + std::fmt::Display>(
        &self,
        own: Option<Setting<T>>,
        shared: &Setting<T>,
    ) {
        if let Some(own) = own.filter(|own| own.value != shared.value) {
            let message = format!("is {} here, but the first master's {} is used", own.value, shared.value);
            let warning = own.warning(Code::DiffersFromFirstMaster, message);
            self.report(match &shared.span {
                Some(span) => warning.related(span, "the first master's value"),
                None => warning.note(format!("the first master does not set `{}`", shared.variable)),
            });
        }
    }
}

/// Stands for a value that no input of ours could give.
pub fn unknown(what: impl Into<Arc<str>>) -> Value {
    Error::unknown(vec![Input::Volatile { what: what.into() }]).into()
}

/// A scalar as Ansible prints it.
pub fn text(value: &Value) -> Parsed<Arc<str>> {
    let text = match value {
        Value::List(_) | Value::Tuple(_) | Value::Dict(_) => None,
        _ => value.expose_text().ok(),
    };
    let text = text.ok_or_else(|| format!("must be text, not a {}", value.type_name()))?;
    // systemd refuses a whole file for one of Unicode's noncharacters.
    let is_noncharacter = |code: u32| (0xFDD0..=0xFDEF).contains(&code) || code & 0xFFFE == 0xFFFE;
    match text.chars().find(|&each| each.is_control() || is_noncharacter(each.into())) {
        Some(found) => Err(format!("holds the control character U+{:04X}", u32::from(found))),
        None => Ok(text),
    }
}

/// Text that is safe in a path, a list or a command line: a host name, a tag, a number.
pub fn word(value: &Value) -> Parsed<Arc<str>> {
    let word = text(value)?;
    let word = word.trim();
    match word.chars().find(|&each| !each.is_alphanumeric() && !"-_.:@+".contains(each)) {
        Some(found) => Err(format!("cannot hold {found:?}")),
        None if word.is_empty() => Err("is blank".into()),
        None => Ok(word.into()),
    }
}

/// What Ansible takes for a boolean. Anything else is an error, never false.
pub fn switch(value: &Value) -> Parsed<bool> {
    let text = text(value).map_err(|_| format!("must be true or false, not a {}", value.type_name()))?;
    boolean_word(&text).ok_or_else(|| format!("must be true or false, not {text:?}"))
}

pub fn number(value: &Value) -> Parsed<u32> {
    let text = text(value)?;
    text.trim().parse().map_err(|_| format!("must be a whole number, not {text:?}"))
}

pub fn address(value: &Value) -> Parsed<IpAddr> {
    let text = text(value)?;
    text.trim().parse().map_err(|_| format!("must be an IP address, not {text:?}"))
}

/// A list or a comma string. Entries are trimmed, and empty ones dropped.
pub fn entries(value: &Value) -> Parsed<Vec<Arc<str>>> {
    let items = value.as_sequence().unwrap_or_else(|| Arc::new(vec![value.clone()]));
    let mut entries = Vec::new();
    for item in items.iter().filter(|item| !item.is_none()) {
        let joined = match item {
            Value::Str(joined) => joined.clone().expose_shared(),
            Value::Int(_) => text(item)?,
            _ => {
                return Err(format!(
                    "must be a list of strings or a comma string, but holds a {}",
                    item.type_name()
                ));
            }
        };
        for entry in no_proxy::entries(&joined) {
            entries.push(text(&entry.into())?);
        }
    }
    Ok(entries)
}

/// The entries of a mapping whose keys are text.
pub fn mapping(value: &Value) -> Parsed<Vec<(Arc<str>, Value)>> {
    let entries = value.as_dict().and_then(|dict| dict.entries().ok());
    let entries = entries.ok_or_else(|| format!("must be a mapping, not a {}", value.type_name()))?;
    entries.iter().map(|(key, value)| Ok((text(key)?, value.clone()))).collect()
}

//! What reading a variable did before 2.19 rewrote templating.

use std::sync::Arc;

use super::evaluate::Evaluator;
use super::layer::Level;
use super::resolve::{Definition, GATHERED};
use crate::data::node::{Entry, Kind, Node, is_template};
use crate::diagnostic::Diagnostic;
use crate::diagnostic::source::Span;
use crate::input::ansible_version::Behaviour;
use crate::jinja::{Finish, Form, Joining, OMIT_TEXT, Resolver, Syntax, finish};
use crate::value::{Cause, Dict, Error, List, Map, Result, Value, check_depth};

impl Evaluator {
    pub(super) fn has(&self, behaviour: Behaviour) -> bool {
        self.config().behaviours.has(behaviour)
    }

    pub(super) fn choose_joining(&self, form: Form, syntax: &Syntax) -> Joining {
        if !self.has(Behaviour::TextResults) || matches!(form, Form::Expression | Form::Condition) {
            return Joining::Typed;
        }
        if form == Form::File && !(self.is_in_lookup() && syntax.convert_data) {
            return Joining::Text;
        }
        // A template file and the variables that it reads ignore the setting.
        if self.config().jinja2_native && !self.is_in_template() {
            Joining::Native
        } else {
            Joining::Evaluated
        }
    }

    /// `"{{ name }}"` keeps the type of a number, a boolean or `None` that is written as one.
    pub(super) fn bare_scalar(&self, template: &str) -> Option<Value> {
        let name =
            template.strip_suffix('\n').unwrap_or(template).strip_prefix("{{")?.strip_suffix("}}")?.trim();
        if !name.chars().all(|each| each.is_alphanumeric() || each == '_') {
            return None;
        }
        let name = name.into();
        match self.read(&name) {
            Definition::Value(value) if value.is_none() || value.is_number() => self.variable(&name),
            _ => None,
        }
    }

    /// A list or dict with every template in it expanded, or the fault of the first that fails.
    pub(super) fn whole_container(&self, node: &Arc<Node>, name: &Arc<str>) -> Value {
        self.memoized(node, Form::Inline, || {
            let value = self.value(node, Some(name));
            first_fault(&value, 0).map_or_else(Value::from, |()| value)
        })
    }

    /// An entry of `vars`.
    pub(super) fn unexpanded_variable(&self, name: &Arc<str>) -> Option<Value> {
        fn written(evaluator: &Evaluator, node: &Arc<Node>) -> Value {
            match &node.kind {
                Kind::Vault(_) => evaluator.value(node, None),
                Kind::List(items) => Value::list(items.iter().map(|item| written(evaluator, item))),
                Kind::Map(entries) => {
                    Value::dict(entries.iter().map(|it| (it.key.clone(), written(evaluator, &it.value))))
                }
                Kind::Template(_) | Kind::Final(_) => node.unexpanded(),
            }
        }
        match self.resolve(name) {
            Definition::Node(node) => Some(written(self, &node)),
            _ => self.variable(name),
        }
    }

    /// An entry of `hostvars[host]`, in which each template stands alone.
    pub(super) fn variable_for_another_host(&self, name: &Arc<str>) -> Option<Value> {
        let Definition::Node(_) = self.resolve(name) else { return self.variable(name) };
        let value = self.variable_as(name, false)?;
        Some(refuse_undefined(&value, 0).unwrap_or_else(Value::from))
    }

    /// Ansible calls text unsafe if a lookup, a host or `!unsafe` had any part in it, and leaves that alone.
    pub(super) fn with_templates_again(&self, source: &Arc<Node>, value: Value) -> Arc<Node> {
        let has_braces = |value: &Value| any_text(value, &is_template, 0);
        let looks_up = |node: &Node| {
            any_text(
                &node.unexpanded(),
                &|text| ["lookup(", "query(", "q("].iter().any(|call| text.contains(call)),
                0,
            )
        };
        if !has_braces(&value) || looks_up(source) {
            return Node::computed(value, &source.span);
        }
        let fresh = self.derive(|_| ());
        let _ = finish(&fresh.value(source, None), Finish::KeepUnknown);
        let may_be_unsafe = fresh.all_reads().iter().any(|(name, definition)| match definition {
            Definition::Value(value) => has_braces(value) || self.is_from_host(name),
            Definition::Node(node) => looks_up(node),
            Definition::Hostvars(..) | Definition::Facts | Definition::Vars => true,
            Definition::Absent | Definition::Volatile => false,
        });
        if may_be_unsafe { Node::computed(value, &source.span) } else { trusted(value, &source.span) }
    }

    /// Whether some variable that was read holds this very text, so that it was written rather than built.
    pub(super) fn has_read_text(&self, text: &str) -> bool {
        let holds = |value: &Value| any_text(value, &|own| own == text, 0);
        self.all_reads().iter().any(|(_, definition)| match definition {
            Definition::Value(value) => holds(value),
            Definition::Node(node) => holds(&node.unexpanded()),
            Definition::Hostvars(..) | Definition::Vars => true,
            Definition::Absent | Definition::Facts | Definition::Volatile => false,
        })
    }

    fn is_from_host(&self, name: &str) -> bool {
        let levels = [GATHERED, Level::SetFact.name()];
        self.sources(name).first().is_some_and(|source| levels.contains(&source.level))
    }

    /// Text that is a variable's, or part of one, has the class that its source gave it.
    pub(super) fn text_class(&self, text: &str) -> &'static str {
        self.mark_volatile();
        let holds = |value: &Value| any_text(value, &|own| std::ptr::eq(own, text), 0);
        let Some((name, _)) = self.constants_read().into_iter().find(|(_, value)| holds(value)) else {
            return "str";
        };
        match self.sources(&name).first() {
            _ if self.is_from_host(&name) => "AnsibleUnsafeText",
            Some(source) if source.level == Level::Magic.name() => "str",
            Some(source) if is_yaml(source.node.span.file().path()) => "AnsibleUnicode",
            _ => "str",
        }
    }
}

fn is_yaml(path: &std::path::Path) -> bool {
    path.extension().is_some_and(|ending| ending == "yml" || ending == "yaml")
        || path.iter().any(|part| part == "group_vars" || part == "host_vars")
}

/// The elements of a list, or the values of a dict that is data.
fn elements(value: &Value) -> Result<Vec<Value>> {
    Ok(match value {
        Value::Dict(Dict::Lazy(lazy)) if lazy.is_view() => Vec::new(),
        Value::Dict(dict) => dict.entries()?.values().cloned().collect(),
        _ => value.as_sequence().map_or_else(Vec::new, |items| items.to_vec()),
    })
}

fn any_text(value: &Value, is_wanted: &dyn Fn(&str) -> bool, depth: usize) -> bool {
    let within =
        || elements(value).is_ok_and(|items| items.iter().any(|item| any_text(item, is_wanted, depth + 1)));
    value.as_str().map_or_else(|| check_depth(depth).is_ok() && within(), is_wanted)
}

/// Finished data as if the user had written it.
fn trusted(value: Value, span: &Span) -> Arc<Node> {
    let entry = |(key, item): (&Value, &Value)| Entry {
        key: key.clone(),
        key_span: span.clone(),
        value: trusted(item.clone(), span),
    };
    let kind = match (&value, value.as_str()) {
        (_, Some(text)) if is_template(text) => {
            Kind::Template(value.to_text().unwrap_or_else(|_| text.into()))
        }
        (Value::List(list), _) => {
            Kind::List(list.items().iter().map(|item| trusted(item.clone(), span)).collect())
        }
        (Value::Dict(Dict::Plain(map)), _) => Kind::Map(map.iter().map(entry).collect()),
        _ => Kind::Final(value),
    };
    Node::new(kind, span.clone())
}

/// What is unknown or refused spoils only its own place: Ansible would have a proper value there.
fn first_fault(value: &Value, depth: usize) -> Result<()> {
    check_depth(depth)?;
    match value {
        Value::Marker(error) if !error.is_unknown() && !error.is_final() => Err(error.clone()),
        // Anything else is a constant, or a template's result, which was checked when it was made.
        Value::List(List::Lazy(_)) | Value::Dict(Dict::Lazy(_)) => {
            elements(value)?.iter().try_for_each(|item| first_fault(item, depth + 1))
        }
        _ => Ok(()),
    }
}

/// Ansible hands on the template's own text, which `default` does not replace and no file should get.
fn refuse_undefined(value: &Value, depth: usize) -> Result<Value> {
    check_depth(depth)?;
    let within = |item: &Value| refuse_undefined(item, depth + 1);
    Ok(match value {
        Value::Marker(error) if error.is_undefined() => {
            let note = "before 2.19, `hostvars` gives such a template as it is written, braces and all";
            Error::with_cause(Cause::Refused, Diagnostic::clone(error.diagnostic()).note(note)).into()
        }
        Value::List(list @ List::Lazy(_)) => {
            list.items().iter().map(within).collect::<Result<Vec<_>>>()?.into()
        }
        Value::Dict(Dict::Lazy(lazy)) if !lazy.is_view() => lazy
            .entries()?
            .iter()
            .map(|(key, item)| Ok((key.clone(), within(item)?)))
            .collect::<Result<Map>>()?
            .into(),
        _ => value.clone(),
    })
}

/// A task's argument or keyword without the entries that are `omit`, which in a list stays text.
pub(super) fn without_omitted(value: Value) -> Value {
    fn inside(value: &Value) -> Option<Value> {
        let is_omit = |item: &Value| item.as_str() == Some(OMIT_TEXT);
        match value {
            Value::Dict(Dict::Plain(map)) => {
                let changed: Vec<_> = map.values().map(inside).collect();
                (changed.iter().any(Option::is_some) || map.values().any(is_omit)).then(|| {
                    let kept = map.iter().zip(changed).filter(|((_, item), _)| !is_omit(item));
                    Value::dict(
                        kept.map(|((key, item), new)| (key.clone(), new.unwrap_or_else(|| item.clone()))),
                    )
                })
            }
            Value::List(List::Plain(items)) if items.iter().any(|item| item.as_dict().is_some()) => {
                let of_dict = |item: &Value| item.as_dict().and_then(|_| inside(item));
                let changed: Vec<_> = items.iter().map(of_dict).collect();
                changed.iter().any(Option::is_some).then(|| {
                    Value::list(
                        items.iter().zip(changed).map(|(item, new)| new.unwrap_or_else(|| item.clone())),
                    )
                })
            }
            _ => None,
        }
    }
    if value.as_str() == Some(OMIT_TEXT) { Value::Omit } else { inside(&value).unwrap_or(value) }
}

//! Finds the templates and conditions in tasks and data, and parses each.

use super::asserted;
use super::snippet::Snippet;
use crate::data::node::{Kind, Node};
use crate::diagnostic::source::Span;
use crate::jinja::Syntax;
use crate::jinja::tree::Form;
use crate::playbook::{Keywords, Task};
use crate::value::Result;
use crate::vars::VarStore;

#[derive(Clone, Copy)]
pub struct Parser<'a>(pub &'a VarStore);

impl Parser<'_> {
    pub fn parse(self, text: &str, form: Form, syntax: &Syntax, origin: &Span) -> Result<Snippet> {
        Ok(Snippet::of(&*self.0.engine().parse(text, form, syntax, origin)?, origin))
    }

    pub fn condition(self, node: &Node) -> Option<Result<Snippet>> {
        let form = if node.constant().is_some() { Form::Condition } else { Form::Inline };
        Some(self.parse(
            node.as_str().filter(|it| !it.trim().is_empty())?,
            form,
            &Syntax::default(),
            &node.span,
        ))
    }

    pub fn templates(self, node: &Node) -> Vec<Result<Snippet>> {
        match &node.kind {
            _ if node.constant().is_some() => Vec::new(),
            Kind::Template(_) => vec![self.parse(
                node.as_str().unwrap_or_default(),
                Form::Inline,
                &Syntax::default(),
                &node.span,
            )],
            Kind::List(items) => items.iter().flat_map(|it| self.templates(it)).collect(),
            Kind::Map(entries) => entries.iter().flat_map(|it| self.templates(&it.value)).collect(),
            _ => Vec::new(),
        }
    }

    /// Without `vars`, which are definitions, and `name`, in which Ansible lets a fault pass.
    pub fn keywords(self, keywords: &Keywords) -> Vec<Result<Snippet>> {
        let Keywords {
            when,
            notify,
            delegate_to,
            run_once,
            ignore_errors,
            no_log,
            environment,
            connection,
            ..
        } = keywords;
        let single = [notify, delegate_to, run_once, ignore_errors, no_log].into_iter().flatten();
        let values = single.chain(environment).chain(connection.iter().map(|it| &it.value));
        when.iter()
            .filter_map(|it| self.condition(it))
            .chain(values.flat_map(|it| self.templates(it)))
            .collect()
    }

    pub fn task(self, task: &Task) -> Vec<Result<Snippet>> {
        let (action, asserted) = (&task.action, asserted(task));
        let conditions =
            [&task.changed_when, &task.failed_when, &task.until, &asserted].into_iter().flatten();
        let named = action
            .entries()
            .iter()
            .filter(|it| asserted.is_empty() || it.key.as_str() != Some("that"))
            .map(|it| &it.value);
        let others =
            [&action.raw, &action.computed, &task.retries].into_iter().flatten().chain([&action.module]);
        let values = named.chain(others).chain(task.loop_spec.iter().map(|it| &it.items));
        let own =
            conditions.filter_map(|it| self.condition(it)).chain(values.flat_map(|it| self.templates(it)));
        self.keywords(&task.keywords).into_iter().chain(own).collect()
    }
}

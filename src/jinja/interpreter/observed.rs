//! Tells the observer, if there is one, what a template does.

use std::ops::Range;

use super::Interpreter;
use crate::input::ansible_version::Behaviour;
use crate::jinja::observer::Join;
use crate::jinja::tree::{Body, Expr};
use crate::value::Value;

impl Interpreter<'_> {
    pub(super) fn observe_body(&self, body: &Body) {
        if let (Some(observer), Some(start)) = (self.observer, body.start) {
            let frame = self.current();
            observer.note_branch(&frame.template, frame.origin.file().path(), start);
        }
    }

    /// Before `value` is printed. With `is_literal` it is the template's own text.
    pub(super) fn observe_output(&mut self, value: &Value, range: &Range<usize>, is_literal: bool) {
        // A draft prints both arms of a branch, one after the other.
        let Some(observer) = self.observer.filter(|_| !self.drafts()) else { return };
        if self.output.mapper.is_some() {
            let span = self.span(range);
            self.output.mapper.iter_mut().for_each(|mapper| mapper.at(span.clone(), is_literal));
        }
        let template = &self.frames[self.frame].template;
        let text = value.expose_text().unwrap_or_else(|_| "0".into());
        if let Some((at, printed)) = self.joins.printed(template, range, &text) {
            let tag = template.text[..at].rfind(&*template.syntax.block_start_string).unwrap_or(at);
            let span = self.span(&(tag..at));
            let word = text
                .split(|each: char| !each.is_alphanumeric() && !"_.-".contains(each))
                .find(|it| !it.is_empty());
            let word = word.filter(|_| is_literal && !span.file().is_secret()).map(String::from);
            let template = self.frames[0].origin.file().path().to_owned();
            observer.seen.lock().joins.entry(span).or_insert(Join { template, printed, word });
        }
    }

    /// The value of `expr`, which the observer may change on purpose.
    pub(super) fn observed(&self, expr: &Expr, value: Value) -> Value {
        let Some(observer) = self.observer else { return value };
        observer.vary(&expr.op, value, !self.has(Behaviour::OrderedSetFilters), || self.span(&expr.range))
    }
}

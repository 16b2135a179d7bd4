//! Tells the observer, if there is one, what a template does.

use super::Runtime;
use super::bridge::Operands;
use crate::input::ansible_version::Behaviour;
use crate::jinja::observer::Join;
use crate::jinja::program::{Op, Site};
use crate::value::Value;

impl Runtime {
    /// Before the site runs.
    pub(super) fn observe(&mut self, site: &Site, operands: &Operands) {
        let Some(observer) = self.resolver.engine().observer.clone() else { return };
        if self.output.mapper.is_some() {
            let span = self.span(site);
            self.output.mapper.iter_mut().for_each(|mapper| match &site.op {
                Op::Name(name) => mapper.read(name, operands.is_carried()),
                Op::BeginLoop => mapper.begin_loop(),
                op => mapper.at(span.clone(), matches!(op, Op::Text(_))),
            });
        }
        let frame = &self.frames[self.frame];
        let printed = match &site.op {
            Op::Branch => {
                return observer.note_branch(&frame.program, frame.origin.file().path(), site.range.start);
            }
            // A draft prints both arms of a branch, one after the other.
            _ if self.output.drafts => return,
            Op::Text(text) => text,
            Op::Emit => operands.input(),
            _ => return,
        };
        let text = printed.expose_text().unwrap_or_else(|_| "0".into());
        if let Some((at, printed)) = self.joins.printed(&frame.program, &site.range, &text) {
            let tag = frame.program.text[..at].rfind(&*frame.program.syntax.block_start_string).unwrap_or(at);
            let span = self.span(&Site { op: Op::Discard, range: tag..at });
            let word = text
                .split(|each: char| !each.is_alphanumeric() && !"_.-".contains(each))
                .find(|it| !it.is_empty());
            let word =
                word.filter(|_| matches!(site.op, Op::Text(_)) && !span.file().is_secret()).map(String::from);
            let template = self.frames[0].origin.file().path().to_owned();
            observer.seen.lock().joins.entry(span).or_insert(Join { template, printed, word });
        }
    }

    /// The site's value, which the observer may change on purpose.
    pub(super) fn observed(&self, site: &Site, value: Value) -> Value {
        match &self.resolver.engine().observer {
            Some(observer) => {
                observer.vary(&site.op, value, !self.has(Behaviour::OrderedSetFilters), || self.span(site))
            }
            None => value,
        }
    }
}

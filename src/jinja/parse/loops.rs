//! Reads `for`, with its filter and its `else`.

use minijinja::machinery::ast::{ForLoop, Stmt};

use super::analysis::{Usage, target_names};
use super::{Builder, Parsed};
use crate::input::ansible_version::Behaviour;
use crate::jinja::tree::{For, LoopFilter};
use crate::value::Error;

impl<'s> Builder<'s> {
    pub(super) fn for_loop(&mut self, statement: &Stmt<'s>, it: &ForLoop<'s>) -> Parsed<For> {
        let (usage, body) = (Usage::of(std::slice::from_ref(statement)), Usage::of(&it.body));
        let (sharing, items) = (self.loop_sharing(it, &usage), self.value(&it.iter)?);
        let outer = self.within;
        self.within.any_loop = true;
        let filter = self.loop_filter(it, &body)?;

        let has_state = body.names.contains_key("loop") || body.inherits;
        let bound = target_names(&it.target).into_iter().chain(has_state.then_some("loop")).collect();
        let (turn, (target, state)) = self.scope_with(bound, &it.body, |this| {
            this.within.open_loop = true;
            Ok((this.target(&it.target), has_state.then(|| this.variable("loop"))))
        })?;
        self.within.open_loop &= !it.recursive;
        let otherwise = (!it.else_body.is_empty()).then(|| self.scope(&it.else_body)).transpose()?;
        self.within = outer;

        let copies = self.mutates && self.dialect.has(Behaviour::EagerContainers);
        let only_here = body.names.keys().filter(|name| copies && self.whole.names.get(*name) == Some(&1));
        let reread = only_here.filter(|name| !self.is_local(name)).map(|name| (*name).into()).collect();
        let (is_recursive, effects) = (it.recursive, self.effects(&usage));
        Ok(For { target, items, filter, turn, state, otherwise, is_recursive, effects, reread, sharing })
    }

    /// Its scope has the loop's names in the same slots as the body has.
    fn loop_filter(&mut self, it: &ForLoop<'s>, body: &Usage) -> Parsed<Option<LoopFilter>> {
        let Some(filter) = &it.filter_expr else { return Ok(None) };
        let reads_change =
            || Usage::of_expression(filter).names.keys().any(|name| body.changed.contains(name));
        if body.looks_ahead && reads_change() {
            let what =
                "a loop that changes what its own filter reads, and also looks ahead (as loop.last does),";
            self.fail_unless_drafted(Error::unsupported(what), self.range(filter));
        }
        let (scope, test) = self.scope_with(target_names(&it.target), &[], |this| this.truth(filter))?;
        Ok(Some(LoopFilter { locals: scope.locals, test, is_early: body.looks_ahead }))
    }
}

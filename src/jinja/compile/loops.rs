//! Lowers `for`, with its filter, `else`, recursion and sharing between hosts.

use minijinja::machinery::ast::{ForLoop, Stmt};

use super::analysis::{Usage, target_names};
use super::{Lowered, Lowering, NOTHING};
use crate::input::ansible_version::Behaviour;
use crate::jinja::program::Op;
use crate::value::Error;

/// The parameter of a recursive loop's macro. No template can spell it: it starts with a digit.
const RECURSION: &str = "0loop";

impl<'s> Lowering<'s> {
    pub(super) fn for_loop(&mut self, statement: &Stmt<'s>, it: &ForLoop<'s>) -> Lowered {
        let range = self.range(&it.iter);
        let usage = Usage::of(std::slice::from_ref(statement));
        let is_pure = !self.has_effects(&usage) && !self.program.mutates;
        let outer_locals: Vec<_> = usage.names.iter().filter(|name| self.is_local(name)).collect();
        let is_shared = is_pure && !self.place.in_loop && !self.drafts();
        if is_shared {
            let locals: Vec<_> = outer_locals.iter().map(|name| self.local(name)).collect();
            if let Some(variable) = self.peer_variable(it, &usage) {
                return self.loop_over_peers(it, variable, &locals, &usage);
            }
            let is_new = self.apply(NOTHING, Op::Recall, &locals, range.clone());
            self.tag(format!("if {is_new}"));
        }
        let items = self.value(&it.iter)?;
        let outer = std::mem::replace(&mut self.place.in_loop, true);
        if it.recursive {
            let turns = |this: &mut Self| this.turns(it, &this.local(RECURSION), &usage);
            let function = self.function(vec![RECURSION], &[], turns)?;
            self.run_with(&items, Op::Recursive, &[function], range.clone());
        } else {
            let state = self.apply(&items, Op::BeginLoop, &[], range.clone());
            let state = self.hold(&state);
            self.turns(it, &state, &usage)?;
        }
        self.place.in_loop = outer;
        if is_shared {
            self.run(NOTHING, Op::Remember, range);
            self.tag("endif");
        }
        Ok(())
    }

    fn is_named_once(&self, name: &str) -> bool {
        let words = self.prepared.text.split(|it: char| !it.is_alphanumeric() && !"_'\"".contains(it));
        words.filter(|word| *word == name).count() == 1
    }

    fn loop_over_peers(
        &mut self,
        it: &ForLoop<'s>,
        variable: &'s str,
        locals: &[String],
        usage: &Usage,
    ) -> Lowered {
        let range = self.range(&it.iter);
        let peers = self.apply(NOTHING, Op::BeginPeers, locals, range.clone());
        let peers = self.hold(&peers);
        let (chosen, all) = (self.apply(&peers, Op::PeerItems, &[], range.clone()), self.value(&it.iter)?);
        let state = self.apply(&format!("({chosen} or {all})"), Op::BeginLoop, &[], range.clone());
        let state = self.hold(&state);
        (self.place.in_loop, self.peers) = (true, Some((variable, peers.clone())));
        self.turns(it, &state, usage)?;
        (self.place.in_loop, self.peers) = (false, None);
        self.run_with(&state, Op::EndPeers, &[peers], range);
        Ok(())
    }

    fn turns(&mut self, it: &ForLoop<'s>, state: &str, whole: &Usage) -> Lowered {
        let range = self.range(&it.iter);
        let body = Usage::of(&it.body);
        // Jinja tests each item just before its turn, unless the body asks what is still to come.
        let (early, late) =
            if body.looks_ahead { (&it.filter_expr, &None) } else { (&None, &it.filter_expr) };
        if let Some(filter) = early {
            if !Usage::of_expression(filter).names.is_disjoint(&body.changed) {
                let what = "a loop that changes what its own filter reads, and also looks ahead (as loop.last does),";
                return self.fail(Error::unsupported(what), self.range(filter));
            }
            self.each_item(it, state, &[], |this, item| {
                this.only_if(early, |this| {
                    this.run_with(state, Op::KeepItem, &[item.into()], range.clone());
                    Ok(())
                })
            })?;
            self.run(state, Op::KeptItems, range.clone());
        }
        self.each_item(it, state, &it.body, |this, item| {
            // No loop inside it can have the same variable.
            let is_own = |(variable, _): &(&str, String)| target_names(&it.target) == [*variable];
            if let Some((_, peers)) = this.peers.clone().filter(is_own) {
                this.run_with(state, Op::PeerTurn, &[peers], range.clone());
            }
            if this.program.mutates && this.dialect.has(Behaviour::EagerContainers) {
                let names =
                    body.names.iter().filter(|name| this.is_named_once(name)).map(|name| (*name).into());
                this.run(NOTHING, Op::Reread(names.collect()), range.clone());
            }
            this.only_if(late, |this| {
                if body.names.contains("loop") || !it.else_body.is_empty() {
                    let turn = this.apply(state, Op::Advance, &[item.into()], range.clone());
                    this.tag(format!("set {} = {turn}", this.local("loop")));
                    this.scopes.last_mut().into_iter().for_each(|names| names.push("loop"));
                }
                this.place.can_leave_loop = true;
                this.statements(&it.body)
            })
        })?;
        let undecided = self.apply(NOTHING, Op::IsUndecided, &[], range.clone());
        self.tag(format!("if {undecided}"));
        self.skip_undecided(whole, std::iter::empty(), range.clone());
        if !it.else_body.is_empty() {
            let never_ran = self.apply(state, Op::NeverRan, &[], range);
            self.tag(format!("elif {never_ran}"));
            self.nested(&it.else_body)?;
        }
        self.tag("endif");
        Ok(())
    }

    pub(super) fn each_item(
        &mut self,
        it: &ForLoop<'s>,
        state: &str,
        body: &[Stmt<'s>],
        lower: impl FnOnce(&mut Self, &str) -> Lowered,
    ) -> Lowered {
        let (item, items) = (self.temporary(), self.apply(state, Op::LoopItems, &[], self.range(&it.iter)));
        self.tag(format!("for {item} in {items}"));
        self.scope(target_names(&it.target), body, |this| {
            this.assign(&it.target, &item);
            lower(this, &item)
        })?;
        self.tag("endfor");
        Ok(())
    }

    fn only_if(
        &mut self,
        filter: &Option<minijinja::machinery::ast::Expr<'s>>,
        lower: impl FnOnce(&mut Self) -> Lowered,
    ) -> Lowered {
        let Some(filter) = filter else { return lower(self) };
        let test = self.test(filter)?;
        self.tag(format!("if {test}"));
        lower(self)?;
        self.tag("else");
        let unknown = self.apply(NOTHING, Op::Undecided, &[], self.range(filter));
        self.run(&unknown, Op::Abandon, self.range(filter));
        self.tag("endif");
        Ok(())
    }
}

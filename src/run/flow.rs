//! Takes hosts through steps, in lockstep: blocks, failures and `meta`.

use std::sync::Arc;

use super::actions::{Meta, Module};
use super::doubt::{Doubt, Truth};
use super::hosts::{Failure, Member};
use super::plan::{Step, TaskStep};
use super::{Flow, Runner};
use crate::data::node::Node;
use crate::diagnostic::source::Span;
use crate::diagnostic::{Code, Diagnostic, Severity};
use crate::inventory::HostId;
use crate::value::{Error, Value};
use crate::vars::Level;

impl Runner<'_> {
    pub(super) fn run_steps(&mut self, steps: &[Step], members: &[Member]) -> Flow {
        for step in steps {
            match step {
                Step::Task(step) => self.run_task(step, members)?,
                Step::Block { body, rescue, always } => self.run_block(body, rescue, always, members)?,
                Step::EndOfRole(role) => self.end_role(*role, members),
            }
        }
        Ok(())
    }

    /// The members that take this step, each with all the doubt that it does.
    pub(super) fn takers(&self, step: &TaskStep, members: &[Member]) -> Vec<Member> {
        let once = step.frame.role().filter(|role| !role.allow_duplicates && !step.frame.handlers);
        let take = |member: &Member| {
            let host = Some(&self.hosts[member.host]).filter(|host| host.is_active())?;
            let completed = once.and_then(|role| host.play.roles.get(&role.identity));
            let repeated = completed.map_or(Some(Doubt::default()), |(_, ended)| ended.not().possible())?;
            Some(Member { host: member.host, doubt: member.doubt.and(&host.doubt()).and(&repeated) })
        };
        members.iter().filter_map(take).collect()
    }

    fn end_role(&mut self, role: usize, members: &[Member]) {
        for member in members {
            let host = &mut self.hosts[member.host];
            if host.failure.is_none() {
                (host.play.leaving_role, host.play.may_have_left_role) = (false, Doubt::default());
                if let Some((ran, ended)) = host.play.roles.get_mut(&role) {
                    *ended = ran.clone();
                }
            }
        }
    }

    fn run_block(&mut self, body: &[Step], rescue: &[Step], always: &[Step], members: &[Member]) -> Flow {
        let members: Vec<_> =
            members.iter().filter(|it| self.hosts[it.host].failure.is_none()).cloned().collect();
        // An earlier failure would be an outer block's to catch, so here it is plain doubt.
        let earlier = self.suspend_failures(&members);
        let inside = members
            .iter()
            .zip(&earlier)
            .map(|(it, (_, doubt))| Member { host: it.host, doubt: it.doubt.and(doubt) });
        let inside: Vec<_> = inside.collect();
        self.run_steps(body, &inside)?;
        if let Some(span) = first_span(rescue) {
            let rescued: Vec<_> = inside.iter().filter_map(|member| self.rescue(member, span)).collect();
            self.run_steps(rescue, &rescued)?;
        }
        let pending = self.suspend_failures(&members);
        let finished = self.run_steps(always, &inside);
        self.resume_failures(&members, pending);
        self.resume_failures(&members, earlier);
        finished
    }

    fn suspend_failures(&mut self, members: &[Member]) -> Vec<(Option<Box<Failure>>, Doubt)> {
        let suspend = |member: &Member| {
            let host = &mut self.hosts[member.host];
            (host.failure.take(), std::mem::take(&mut host.play.may_have_failed))
        };
        members.iter().map(suspend).collect()
    }

    fn resume_failures(&mut self, members: &[Member], suspended: Vec<(Option<Box<Failure>>, Doubt)>) {
        for (member, (failure, doubt)) in members.iter().zip(suspended) {
            let host = &mut self.hosts[member.host];
            host.play.may_have_failed.add(&doubt);
            if let Some(mut failure) = failure {
                failure.errors.extend(host.failure.take().into_iter().flat_map(|later| later.errors));
                host.failure = Some(failure);
            }
        }
    }

    /// The member as it enters the `rescue`, if it failed or may have.
    fn rescue(&mut self, member: &Member, span: &Span) -> Option<Member> {
        let host = &mut self.hosts[member.host];
        let maybe = std::mem::take(&mut host.play.may_have_failed);
        let (details, doubt) = match host.failure.take() {
            Some(failure) => {
                let undefined = failure.errors.iter().flat_map(Error::each).filter(|it| it.is_undefined());
                self.diagnostics.extend(undefined.map(|error| as_warning(error, "a `rescue` catches it")));
                self.diagnostics.extend(failure.spread_from.map(|task| {
let message = "this task fails on another host, which fails this one too";
let note = "after `run_once` or `any_errors_fatal`, Ansible counts the other hosts as failed in spite of a `rescue`";
Diagnostic::error(Code::TaskFailed, message).at(&task).note(note).on_host(&host.name)
}));
                (failure.details, member.doubt.clone())
            }
            None if maybe.exists() => (Some((maybe.marker(), maybe.marker())), member.doubt.and(&maybe)),
            None => return None,
        };
        if let Some((task, result)) = details {
            self.set_fact(member.host, "ansible_failed_task", task, span);
            self.set_fact(member.host, "ansible_failed_result", result, span);
        }
        Some(Member { host: member.host, doubt })
    }

    fn set_fact(&mut self, host: HostId, name: &str, value: Value, span: &Span) {
        Arc::make_mut(&mut self.var_store).set(
            host,
            Level::SetFact,
            name.into(),
            Node::computed(value, span),
        );
    }

    /// `chosen` are the hosts whose conditions hold, or may.
    pub(super) fn run_meta(&mut self, step: &TaskStep, chosen: &[Member]) -> Flow {
        let Module::Meta(meta) = step.module else { return Ok(()) };
        let batch = self.play.roster.batch.clone();
        for Member { host, doubt } in chosen {
            match meta {
                Meta::Nothing | Meta::FlushHandlers => break,
                Meta::EndRole if doubt.exists() => self.hosts[*host].play.may_have_left_role.add(doubt),
                Meta::EndRole => self.hosts[*host].play.leaving_role = true,
                Meta::EndHost => self.end_host(*host, doubt),
                Meta::EndBatch | Meta::EndPlay => {
                    batch.iter().for_each(|member| self.end_host(member.host, doubt));
                    if meta == Meta::EndPlay {
                        self.play_ended = self.play_ended.or(&Truth::unless(doubt));
                    }
                }
                Meta::ClearFacts | Meta::ClearHostErrors if doubt.exists() => {
                    let what = "clearing facts or errors under an unknown condition";
                    return Err(Error::unsupported(what).at(&step.task.span).into());
                }
                Meta::ClearFacts => {
                    batch.iter().for_each(|it| Arc::make_mut(&mut self.var_store).clear_facts(it.host))
                }
                Meta::ClearHostErrors => {
                    self.play.roster.all.clone().iter().for_each(|it| self.forgive(it.host))
                }
            }
        }
        if meta == Meta::FlushHandlers { self.flush_handlers(chosen) } else { Ok(()) }
    }

    fn end_host(&mut self, host: HostId, doubt: &Doubt) {
        let play = &mut self.hosts[host].play;
        play.ended |= !doubt.exists();
        play.may_have_ended.add(doubt);
        self.play.roster.mark_changed();
    }

    /// A failed host takes part again from the next play on.
    fn forgive(&mut self, host: HostId) {
        if let Some(failure) = self.hosts[host].failure.take() {
            (self.hosts[host].play.ended, self.hosts[host].dropped) = (true, false);
            let warnings = failure
                .errors
                .iter()
                .flat_map(Error::each)
                .map(|error| as_warning(error, "`clear_host_errors` forgives it"));
            self.diagnostics.extend(warnings);
        }
    }
}

fn as_warning(error: &Error, why: &str) -> Diagnostic {
    Diagnostic { severity: Severity::Warning, ..error.diagnostic().clone() }.note(why)
}

fn first_span(steps: &[Step]) -> Option<&Span> {
    steps.iter().find_map(|step| match step {
        Step::Task(step) => Some(&step.task.span),
        Step::Block { body, rescue, always } => {
            [body, rescue, always].into_iter().find_map(|it| first_span(it))
        }
        Step::EndOfRole(_) => None,
    })
}

//! Which faults a host can go on after, with what follows from them being uncertain.

use std::sync::Arc;

use super::Worker;
use crate::data::node::Node;
use crate::diagnostic::source::Span;
use crate::diagnostic::{Diagnostic, Severity};
use crate::hostfs::tree::Tree;
use crate::jinja::observer::Fault;
use crate::modules::ModuleKind;
use crate::run::convert::{flag, has_undefined, is_unsupported};
use crate::run::doubt;
use crate::run::plan::frame::Rescue;
use crate::run::tolerance::Split;
use crate::run::uncertainty::Uncertainty;
use crate::value::{Cause, Error, Input, Missing, Result, Value};
use crate::vars::{LOCAL_FACTS, LackingFact, Scope, bare_fact_name};

impl Worker<'_> {
    /// Turns an error into uncertainty if the host can go on after it.
    pub fn recover_as_uncertainty(&mut self, scope: &Scope, error: Error) -> Result<Uncertainty> {
        if error.is_unknown() {
            return Ok(Uncertainty::of(&error));
        }
        let Split { uncertainty, warnings, rest } =
            self.context.tolerance.split(&error, &self.context.step.origin);
        if let Some(observer) = self
            .context
            .var_store
            .settings()
            .observer
            .as_ref()
            .filter(|_| rest.is_none() && !self.uncertainty.is_skipped())
        {
            observer.note_waived(&error);
        }
        if !self.uncertainty.is_speculative() {
            warnings.into_iter().for_each(|warning| self.warn(warning));
        }
        rest.map_or(Ok(uncertainty.clone()), |error| {
            Ok(self.report_and_go_on(scope, error)?.and(&uncertainty))
        })
    }

    /// Whether [`Self::recover_as_uncertainty`] would make all of `error` an unknown that does not fail the run.
    pub fn tolerates(&self, error: &Error) -> bool {
        self.context.tolerance.split(error, &self.context.step.origin).rest.is_none()
    }

    /// An undefined value that no `rescue` is waiting for fails the run, but going on finds the other faults too.
    fn report_and_go_on(&mut self, scope: &Scope, error: Error) -> Result<Uncertainty> {
        let step = self.context.step;
        let (undefined, unsupported) = (has_undefined(&error), is_unsupported(&error));

        if self.uncertainty.is_speculative() && (undefined || unsupported) {
            return Ok(self.uncertainty.clone());
        }
        let may_be_assumed = |fault: &Error| match fault.cause() {
            Cause::Undefined(missing) => {
                missing.key.is_some()
                    || missing
                        .path
                        .first()
                        .and_then(Value::as_str)
                        .is_some_and(|name| name != bare_fact_name(name))
            }
            _ => false,
        };
        if error.each().any(may_be_assumed) {
            self.own_tree().system().into_iter().for_each(|system| system.has_lacked_a_key = true);
        }
        let uncaught = undefined && (step.frame.rescue == Rescue::None || self.ignores_errors(scope));
        // An installer that we do not run may have brought what an assumed host seems to lack.
        let has_unseen_changes = |tree: &mut Tree| tree.system().is_some_and(|it| it.has_unseen_changes);
        if uncaught
            && error.each().all(|it| scope.fact_that_lacks(it) == Some(LackingFact::Software))
            && self.with_tree(has_unseen_changes).unwrap_or(false)
        {
            let what = error.diagnostic().span.as_ref().map_or("a service or package", Span::text).into();
            return Ok(Uncertainty::of(&Error::unknown(vec![Input::Volatile { what }])));
        }
        if uncaught
            && let Some(name) = lacking_installed_fact(&error)
            && self.own_tree().assumption().is_some()
        {
            let input = Input::Fact { host: None, name: name.into() };
            if !self.uncertainty.exists() {
                self.warn(doubt::excused(error.at(self.span()).into_diagnostic()));
            }
            return Ok(Uncertainty::of(&Error::unknown(vec![input])));
        }
        // What may never run is undecided in any case, but a fault in a file's own task still counts,
        // unless it is about the host: the unknown condition is then likely the guard for it.
        let excused = self.uncertainty.exists()
            && (unsupported
                || (uncaught
                    && (step.kind != ModuleKind::File
                        || error.each().all(|it| scope.fact_that_lacks(it).is_some()))));
        if self.note_fault(scope, &error, !self.uncertainty.exists()) {
            return Ok(Uncertainty::after_fault());
        }
        if !(uncaught || excused) {
            return Err(error);
        }
        let error = error.at(self.span());
        let error = if excused { error } else { self.context.tolerance.with_help(error, &step.origin) };
        for mut fault in scope.describe(&error) {
            if self.uncertainty.exists() {
                fault =
                    fault.note("the task depends on what only a live host knows, and may never get this far");
            }
            self.warn(Diagnostic {
                severity: if excused { Severity::Warning } else { Severity::Error },
                ..fault
            });
        }
        Ok(if excused { self.uncertainty.clone() } else { Uncertainty::after_fault() })
    }

    /// Tells the observer, if there is one. The result says that the host is to go on, as if what the task gives were unknown.
    pub fn note_fault(&self, scope: &Scope, error: &Error, is_certain: bool) -> bool {
        let (step, Some(observer)) = (self.context.step, &self.context.var_store.settings().observer) else {
            return false;
        };
        let is_ignored = || flag(scope, step.keywords.ignore_errors.as_ref()).unwrap_or(true);
        if error.is_final() || step.frame.rescue == Rescue::Recovers || is_ignored() {
            return false;
        }
        let is_in_guard =
            matches!(step.kind, ModuleKind::Assert | ModuleKind::Fail | ModuleKind::ValidateArguments);
        let error = error.clone().at(self.span());
        for (error, described) in error.each().zip(scope.describe(&error)) {
            observer.note_fault(Fault {
                error: self.context.tolerance.with_help(error.clone(), &step.origin),
                described,
                task: self.span().clone(),
                is_certain,
                is_in_guard,
            });
        }
        observer.goes_on && is_certain
    }

    /// The value, or a marker in place of an error that the host can go on after.
    pub fn value_or_unknown(&mut self, scope: &Scope, value: Result<Value>) -> Result<Value> {
        value.or_else(|error| {
            let draft = error.draft().cloned();
            Ok(self.recover_as_uncertainty(scope, error)?.error().with_draft(draft).into())
        })
    }

    fn ignores_errors(&self, scope: &Scope) -> bool {
        flag(scope, self.context.step.keywords.ignore_errors.as_ref()).unwrap_or(false)
    }

    /// A value that decides no file by itself, so that what we cannot compute is merely unknown.
    pub fn expand_or_defer_unsupported(&mut self, scope: &Scope, node: &Arc<Node>) -> Result<Value> {
        match scope.expand_leniently(node) {
            Err(error) if is_unsupported(&error) && !self.tolerates(&error) => Ok(error.into()),
            value => self.value_or_unknown(scope, value),
        }
    }
}

/// The fact in which all of `error` looked for a key, if a script or a package would fill that fact.
fn lacking_installed_fact(error: &Error) -> Option<&'static str> {
    [LOCAL_FACTS, "ansible_lsb"].into_iter().find(|fact| {
        error.each().all(|it| {
            let Cause::Undefined(Missing { path, key: Some(_), .. }) = it.cause() else { return false };
            match Vec::from_iter(path.iter().map(Value::as_str))[..] {
                [.., Some("ansible_facts"), Some(name), _] => bare_fact_name(name) == bare_fact_name(fact),
                [.., Some(name), _] => name == *fact,
                _ => false,
            }
        })
    })
}

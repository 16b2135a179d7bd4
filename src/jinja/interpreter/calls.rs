//! Calls of filters, methods and whatever else a template can call.

use std::sync::Arc;

use super::access::BoundMethod;
use super::context::{first_marker, listed};
use super::expressions::Outcome;
use super::{Interpreter, globals};
use crate::input::ansible_version::Behaviour;
use crate::jinja::Role;
use crate::jinja::library::{Args, methods};
use crate::jinja::tree::{Callee, Expr, Op};
use crate::value::{Error, Result, Value, budget};

impl Interpreter<'_> {
    pub(super) fn filter(
        &mut self,
        expr: &Expr,
        callee: &Callee,
        input: &Value,
        args: Args,
    ) -> Result<Value> {
        if callee.name.ends_with("ternary") && input.as_str().is_some() {
            self.truth(input, &expr.range)?;
        }
        if self.has(Behaviour::TextClasses)
            && callee.name.ends_with("type_debug")
            && let Some(class) = self.class_of(input)
        {
            return Ok(class.into());
        }
        let value = self.caller().apply(Role::Filter, callee, input, args)?;
        self.adopt(value)
    }

    fn class_of(&self, value: &Value) -> Option<&'static str> {
        if value.defined().is_err_and(|error| error.is_undefined()) {
            return Some("AnsibleUndefined");
        }
        let text = value.as_str()?;
        let is_looked_up = self.looked_up.as_str().is_some_and(|found| std::ptr::eq(found, text));
        Some(match (value.type_name(), is_looked_up) {
            ("NativeJinjaText", true) => "NativeJinjaUnsafeText",
            (_, true) => "AnsibleUnsafeText",
            ("str", false) => self.resolver.class_of_text(text),
            (other, false) => other,
        })
    }

    pub(super) fn call_method(
        &mut self,
        expr: &Expr,
        receiver: &Value,
        name: &Arc<str>,
        args: Args,
    ) -> Result<Outcome> {
        let cannot_wait = self.has(Behaviour::ImmediateFailures) || methods::MUTATORS.contains(&&**name);
        match receiver {
            Value::Marker(error) if !error.is_unknown() && cannot_wait => Err(error.clone()),
            _ if methods::exists(receiver, name, self.dialect.behaviours) => {
                self.method(expr, receiver, name, args)
            }
            _ => {
                let callee = self.member(expr, receiver, &name.clone().into(), &Vec::new(), true)?;
                self.call(expr, &callee, args)
            }
        }
    }

    fn method(&mut self, expr: &Expr, receiver: &Value, name: &str, args: Args) -> Result<Outcome> {
        let mutates =
            methods::MUTATORS.contains(&name) && matches!(receiver, Value::List(_) | Value::Dict(_));
        let is_wrapped = !self.has(Behaviour::UnwrappedContainers) && self.mutation.is_adopted(receiver);
        // The default of `get` is only handed back.
        let examined = if name == "get" && self.has(Behaviour::ImmediateFailures) { 1 } else { usize::MAX };
        let value = match first_marker(args.values().take(examined)) {
            // Ansible would skip the change and go on, if the result is thrown away as it usually is.
            Some(Value::Marker(error)) if mutates && !(error.is_unknown() && name == "append") => {
                return Err(error);
            }
            Some(marker) if !mutates => self.caller().failure(marker)?,
            _ => {
                budget::spend(100)?;
                let args = self.adopt_arguments(args)?;
                let result = match self.caller().marking_method(receiver, name, args) {
                    Err(error) if mutates && error.is_unknown() => return Err(error),
                    result => self
                        .caller()
                        .outcome(result.and_then(listed), || format!("the method `{name}` failed"))?,
                };
                if name == "count" && result != 0.into() && is_wrapped {
                    let help = "Ansible counts only the items that were read before; write `select('eq', x) | length`";
                    return Err(Error::unsupported("`count` on a list that is not a literal").help(help));
                }
                // Ansible's copy of a variable shares none of the parts that have not been read yet.
                if name == "copy" && is_wrapped { self.mutation.freeze(result)? } else { result }
            }
        };
        self.returned(expr, value)
    }

    pub(super) fn call(&mut self, expr: &Expr, callee: &Value, args: Args) -> Result<Outcome> {
        if let Some(method) = callee.as_object::<BoundMethod>() {
            return self.method(expr, &method.receiver, &method.name, args);
        }
        let args = self.adopt_arguments(args)?;
        if let Some(invocation) = self.invocation(callee, &args) {
            return invocation.map(Outcome::Call);
        }
        let result = match callee {
            Value::Marker(_) => Ok(self.caller().failure(callee.clone())?),
            _ => globals::call(self.caller(), callee, args).unwrap_or_else(|| {
                Err(Error::new(format!("'{}' object is not callable", callee.type_name())))
            }),
        };
        // A lookup has already said that it failed.
        let value = match result {
            Err(error)
                if globals::is_lookup(callee)
                    && self.has(Behaviour::ImmediateFailures)
                    && !error.is_unknown() =>
            {
                return Err(error);
            }
            result => self.caller().outcome(result, || "the call failed".into())?,
        };
        if globals::is_lookup(callee) {
            self.looked_up = value.clone();
        }
        self.returned(expr, value)
    }

    /// Under `--allow-unknown` a template goes on after a call that we cannot make, so that its other faults are found.
    pub(super) fn unknown_if_unsupported(&self, expr: &Expr, error: Error) -> Result<Value> {
        let is_call = matches!(expr.op, Op::Filter(..) | Op::Test(..) | Op::Method(..) | Op::Call(..));
        if !(is_call && self.dialect.allow_unknown && error.is_unsupported()) {
            return Err(error);
        }
        let (input, warning) = error.as_missing_input();
        if !self.drafts() {
            self.resolver.loader().warn(warning);
        }
        Ok(Error::unknown(vec![input]).into())
    }

    fn returned(&mut self, expr: &Expr, value: Value) -> Result<Outcome> {
        let value = self.adopt(value)?;
        Ok(self.concluded(expr, value))
    }
}

//! Calls of filters, methods and whatever else a template can call.

use std::sync::Arc;

use super::access::BoundMethod;
use super::bridge::{Operands, carry};
use super::context::{first_marker, listed};
use super::{Runtime, Step, globals};
use crate::input::ansible_version::Behaviour;
use crate::jinja::Role;
use crate::jinja::library::{Args, methods};
use crate::jinja::program::{Callee, Op, Shape, Site};
use crate::value::{Error, Result, Value, budget};

impl Runtime {
    pub(super) fn filter(
        &mut self,
        site: &Site,
        callee: &Callee,
        input: &Value,
        args: Args,
    ) -> Result<Value> {
        if callee.name.ends_with("ternary") && input.as_str().is_some() {
            self.truth(site, input)?;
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
        site: &Site,
        name: &Arc<str>,
        shape: &Shape,
        operands: Operands,
    ) -> Result<Step> {
        let (receiver, args) = (operands.input(), operands.arguments(shape)?);
        let cannot_wait = self.has(Behaviour::ImmediateFailures) || methods::MUTATORS.contains(&&**name);
        match receiver {
            Value::Marker(error) if !error.is_unknown() && cannot_wait => Err(error.clone()),
            _ if methods::exists(receiver, name, self.resolver.engine().dialect.behaviours) => {
                self.method(site, receiver, name, args)
            }
            _ => {
                let callee = self.member(site, receiver, &name.clone().into(), &Vec::new(), true)?;
                self.call(site, &callee, args)
            }
        }
    }

    fn method(&mut self, site: &Site, receiver: &Value, name: &str, args: Args) -> Result<Step> {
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
        self.returned(site, value)
    }

    pub(super) fn call(&mut self, site: &Site, callee: &Value, args: Args) -> Result<Step> {
        if let Some(method) = callee.as_object::<BoundMethod>() {
            return self.method(site, &method.receiver, &method.name, args);
        }
        let args = self.adopt_arguments(args)?;
        if let Some(step) = self.call_template_code(callee, &args) {
            return step;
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
        self.returned(site, value)
    }

    /// Under `--allow-unknown` a template goes on after a call that we cannot make, so that its other faults are found.
    pub(super) fn unknown_if_unsupported(&self, site: &Site, error: Error) -> Result<Value> {
        let is_call = matches!(site.op, Op::Filter(..) | Op::Test(..) | Op::Method(..) | Op::Call(..));
        if !(is_call && self.resolver.engine().dialect.allow_unknown && error.is_unsupported()) {
            return Err(error);
        }
        let (input, warning) = error.as_missing_input();
        if !self.output.drafts {
            self.resolver.loader().warn(warning);
        }
        Ok(Error::unknown(vec![input]).into())
    }

    fn returned(&mut self, site: &Site, value: Value) -> Result<Step> {
        let value = self.adopt(value)?;
        Ok(Step::Done(carry(self.placed(self.observed(site, value), site))))
    }
}

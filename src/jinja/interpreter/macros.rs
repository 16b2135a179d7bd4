//! Calls macros, blocks and recursive loops, and collects what they print.

use std::sync::Arc;

use super::locals::{Closure, Local};
use super::loops::{self, Recursion};
use super::{Flow, Interpreter};
use crate::jinja::library::Args;
use crate::jinja::tree::{Macro, Slot};
use crate::value::{Error, Object, Result, Value};

struct DefinedMacro {
    code: Arc<Macro>,
    closure: Closure,
}

impl Object for DefinedMacro {
    fn type_name(&self) -> &'static str {
        "Macro"
    }

    fn attribute(&self, name: &str) -> Option<Value> {
        let reads = |special| Some(self.code.specials.contains(&special).into());
        match name {
            "name" => Some(self.code.name.clone().into()),
            "arguments" => Some(Value::tuple(self.code.parameters.iter().cloned().map(Value::from))),
            "catch_kwargs" => reads("kwargs"),
            "catch_varargs" => reads("varargs"),
            "caller" => reads("caller"),
            _ => None,
        }
    }

    fn is_callable(&self) -> bool {
        true
    }
}

impl DefinedMacro {
    fn bind(&self, mut args: Args) -> Result<Invocation> {
        let Macro { name, parameters, specials, .. } = &*self.code;
        let surplus = args.positional.split_off(parameters.len().min(args.positional.len()));
        let mut bound: Vec<_> = std::mem::take(&mut args.positional).into_iter().map(Some).collect();
        let named: Vec<_> = parameters[bound.len()..].iter().map(|each| args.take_keyword(each)).collect();
        bound.extend(named);
        if specials.contains(&"caller") {
            bound.push(args.take_keyword("caller"));
        }
        if specials.contains(&"kwargs") {
            bound.push(Some(Value::dict(args.keywords)));
        } else if let Some((keyword, _)) = args.keywords.first() {
            return Err(Error::new(format!("the macro `{name}` takes no keyword argument '{keyword}'")));
        }
        if specials.contains(&"varargs") {
            bound.push(Some(Value::tuple(surplus)));
        } else if !surplus.is_empty() {
            return Err(Error::new(format!(
                "the macro `{name}` takes at most {} arguments",
                parameters.len()
            )));
        }
        Ok(Invocation { closure: self.closure.clone(), code: Code::Macro(self.code.clone(), bound) })
    }
}

/// Code of a template that is about to be called.
pub struct Invocation {
    pub closure: Closure,
    pub code: Code,
}

pub enum Code {
    /// With a value for each of its parameters and specials that was given one.
    Macro(Arc<Macro>, Vec<Option<Value>>),
    /// With its items.
    Level(Recursion, Value),
}

impl Interpreter<'_> {
    pub(super) fn define_macro(&mut self, code: &Arc<Macro>) -> Value {
        Value::Object(Arc::new(DefinedMacro { code: code.clone(), closure: self.locals.enclose(self.frame) }))
    }

    /// `None` unless the callee is a macro, a block or a recursive loop.
    pub(super) fn invocation(&mut self, callee: &Value, args: &Args) -> Option<Result<Invocation>> {
        match callee.as_object::<DefinedMacro>() {
            Some(defined) => Some(defined.bind(args.clone())),
            None => loops::recurse(callee, args).or_else(|| self.block_invocation(callee)),
        }
    }

    /// The value of what the code prints.
    pub(super) fn invoke(&mut self, Invocation { closure, code }: Invocation) -> Result<Value> {
        self.check_own(&closure)?;
        let (start, outer) = (self.output.len(), (self.frame, self.locals.current));
        (self.frame, self.locals.current) = (closure.frame, closure.scope);
        let outcome = match code {
            Code::Macro(code, arguments) => {
                self.scoped(&code.scope.locals, |this| this.run_macro(&code, arguments))
            }
            Code::Level(level, items) => self.run_level(&level.code.clone(), &items, Some(level)),
        };
        (self.frame, self.locals.current) = outer;
        match outcome {
            // Code that an unknown value cut short may have been about to change something.
            Err(error) if error.is_unknown() => Err(error),
            outcome => self.captured(start, outcome.err()),
        }
    }

    pub(super) fn check_own(&self, closure: &Closure) -> Result<()> {
        if self.locals.owns(closure) {
            return Ok(());
        }
        Err(Error::unsupported("calling a macro outside the template that was running when it was defined"))
    }

    fn run_macro(&mut self, code: &Macro, arguments: Vec<Option<Value>>) -> Result<Flow> {
        let slot = |index| Slot { hops: 0, index };
        for (index, argument) in arguments.into_iter().enumerate() {
            self.locals.set(slot(index), argument.map_or(Local::Hidden, Local::Set));
        }
        for (index, default) in (0..code.parameters.len()).rev().zip(code.defaults.iter().rev()).rev() {
            if self.locals.value(slot(index)).is_none() {
                let value = self.evaluate(default)?;
                self.locals.set(slot(index), Local::Set(value));
            }
        }
        self.run_body(&code.scope.body)
    }
}

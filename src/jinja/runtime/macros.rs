//! Macros: the VM runs their bodies, and we bind their arguments and collect what they print.

use std::sync::Arc;

use minijinja::Value as VmValue;

use super::bridge::carry;
use super::{Runtime, Step};
use crate::jinja::library::Args;
use crate::jinja::program::{Signature, Site};
use crate::value::{Error, Object, Result, Value};

struct Macro {
    signature: Arc<Signature>,
    function: VmValue,
    frame: usize,
}

impl Object for Macro {
    fn type_name(&self) -> &'static str {
        "Macro"
    }

    fn attribute(&self, name: &str) -> Option<Value> {
        let reads = |special| Some(self.signature.specials.contains(&special).into());
        match name {
            "name" => Some(self.signature.name.clone().into()),
            "arguments" => Some(Value::tuple(self.signature.parameters.iter().cloned().map(Value::from))),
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

impl Macro {
    fn bind(&self, mut args: Args) -> Result<Vec<VmValue>> {
        let Signature { name, parameters, specials } = &*self.signature;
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
        Ok(bound.into_iter().map(|value| value.map_or(().into(), carry)).collect())
    }
}

/// A macro of the VM that is about to be called.
pub struct Invocation {
    pub function: VmValue,
    pub arguments: Vec<VmValue>,
    pub frame: usize,
    /// A statement prints the result; an expression gives it.
    pub prints: bool,
}

/// What to return to.
pub struct Saved {
    frame: usize,
    captures: usize,
    chains: usize,
    includes: usize,
    recalled: usize,
    prints: bool,
}

impl Runtime {
    pub(super) fn define_macro(&self, signature: &Arc<Signature>, function: &VmValue) -> Value {
        Value::Object(Arc::new(Macro {
            signature: signature.clone(),
            function: function.clone(),
            frame: self.frame,
        }))
    }

    /// `None` unless the callee is a macro, a block or a recursive loop.
    pub(super) fn call_template_code(&mut self, callee: &Value, args: &Args) -> Option<Result<Step>> {
        let Some(it) = callee.as_object::<Macro>() else {
            return self.recurse(callee, args).or_else(|| self.call_block_reference(callee));
        };
        let (function, frame) = (it.function.clone(), it.frame);
        Some(
            it.bind(args.clone())
                .map(|arguments| Step::Call(Invocation { function, arguments, frame, prints: false })),
        )
    }

    pub(super) fn begin_call(&mut self, invocation: &Invocation) -> Saved {
        self.output.begin();
        let saved = Saved {
            frame: self.frame,
            captures: self.output.depth(),
            chains: self.logic.depth(),
            includes: self.templates.returns.len(),
            recalled: self.recalled.len(),
            prints: invocation.prints,
        };
        // The VM refuses a macro of another render before any of it runs.
        self.frame = invocation.frame.min(self.frames.len() - 1);
        saved
    }

    pub(super) fn end_call(&mut self, saved: Saved, failure: Option<Error>, site: &Site) -> Result<VmValue> {
        self.frame = saved.frame;
        self.output.unwind(saved.captures);
        self.templates.returns.truncate(saved.includes);
        self.recalled.truncate(saved.recalled);
        let failure = failure.map(|error| self.logic.blame(error, saved.chains));
        // A macro that an unknown value cut short may have been about to change something.
        if let Some(error) = failure.as_ref().filter(|error| error.is_unknown()) {
            return Err(error.clone());
        }
        let value = self.captured(failure)?;
        if saved.prints {
            return self.emit(site, &value).map(|()| VmValue::UNDEFINED);
        }
        let value = self.adopt(value)?;
        Ok(carry(self.placed(value, site)))
    }
}

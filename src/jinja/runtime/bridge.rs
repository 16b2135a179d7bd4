//! The boundary with minijinja: our values and errors cross its VM as opaque objects.

use std::fmt;
use std::sync::Arc;

use minijinja::value::{Object, ObjectRepr};
use minijinja::{ErrorKind, State, Value as VmValue};
use parking_lot::Mutex;

use super::{Runtime, Step};
use crate::jinja::library::Args;
use crate::jinja::program::{Argument, Instruction, Shape, Site};
use crate::value::{Error, Result, Value};

/// Always true to the VM, so that its `or` means "unless decided".
#[derive(Debug)]
struct Carried(Value);

impl Object for Carried {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Plain
    }
}

pub fn carry(value: Value) -> VmValue {
    VmValue::from_object(Carried(value))
}

pub fn carried(value: &VmValue) -> Option<&Value> {
    value.downcast_object_ref::<Carried>().map(|it| &it.0)
}

/// The VM's root context, through which operations find the runtime.
pub struct Handle(Mutex<Runtime>);

impl fmt::Debug for Handle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("runtime")
    }
}

const HANDLE: &str = "runtime";

impl Object for Handle {
    fn get_value_by_str(self: &Arc<Self>, key: &str) -> Option<VmValue> {
        (key == HANDLE).then(|| VmValue::from_dyn_object(self.clone()))
    }
}

impl Runtime {
    pub fn into_handle(self) -> Arc<Handle> {
        Arc::new(Handle(Mutex::new(self)))
    }

    /// The value of a template that needs no VM.
    pub fn run_straight(mut self, instructions: &[Instruction], sites: &[Site]) -> Value {
        let mut stack = Vec::with_capacity(8);
        let run = |instruction: &Instruction| {
            match *instruction {
                Instruction::Placeholder => stack.push(VmValue::from(0)),
                Instruction::Drop => _ = stack.pop(),
                Instruction::Apply { site, values } => {
                    let (site, start) = (&sites[site], stack.len() - values);
                    let value = match self.step(site, Operands(&stack[start..])) {
                        Ok(Step::Done(value)) => value,
                        Ok(Step::Call(_)) => return Err(foreign_macro().at(&self.span(site))),
                        Err(error) => carry(self.unknown_if_unsupported(site, error.at(&self.span(site)))?),
                    };
                    stack.truncate(start);
                    stack.push(value);
                }
            }
            Ok(())
        };
        let failure = instructions.iter().try_for_each(run).err();
        self.conclude(failure)
    }
}

impl Handle {
    /// The template's value, given the error that ended it early, if any.
    pub fn conclude(&self, failure: Option<Error>) -> Value {
        self.0.lock().conclude(failure)
    }
}

/// The filter `_`, the only one that lowered source uses.
pub fn operate(state: &mut State, values: &[VmValue]) -> Result<VmValue, minijinja::Error> {
    if state.get_extension::<Arc<Handle>>().is_none() {
        let handle = state.lookup(HANDLE).and_then(|it| it.downcast_object::<Handle>());
        state.get_or_insert_extension(handle.ok_or(ErrorKind::InvalidOperation)?);
    }
    let handle = state.get_extension::<Arc<Handle>>().ok_or(ErrorKind::InvalidOperation)?;
    let mut runtime = handle.0.lock();
    let program = runtime.current().program.clone();
    let site = values.get(1).and_then(|number| program.sites.get(number.as_usize()?));
    let site = site.ok_or(ErrorKind::InvalidOperation)?;
    let result = match runtime.step(site, Operands(values)) {
        Ok(Step::Done(value)) => return Ok(value),
        Ok(Step::Call(invocation)) => {
            let (handle, saved) = (handle.clone(), runtime.begin_call(&invocation));
            drop(runtime);
            let failure =
                invocation.function.call(state, &invocation.arguments).err().map(|it| fault_of(&it));
            let mut runtime = handle.0.lock();
            runtime.end_call(saved, failure, site).map_err(|error| error.at(&runtime.span(site)))
        }
        Err(error) => runtime.unknown_if_unsupported(site, error.at(&runtime.span(site))).map(carry),
    };
    result.map_err(|error| minijinja::Error::from(ErrorKind::InvalidOperation).with_source(error))
}

/// Our own error from inside the VM's.
pub fn fault_of(error: &minijinja::Error) -> Error {
    let mut innermost: &(dyn std::error::Error + 'static) = error;
    while let Some(source) = innermost.source() {
        innermost = source;
    }
    match (innermost.downcast_ref::<Error>(), innermost.downcast_ref::<minijinja::Error>()) {
        (Some(ours), _) => ours.clone(),
        (_, Some(theirs)) if theirs.detail().is_some_and(|it| it.contains("recursion")) => {
            Error::limit("the nesting of macros and includes", "about 40 includes or 80 macro calls")
        }
        _ => foreign_macro(),
    }
}

fn foreign_macro() -> Error {
    Error::unsupported("calling a macro outside the template that was running when it was defined")
}

/// The items of a value, for the VM to assign one by one.
pub fn unpack(value: &Value, count: usize) -> Result<VmValue> {
    let items = match value {
        Value::Marker(error) if error.is_unknown() => Arc::new(vec![value.clone(); count]),
        _ => value.iterate()?,
    };
    if items.len() != count {
        return Err(Error::new(format!("cannot unpack {} values into {count} names", items.len())));
    }
    Ok(items.iter().cloned().map(carry).collect())
}

/// The filter's input, the site's number, then the other operands.
#[derive(Clone, Copy)]
pub struct Operands<'a>(&'a [VmValue]);

impl<'a> Operands<'a> {
    pub fn new(values: &'a [VmValue]) -> Self {
        Self(values)
    }

    /// Operands for the same site, with `change` applied to each of our values. The input has the index 0.
    pub fn map(self, change: impl Fn(usize, &Value) -> Value) -> Vec<VmValue> {
        let changed =
            |(index, raw)| carried(raw).map_or_else(|| VmValue::clone(raw), |it| carry(change(index, it)));
        self.0.iter().enumerate().map(changed).collect()
    }

    pub fn raw_input(self) -> &'a VmValue {
        &self.0[0]
    }

    pub fn is_carried(self) -> bool {
        carried(self.raw_input()).is_some()
    }

    pub fn input(self) -> &'a Value {
        carried(self.raw_input()).unwrap_or(&Value::None)
    }

    pub fn raw(self, index: usize) -> &'a VmValue {
        &self.0[2 + index]
    }

    pub fn get(self, index: usize) -> &'a Value {
        carried(self.raw(index)).unwrap_or(&Value::None)
    }

    pub fn others(self) -> impl Iterator<Item = &'a Value> {
        self.locals().flatten()
    }

    /// Operands that are the VM's variables, of which some may not be set yet.
    pub fn locals(self) -> impl Iterator<Item = Option<&'a Value>> {
        self.0[2..].iter().map(carried)
    }

    pub fn arguments(self, shape: &Shape) -> Result<Args> {
        let mut args = Args::default();
        for (kind, value) in shape.iter().zip(self.others()) {
            match kind {
                Argument::Positional => args.positional.push(value.clone()),
                Argument::Keyword(name) => args.keywords.push((name.clone(), value.clone())),
                Argument::Splat => args.positional.extend(value.iterate()?.iter().cloned()),
                Argument::KeywordSplat => {
                    let dict = value.as_dict().ok_or_else(|| value.mismatch("a dict after **"))?;
                    for (name, item) in dict.entries()?.iter() {
                        let name = name.as_str().ok_or_else(|| name.mismatch("a string as a keyword"))?;
                        args.keywords.push((name.into(), item.clone()));
                    }
                }
            }
        }
        Ok(args)
    }
}

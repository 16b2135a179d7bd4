//! The values of a template's local names.

use std::sync::Arc;

use super::{Interpreter, globals};
use crate::jinja::tree::{Initial, Slot, Target, Variable};
use crate::value::{Error, Result, Value};

#[derive(Clone)]
pub enum Local {
    Unset,
    Hidden,
    Set(Value),
}

/// A stack of scopes, from which those that a macro may still read are never taken.
#[derive(Default)]
pub struct Locals {
    values: Vec<Local>,
    scopes: Vec<OpenScope>,
    pub current: usize,
    /// How many scopes must stay.
    kept: usize,
    /// Tells this render's closures from another's.
    identity: Option<Arc<()>>,
}

struct OpenScope {
    first_value: usize,
    outer: usize,
}

/// Where a macro, a block or a recursive loop was defined.
#[derive(Clone)]
pub struct Closure {
    pub frame: usize,
    pub scope: usize,
    render: Arc<()>,
}

impl Locals {
    fn position(&self, slot: Slot) -> usize {
        let scope = (0..slot.hops).fold(self.current, |scope, _| self.scopes[scope].outer);
        self.scopes[scope].first_value + slot.index
    }

    pub fn get(&self, slot: Slot) -> &Local {
        &self.values[self.position(slot)]
    }

    pub fn value(&self, slot: Slot) -> Option<&Value> {
        if let Local::Set(value) = self.get(slot) { Some(value) } else { None }
    }

    pub fn set(&mut self, slot: Slot, local: Local) {
        let position = self.position(slot);
        self.values[position] = local;
    }

    pub fn enclose(&mut self, frame: usize) -> Closure {
        self.kept = self.kept.max(self.scopes.len().min(self.current + 1));
        Closure { frame, scope: self.current, render: self.identity.get_or_insert_default().clone() }
    }

    pub fn owns(&self, closure: &Closure) -> bool {
        self.identity.as_ref().is_some_and(|own| Arc::ptr_eq(own, &closure.render))
    }
}

impl Interpreter<'_> {
    pub(super) fn scoped<T>(
        &mut self,
        names: &[Initial],
        run: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        if names.is_empty() {
            return run(self);
        }
        let locals = &mut self.locals;
        let (first_value, outer, scope) = (locals.values.len(), locals.current, locals.scopes.len());
        for initial in names {
            locals.values.push(match *initial {
                Initial::Unset => Local::Unset,
                Initial::Hidden => Local::Hidden,
                Initial::Outer(slot) => locals.get(slot).clone(),
            });
        }
        locals.scopes.push(OpenScope { first_value, outer });
        locals.current = scope;
        let result = run(self);
        self.locals.current = outer;
        if scope >= self.locals.kept {
            self.locals.scopes.truncate(scope);
            self.locals.values.truncate(first_value);
        }
        result
    }

    pub(super) fn set(&mut self, variable: &Variable, value: Value) {
        if variable.is_exported {
            self.export(&variable.name, value.clone());
        }
        if let Some(slot) = variable.slot {
            self.locals.set(slot, Local::Set(value));
        }
    }

    pub(super) fn assign(&mut self, target: &Target, value: Value) -> Result<()> {
        match target {
            Target::Name(variable) => self.set(variable, value),
            Target::Attribute(owner, name) => {
                let namespace = self.evaluate(owner)?;
                let value = self.under_guards(value, &namespace, name);
                self.at(&owner.range, |_| globals::set_attribute(&namespace, name, &value))?;
            }
            Target::Unpack(targets, range) => {
                let items = self.at(range, |_| unpack(&value, targets.len()))?;
                for (target, item) in targets.iter().zip(items.iter()) {
                    self.assign(target, item.clone())?;
                }
            }
        }
        Ok(())
    }
}

fn unpack(value: &Value, count: usize) -> Result<Arc<Vec<Value>>> {
    let items = match value {
        Value::Marker(error) if error.is_unknown() => Arc::new(vec![value.clone(); count]),
        _ => value.iterate()?,
    };
    if items.len() != count {
        return Err(Error::new(format!("cannot unpack {} values into {count} names", items.len())));
    }
    Ok(items)
}

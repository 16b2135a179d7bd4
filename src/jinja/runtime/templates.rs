//! Includes, imports, inheritance and blocks. They share the VM's state, each in its own frame.

use std::sync::Arc;

use foldhash::HashMap;
use minijinja::Value as VmValue;

use super::bridge::{Operands, carry};
use super::macros::Invocation;
use super::{Frame, Runtime, Step};
use crate::input::files;
use crate::jinja::Form;
use crate::value::{Error, Object, Result, Value};

#[derive(Default)]
pub struct Templates {
    contexts: Vec<Names>,
    /// The frames that includes will return to.
    pub returns: Vec<usize>,
    last_left: usize,
    /// The frame of each template's parent, by the template's frame.
    parents: HashMap<usize, usize>,
}

/// What a template sees besides its locals.
#[derive(Default)]
struct Names {
    values: HashMap<Arc<str>, Value>,
    outer: Outer,
    /// Each block's definitions, the most derived first.
    blocks: HashMap<Arc<str>, Vec<Block>>,
}

#[derive(Clone, Copy, Default)]
enum Outer {
    #[default]
    Host,
    Context(usize),
    Nothing,
}

#[derive(Clone)]
struct Block {
    function: VmValue,
    frame: usize,
    required: bool,
}

/// `super`, or `self.name`.
struct BlockReference {
    name: Arc<str>,
    level: usize,
    context: usize,
}

impl Object for BlockReference {
    fn type_name(&self) -> &'static str {
        "BlockReference"
    }

    fn attribute(&self, name: &str) -> Option<Value> {
        let parent = Self { name: self.name.clone(), level: self.level + 1, context: self.context };
        (name == "super").then(|| Value::Object(Arc::new(parent)))
    }

    fn is_callable(&self) -> bool {
        true
    }
}

/// An imported template, or `self`.
struct Module {
    members: HashMap<Arc<str>, Value>,
    printed: Value,
}

impl Object for Module {
    fn type_name(&self) -> &'static str {
        "TemplateModule"
    }

    fn attribute(&self, name: &str) -> Option<Value> {
        self.members.get(name).filter(|_| !name.starts_with('_')).cloned()
    }
}

/// Printing an imported template prints its body.
pub fn printed_by(value: &Value) -> Option<Value> {
    value.as_object::<Module>().map(|module| module.printed.clone())
}

impl Runtime {
    /// The value that including or extending templates gave a name, and whether the host is asked next.
    pub(super) fn in_context(&self, name: &str) -> (Option<Value>, bool) {
        let mut next = self.current().context.map_or(Outer::Host, Outer::Context);
        while let Outer::Context(context) = next {
            let names = &self.templates.contexts[context];
            if let Some(value) = names.values.get(name) {
                return (Some(value.clone()), false);
            }
            next = names.outer;
        }
        (None, matches!(next, Outer::Host))
    }

    fn new_context(&mut self, names: Names) -> usize {
        self.templates.contexts.push(names);
        self.templates.contexts.len() - 1
    }

    fn context(&mut self) -> usize {
        self.current().context.unwrap_or_else(|| {
            let context = self.new_context(Names::default());
            self.frames[self.frame].context = Some(context);
            context
        })
    }

    fn names(&mut self) -> &mut Names {
        let context = self.context();
        &mut self.templates.contexts[context]
    }

    /// The current context with some locals on top.
    fn with_locals(&self, locals: &[Arc<str>], operands: Operands) -> Names {
        let values = locals
            .iter()
            .zip(operands.locals())
            .filter_map(|(name, value)| Some((name.clone(), value?.clone())));
        let outer = self.current().context.map_or(Outer::Host, Outer::Context);
        Names { values: values.collect(), outer, ..Names::default() }
    }

    pub(super) fn export(&mut self, name: &Arc<str>, value: &Value) {
        self.names().values.insert(name.clone(), value.clone());
    }

    /// The first of the named templates that exists.
    fn load(&mut self, names: &Value, context: usize) -> Result<Option<usize>> {
        let names = names.defined()?.as_sequence().unwrap_or_else(|| Arc::new(vec![names.clone()]));
        let directories = self.resolver.include_path();
        for name in names.iter().filter(|name| !name.defined().is_err_and(|it| it.is_undefined())) {
            let name = name.as_str().ok_or_else(|| name.mismatch("a template's name"))?;
            // Jinja's loader never leaves its directories.
            let paths = directories.iter().map(|directory| directory.join(name.trim_start_matches('/')));
            let Some(path) =
                paths.filter(|_| !name.split('/').any(|it| it == "..")).find(|it| files::is_file(it))
            else {
                continue;
            };
            let (source, syntax) = (self.resolver.loader().source(&path)?, &self.current().program.syntax);
            let origin = source.whole();
            let program = self.resolver.engine().program(source.text(), Form::Included, syntax, &origin)?;
            self.frames.push(Frame { program, origin, context: Some(context) });
            return Ok(Some(self.frames.len() - 1));
        }
        Ok(None)
    }

    fn not_found(&self, names: &Value) -> Error {
        let directories: indexmap::IndexSet<_> =
            self.resolver.include_path().iter().map(|it| format!("'{}'", it.display())).collect();
        let looked = directories.into_iter().collect::<Vec<_>>().join(", ");
        Error::new(format!("the template {names:?} was not found"))
            .amend(|it| it.note(format!("looked in {looked}")))
    }

    fn switch_to(&mut self, frame: Option<usize>) -> VmValue {
        let Some(frame) = frame else { return false.into() };
        self.templates.returns.push(std::mem::replace(&mut self.frame, frame));
        self.current().program.name.as_str().into()
    }

    pub(super) fn enter(
        &mut self,
        names: &Value,
        locals: Option<&Vec<Arc<str>>>,
        ignore_missing: bool,
        operands: Operands,
    ) -> Result<VmValue> {
        let outer = match locals {
            Some(locals) => Outer::Context(self.new_context(self.with_locals(locals, operands))),
            None => Outer::Nothing,
        };
        let context = self.new_context(Names { outer, ..Names::default() });
        match self.load(names, context)? {
            None if !ignore_missing => Err(self.not_found(names)),
            frame => Ok(self.switch_to(frame)),
        }
    }

    pub(super) fn leave(&mut self) {
        let outer = self.templates.returns.pop().unwrap_or(0);
        self.templates.last_left = std::mem::replace(&mut self.frame, outer);
    }

    pub(super) fn module(&mut self) -> Result<Value> {
        let context = self.frames[self.templates.last_left].context;
        let members = context.map(|it| self.templates.contexts[it].values.clone()).unwrap_or_default();
        Ok(Value::Object(Arc::new(Module { members, printed: self.output.end()? })))
    }

    /// From here on the template's own output is dropped; its parent prints instead.
    pub(super) fn extend(&mut self, name: &Value) -> Result<()> {
        let context = self.context();
        let parent = self.load(name, context)?.ok_or_else(|| self.not_found(name))?;
        if self.templates.parents.insert(self.frame, parent).is_some() {
            return Err(Error::new("a template cannot extend two others"));
        }
        self.output.begin();
        Ok(())
    }

    pub(super) fn enter_parent(&mut self) -> VmValue {
        let parent = self.templates.parents.remove(&self.frame);
        if parent.is_some() {
            self.output.take();
        }
        self.switch_to(parent)
    }

    pub(super) fn define_block(&mut self, name: &Arc<str>, required: bool, function: &VmValue) {
        let block = Block { function: function.clone(), frame: self.frame, required };
        self.names().blocks.entry(name.clone()).or_default().push(block);
    }

    pub(super) fn own_blocks(&mut self) -> Value {
        let context = self.context();
        let reference = |name: &Arc<str>| {
            Value::Object(Arc::new(BlockReference { name: name.clone(), level: 0, context }))
        };
        let members = self.names().blocks.keys().map(|name| (name.clone(), reference(name))).collect();
        Value::Object(Arc::new(Module { members, printed: Error::unsupported("printing `self`").into() }))
    }

    pub(super) fn call_block(
        &mut self,
        name: &Arc<str>,
        locals: &[Arc<str>],
        operands: Operands,
    ) -> Result<Step> {
        if self.templates.parents.contains_key(&self.frame) {
            return Ok(Step::Done(VmValue::UNDEFINED));
        }
        let blocks = self.names().blocks.clone();
        let context = self.new_context(Names { blocks, ..self.with_locals(locals, operands) });
        self.invoke_block(&BlockReference { name: name.clone(), level: 0, context }, true)
    }

    /// `None` unless the callee is a block.
    pub(super) fn call_block_reference(&mut self, callee: &Value) -> Option<Result<Step>> {
        callee.as_object::<BlockReference>().map(|reference| self.invoke_block(reference, false))
    }

    fn invoke_block(&mut self, reference: &BlockReference, prints: bool) -> Result<Step> {
        let BlockReference { name, level, context } = reference;
        let block =
            self.templates.contexts.get(*context).and_then(|it| it.blocks.get(name)?.get(*level)).cloned();
        let block = block.ok_or_else(|| Error::new(format!("the block `{name}` has no parent block")))?;
        if block.required && *level == 0 {
            return Err(Error::new(format!("the required block `{name}` is not filled in")));
        }
        self.frames.push(Frame { context: Some(*context), ..self.frames[block.frame].clone() });
        let arguments = vec![carry(reference.attribute("super").unwrap_or_default())];
        Ok(Step::Call(Invocation {
            function: block.function,
            arguments,
            frame: self.frames.len() - 1,
            prints,
        }))
    }
}

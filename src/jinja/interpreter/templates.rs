//! Includes, imports, inheritance and blocks. Each template runs in a frame of its own.

use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;

use super::locals::Closure;
use super::macros::{Code, Invocation};
use super::{Descent, Flow, Frame, Interpreter};
use crate::input::files;
use crate::jinja::tree::{Block, Form, Inclusion, Variable};
use crate::value::draft::{self, Draft};
use crate::value::{Error, Object, Result, Value};

/// What a template sees besides its locals.
#[derive(Default)]
pub struct Names {
    values: HashMap<Arc<str>, Value>,
    outer: Outer,
    /// Each block's definitions with the frames that hold them, the most derived first.
    blocks: HashMap<Arc<str>, Vec<(Block, usize)>>,
}

#[derive(Clone, Copy, Default)]
enum Outer {
    #[default]
    Host,
    Context(usize),
    Nothing,
}

/// `super`, or `self.name`.
#[derive(Clone)]
struct BlockReference {
    name: Arc<str>,
    level: usize,
    context: usize,
    closure: Closure,
}

impl Object for BlockReference {
    fn type_name(&self) -> &'static str {
        "BlockReference"
    }

    fn attribute(&self, name: &str) -> Option<Value> {
        let parent = Self { level: self.level + 1, ..self.clone() };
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

impl Interpreter<'_> {
    /// The value that including or extending templates gave a name, and whether the host is asked next.
    pub(super) fn in_context(&self, name: &str) -> (Option<Value>, bool) {
        let mut next = self.current().context.map_or(Outer::Host, Outer::Context);
        while let Outer::Context(context) = next {
            let names = &self.contexts[context];
            if let Some(value) = names.values.get(name) {
                return (Some(value.clone()), false);
            }
            next = names.outer;
        }
        (None, matches!(next, Outer::Host))
    }

    fn new_context(&mut self, names: Names) -> usize {
        self.contexts.push(names);
        self.contexts.len() - 1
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
        &mut self.contexts[context]
    }

    /// The current context with some locals on top.
    fn with_locals(&self, locals: &[Variable]) -> Names {
        let values =
            locals.iter().filter_map(|it| Some((it.name.clone(), self.locals.value(it.slot?)?.clone())));
        let outer = self.current().context.map_or(Outer::Host, Outer::Context);
        Names { values: values.collect(), outer, ..Names::default() }
    }

    pub(super) fn export(&mut self, name: &Arc<str>, value: Value) {
        self.names().values.insert(name.clone(), value);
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
            let (source, syntax) = (self.resolver.loader().source(&path)?, &self.current().template.syntax);
            let origin = source.whole();
            let template = self.resolver.engine().runnable(
                source.text(),
                Form::Included,
                syntax,
                &origin,
                self.drafts(),
            )?;
            self.frames.push(Frame { template, origin, context: Some(context), parent: None });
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

    /// Runs a whole template, and then the one that it extends.
    pub(super) fn run_frame(&mut self, frame: usize) -> Result<()> {
        let (outer, template) =
            (std::mem::replace(&mut self.frame, frame), self.frames[frame].template.clone());
        for block in &template.blocks {
            self.names().blocks.entry(block.code.name.clone()).or_default().push((block.clone(), frame));
        }
        let outcome = self.run_scope(&template.top).and_then(|_| {
            let Some((parent, dropped)) = self.frames[frame].parent.take() else { return Ok(()) };
            let _descent = Descent::begin()?;
            self.output.take(dropped);
            self.run_frame(parent)
        });
        self.frame = outer;
        outcome
    }

    /// A draft has each of the templates between which a host would choose.
    pub(super) fn include(&mut self, inclusion: &Inclusion, names: &Value) -> Result<Flow> {
        match Draft::of(names) {
            Some(Draft::Choice { condition, otherwise: Some(_), .. }) if self.drafts() => {
                self.both_arms(condition, &[], &mut |this, holds| {
                    this.include(inclusion, &draft::given(names, condition, holds))
                })
            }
            _ => self.run_included(inclusion, names).map(|_| Flow::Next),
        }
    }

    /// The context in which the template ran, unless there was none to run.
    fn run_included(&mut self, inclusion: &Inclusion, names: &Value) -> Result<Option<usize>> {
        if self.drafts() && names.defined().is_err() {
            return self.mark_unknown_template(names).map(|()| None);
        }
        let outer = match &inclusion.locals {
            Some(locals) => Outer::Context(self.new_context(self.with_locals(locals))),
            None => Outer::Nothing,
        };
        let context = self.new_context(Names { outer, ..Names::default() });
        self.at(&inclusion.range, |this| match this.load(names, context)? {
            Some(frame) => this.run_frame(frame).map(|()| Some(context)),
            None if inclusion.ignore_missing => Ok(None),
            None => Err(this.not_found(names)),
        })
    }

    pub(super) fn import(&mut self, inclusion: &Inclusion) -> Result<Value> {
        let start = self.output.len();
        let names = self.evaluate(&inclusion.name)?;
        let context = self
            .run_included(inclusion, &names)?
            .ok_or_else(|| Error::new("the template to import is not known"))?;
        let printed = self.at(&inclusion.range, |this| this.output.end(start))?;
        Ok(Value::Object(Arc::new(Module { members: self.contexts[context].values.clone(), printed })))
    }

    /// From here on the template's own output is dropped; its parent prints instead.
    pub(super) fn extend(&mut self, name: &Value) -> Result<()> {
        let context = self.context();
        let parent = self.load(name, context)?.ok_or_else(|| self.not_found(name))?;
        match self.frames[self.frame].parent.replace((parent, self.output.len())) {
            Some(_) => Err(Error::new("a template cannot extend two others")),
            None => Ok(()),
        }
    }

    pub(super) fn own_blocks(&mut self) -> Value {
        let (context, closure) = (self.context(), self.locals.enclose(self.frame));
        let reference = |name: &Arc<str>| {
            Value::Object(Arc::new(BlockReference {
                name: name.clone(),
                level: 0,
                context,
                closure: closure.clone(),
            }))
        };
        let members = self.names().blocks.keys().map(|name| (name.clone(), reference(name))).collect();
        Value::Object(Arc::new(Module { members, printed: Error::unsupported("printing `self`").into() }))
    }

    pub(super) fn run_block(
        &mut self,
        name: &Arc<str>,
        locals: &[Variable],
        range: &Range<usize>,
    ) -> Result<()> {
        if self.current().parent.is_some() {
            return Ok(());
        }
        let blocks = self.names().blocks.clone();
        let context = self.new_context(Names { blocks, ..self.with_locals(locals) });
        let closure = self.locals.enclose(self.frame);
        let invocation =
            self.resolve_block(&BlockReference { name: name.clone(), level: 0, context, closure })?;
        let printed = self.invoke(invocation)?;
        self.emit(printed, range)
    }

    /// `None` unless the callee is a block.
    pub(super) fn block_invocation(&mut self, callee: &Value) -> Option<Result<Invocation>> {
        callee.as_object::<BlockReference>().map(|reference| self.resolve_block(reference))
    }

    fn resolve_block(&mut self, reference: &BlockReference) -> Result<Invocation> {
        let BlockReference { name, level, context, closure } = reference;
        self.check_own(closure)?;
        let found = self.contexts[*context].blocks.get(name).and_then(|it| it.get(*level)).cloned();
        let (block, frame) =
            found.ok_or_else(|| Error::new(format!("the block `{name}` has no parent block")))?;
        if block.is_required && *level == 0 {
            return Err(Error::new(format!("the required block `{name}` is not filled in")));
        }
        self.frames.push(Frame { context: Some(*context), parent: None, ..self.frames[frame].clone() });
        let mut closure = closure.clone();
        closure.frame = self.frames.len() - 1;
        Ok(Invocation { closure, code: Code::Macro(block.code, vec![reference.attribute("super")]) })
    }
}

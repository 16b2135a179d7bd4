//! Compiles each template once and runs it on minijinja's VM.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;
use minijinja::{AutoEscape, Environment, machinery};
use parking_lot::{Mutex, RwLock};

use super::compile::{Form, LocatedError, compile};
use super::observer::{self, Observer};
use super::program::Program;
use super::runtime::{self, Runtime};
use super::{Dialect, Joining, Resolver, Syntax, draft};
use crate::diagnostic::source::Span;
use crate::value::budget::Evaluation;
use crate::value::secret::MarkedText;
use crate::value::{Error, Result, Value};

type Variants = Vec<(Form, Syntax, Result<Arc<Program>, LocatedError>)>;

pub struct Engine {
    pub(super) dialect: Dialect,
    pub(super) observer: Option<Arc<Observer>>,
    environment: Environment<'static>,
    programs: RwLock<HashMap<Arc<str>, Variants>>,
    /// Lowered source on its way to the VM's loader.
    pending: Arc<Mutex<HashMap<String, String>>>,
    serial: AtomicUsize,
    /// Once a template has run away, the other hosts do not each wait for it too.
    runaway: OnceLock<Error>,
}

impl Engine {
    pub fn new(dialect: Dialect, observer: Option<Arc<Observer>>) -> Self {
        let pending = Arc::new(Mutex::new(HashMap::<String, String>::default()));
        let mut environment = Environment::empty();
        environment.set_auto_escape_callback(|_| AutoEscape::None);
        environment.set_debug(false);
        environment.add_filter("_", runtime::operate);
        let sources = pending.clone();
        environment.set_loader(move |name| Ok(sources.lock().remove(name)));
        Self {
            dialect,
            observer,
            environment,
            programs: RwLock::default(),
            pending,
            serial: AtomicUsize::new(0),
            runaway: OnceLock::new(),
        }
    }

    /// The value of a template that is written at `origin`. Any failure is a marker.
    pub fn render(
        &self,
        text: &str,
        form: Form,
        syntax: &Syntax,
        origin: &Span,
        resolver: Arc<dyn Resolver>,
    ) -> Value {
        let is_expression = matches!(form, Form::Expression | Form::Condition);
        let joining = resolver.joining(form, syntax);
        // Jinja gives even plain text its own line endings.
        let is_always_rendered =
            joining == Joining::Text && (text.contains('\r') || syntax.newline_sequence != "\n");
        if !is_expression && !is_always_rendered && !syntax.applies_to(text) {
            let text = Value::from(text);
            return text.with_secrecy(origin.file().secrecy());
        }
        let complete = |value| if is_expression { value } else { restore_newlines(value, text, syntax) };
        let value = self.run(text, (form, joining), syntax, origin, resolver.clone());
        let value = value.map_or_else(|error| error.at(origin).into(), complete);
        if !draft::is_wanted(&value, text, form, self.dialect.allow_unknown) {
            return value;
        }
        let drafted =
            self.run(text, (form, joining), &Syntax { drafts: true, ..syntax.clone() }, origin, resolver);
        let drafted =
            match drafted.and_then(|it| it.defined().err().filter(Error::is_limit).map_or(Ok(it), Err)) {
                Ok(drafted) => draft::map_text(&drafted, &complete),
                Err(_) => draft::as_written(if origin.file().is_secret() {
                    crate::value::secret::REDACTED
                } else {
                    text
                }),
            };
        draft::graft(&value, &drafted)
    }

    fn run(
        &self,
        text: &str,
        (form, joining): (Form, Joining),
        syntax: &Syntax,
        origin: &Span,
        resolver: Arc<dyn Resolver>,
    ) -> Result<Value> {
        if let Some(error) = self.runaway.get() {
            return Err(error.clone());
        }
        let _evaluation = Evaluation::begin()?;
        let program = self.program(text, form, syntax, origin)?;
        let runtime = Runtime::new(resolver, program.clone(), origin, joining);
        let value = match &program.straight {
            Some(instructions) => runtime.run_straight(instructions, &program.sites),
            None => self.run_on_vm(runtime, &program)?,
        };
        if let Value::Marker(error) = &value
            && crate::value::budget::is_exhausted()
        {
            self.runaway.get_or_init(|| error.clone());
        }
        Ok(value)
    }

    fn run_on_vm(&self, runtime: Runtime, program: &Program) -> Result<Value> {
        let template = self.environment.get_template(&program.name).map_err(|it| runtime::fault_of(&it))?;
        let compiled = machinery::get_compiled_template(&template);
        let (handle, mut ignored) = (runtime.into_handle(), String::new());
        let outcome = machinery::eval(
            &self.environment,
            &compiled.instructions,
            minijinja::Value::from_dyn_object(handle.clone()),
            &compiled.blocks,
            &mut machinery::make_string_output(&mut ignored),
            AutoEscape::None,
        );
        Ok(handle.conclude(outcome.err().map(|error| runtime::fault_of(&error))))
    }

    /// Where the bodies of statements in a template file start. One that cannot be compiled has none.
    pub fn branch_offsets(&self, file: &Span) -> Vec<usize> {
        let program = self.program(file.text(), Form::File, &Syntax::default(), file);
        program.iter().flat_map(|program| observer::branch_offsets(program)).collect()
    }

    pub(super) fn program(
        &self,
        text: &str,
        form: Form,
        syntax: &Syntax,
        origin: &Span,
    ) -> Result<Arc<Program>> {
        let find = |variants: &Variants| {
            variants.iter().find(|it| it.0 == form && it.1 == *syntax).map(|(_, _, program)| program.clone())
        };
        let known = self.programs.read().get(text).and_then(find);
        let program = known.unwrap_or_else(|| {
            let text = Arc::from(text);
            let program = self.compile(&text, form, syntax);
            let mut programs = self.programs.write();
            let variants = programs.entry(text).or_default();
            find(variants).unwrap_or_else(|| {
                variants.push((form, syntax.clone(), program.clone()));
                program
            })
        });
        program.map_err(|LocatedError(error, range)| error.at(&locate(origin, text, range)))
    }

    fn compile(&self, text: &Arc<str>, form: Form, syntax: &Syntax) -> Result<Arc<Program>, LocatedError> {
        let name = format!("p{}", self.serial.fetch_add(1, Ordering::Relaxed));
        let (program, source) = compile(name.clone(), text, form, syntax, self.dialect)?;
        if program.straight.is_some() {
            return Ok(Arc::new(program));
        }
        self.pending.lock().insert(name, source);
        match self.environment.get_template(&program.name) {
            Ok(_) => Ok(Arc::new(program)),
            Err(_) => {
                let limit = "about 70 levels, or 2000 computed items in one list";
                Err(LocatedError(Error::limit("the nesting of a template", limit), 0..0))
            }
        }
    }
}

/// Ansible ends the result with at least as many newlines as the template had.
fn restore_newlines(value: Value, template: &str, syntax: &Syntax) -> Value {
    let Some(rendered) = value.as_str() else { return value };
    let final_newlines = |text: &str| text.len() - text.trim_end_matches('\n').len();
    match final_newlines(template).saturating_sub(final_newlines(rendered)) {
        0 => value,
        missing => {
            let newlines = syntax.newline_sequence.repeat(missing).into();
            MarkedText::concat([&value, &newlines]).map_or_else(Value::from, Value::from)
        }
    }
}

/// Where a range of a template is in its file. YAML's quoting and folding come in between, so
/// unless the two are the same the piece is looked for by its text.
pub(super) fn locate(origin: &Span, template: &str, range: Range<usize>) -> Span {
    let (written, start) = (origin.text(), origin.range().start);
    let span = |at: usize, length: usize| origin.file().span(start + at, start + at + length);
    if written.len() == template.len() {
        return span(range.start, range.len());
    }
    let found = template.get(range.clone()).and_then(|piece| {
        let piece = piece.lines().next().filter(|line| !line.is_empty())?;
        let earlier = template[..range.start].matches(piece).count();
        let mut places = written.match_indices(piece).map(|(at, _)| at);
        // The origin may hold more than the template, as a task's `key=value` line does.
        let offset = written.find(template).map(|at| at + range.start);
        Some(span(offset.or_else(|| places.nth(earlier))?, piece.len()))
    });
    found.unwrap_or_else(|| origin.clone())
}

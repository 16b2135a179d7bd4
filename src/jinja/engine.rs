//! Parses each template once, and renders it.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;
use parking_lot::RwLock;

use super::interpreter::Interpreter;
use super::joining::{final_newlines, with_newlines};
use super::observer::Observer;
use super::parse::parse;
use super::tree::{Form, LocatedError, Template};
use super::{Dialect, Joining, Resolver, Syntax, draft};
use crate::diagnostic::source::Span;
use crate::value::budget::Evaluation;
use crate::value::{Error, Result, Value};

type Variants = Vec<Variant>;

struct Variant {
    form: Form,
    syntax: Syntax,
    dialect: Dialect,
    parsed: Result<Arc<Template>, LocatedError>,
}

/// Parsed templates by their text, for any number of renders.
#[derive(Default)]
pub struct Templates(RwLock<HashMap<Arc<str>, Variants>>);

pub struct Engine {
    pub(super) dialect: Dialect,
    pub(super) observer: Option<Arc<Observer>>,
    templates: Arc<Templates>,
    /// Once a template has run away, the other hosts do not each wait for it too.
    runaway: OnceLock<Error>,
}

impl Engine {
    pub fn new(dialect: Dialect, observer: Option<Arc<Observer>>, templates: Arc<Templates>) -> Self {
        Self { dialect, observer, templates, runaway: OnceLock::new() }
    }

    pub fn allows_unknown(&self) -> bool {
        self.dialect.allow_unknown
    }

    /// The value of a template that is written at `origin`. Any failure is a marker.
    pub fn render(
        &self,
        text: &str,
        form: Form,
        syntax: &Syntax,
        origin: &Span,
        resolver: &dyn Resolver,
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
        // Ansible ends the result with at least as many newlines as the template had.
        let wanted = if is_expression { 0 } else { final_newlines(text) };
        let missing = |present: usize| syntax.newline_sequence.repeat(wanted.saturating_sub(present));
        let run = |drafts| {
            if let Some(error) = self.runaway.get() {
                return Err(error.clone());
            }
            let _evaluation = Evaluation::begin()?;
            let template = self.runnable(text, form, syntax, origin, drafts)?;
            let value = Interpreter::run(resolver, template, origin, joining, drafts);
            if let Value::Marker(error) = &value
                && crate::value::budget::is_exhausted()
            {
                self.runaway.get_or_init(|| error.clone());
            }
            Ok(value)
        };
        let value = run(false).map_or_else(|error| error.at(origin).into(), |it| with_newlines(it, &missing));
        if !draft::is_wanted(&value, text, form, self.dialect.allow_unknown) {
            return value;
        }
        let drafted =
            match run(true).and_then(|it| it.defined().err().filter(Error::is_limit).map_or(Ok(it), Err)) {
                Ok(drafted) => draft::with_newlines(&drafted, &missing),
                Err(_) => draft::as_written(if origin.file().is_secret() {
                    crate::value::secret::REDACTED
                } else {
                    text
                }),
            };
        draft::graft(&value, &drafted)
    }

    /// Where the bodies of statements in a template file start. One that cannot be parsed has none.
    pub fn branch_offsets(&self, file: &Span) -> Vec<usize> {
        let template = self.runnable(file.text(), Form::File, &Syntax::default(), file, false);
        template.map(|it| it.branches.clone()).unwrap_or_default()
    }

    /// The syntax tree of a template that is written at `origin`.
    pub fn parse(&self, text: &str, form: Form, syntax: &Syntax, origin: &Span) -> Result<Arc<Template>> {
        let find = |variants: &Variants| {
            let is_wanted = |it: &&Variant| (it.form, &it.syntax, it.dialect) == (form, syntax, self.dialect);
            variants.iter().find(is_wanted).map(|it| it.parsed.clone())
        };
        let known = self.templates.0.read().get(text).and_then(find);
        let parsed = known.unwrap_or_else(|| {
            let text = Arc::from(text);
            let parsed = parse(&text, form, syntax, self.dialect).map(Arc::new);
            let mut templates = self.templates.0.write();
            let variants = templates.entry(text).or_default();
            find(variants).unwrap_or_else(|| {
                variants.push(Variant {
                    form,
                    syntax: syntax.clone(),
                    dialect: self.dialect,
                    parsed: parsed.clone(),
                });
                parsed
            })
        });
        parsed.map_err(|LocatedError(error, range)| error.at(&locate(origin, text, range)))
    }

    pub(super) fn runnable(
        &self,
        text: &str,
        form: Form,
        syntax: &Syntax,
        origin: &Span,
        drafts: bool,
    ) -> Result<Arc<Template>> {
        let template = self.parse(text, form, syntax, origin)?;
        match template.fault.clone().filter(|_| !drafts) {
            Some(LocatedError(error, range)) => Err(error.at(&locate(origin, text, range))),
            None => Ok(template),
        }
    }
}

/// Where a range of a template is in its file. YAML's quoting and folding come in between, so
/// unless the two are the same the piece is looked for by its text.
pub fn locate(origin: &Span, template: &str, range: Range<usize>) -> Span {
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

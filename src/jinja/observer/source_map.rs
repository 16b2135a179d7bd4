//! Which line of which template printed each line of a file, and which variables that line read.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::Arc;

use indexmap::IndexSet;

use crate::diagnostic::source::Span;
use crate::value::{Text, Value};

/// Where a variable was set: the place, and the level of precedence.
pub type Definition = (Span, String);
pub type Definitions<'a> = &'a dyn Fn(&str) -> Option<Definition>;

#[derive(Debug)]
pub struct SourceMap {
    pub text: Arc<str>,
    /// One for each line of the text.
    pub lines: Vec<LineSource>,
}

#[derive(Clone, Debug)]
pub struct LineSource {
    /// The whole line of the template.
    pub span: Span,
    /// A special variable, such as `inventory_hostname`, has no definition.
    pub variables: Vec<(Arc<str>, Option<Definition>)>,
}

/// What one site printed.
#[derive(Clone)]
pub struct Piece {
    text: Arc<str>,
    span: Span,
    is_literal: bool,
    names: IndexSet<Arc<str>>,
}

thread_local! {
    /// A task's template is evaluated on one thread. This passes its pieces up through the layers in between.
    static RECORDING: RefCell<Option<Recording>> = const { RefCell::new(None) };
}

#[derive(Default)]
struct Recording {
    has_begun: bool,
    pieces: Vec<Piece>,
}

pub(super) fn record<T>(render: impl FnOnce() -> T) -> (T, Vec<Piece>) {
    RECORDING.set(Some(Recording::default()));
    let result = render();
    (result, RECORDING.take().unwrap_or_default().pieces)
}

/// While it is, this thread must take no result from another host.
pub fn is_recording() -> bool {
    RECORDING.with_borrow(Option::is_some)
}

/// Follows the pieces of a template's output as they are printed, captured and joined.
#[derive(Default)]
pub struct Mapper {
    /// The site that is running, and whether it is literal text.
    site: Option<(Span, bool)>,
    /// The variables read since the last piece.
    names: IndexSet<Arc<str>>,
    /// Those that locals and loops were made from.
    behind_locals: IndexSet<Arc<str>>,
    /// For each piece of the output, the pieces that it is made of.
    printed: Vec<Vec<Piece>>,
    taken: Vec<Piece>,
    /// What macros, includes and `set` blocks printed, by the address of the joined text, which is kept.
    joined: HashMap<usize, (Text, Vec<Piece>)>,
}

impl Mapper {
    /// Only the first template that starts during a recording gets one. The others are its variables.
    pub fn for_new_render() -> Option<Box<Self>> {
        let is_first = |it: &mut Option<Recording>| {
            it.as_mut().is_some_and(|it| !std::mem::replace(&mut it.has_begun, true))
        };
        RECORDING.with_borrow_mut(is_first).then(Box::default)
    }

    pub fn at(&mut self, span: Span, is_literal: bool) {
        self.site = Some((span, is_literal));
    }

    pub fn read(&mut self, name: &Arc<str>, is_local: bool) {
        match is_local {
            true => self.names.extend(self.behind_locals.iter().cloned()),
            false => _ = self.names.insert(name.clone()),
        }
    }

    /// A loop begins over what was just read.
    pub fn begin_loop(&mut self) {
        self.behind_locals = std::mem::take(&mut self.names);
    }

    pub fn push(&mut self, value: &Value) {
        let text = value.to_text().unwrap_or_default();
        let pieces = match (self.joined.get(&text.identity()), self.site.clone()) {
            (Some((_, pieces)), _) => pieces.clone(),
            (None, Some((span, is_literal))) => {
                vec![Piece {
                    text: text.expose_shared(),
                    span,
                    is_literal,
                    names: std::mem::take(&mut self.names),
                }]
            }
            (None, None) => Vec::new(),
        };
        self.printed.push(pieces);
    }

    pub fn take(&mut self, start: usize) {
        self.taken = self.printed.split_off(start.min(self.printed.len())).concat();
    }

    /// `value` is what the pieces last taken were joined to.
    pub fn note_joined(&mut self, value: &Value) {
        if let (Value::Str(text), [_, _, ..]) = (value, &self.taken[..]) {
            self.joined.insert(text.identity(), (text.clone(), self.taken.clone()));
        }
    }

    pub fn finish(self) {
        RECORDING.with_borrow_mut(|recording| {
            recording.iter_mut().for_each(|it| it.pieces.clone_from(&self.taken))
        });
    }
}

impl SourceMap {
    pub(super) fn new(text: Arc<str>, pieces: &[Piece], set_at: Definitions) -> Self {
        let (mut lines, mut names) = (Vec::new(), IndexSet::new());
        // A line belongs to the first piece that puts more than blanks on it.
        let (mut owner, mut blank): (Option<Span>, Option<Span>) = (None, None);
        let mut end_line = |span: Span, names: IndexSet<Arc<str>>| {
            let variables = names.into_iter().map(|name| (name.clone(), set_at(&name))).collect();
            lines.push(LineSource { span, variables });
        };
        for piece in pieces {
            let mut written = piece
                .span
                .text()
                .split_inclusive('\n')
                .scan(piece.span.range().start, |at, line| Some(std::mem::replace(at, *at + line.len())));
            for part in piece.text.split_inclusive('\n') {
                let offset = written.next().filter(|_| piece.is_literal).unwrap_or(piece.span.range().start);
                let slot = if part.trim().is_empty() { &mut blank } else { &mut owner };
                slot.get_or_insert_with(|| line_at(&piece.span, offset));
                names.extend(piece.names.iter().cloned());
                if part.ends_with('\n')
                    && let Some(span) = owner.take().or(blank.take())
                {
                    end_line(span, std::mem::take(&mut names));
                }
            }
        }
        owner.or(blank).into_iter().for_each(|span| end_line(span, names.clone()));
        Self { text, lines }
    }
}

/// The line of `span`'s file that holds `offset`, without the blanks around it.
fn line_at(span: &Span, offset: usize) -> Span {
    let text = span.file().text();
    let start = text[..offset].rfind('\n').map_or(0, |at| at + 1);
    let line = text[start..].lines().next().unwrap_or_default();
    let start = start + line.len() - line.trim_start().len();
    span.file().span(start, start + line.trim().len())
}

//! What a template prints. Several printed values are joined as text.

use std::ops::Range;

use super::{Interpreter, draft};
use crate::jinja::observer::source_map::Mapper;
use crate::jinja::{Finish, Joining, finish};
use crate::limits;
use crate::value::secret::MarkedText;
use crate::value::{Error, Result, Value, budget, check_text};

pub struct Output {
    pub joining: Joining,
    /// Whether unknown pieces are joined as holes.
    pub drafts: bool,
    pieces: Vec<Value>,
    pub mapper: Option<Box<Mapper>>,
}

impl Output {
    pub fn new(joining: Joining, drafts: bool, mapper: Option<Box<Mapper>>) -> Self {
        Self { joining, drafts, pieces: Vec::with_capacity(16), mapper }
    }

    pub fn push(&mut self, value: Value) -> Result<()> {
        if self.pieces.len() >= limits::PRINTED_PIECES {
            let limit = format_args!("{} pieces of text", limits::PRINTED_PIECES);
            return Err(Error::limit("what one template prints", limit));
        }
        if !value.is_none() {
            self.mapper.iter_mut().for_each(|mapper| mapper.push(&value));
            self.pieces.push(value);
        }
        Ok(())
    }

    pub fn len(&self) -> usize {
        self.pieces.len()
    }

    pub fn pieces(&self) -> &[Value] {
        &self.pieces
    }

    /// Takes back what was printed since there were `start` pieces.
    pub fn take(&mut self, start: usize) -> Vec<Value> {
        self.mapper.iter_mut().for_each(|mapper| mapper.take(start));
        match start {
            0 => std::mem::take(&mut self.pieces),
            _ => self.pieces.split_off(start.min(self.pieces.len())),
        }
    }

    /// The same, joined.
    pub fn end(&mut self, start: usize) -> Result<Value> {
        let pieces = self.take(start);
        if !self.drafts || pieces.len() < 2 {
            let note = |joined: &Value| self.mapper.iter_mut().for_each(|mapper| mapper.note_joined(joined));
            return join(pieces, self.joining).inspect(note);
        }
        let known = join(pieces.clone(), self.joining).ok().filter(|text| text.defined().is_ok());
        known.map_or_else(|| draft::join(&pieces), Ok)
    }

    /// The value of a template, macro or block that printed this.
    fn result(&self, printed: Value) -> Result<Value> {
        if self.drafts {
            return Ok(self.joining.result(printed.clone()).unwrap_or(printed));
        }
        self.joining
            .result(printed)
            .or_else(|error| if error.is_final() { Err(error) } else { Ok(error.into()) })
    }
}

pub fn join(mut pieces: Vec<Value>, joining: Joining) -> Result<Value> {
    if pieces.len() < 2 {
        return Ok(pieces.pop().unwrap_or_default());
    }
    let size = pieces.iter().filter_map(Value::as_str).map(str::len).sum();
    check_text(size)?;
    budget::spend(size / 32)?;
    let (mut text, mut faults) = (MarkedText::with_capacity(size + 16), Vec::new());
    for piece in &pieces {
        let written = match piece {
            Value::Omit => Ok(()),
            Value::List(_) | Value::Tuple(_) | Value::Dict(_) if joining == Joining::Typed => {
                finish(piece, Finish::Print).and_then(|data| text.push(&data))
            }
            _ => text.push(piece),
        };
        faults.extend(written.err());
    }
    match Error::join(faults) {
        Some(error) if error.is_final() => Err(error),
        Some(error) => Ok(error.into()),
        None => Ok(text.finish().into()),
    }
}

impl Interpreter<'_> {
    /// What `{{ }}` does.
    pub(super) fn print(&mut self, value: Value, range: &Range<usize>) -> Result<()> {
        self.observe_output(&value, range, false);
        self.emit(value, range)
    }

    pub(super) fn emit(&mut self, value: Value, range: &Range<usize>) -> Result<()> {
        self.at(range, |this| {
            budget::spend(8)?;
            let value = match value {
                Value::Marker(_) if this.drafts() => value,
                Value::Marker(error) if error.is_final() => return Err(error),
                Value::None if this.prints_none() => "None".into(),
                Value::Object(ref object)
                    if this.output.joining != Joining::Typed && object.type_name() == "range" =>
                {
                    value.iterate()?.into()
                }
                Value::Object(_) => super::templates::printed_by(&value).unwrap_or(value),
                _ if this.output.joining != Joining::Typed => this.mutation.freeze(value)?,
                _ => this.adopt(value)?,
            };
            this.output.push(this.placed(value, range))
        })
    }

    fn prints_none(&self) -> bool {
        self.output.joining != Joining::Typed && self.resolver.config().jinja2_native
    }

    /// The value of everything printed since there were `start` pieces, which `failure` cut short.
    pub(super) fn captured(&mut self, start: usize, failure: Option<Error>) -> Result<Value> {
        // What a macro printed is a value, and no part of the line that is printed next.
        self.joins = Default::default();
        let Some(failure) = failure else {
            let printed = self.output.end(start)?;
            return self.output.result(printed);
        };
        let pieces = self.output.take(start);
        if self.output.drafts {
            return draft::cut_short(pieces, failure);
        }
        let printed = pieces.iter().filter_map(|piece| piece.defined().err());
        let error = Error::join(printed.chain([failure.clone()])).unwrap_or(failure);
        if error.is_final() { Err(error) } else { Ok(error.into()) }
    }
}

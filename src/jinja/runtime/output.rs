//! What a template prints. Several printed values are joined as text.

use super::{Runtime, draft};
use crate::jinja::observer::source_map::Mapper;
use crate::jinja::program::Site;
use crate::jinja::{Finish, Joining, finish};
use crate::limits;
use crate::value::secret::MarkedText;
use crate::value::{Error, Result, Value, budget, check_text};

pub struct Output {
    pub joining: Joining,
    /// Whether unknown pieces are joined as holes.
    pub drafts: bool,
    pieces: Vec<Value>,
    /// Where each open capture starts in `pieces`.
    captures: Vec<usize>,
    pub mapper: Option<Box<Mapper>>,
}

impl Output {
    pub fn new(joining: Joining, drafts: bool, mapper: Option<Box<Mapper>>) -> Self {
        Self { joining, drafts, pieces: Vec::new(), captures: Vec::new(), mapper }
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

    pub fn begin(&mut self) {
        self.captures.push(self.pieces.len());
    }

    /// How many pieces the innermost capture has.
    pub fn captured_pieces(&self) -> usize {
        self.pieces.len() - self.captures.last().unwrap_or(&0)
    }

    pub fn depth(&self) -> usize {
        self.captures.len()
    }

    /// Closes the innermost capture, or takes everything if there is none.
    pub fn take(&mut self) -> Vec<Value> {
        self.mapper.iter_mut().for_each(|mapper| mapper.take(self.captures.last().copied().unwrap_or(0)));
        match self.captures.pop() {
            Some(start) => self.pieces.split_off(start),
            None => std::mem::take(&mut self.pieces),
        }
    }

    pub fn end(&mut self) -> Result<Value> {
        let pieces = self.take();
        if !self.drafts || pieces.len() < 2 {
            let note = |joined: &Value| self.mapper.iter_mut().for_each(|mapper| mapper.note_joined(joined));
            return join(pieces, self.joining).inspect(note);
        }
        let known = join(pieces.clone(), self.joining).ok().filter(|text| text.defined().is_ok());
        known.map_or_else(|| draft::join(&pieces), Ok)
    }

    /// The value of a template, macro or block that printed this.
    pub fn result(&self, printed: Value) -> Result<Value> {
        if self.drafts {
            return Ok(self.joining.result(printed.clone()).unwrap_or(printed));
        }
        self.joining
            .result(printed)
            .or_else(|error| if error.is_final() { Err(error) } else { Ok(error.into()) })
    }

    /// Forgets captures that a failure left open.
    pub fn unwind(&mut self, depth: usize) {
        self.captures.truncate(depth);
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

impl Runtime {
    pub(super) fn emit(&mut self, site: &Site, value: &Value) -> Result<()> {
        let value = match value {
            Value::Marker(error) if error.is_final() => return Err(error.clone()),
            Value::None if self.prints_none() => "None".into(),
            Value::Object(object)
                if self.output.joining != Joining::Typed && object.type_name() == "range" =>
            {
                value.iterate()?.into()
            }
            Value::Object(_) => match super::templates::printed_by(value) {
                Some(printed) => printed,
                None => value.clone(),
            },
            _ if self.output.joining != Joining::Typed => self.mutation.freeze(value.clone())?,
            _ => self.adopt(value.clone())?,
        };
        let value = self.placed(value, site);
        self.output.push(value)
    }

    fn prints_none(&self) -> bool {
        self.output.joining != Joining::Typed && self.resolver.config().jinja2_native
    }

    /// The value of everything printed since the last capture began, which `failure` cut short.
    pub(super) fn captured(&mut self, failure: Option<Error>) -> Result<Value> {
        let Some(failure) = failure else {
            let printed = self.output.end()?;
            return self.output.result(printed);
        };
        let pieces = self.output.take();
        if self.output.drafts {
            return draft::cut_short(pieces, failure);
        }
        let printed = pieces.iter().filter_map(|piece| piece.defined().err());
        let error = Error::join(printed.chain([failure.clone()])).unwrap_or(failure);
        if error.is_final() { Err(error) } else { Ok(error.into()) }
    }

    pub(super) fn conclude(&mut self, failure: Option<Error>) -> Value {
        self.output.unwind(0);
        let failure = failure.map(|error| self.logic.blame(error, 0));
        let value = self.captured(failure).and_then(|value| self.mutation.freeze(value));
        self.frame = 0;
        self.output.mapper.take().into_iter().for_each(|mapper| mapper.finish());
        match value {
            Ok(Value::Marker(error)) | Err(error) => error.at(&self.current().origin).into(),
            Ok(value) => value,
        }
    }
}

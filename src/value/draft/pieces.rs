//! Text with holes and remarks in it. The marks `«` and `»` are put around those only when it is printed.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use indexmap::IndexSet;

use super::MOST_ARMS;
use crate::value::Condition;
use crate::value::expression::{Expression, Selector, Spelling, spell};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Of the file itself.
    Text,
    /// It stands for a value.
    Hole,
    /// The arguments with which the text below is written.
    Heading,
    /// A task, whose arguments follow. They are no lines of the file.
    Task,
    /// A branch, a loop or any other remark.
    Remark,
    /// A variable that a task may have set, though the text shows its own value. It is printed at the end.
    MayBeSet,
    /// What would then stand in the text. It is printed there too.
    WouldBe,
}

/// The remarks around the arms of a choice.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Branch {
    If,
    Else,
    End,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Piece {
    pub kind: Kind,
    pub branch: Option<Branch>,
    pub text: Expression,
    /// It is compared, but never shown.
    pub is_secret: bool,
}

impl Piece {
    pub fn is_footnote(&self) -> bool {
        matches!(self.kind, Kind::MayBeSet | Kind::WouldBe)
    }
}

/// As it stands in its place.
impl fmt::Display for Piece {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.kind {
            Kind::Text => self.text.fmt(f),
            _ if self.is_footnote() => Ok(()),
            _ => write!(f, "«{}»", self.text),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Pieces(Arc<Vec<Piece>>);

impl Pieces {
    pub fn of(kind: Kind, text: impl Into<Expression>) -> Self {
        let piece = Piece { kind, branch: None, text: text.into(), is_secret: false };
        Some(piece).filter(|it| it.text.plain() != Some("")).into_iter().collect()
    }

    pub fn text(text: &str) -> Self {
        Self::of(Kind::Text, text)
    }

    pub fn remark(text: impl Into<Expression>) -> Self {
        Self::of(Kind::Remark, text)
    }

    /// A remark on a line of its own.
    pub fn line(text: impl Into<Expression>) -> Self {
        Self::remark(text).then_text("\n")
    }

    /// Stands where even a draft could not be made. `why` goes on from those words.
    pub fn not_drafted(why: impl Into<Expression>) -> Self {
        Self::remark(spell!["not drafted", why.into()])
    }

    /// Stands above a template's own text.
    pub fn as_written() -> Self {
        Self::not_drafted(", and shown as it is written").then_text("\n")
    }

    /// Remarks stand on lines of their own around arms that are whole lines.
    pub fn either(condition: &Condition, then: &Self, otherwise: &Self) -> Self {
        let is_block = then.ends_line() || otherwise.ends_line();
        let arm = |branch, text: Expression, body: &Self| {
            let remark =
                Self::from_iter([Piece { kind: Kind::Remark, branch: Some(branch), text, is_secret: false }]);
            if is_block { remark.then_text("\n").then(body).on_new_line() } else { remark.then(body) }
        };
        let otherwise = if otherwise.is_empty() {
            otherwise.clone()
        } else {
            arm(Branch::Else, "else".into(), otherwise)
        };
        arm(Branch::If, spell!["if ", Selector(condition.expression())], then).then(&otherwise).then(&arm(
            Branch::End,
            "end if".into(),
            &Self::default(),
        ))
    }

    /// The texts between which its choices decide, each cut at its holes. There are none if they would be many.
    pub fn alternatives(&self) -> Vec<Vec<String>> {
        let mut texts = vec![vec![String::new()]];
        // For each open choice, the texts that do not go through the present arm.
        let mut others = Vec::new();
        for piece in self.iter().filter(|piece| !piece.is_footnote()) {
            match (piece.branch, piece.kind) {
                (Some(Branch::If), _) => others.push(texts.clone()),
                (Some(Branch::Else), _) => {
                    others.last_mut().into_iter().for_each(|it| std::mem::swap(it, &mut texts))
                }
                (Some(Branch::End), _) => texts.extend(others.pop().unwrap_or_default()),
                (None, Kind::Text) => {
                    texts.iter_mut().filter_map(|it| it.last_mut()).for_each(|it| *it += &piece.to_string())
                }
                (None, _) => texts.iter_mut().for_each(|it| it.push(String::new())),
            }
            if texts.len() > MOST_ARMS {
                return Vec::new();
            }
        }
        texts
    }

    pub fn then(mut self, more: &Self) -> Self {
        if self.0.is_empty() {
            return more.clone();
        }
        Arc::make_mut(&mut self.0).extend_from_slice(&more.0);
        self
    }

    pub fn then_text(self, text: &str) -> Self {
        self.then(&Self::text(text))
    }

    /// Ends the last line, if it is open.
    pub fn on_new_line(self) -> Self {
        if self.is_empty() || self.ends_line() { self } else { self.then_text("\n") }
    }

    pub fn concealed(&self) -> Self {
        self.iter().map(|piece| Piece { is_secret: true, ..piece.clone() }).collect()
    }

    pub fn iter(&self) -> std::slice::Iter<'_, Piece> {
        self.0.iter()
    }

    pub fn is_empty(&self) -> bool {
        self.iter().all(Piece::is_footnote)
    }

    pub fn ends_line(&self) -> bool {
        self.final_newlines() > 0
    }

    pub fn final_newlines(&self) -> usize {
        let placed = self.iter().rev().filter(|piece| !piece.is_footnote());
        let texts = placed.map_while(|piece| piece.text.plain().filter(|_| piece.kind == Kind::Text));
        texts.flat_map(|text| text.bytes().rev()).take_while(|byte| *byte == b'\n').count()
    }

    /// Roughly the bytes that it takes.
    pub fn weight(&self) -> usize {
        self.iter().map(|piece| size_of::<Piece>() + piece.text.plain().map_or(0, str::len)).sum()
    }

    /// The text, and where its secret pieces are.
    pub fn printed(&self) -> (String, Vec<Range<usize>>) {
        let (mut text, mut secret) = (String::new(), Vec::new());
        for piece in self.iter().chain(&self.footnote()) {
            let start = text.len();
            _ = fmt::Write::write_fmt(&mut text, format_args!("{piece}"));
            secret.extend(piece.is_secret.then_some(start..text.len()));
        }
        (text, secret)
    }

    /// The same text as a part of an expression.
    pub fn spelt(&self) -> Expression {
        let mut spelling = Spelling::default();
        for piece in self.iter().chain(&self.footnote()).filter(|piece| !piece.is_footnote()) {
            match piece.text.plain().filter(|_| piece.kind == Kind::Text) {
                Some(text) if piece.text.has_value() => spelling.value(text),
                Some(text) => spelling.text(text),
                None => spelling.inner(&spell!["«", piece.text, "»"], false),
            }
        }
        spelling.finish()
    }

    fn footnote(&self) -> Option<Piece> {
        let is_secret = self.iter().filter(|piece| piece.is_footnote()).map(|piece| piece.is_secret).max()?;
        let each = |kind| self.iter().filter(move |it| it.kind == kind).map(|it| it.text.clone());
        let [names, values] = [Kind::MayBeSet, Kind::WouldBe].map(|kind| each(kind).collect::<IndexSet<_>>());
        let (gap, separator) = if self.ends_line() { ("\n  ", "\n  ") } else { (" ", "; ") };
        let (names, values) = (Expression::joined(names, ", "), Expression::joined(values, separator));
        let text = spell!["a task may have set ", names, ", which would give:", gap, values];
        Some(Piece { kind: Kind::Remark, branch: None, text, is_secret })
    }
}

impl FromIterator<Piece> for Pieces {
    fn from_iter<T: IntoIterator<Item = Piece>>(pieces: T) -> Self {
        Self(Arc::new(pieces.into_iter().collect()))
    }
}

impl fmt::Display for Pieces {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.printed().0)
    }
}

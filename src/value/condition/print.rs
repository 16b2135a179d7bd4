//! A condition as Jinja would write it.

use std::fmt;

use super::{Condition, Form};
use crate::value::expression::{Expression, spell};

impl Condition {
    pub fn expression(&self) -> Expression {
        let spelt = || match (&self.node.form, self.is_negated) {
            (Form::Test { text, .. }, false) => text.clone(),
            (Form::All(parts), false) if parts.is_empty() => "True".into(),
            (Form::All(parts), true) if parts.is_empty() => "False".into(),
            (Form::All(_), false) => Expression::joined(self.parts().iter().map(Self::operand), " and "),
            (Form::All(parts), true) if parts.iter().any(|part| part.is_negated) => {
                Expression::joined(self.not().parts().iter().map(|part| part.not().operand()), " or ")
            }
            (_, true) => spell!["not ", self.not().operand()],
        };
        self.node.spelt[usize::from(self.is_negated)].get_or_init(spelt).clone()
    }

    fn operand(&self) -> Expression {
        if self.is_compound() { spell!["(", self.expression(), ")"] } else { self.expression() }
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.expression(), f)
    }
}

impl fmt::Debug for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

//! Operations on values in a draft. What cannot be computed is described instead.

use super::describe;
use crate::jinja::interpreter::Interpreter;
use crate::jinja::interpreter::expressions::{Outcome, split};
use crate::jinja::interpreter::mutation::address;
use crate::jinja::library::methods::MUTATORS;
use crate::jinja::tree::{Expr, Op, Shape};
use crate::value::draft::{self, Draft, Pieces};
use crate::value::expression::spell;
use crate::value::{Result, Value, secret};

/// Filters that only lay text out, so that a hole can stand in for the value that it hides.
const LAYOUT_FILTERS: &[&str] = &[
    "comment",
    "indent",
    "join",
    "quote",
    "string",
    "to_json",
    "to_nice_json",
    "to_nice_yaml",
    "to_yaml",
    "tojson",
    "trim",
];

impl Interpreter<'_> {
    pub(in crate::jinja::interpreter) fn draft_operation(
        &mut self,
        expr: &Expr,
        operands: &[Value],
    ) -> Result<Outcome> {
        let outcome = match &expr.op {
            Op::Method(name, shape) if MUTATORS.contains(&&**name) => {
                return self.change(expr, shape, operands);
            }
            op if !describe::gives_value(op) => return self.operation(expr, operands),
            _ => match self.on_each_arm(expr, operands)? {
                Some(value) => Outcome::Value(value),
                None => self.computed_or_described(expr, operands)?,
            },
        };
        Ok(match outcome {
            Outcome::Value(value) => Outcome::Value(self.in_this_arm(value)),
            call => call,
        })
    }

    /// What is known of a value, given the answers that the running code has taken for granted.
    fn in_this_arm(&self, value: Value) -> Value {
        if address(&value).is_some() && self.drafting.changed.iter().any(|it| address(it) == address(&value))
        {
            return Draft::compound(spell![draft::expression(&value), " with the changes above"]).marker();
        }
        let value = draft::as_data(&value);
        self.drafting
            .guards
            .iter()
            .fold(value, |value, (condition, holds)| draft::given(&value, condition, *holds))
    }

    fn computed_or_described(&mut self, expr: &Expr, operands: &[Value]) -> Result<Outcome> {
        let error = match self.operation(expr, operands) {
            Ok(Outcome::Value(Value::Marker(error))) | Err(error) => error,
            // `map` hands an unknown item on, as though its filter had done nothing.
            Ok(Outcome::Value(list))
                if describe::filter_name(&expr.op) == "map"
                    && draft::holds_marker(&list, |it| it.is_unknown()) =>
            {
                return Ok(Outcome::Value(describe::operation(&expr.op, operands, self.written(expr))));
            }
            done => return done,
        };
        if error.is_limit() {
            return Err(error);
        }
        let text = self.laid_out(expr, operands);
        Ok(Outcome::Value(
            text.unwrap_or_else(|| describe::failure(&expr.op, operands, error, self.written(expr))),
        ))
    }

    fn written(&self, expr: &Expr) -> &str {
        if self.current().origin.file().is_secret() {
            return secret::REDACTED;
        }
        self.current().template.text.get(expr.range.clone()).unwrap_or_default()
    }

    /// An operation on a choice is a choice between its results.
    fn on_each_arm(&mut self, expr: &Expr, operands: &[Value]) -> Result<Option<Value>> {
        let condition = operands.iter().find_map(|value| match Draft::of(value) {
            Some(Draft::Choice { condition, .. }) => Some(condition),
            _ => None,
        });
        let is_small = || operands.iter().map(draft::arms).fold(1, usize::saturating_mul) <= draft::MOST_ARMS;
        let Some(condition) = condition.filter(|_| is_small()) else { return Ok(None) };
        let mut arm = |holds| {
            let operands: Vec<_> = operands.iter().map(|it| draft::given(it, condition, holds)).collect();
            value_of(self.draft_operation(expr, &operands))
        };
        Ok(arm(true)?.zip(arm(false)?).map(|(then, otherwise)| draft::choice(condition, &then, &otherwise)))
    }

    /// Such as YAML with a hole in it, for `to_nice_yaml` of a dict with an unknown leaf.
    fn laid_out(&mut self, expr: &Expr, operands: &[Value]) -> Option<Value> {
        let (input, others) = split(operands);
        if !LAYOUT_FILTERS.contains(&describe::filter_name(&expr.op)) {
            return None;
        }
        let input = draft::settled(input);
        let has_shape = input.defined().is_ok() || matches!(Draft::of(&input), Some(Draft::Text(_)));
        if !has_shape {
            return None;
        }
        let lay_out =
            |filled| match value_of(self.operation(expr, &[&[filled], others].concat())).ok()??.plain() {
                Value::Str(text) => Some(text.clone()),
                _ => None,
            };
        Some(Draft::Text(draft::laid_out(&input, lay_out)?).marker())
    }

    /// A change to a list or dict that may not happen, or cannot be made, is printed instead.
    fn change(&mut self, expr: &Expr, shape: &Shape, operands: &[Value]) -> Result<Outcome> {
        let is_container = matches!(operands[0], Value::List(_) | Value::Dict(_) | Value::Marker(_));
        if self.drafting.guards.is_empty() || !is_container {
            match self.operation(expr, operands) {
                Ok(Outcome::Value(Value::Marker(_))) => {}
                Err(error) if !error.is_limit() => {}
                done => return done,
            }
        }
        self.drafting.changed.push(operands[0].clone());
        let call = describe::change(shape, operands, self.written(expr));
        let call = match self.drafting.guards.last().filter(|_| self.drafting.forks > 0) {
            Some((test, holds)) => spell![call, if *holds { " if " } else { " unless " }, test.expression()],
            None => call,
        };
        self.mark(Pieces::line(spell!["do ", call])).map(|()| Outcome::Value(Value::None))
    }

    /// What the attribute of a namespace becomes, if the running code that sets it to `value` may not be reached.
    pub(in crate::jinja::interpreter) fn under_guards(
        &self,
        value: Value,
        namespace: &Value,
        name: &str,
    ) -> Value {
        let before = || match namespace {
            Value::Object(object) if let Some(before) = object.attribute(name) => before,
            _ => draft::undefined(),
        };
        self.drafting.guards.iter().rfold(value, |value, (condition, holds)| match holds {
            true => draft::choice(condition, &value, &before()),
            false => draft::choice(condition, &before(), &value),
        })
    }
}

/// `None` unless an operation that was only tried gave a value.
fn value_of(outcome: Result<Outcome>) -> Result<Option<Value>> {
    match outcome {
        Ok(Outcome::Value(value)) => Ok(Some(value)),
        Err(error) if error.is_limit() => Err(error),
        _ => Ok(None),
    }
}

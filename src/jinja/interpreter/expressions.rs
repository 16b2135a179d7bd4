//! Evaluates expressions.

use std::sync::Arc;

use super::macros::Invocation;
use super::{Descent, Interpreter, globals, logic, marks, spend_on};
use crate::jinja::library::{Args, operators};
use crate::jinja::tree::{Argument, Expr, Op, Shape};
use crate::jinja::{Form, Role, Syntax, plugin};
use crate::value::secret::MarkedText;
use crate::value::{Map, Result, Value, budget};

/// What an operation comes to. A draft tries an operation in several ways, but runs a macro only once.
pub enum Outcome {
    Value(Value),
    Call(Invocation),
}

/// The first operand, and the others.
pub fn split(operands: &[Value]) -> (&Value, &[Value]) {
    operands.split_first().unwrap_or((&Value::None, &[]))
}

impl Interpreter<'_> {
    pub(super) fn evaluate(&mut self, expr: &Expr) -> Result<Value> {
        if expr.operands.is_empty() {
            return self.apply(expr, &[]);
        }
        let _descent = self.at(&expr.range, |_| Descent::begin())?;
        if expr.is_shared && self.may_share() {
            self.shared_value(expr)
        } else {
            self.evaluate_compound(expr)
        }
    }

    pub(super) fn evaluate_compound(&mut self, expr: &Expr) -> Result<Value> {
        match (&expr.op, &expr.operands[..]) {
            (&Op::Chain { stops_at, only_truth }, [first, rest @ ..]) if self.drafts() => {
                self.draft_chain(first, rest, stops_at, only_truth)
            }
            (&Op::Chain { stops_at, only_truth }, [earlier @ .., last]) => {
                let value = self.chain(earlier, last, stops_at, only_truth)?;
                Ok(if only_truth { self.placed(value, &expr.range) } else { value })
            }
            (Op::Choice, [test, then, otherwise]) if self.drafts() => {
                self.draft_choice(test, then, otherwise)
            }
            (Op::Choice, [test, then, otherwise]) => match self.test(test)? {
                Ok(holds) => self.evaluate(if holds { then } else { otherwise }),
                Err(unknown) => Ok(unknown.into()),
            },
            (Op::Comparisons, [first, links @ ..]) => self.comparisons(first, links),
            (_, [only]) => {
                let operands = [self.evaluate(only)?];
                self.apply(expr, &operands)
            }
            (_, [left, right]) => {
                let operands = [self.evaluate(left)?, self.evaluate(right)?];
                self.apply(expr, &operands)
            }
            (_, many) => {
                let mut operands = Vec::with_capacity(many.len());
                for operand in many {
                    operands.push(self.evaluate(operand)?);
                }
                self.apply(expr, &operands)
            }
        }
    }

    /// The value of `expr`, given those of its operands.
    pub(super) fn apply(&mut self, expr: &Expr, operands: &[Value]) -> Result<Value> {
        match if self.drafts() {
            self.draft_operation(expr, operands)
        } else {
            self.operation(expr, operands)
        } {
            Ok(Outcome::Value(value)) => Ok(value),
            Ok(Outcome::Call(invocation)) => {
                let value =
                    self.at(&expr.range, |this| this.invoke(invocation).and_then(|it| this.adopt(it)))?;
                Ok(self.placed(value, &expr.range))
            }
            Err(error) => self.unknown_if_unsupported(expr, self.located(error, &expr.range)),
        }
    }

    pub(super) fn operation(&mut self, expr: &Expr, operands: &[Value]) -> Result<Outcome> {
        budget::spend(8)?;
        let (input, others) = split(operands);
        let value = match &expr.op {
            Op::Method(name, shape) => return self.call_method(expr, input, name, arguments(shape, others)?),
            Op::Call(shape) => return self.call(expr, input, arguments(shape, others)?),
            Op::Name(variable) if let Some(value) = self.local(variable) => return Ok(Outcome::Value(value)),
            // Arithmetic on an unknown value is unknown, and harmless until it is used.
            _ => self
                .compute(expr, operands)
                .or_else(|it| if it.is_unknown() { Ok(it.into()) } else { Err(it) })?,
        };
        Ok(self.concluded(expr, value))
    }

    pub(super) fn concluded(&self, expr: &Expr, value: Value) -> Outcome {
        if matches!(expr.op, Op::Filter(..) | Op::Test(..) | Op::Call(_)) {
            plugin::place_warnings(self.resolver.loader(), || self.span(&expr.range));
        }
        Outcome::Value(self.placed(self.observed(expr, value), &expr.range))
    }

    fn compute(&mut self, expr: &Expr, operands: &[Value]) -> Result<Value> {
        let (input, others) = split(operands);
        Ok(match &expr.op {
            Op::Constant(value) => self.literal(value),
            Op::EmbeddedTemplate(text) => {
                let (engine, origin) = (self.resolver.engine(), self.span(&expr.range));
                engine.render(text, Form::Inline, &Syntax::default(), &origin, self.resolver)
            }
            Op::Name(variable) => self.name(variable)?,
            Op::Given => self.given.clone(),
            Op::Blank => Value::Object(Arc::new(globals::Blank)),
            Op::Macro(code) => self.define_macro(code),
            Op::List => self.fresh(operands.to_vec().into()),
            Op::Tuple => Value::tuple(operands.iter().cloned()),
            Op::Dict => {
                let entry = |pair: &[Value]| {
                    let name = pair[0].as_str().unwrap_or_default();
                    Ok((
                        pair[0].as_key()?.clone(),
                        self.resolver.loader().secrets().named(name, pair[1].clone()),
                    ))
                };
                self.fresh(operands.chunks(2).map(entry).collect::<Result<Map>>()?.into())
            }
            Op::Attribute(name, path) => self.member(expr, input, name, path, true)?,
            Op::Item(path) => self.member(expr, input, &others[0], path, false)?,
            Op::Slice if matches!(input, Value::Marker(_)) => input.clone(),
            Op::Slice => self.derived(input, marks::slice(input, [&others[0], &others[1], &others[2]])?)?,
            Op::Binary(operator) => {
                logic::both_known(input, &others[0])?;
                self.derived(input, marks::binary(*operator, input, &others[0])?)?
            }
            Op::Concat => {
                logic::both_known(input, &others[0])?;
                spend_on(MarkedText::concat([input, &others[0]])?.into())?
            }
            Op::Negate => marks::unary(operators::negate, input)?,
            Op::Positive => marks::unary(operators::positive, input)?,
            Op::Not => (!self.truth(input, &expr.range)?).into(),
            Op::Compare(comparison) => logic::compare(*comparison, input, &others[0])?.into(),
            Op::Filter(callee, shape) => self.filter(expr, callee, input, arguments(shape, others)?)?,
            Op::Test(callee, shape) => {
                self.caller().apply(Role::Test, callee, input, arguments(shape, others)?)?
            }
            Op::Method(..) | Op::Call(_) | Op::Comparisons | Op::Choice | Op::Chain { .. } => {
                unreachable!("it is evaluated before its operands are all known, or may call a macro")
            }
        })
    }
}

fn arguments(shape: &Shape, values: &[Value]) -> Result<Args> {
    let mut args = Args::default();
    for (kind, value) in shape.iter().zip(values) {
        match kind {
            Argument::Positional => args.positional.push(value.clone()),
            Argument::Keyword(name) => args.keywords.push((name.clone(), value.clone())),
            Argument::Splat => args.positional.extend(value.iterate()?.iter().cloned()),
            Argument::KeywordSplat => {
                let dict = value.as_dict().ok_or_else(|| value.mismatch("a dict after **"))?;
                for (name, item) in dict.entries()?.iter() {
                    let name = name.as_str().ok_or_else(|| name.mismatch("a string as a keyword"))?;
                    args.keywords.push((name.into(), item.clone()));
                }
            }
        }
    }
    Ok(args)
}

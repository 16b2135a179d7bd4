//! Lowers expressions. Each becomes source that a postfix filter can be applied to.

use std::ops::Range;

use minijinja::machinery::ast::{self, BinOpKind, CallArg, CompareOpKind, Expr, UnaryOpKind};
use minijinja::value::ValueKind;

use super::analysis::{argument, operands};
use super::{Form, Lowered, Lowering, NOTHING, literal, offsets, syntax_error};
use crate::data::node::is_template;
use crate::jinja::Role;
use crate::jinja::library::operators::Operator;
use crate::jinja::program::{Argument, Callee, Comparison, Op, Path, Shape};
use crate::value::Value;

impl<'s> Lowering<'s> {
    pub(super) fn condition_or_value(&mut self, expression: &Expr<'s>) -> Lowered<String> {
        if self.form == Form::Condition { self.truth(expression) } else { self.value(expression) }
    }

    pub(super) fn value(&mut self, expression: &Expr<'s>) -> Lowered<String> {
        let range = self.range(expression);
        if let Some(constant) = self.constant(expression, self.form == Form::Condition)? {
            return Ok(self.apply(NOTHING, Op::Constant(constant), &[], range));
        }
        if let Some(comparison) = self.peer_comparison(expression) {
            return Ok(comparison);
        }
        let op = match expression {
            Expr::Var(variable) => return Ok(self.name(variable.id, range)),
            Expr::Const(_) | Expr::List(_) | Expr::Tuple(_) | Expr::Map(_) => {
                return self.literal(expression, self.form == Form::Condition);
            }
            Expr::Slice(slice) => return self.slice(slice, range),
            Expr::Compare(chain) => return self.comparisons(chain, range),
            Expr::IfExpr(choice) if self.drafts() => return self.draft_choice(choice, range),
            Expr::IfExpr(choice) => return self.choice(choice, range),
            Expr::Filter(_) => return self.filter(expression, NOTHING),
            Expr::Call(call) => return self.call(call, None),
            Expr::Test(test) => {
                let input = self.value(&test.expr)?;
                let callee = self.callee(Role::Test, test.name, offsets(test.span()))?;
                let (shape, arguments) = self.arguments(&test.args, false)?;
                return Ok(self.apply(&input, Op::Test(callee, shape), &arguments, range));
            }
            Expr::UnaryOp(unary) => match unary.op {
                UnaryOpKind::Not => {
                    let operand = self.truth(&unary.expr)?;
                    return Ok(self.apply(&operand, Op::Not, &[], self.range(&unary.expr)));
                }
                UnaryOpKind::Neg if self.prepared.text[range.start..].starts_with('+') => Op::Positive,
                UnaryOpKind::Neg => Op::Negate,
            },
            Expr::GetAttr(attribute) => Op::Attribute(attribute.name.into(), self.path(expression)?),
            Expr::GetItem(_) => Op::Item(self.path(expression)?),
            Expr::BinOp(binary) => match binary_op(binary.op) {
                Op::Decides(truth) => return self.chain(expression, truth, false),
                op => op,
            },
        };
        let values =
            operands(expression).into_iter().map(|each| self.value(each)).collect::<Lowered<Vec<_>>>()?;
        Ok(self.apply(&values[0], op, &values[1..], range))
    }

    /// An expression of which only the truth matters.
    pub(super) fn truth(&mut self, expression: &Expr<'s>) -> Lowered<String> {
        match expression {
            Expr::BinOp(binary) if matches!(binary.op, BinOpKind::ScAnd | BinOpKind::ScOr) => {
                self.chain(expression, matches!(binary.op, BinOpKind::ScOr), true)
            }
            _ => self.value(expression),
        }
    }

    /// The VM's own true or false.
    pub(super) fn test(&mut self, expression: &Expr<'s>) -> Lowered<String> {
        let value = self.truth(expression)?;
        Ok(self.apply(&value, Op::Truth, &[], self.range(expression)))
    }

    /// `a and b and c`, or the same with `or`. The VM's `or` stops at the first operand that decides.
    fn chain(&mut self, expression: &Expr<'s>, truth: bool, only_truth: bool) -> Lowered<String> {
        if self.drafts() {
            return self.draft_chain(expression, truth, only_truth);
        }
        let (mut links, mut rest) = (Vec::new(), expression);
        while let Expr::BinOp(binary) = rest
            && matches!(binary_op(binary.op), Op::Decides(it) if it == truth)
        {
            links.push(&binary.right);
            rest = &binary.left;
        }
        links.push(rest);
        let chain = offsets(expression.span()).end * 2 + usize::from(truth);
        let mut sources = Vec::new();
        for (index, link) in links.into_iter().enumerate().rev() {
            let value = if only_truth { self.truth(link)? } else { self.value(link)? };
            let op = if only_truth { Op::DecidesTruth { truth, chain } } else { Op::Decides(truth) };
            sources.push(if index == 0 { value } else { self.apply(&value, op, &[], self.range(link)) });
        }
        let source = format!("({})", sources.join(" or "));
        if !only_truth {
            return Ok(source);
        }
        Ok(self.apply(&source, Op::SettleTruth { truth, chain }, &[], self.range(expression)))
    }

    fn comparisons(&mut self, chain: &ast::Compare<'s>, range: Range<usize>) -> Lowered<String> {
        let (mut left, mut sources) = (self.value(&chain.expr)?, Vec::new());
        for (index, link) in chain.ops.iter().enumerate() {
            let (right, comparison) = (self.value(&link.expr)?, comparison(link.op));
            let is_last = index + 1 == chain.ops.len();
            let op = if is_last { Op::Compare(comparison) } else { Op::CompareAndKeep(comparison) };
            sources.push(self.apply(&left, op, &[right], range.clone()));
            left = self.apply(NOTHING, Op::Kept, &[], range.clone());
        }
        Ok(format!("({})", sources.join(" or ")))
    }

    fn choice(&mut self, choice: &ast::IfExpr<'s>, range: Range<usize>) -> Lowered<String> {
        let outer = std::mem::replace(&mut self.place.in_branch, true);
        let (mut source, mut choice) = (String::from("("), choice);
        // A chain of choices is written flat, to stay within the parser's nesting limit.
        let last = loop {
            let (test, value) = (self.test(&choice.test_expr)?, self.value(&choice.true_expr)?);
            let undecided = self.apply(NOTHING, Op::Undecided, &[], range.clone());
            source.push_str(&format!("{test} and {value} or {undecided} or "));
            match &choice.false_expr {
                Some(Expr::IfExpr(next)) => choice = next,
                Some(other) => break self.value(other)?,
                None => break self.apply(NOTHING, Op::Blank, &[], range),
            }
        };
        self.place.in_branch = outer;
        Ok(source + &last + ")")
    }

    fn slice(&mut self, slice: &ast::Slice<'s>, range: Range<usize>) -> Lowered<String> {
        let value = self.value(&slice.expr)?;
        let bounds = [&slice.start, &slice.stop, &slice.step]
            .into_iter()
            .map(|bound| bound.as_ref().map_or(Ok("none".into()), |it| self.value(it)))
            .collect::<Lowered<Vec<_>>>()?;
        Ok(self.apply(&value, Op::Slice, &bounds, range))
    }

    /// `body` is the input of a filter that has none of its own, as in `{% filter %}`.
    pub(super) fn filter(&mut self, expression: &Expr<'s>, body: &str) -> Lowered<String> {
        let Expr::Filter(filter) = expression else { return self.value(expression) };
        self.shared_filter(expression, |this| {
            let input = filter.expr.as_ref().map_or(Ok(body.into()), |input| this.filter(input, body))?;
            let callee = this.callee(Role::Filter, filter.name, offsets(filter.span()))?;
            let (shape, arguments) = this.arguments(&filter.args, false)?;
            Ok(this.apply(&input, Op::Filter(callee, shape), &arguments, this.range(expression)))
        })
    }

    fn callee(&self, role: Role, name: &str, range: Range<usize>) -> Lowered<Callee> {
        let name: String = name.split_whitespace().collect();
        let function = self.dialect.function(role, &name);
        // A collection may redirect a name to one of ours.
        let may_be_provided =
            self.dialect.plugins || (name.contains('.') && !name.starts_with("ansible.builtin."));
        let becomes_unknown =
            || self.dialect.allow_unknown && role.missing(&name, self.dialect).is_unsupported();
        if function.is_none()
            && !self.place.in_branch
            && !self.drafts()
            && !may_be_provided
            && !becomes_unknown()
        {
            return self.fail(role.missing(&name, self.dialect), range);
        }
        Ok(Callee { name: name.into(), function })
    }

    pub(super) fn call(
        &mut self,
        call: &ast::Spanned<ast::Call<'s>>,
        caller: Option<String>,
    ) -> Lowered<String> {
        let range = self.range(&call.expr).start..offsets(call.span()).end;
        let is_lookup = matches!(&call.expr, Expr::Var(it) if ["lookup", "query", "q"].contains(&it.id));
        let callee =
            self.value(if let Expr::GetAttr(method) = &call.expr { &method.expr } else { &call.expr })?;
        let (mut shape, mut arguments) = self.arguments(&call.args, is_lookup)?;
        if let Some(caller) = caller {
            shape.push(Argument::Keyword("caller".into()));
            arguments.push(caller);
        }
        let op = match &call.expr {
            Expr::GetAttr(method) => Op::Method(method.name.into(), shape),
            _ => Op::Call(shape),
        };
        Ok(self.apply(&callee, op, &arguments, range))
    }

    fn arguments(&mut self, arguments: &[CallArg<'s>], is_lookup: bool) -> Lowered<(Shape, Vec<String>)> {
        let lower = |each: &CallArg<'s>| {
            let kind = match each {
                CallArg::Pos(term) if is_lookup => {
                    return Ok((Argument::Positional, self.literal(term, true)?));
                }
                CallArg::Pos(_) => Argument::Positional,
                CallArg::Kwarg(name, _) => Argument::Keyword((*name).into()),
                CallArg::PosSplat(_) => Argument::Splat,
                CallArg::KwargSplat(_) => Argument::KeywordSplat,
            };
            Ok((kind, self.value(argument(each))?))
        };
        arguments.iter().map(lower).collect()
    }

    /// With `embedded`, a string in it that looks like a template is one.
    fn literal(&mut self, expression: &Expr<'s>, embedded: bool) -> Lowered<String> {
        let range = self.range(expression);
        if let Some(constant) = self.constant(expression, embedded)? {
            return Ok(self.apply(NOTHING, Op::Constant(constant), &[], range));
        }
        let op = match expression {
            Expr::Const(_) => Op::EmbeddedTemplate(self.string(expression)?.into()),
            Expr::List(_) => Op::List,
            Expr::Tuple(_) => Op::Tuple,
            Expr::Map(_) => Op::Dict,
            _ => return self.value(expression),
        };
        let items = operands(expression).into_iter().map(|each| self.literal(each, embedded));
        let items = items.collect::<Lowered<Vec<_>>>()?;
        Ok(self.apply(NOTHING, op, &items, range))
    }

    /// The value of a literal that is the same every time it is reached.
    fn constant(&self, expression: &Expr<'s>, embedded: bool) -> Lowered<Option<Value>> {
        let items = || -> Lowered<Option<Vec<Value>>> {
            operands(expression).into_iter().map(|each| self.constant(each, embedded)).collect()
        };
        Ok(match expression {
            Expr::Const(constant) => match (&constant.value, constant.value.kind()) {
                (_, ValueKind::String) => {
                    Some(self.string(expression)?).filter(|it| !embedded || !is_template(it)).map(Value::from)
                }
                (flag, ValueKind::Bool) => Some(flag.is_true().into()),
                (number, ValueKind::Number) => {
                    let range = offsets(expression.span());
                    match literal::number(&self.prepared.text[range.clone()], number.is_integer()) {
                        None => return self.fail(syntax_error("a number is malformed"), range),
                        number => number,
                    }
                }
                _ => Some(Value::None),
            },
            Expr::Tuple(_) => items()?.map(Value::tuple),
            Expr::List(_) if !self.program.mutates => items()?.map(Value::from),
            Expr::Map(_) if !self.program.mutates => items()?
                .filter(|items| items.iter().step_by(2).all(|key| key.as_key().is_ok()))
                .map(|items| Value::dict(items.chunks(2).map(|pair| (pair[0].clone(), pair[1].clone())))),
            _ => None,
        })
    }

    fn string(&self, literal: &Expr<'s>) -> Lowered<String> {
        let range = offsets(literal.span());
        let verbatim = self.form == Form::Inline && self.place.in_output;
        let source = self.prepared.text[range.clone()].replace('\n', self.program.syntax.newline_sequence);
        literal::decode(&source, verbatim).or_else(|error| self.fail(error, range))
    }

    fn path(&self, expression: &Expr<'s>) -> Lowered<Path> {
        let (container, key) = match expression {
            Expr::Var(variable) if !self.is_local(variable.id) => return Ok(vec![variable.id.into()]),
            Expr::GetAttr(it) => (&it.expr, Some(it.name.into())),
            Expr::GetItem(it) => (&it.expr, self.constant(&it.subscript_expr, false)?),
            _ => return Ok(Vec::new()),
        };
        let mut path = self.path(container)?;
        match key {
            Some(key) if (1..crate::limits::VALUE_DEPTH / 10).contains(&path.len()) => path.push(key),
            _ => path.clear(),
        }
        Ok(path)
    }
}

fn binary_op(kind: BinOpKind) -> Op {
    match kind {
        BinOpKind::Eq => Op::Compare(Comparison::Equal),
        BinOpKind::Ne => Op::Compare(Comparison::NotEqual),
        BinOpKind::Lt => Op::Compare(Comparison::Less),
        BinOpKind::Lte => Op::Compare(Comparison::LessOrEqual),
        BinOpKind::Gt => Op::Compare(Comparison::Greater),
        BinOpKind::Gte => Op::Compare(Comparison::GreaterOrEqual),
        BinOpKind::In => Op::Compare(Comparison::In),
        BinOpKind::ScAnd => Op::Decides(false),
        BinOpKind::ScOr => Op::Decides(true),
        BinOpKind::Add => Op::Binary(Operator::Add),
        BinOpKind::Sub => Op::Binary(Operator::Sub),
        BinOpKind::Mul => Op::Binary(Operator::Mul),
        BinOpKind::Div => Op::Binary(Operator::Div),
        BinOpKind::FloorDiv => Op::Binary(Operator::FloorDiv),
        BinOpKind::Rem => Op::Binary(Operator::Rem),
        BinOpKind::Pow => Op::Binary(Operator::Pow),
        BinOpKind::Concat => Op::Concat,
    }
}

fn comparison(kind: CompareOpKind) -> Comparison {
    match kind {
        CompareOpKind::Eq => Comparison::Equal,
        CompareOpKind::Ne => Comparison::NotEqual,
        CompareOpKind::Lt => Comparison::Less,
        CompareOpKind::Lte => Comparison::LessOrEqual,
        CompareOpKind::Gt => Comparison::Greater,
        CompareOpKind::Gte => Comparison::GreaterOrEqual,
        CompareOpKind::In => Comparison::In,
        CompareOpKind::NotIn => Comparison::NotIn,
    }
}

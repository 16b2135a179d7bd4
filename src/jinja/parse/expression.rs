//! Reads expressions.

use std::ops::Range;

use minijinja::machinery::ast::{self, BinOpKind, CallArg, CompareOpKind, UnaryOpKind};
use minijinja::value::ValueKind;

use super::analysis::{argument, leftmost, operands};
use super::{Builder, Parsed, literal, offsets, syntax_error};
use crate::data::node::is_template;
use crate::jinja::Role;
use crate::jinja::library::operators::Operator;
use crate::jinja::tree::{Argument, Callee, Comparison, Expr, Form, Op, Path, Shape};
use crate::value::Value;

impl<'s> Builder<'s> {
    pub(super) fn value(&mut self, expression: &ast::Expr<'s>) -> Parsed<Expr> {
        use ast::Expr::*;
        let range = self.range(expression);
        let op = match expression {
            Var(variable) => Op::Name(self.variable(variable.id)),
            Const(_) | List(_) | Tuple(_) | Map(_) => {
                return self.literal(expression, self.form == Form::Condition);
            }
            Slice(slice) => return self.slice(slice, range),
            Compare(chain) => return self.comparisons(chain, range),
            IfExpr(choice) => return self.choice(choice, range),
            Call(call) => return self.call(call, None),
            Filter(filter) => {
                let given = Expr::new(Op::Given, Vec::new(), range.clone());
                let input = filter.expr.as_ref().map_or(Ok(given), |input| self.value(input))?;
                let callee = self.callee(Role::Filter, filter.name, self.located(filter.span()));
                let (shape, operands) = self.arguments(input, &filter.args, false)?;
                let is_shared = self.is_worth_sharing(expression);
                return Ok(Expr { op: Op::Filter(callee, shape), operands, range, is_shared });
            }
            Test(test) => {
                let input = self.value(&test.expr)?;
                let callee = self.callee(Role::Test, test.name, self.located(test.span()));
                let (shape, operands) = self.arguments(input, &test.args, false)?;
                return Ok(Expr::new(Op::Test(callee, shape), operands, range));
            }
            UnaryOp(unary) => match unary.op {
                UnaryOpKind::Not => {
                    return Ok(Expr::new(Op::Not, vec![self.truth(&unary.expr)?], self.range(&unary.expr)));
                }
                UnaryOpKind::Neg if self.prepared.text[leftmost(expression)..].starts_with('+') => {
                    Op::Positive
                }
                UnaryOpKind::Neg => Op::Negate,
            },
            GetAttr(attribute) => Op::Attribute(attribute.name.into(), self.path(expression)?),
            GetItem(_) => Op::Item(self.path(expression)?),
            BinOp(binary) => match binary_op(binary.op) {
                Op::Chain { stops_at, .. } => return self.chain(expression, stops_at, false),
                op => op,
            },
        };
        let mut values = Vec::new();
        for operand in operands(expression) {
            values.push(self.value(operand)?);
        }
        Ok(Expr::new(op, values, range))
    }

    /// An expression of which only the truth matters.
    pub(super) fn truth(&mut self, expression: &ast::Expr<'s>) -> Parsed<Expr> {
        match expression {
            ast::Expr::BinOp(binary) if let Op::Chain { stops_at, .. } = binary_op(binary.op) => {
                self.chain(expression, stops_at, true)
            }
            _ => self.value(expression),
        }
    }

    fn chain(&mut self, expression: &ast::Expr<'s>, stops_at: bool, only_truth: bool) -> Parsed<Expr> {
        let (mut links, mut rest) = (Vec::new(), expression);
        while let ast::Expr::BinOp(binary) = rest
            && matches!(binary_op(binary.op), Op::Chain { stops_at: same, .. } if same == stops_at)
        {
            links.push(&binary.right);
            rest = &binary.left;
        }
        links.push(rest);
        let read = |link| if only_truth { self.truth(link) } else { self.value(link) };
        let links = links.into_iter().rev().map(read).collect::<Parsed<_>>()?;
        Ok(Expr::new(Op::Chain { stops_at, only_truth }, links, self.range(expression)))
    }

    fn comparisons(&mut self, chain: &ast::Compare<'s>, range: Range<usize>) -> Parsed<Expr> {
        let mut links = vec![self.value(&chain.expr)?];
        for link in &chain.ops {
            links.push(Expr::new(
                Op::Compare(comparison(link.op)),
                vec![self.value(&link.expr)?],
                range.clone(),
            ));
        }
        Ok(Expr::new(Op::Comparisons, links, range))
    }

    fn choice(&mut self, choice: &ast::IfExpr<'s>, range: Range<usize>) -> Parsed<Expr> {
        let outer = std::mem::replace(&mut self.within.branch, true);
        let (test, then) = (self.truth(&choice.test_expr)?, self.value(&choice.true_expr)?);
        let otherwise = self.value_or(&choice.false_expr, Op::Blank, &range)?;
        self.within.branch = outer;
        Ok(Expr::new(Op::Choice, vec![test, then, otherwise], range))
    }

    fn slice(&mut self, slice: &ast::Slice<'s>, range: Range<usize>) -> Parsed<Expr> {
        let mut operands = vec![self.value(&slice.expr)?];
        for bound in [&slice.start, &slice.stop, &slice.step] {
            operands.push(self.value_or(bound, Op::Constant(Value::None), &range)?);
        }
        Ok(Expr::new(Op::Slice, operands, range))
    }

    pub(super) fn value_or(
        &mut self,
        expression: &Option<ast::Expr<'s>>,
        absent: Op,
        range: &Range<usize>,
    ) -> Parsed<Expr> {
        expression.as_ref().map_or(Ok(Expr::new(absent, Vec::new(), range.clone())), |it| self.value(it))
    }

    fn callee(&mut self, role: Role, name: &str, range: Range<usize>) -> Callee {
        let name: String = name.split_whitespace().collect();
        let function = self.dialect.function(role, &name);
        // A collection may redirect a name to one of ours.
        let may_be_provided =
            self.dialect.plugins || (name.contains('.') && !name.starts_with("ansible.builtin."));
        if function.is_none() && !self.within.branch && !may_be_provided {
            let missing = role.missing(&name, self.dialect);
            if !(self.dialect.allow_unknown && missing.is_unsupported()) {
                self.fail_unless_drafted(missing, range);
            }
        }
        Callee { name: name.into(), function }
    }

    pub(super) fn call(&mut self, call: &ast::Spanned<ast::Call<'s>>, caller: Option<Expr>) -> Parsed<Expr> {
        let range = self.range(&call.expr).start..self.located(call.span()).end;
        let is_lookup = matches!(&call.expr, ast::Expr::Var(it) if ["lookup", "query", "q"].contains(&it.id));
        let method = if let ast::Expr::GetAttr(method) = &call.expr { Some(method) } else { None };
        let callee = self.value(method.map_or(&call.expr, |method| &method.expr))?;
        let (mut shape, mut operands) = self.arguments(callee, &call.args, is_lookup)?;
        if let Some(caller) = caller {
            shape.push(Argument::Keyword("caller".into()));
            operands.push(caller);
        }
        let op = match method {
            Some(method) => Op::Method(method.name.into(), shape),
            None => Op::Call(shape),
        };
        Ok(Expr::new(op, operands, range))
    }

    /// The operands begin with `first`.
    fn arguments(
        &mut self,
        first: Expr,
        arguments: &[CallArg<'s>],
        is_lookup: bool,
    ) -> Parsed<(Shape, Vec<Expr>)> {
        let (mut shape, mut operands) = (Vec::new(), vec![first]);
        for each in arguments {
            shape.push(match each {
                CallArg::Pos(_) => Argument::Positional,
                CallArg::Kwarg(name, _) => Argument::Keyword((*name).into()),
                CallArg::PosSplat(_) => Argument::Splat,
                CallArg::KwargSplat(_) => Argument::KeywordSplat,
            });
            operands.push(match each {
                CallArg::Pos(term) if is_lookup => self.literal(term, true)?,
                _ => self.value(argument(each))?,
            });
        }
        Ok((shape, operands))
    }

    /// With `embedded`, a string in it that looks like a template is one.
    fn literal(&mut self, expression: &ast::Expr<'s>, embedded: bool) -> Parsed<Expr> {
        if let Some(constant) = self.constant(expression, embedded)? {
            return Ok(self.leaf(Op::Constant(constant), expression));
        }
        let op = match expression {
            ast::Expr::Const(_) => Op::EmbeddedTemplate(self.string(expression)?.into()),
            ast::Expr::List(_) => Op::List,
            ast::Expr::Tuple(_) => Op::Tuple,
            ast::Expr::Map(_) => Op::Dict,
            _ => return self.value(expression),
        };
        let items = operands(expression).into_iter().map(|each| self.literal(each, embedded));
        Ok(Expr::new(op, items.collect::<Parsed<_>>()?, self.range(expression)))
    }

    /// The value of a literal that is the same every time it is reached.
    fn constant(&self, expression: &ast::Expr<'s>, embedded: bool) -> Parsed<Option<Value>> {
        let items = || -> Parsed<Option<Vec<Value>>> {
            operands(expression).into_iter().map(|each| self.constant(each, embedded)).collect()
        };
        Ok(match expression {
            ast::Expr::Const(constant) => match (&constant.value, constant.value.kind()) {
                (_, ValueKind::String) => {
                    Some(self.string(expression)?).filter(|it| !embedded || !is_template(it)).map(Value::from)
                }
                (flag, ValueKind::Bool) => Some(flag.is_true().into()),
                (number, ValueKind::Number) => {
                    match literal::number(
                        &self.prepared.text[offsets(expression.span())],
                        number.is_integer(),
                    ) {
                        None => {
                            return self.fail(syntax_error("a number is malformed"), self.range(expression));
                        }
                        number => number,
                    }
                }
                _ => Some(Value::None),
            },
            ast::Expr::Tuple(_) => items()?.map(Value::tuple),
            ast::Expr::List(_) if !self.mutates => items()?.map(Value::from),
            ast::Expr::Map(_) if !self.mutates => items()?
                .filter(|items| items.iter().step_by(2).all(|key| key.as_key().is_ok()))
                .map(|items| Value::dict(items.chunks(2).map(|pair| (pair[0].clone(), pair[1].clone())))),
            _ => None,
        })
    }

    fn string(&self, literal: &ast::Expr<'s>) -> Parsed<String> {
        let verbatim = self.form == Form::Inline && self.within.output;
        let source = self.prepared.text[offsets(literal.span())].replace('\n', self.syntax.newline_sequence);
        literal::decode(&source, verbatim).or_else(|error| self.fail(error, self.range(literal)))
    }

    fn path(&self, expression: &ast::Expr<'s>) -> Parsed<Path> {
        let (container, key) = match expression {
            ast::Expr::Var(variable) if !self.is_local(variable.id) => return Ok(vec![variable.id.into()]),
            ast::Expr::GetAttr(it) => (&it.expr, Some(it.name.into())),
            ast::Expr::GetItem(it) => (&it.expr, self.constant(&it.subscript_expr, false)?),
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
        BinOpKind::ScAnd => Op::Chain { stops_at: false, only_truth: false },
        BinOpKind::ScOr => Op::Chain { stops_at: true, only_truth: false },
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

//! Finds the parts of a template that hosts can share even where they cannot share the whole.

use minijinja::machinery::ast::{BinOpKind, Expr, ForLoop, Stmt};

use super::analysis::{Usage, operands, visit_expressions};
use super::{Lowered, Lowering, NOTHING};
use crate::jinja::program::Op;

const OWN_NAME: &str = "inventory_hostname";
/// An expression that reads one of these may take time in proportion to the fleet.
const FLEET: [&str; 6] = [
    "groups",
    "hostvars",
    "ansible_play_hosts",
    "ansible_play_hosts_all",
    "ansible_play_batch",
    "play_hosts",
];
const QUICK_FILTERS: [&str; 6] = ["default", "d", "length", "count", "first", "last"];

impl<'s> Lowering<'s> {
    /// Lowers a filter and its input. One that works through the fleet is computed once for all hosts.
    pub(super) fn shared_filter(
        &mut self,
        expression: &Expr<'s>,
        lower: impl FnOnce(&mut Self) -> Lowered<String>,
    ) -> Lowered<String> {
        if !starts_with_fleet(expression) {
            return lower(self);
        }
        let usage = Usage::of_expression(expression);
        // Anchors and class names depend on which variables this very render has read.
        let shows_reads = ["_yaml", "type_debug"].iter().any(|it| self.program.text.contains(it));
        let is_quick = matches!(expression, Expr::Filter(it) if QUICK_FILTERS.contains(&it.name));
        let is_shared = !is_quick
            && !usage.names.contains(OWN_NAME)
            && !usage.names.iter().any(|name| self.is_local(name))
            && usage.called.is_empty()
            && !(self.has_effects(&usage) || self.program.mutates || self.drafts() || shows_reads);
        let value = lower(self)?;
        if !is_shared {
            return Ok(value);
        }
        let range = self.range(expression);
        let known = self.apply(NOTHING, Op::RecallValue, &[], range.clone());
        Ok(format!("({known} or {})", self.apply(&value, Op::RememberValue, &[], range)))
    }

    /// The loop's variable, if the loop reads the host's name only to compare the two. Its other turns
    /// then print the same on every host.
    pub(super) fn peer_variable(&self, it: &ForLoop<'s>, usage: &Usage<'s>) -> Option<&'s str> {
        let Expr::Var(target) = &it.target else { return None };
        // Leaving an item out moves the others' `loop.index`.
        let counts_turns = it.filter_expr.is_some() && usage.names.contains("loop");
        let remembers = self.program.text.contains("changed");
        let is_simple = !(it.recursive || counts_turns || remembers) && it.else_body.is_empty();
        if !is_simple || self.is_local(OWN_NAME) || target.id == OWN_NAME || rebinds(&it.body, target.id) {
            return None;
        }
        let (mut reads, mut comparisons) = (0, 0);
        let mut count = |expression: &Expr<'s>| {
            reads += usize::from(is_name(expression, OWN_NAME));
            comparisons += usize::from(compares_with_own_name(expression, target.id));
        };
        visit_expressions(it.filter_expr.as_ref(), &it.body, &mut count);
        let is_in_items = Usage::of_expression(&it.iter).names.contains(OWN_NAME);
        (reads > 0 && reads == comparisons && !is_in_items).then_some(target.id)
    }

    /// `None` unless it is such a comparison, in such a loop.
    pub(super) fn peer_comparison(&mut self, expression: &Expr<'s>) -> Option<String> {
        let (variable, peers) =
            self.peers.clone().filter(|(it, _)| compares_with_own_name(expression, it))?;
        let is_equal = matches!(expression, Expr::BinOp(it) if matches!(it.op, BinOpKind::Eq));
        Some(self.apply(&self.local(variable), Op::IsOwnHost(is_equal), &[peers], self.range(expression)))
    }
}

fn is_name(expression: &Expr, name: &str) -> bool {
    matches!(expression, Expr::Var(it) if it.id == name)
}

fn starts_with_fleet(expression: &Expr) -> bool {
    match expression {
        Expr::Var(it) => FLEET.contains(&it.id),
        Expr::Filter(it) => it.expr.as_ref().is_some_and(starts_with_fleet),
        Expr::GetAttr(_) | Expr::GetItem(_) | Expr::BinOp(_) => {
            operands(expression).first().is_some_and(|it| starts_with_fleet(it))
        }
        _ => false,
    }
}

fn compares_with_own_name(expression: &Expr, variable: &str) -> bool {
    let Expr::BinOp(it) = expression else { return false };
    let are = |left, right| is_name(&it.left, left) && is_name(&it.right, right);
    matches!(it.op, BinOpKind::Eq | BinOpKind::Ne) && (are(variable, OWN_NAME) || are(OWN_NAME, variable))
}

/// Whether anything in `body` may give `variable` or the host's name another meaning.
fn rebinds(body: &[Stmt], variable: &str) -> bool {
    let binds =
        |target| super::analysis::target_names(target).iter().any(|it| [variable, OWN_NAME].contains(it));
    body.iter().any(|statement| match statement {
        Stmt::EmitExpr(_) | Stmt::EmitRaw(_) => false,
        Stmt::IfCond(it) => rebinds(&it.true_body, variable) || rebinds(&it.false_body, variable),
        Stmt::Set(it) => binds(&it.target),
        Stmt::ForLoop(it) => {
            binds(&it.target) || rebinds(&it.body, variable) || rebinds(&it.else_body, variable)
        }
        _ => true,
    })
}

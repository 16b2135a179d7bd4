//! Finds the parts of a template that hosts may share even where they cannot share the whole.
//!
//! This only says where to try. Whether a host takes another's result follows from what each has read.

use minijinja::machinery::ast::{BinOpKind, Expr, ForLoop, Stmt};

use super::Builder;
use super::analysis::{Usage, operands, visit_expressions};
use crate::jinja::tree::{Effects, LoopSharing};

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

impl<'s> Builder<'s> {
    /// Whether a filter works through the fleet, and reads nothing that is sure to be one host's.
    pub(super) fn is_worth_sharing(&self, filter: &Expr<'s>) -> bool {
        let is_quick = matches!(filter, Expr::Filter(it) if QUICK_FILTERS.contains(&it.name));
        // Anchors and class names depend on which variables this very render has read.
        let shows_origins = self.whole.writes_yaml || self.whole.asks_class;
        if is_quick || shows_origins || self.mutates || !starts_with_fleet(filter) {
            return false;
        }
        let usage = Usage::of_expression(filter);
        usage.called.is_empty()
            && self.effects(&usage) != Effects::Any
            && !usage.names.keys().any(|name| *name == OWN_NAME || self.is_local(name))
    }

    pub(super) fn loop_sharing(&self, it: &ForLoop<'s>, usage: &Usage<'s>) -> Option<LoopSharing> {
        (self.effects(usage) != Effects::Any && !self.mutates && !self.within.any_loop).then(|| LoopSharing {
            inputs: usage.names.keys().filter_map(|name| self.slot(name)).collect(),
            is_over_peers: self.is_over_peers(it, usage),
        })
    }

    /// Whether the loop reads the host's name only to compare it with the item. Its other turns
    /// then print the same on every host.
    fn is_over_peers(&self, it: &ForLoop<'s>, usage: &Usage<'s>) -> bool {
        let (Expr::Var(target), Some(reads)) = (&it.target, usage.names.get(OWN_NAME)) else { return false };
        // Leaving an item out moves the others' `loop.index`.
        let counts_turns = it.filter_expr.is_some() && usage.names.contains_key("loop");
        let is_simple = !(it.recursive || counts_turns) && it.else_body.is_empty();
        if !is_simple || self.is_local(OWN_NAME) || target.id == OWN_NAME || rebinds(&it.body, target.id) {
            return false;
        }
        let mut comparisons = 0;
        let mut count = |it: &Expr<'s>| comparisons += usize::from(compares_with_own_name(it, target.id));
        visit_expressions(it.filter_expr.as_ref(), &it.body, &mut count);
        *reads == comparisons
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

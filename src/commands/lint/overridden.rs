//! Settings in the inventory that are read, and that another definition beats every time.

use std::collections::HashMap;

use super::Finding;
use crate::diagnostic::{Diagnostic, Rule};
use crate::inventory::Inventory;
use crate::vars::{Contest, Level, Source, VarStore};

/// People expect the inventory to beat these. They give `-e`, `set_fact` and a task's `vars` in order to win.
const SURPRISING: [Level; 5] =
    [Level::PlayVars, Level::VarsFiles, Level::RoleVars, Level::IncludeVars, Level::RoleParams];

/// `is_one_of_many` says that the inventory also serves other playbooks.
pub fn check(var_store: &VarStore, is_one_of_many: bool) -> Vec<Finding> {
    let contests = var_store.contests();
    let mut winners = HashMap::<_, Vec<_>>::new();
    contests.iter().for_each(|it| winners.entry(&it.name).or_default().push(&it.winner));
    let mut findings = indexmap::IndexMap::new();
    for Contest { name, winner, losers } in &contests {
        for loser in losers.iter().filter(|loser| is_surprise(winner, loser, var_store.inventory())) {
            // Where an equal value wins, nothing is lost. Hosts also share results on the strength of one.
            let is_equal = |other: &&Source| {
                other.node.span == loser.node.span || other.node.unexpanded() == loser.node.unexpanded()
            };
            // What the whole inventory is given is then a default, and a file that we could not read may lack the name.
            let is_default = is_one_of_many && loser.owner.as_deref() == Some("all");
            if !(is_default
                || winner.node.unexpanded().has_unknown_part()
                || winners[name].iter().any(is_equal))
            {
                findings
                    .entry(&loser.node.span)
                    .or_insert_with(|| Finding::new(finding(name, winner, loser)).about(&**name));
            }
        }
    }
    findings.sort_by_key(|span, _| (span.file().path().to_owned(), span.range().start));
    findings.into_values().collect()
}

/// A group's value is meant to be overridden by its children and its hosts, and that of `all` by any group.
fn is_surprise(winner: &Source, loser: &Source, inventory: &Inventory) -> bool {
    match (winner.owner.as_deref(), loser.owner.as_deref()) {
        (_, None) => false,
        (None, _) => SURPRISING.iter().any(|level| level.name() == winner.level),
        (Some(winner), Some(loser)) => {
            winner == loser
                || loser != "all" && inventory.has_group(winner) && !is_below(winner, loser, inventory)
        }
    }
}

fn is_below(group: &str, ancestor: &str, inventory: &Inventory) -> bool {
    let mut seen = indexmap::IndexSet::<_>::from_iter(inventory.children(ancestor));
    let mut at = 0;
    while let Some(next) = seen.get_index(at).cloned() {
        seen.extend(inventory.children(&next));
        at += 1;
    }
    seen.contains(group)
}

fn finding(name: &str, winner: &Source, loser: &Source) -> Diagnostic {
    let help = match winner.owner {
        None if winner.level == Level::RoleVars.name() => {
            "move the role's value from `vars/` to `defaults/`, or remove this one"
        }
        _ => "change the value that wins, or remove this one",
    };
    Rule::NeverWins
        .finding(format!("this value of `{name}` wins on no host"))
        .at(&loser.node.span)
        .related(&winner.node.span, format!("{} beat it", winner.level))
        .help(help)
}

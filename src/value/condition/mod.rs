//! What must hold on a host, as a formula over tests that only the host could answer.
//!
//! A formula is a graph of `and` nodes whose edges may be negated, so negating one costs nothing and shares all of it.
//! Each is simplified as it is built. Two are equal if they differ only in order, grouping or De Morgan's laws.

mod print;

use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::{Arc, OnceLock};

use foldhash::HashSet;
use foldhash::quality::FixedState;

use super::expression::{Expression, spell};

/// A longer `and` becomes one part of the next, so that adding to it takes constant time.
const MOST_PARTS: usize = 64;

#[derive(Clone)]
pub struct Condition {
    node: Arc<Node>,
    is_negated: bool,
}

struct Node {
    form: Form,
    digest: [u64; 2],
    /// Its text, and that of its negation.
    spelt: [OnceLock<Expression>; 2],
}

enum Form {
    /// An expression, with its known values filled in. A compound one needs parentheses as an operand.
    Test { text: Expression, is_compound: bool, variable_set: Option<Arc<str>> },
    /// In the order written. With no parts, it always holds.
    All(Vec<Condition>),
}

impl Condition {
    pub fn always() -> Self {
        // Threads would wait for one another on a shared count of references.
        thread_local!(static ALWAYS: Condition = Condition::of_parts(Vec::new()));
        ALWAYS.with(Self::clone)
    }

    pub fn never() -> Self {
        Self::always().not()
    }

    pub fn test(text: impl Into<Expression>, is_compound: bool) -> Self {
        let text = text.into();
        Self::new(text.digest(), Form::Test { text, is_compound, variable_set: None })
    }

    /// That a task whose effect is unknown has set this variable.
    pub fn task_has_set(name: &Arc<str>) -> Self {
        let text = spell!["a task has set ", name];
        Self::new(text.digest(), Form::Test { text, is_compound: true, variable_set: Some(name.clone()) })
    }

    /// The variable, if it is [`Condition::task_has_set`].
    pub fn variable_set(&self) -> Option<&str> {
        match &self.node.form {
            Form::Test { variable_set, .. } if !self.is_negated => variable_set.as_deref(),
            _ => None,
        }
    }

    pub fn not(&self) -> Self {
        Self { node: self.node.clone(), is_negated: !self.is_negated }
    }

    pub fn and(&self, other: &Self) -> Self {
        match (self.settled(), other.settled()) {
            (Some(true), _) | (_, Some(false)) => other.clone(),
            (Some(false), _) | (_, Some(true)) => self.clone(),
            _ if self == other => self.clone(),
            _ => Self::all([self, other].into_iter().flat_map(Self::factors).cloned().collect()),
        }
    }

    /// What both sides need stands once, in front.
    pub fn or(&self, other: &Self) -> Self {
        let theirs: HashSet<_> = other.factors().iter().collect();
        let (common, ours): (Vec<_>, _) = self.factors().iter().cloned().partition(|it| theirs.contains(it));
        if common.is_empty() {
            return self.not().and(&other.not()).not();
        }
        let theirs = other.factors().iter().filter(|it| !common.contains(it)).cloned().collect();
        let either = Self::of_parts(ours).not().and(&Self::of_parts(theirs).not()).not();
        Self::of_parts(common).and(&either)
    }

    /// Whether it holds, if that is so on every host.
    pub fn settled(&self) -> Option<bool> {
        matches!(&self.node.form, Form::All(parts) if parts.is_empty()).then_some(!self.is_negated)
    }

    /// Whether `other` holds, if that plainly follows from this one.
    pub fn implies(&self, other: &Self) -> Option<bool> {
        let follows = |it: &Self| it == self || it.factors().iter().all(|part| self.factors().contains(part));
        let fails = |it: &Self| follows(&it.not());
        let holds = |it: &Self| follows(it) || it.not().factors().iter().any(fails);
        if holds(other) { Some(true) } else { holds(&other.not()).then_some(false) }
    }

    /// The conditions that must all hold, none of which is an `and`.
    pub fn parts(&self) -> Vec<Self> {
        match &self.node.form {
            Form::All(parts) if !self.is_negated => parts.iter().flat_map(Self::parts).collect(),
            _ => vec![self.clone()],
        }
    }

    /// Whether it needs parentheses as an operand.
    pub fn is_compound(&self) -> bool {
        self.is_negated || !matches!(self.node.form, Form::Test { is_compound: false, .. })
    }

    fn factors(&self) -> &[Self] {
        match &self.node.form {
            Form::All(parts) if !self.is_negated && parts.len() <= MOST_PARTS => parts,
            _ => std::slice::from_ref(self),
        }
    }

    /// Each `or` among the parts is simplified by the others, so `a and not (a and b)` is `a and not b`.
    fn all(mut parts: Vec<Self>) -> Self {
        loop {
            let mut given = HashSet::default();
            parts.retain(|part| given.insert(part.clone()));
            if parts.iter().any(|part| given.contains(&part.not())) {
                return Self::never();
            }
            let simpler = parts.iter().enumerate().find_map(|(at, part)| Some((at, part.given(&given)?)));
            let Some((at, simpler)) = simpler else { return Self::of_parts(parts) };
            if simpler.settled() == Some(false) {
                return simpler;
            }
            parts.splice(at..=at, simpler.factors().iter().cloned());
        }
    }

    /// `None` unless it is an `or`, and `facts` settle some of its alternatives.
    fn given(&self, facts: &HashSet<Self>) -> Option<Self> {
        let parts = match &self.node.form {
            Form::All(parts) if self.is_negated && parts.len() > 1 => parts,
            _ => return None,
        };
        if parts.iter().any(|part| facts.contains(&part.not())) {
            return Some(Self::always());
        }
        let open: Vec<_> = parts.iter().filter(|part| !facts.contains(part)).cloned().collect();
        (open.len() < parts.len()).then(|| Self::of_parts(open).not())
    }

    fn of_parts(mut parts: Vec<Self>) -> Self {
        if parts.len() == 1 {
            return parts.remove(0);
        }
        let mut keys: Vec<_> = parts.iter().map(Self::key).collect();
        keys.sort_unstable();
        Self::new(digest(keys), Form::All(parts))
    }

    fn new(digest: [u64; 2], form: Form) -> Self {
        Self { node: Arc::new(Node { form, digest, spelt: Default::default() }), is_negated: false }
    }

    fn key(&self) -> ([u64; 2], bool) {
        (self.node.digest, self.is_negated)
    }
}

fn digest(value: impl Hash) -> [u64; 2] {
    [1, 2].map(|seed| FixedState::with_seed(seed).hash_one(&value))
}

impl Default for Condition {
    fn default() -> Self {
        Self::always()
    }
}

impl PartialEq for Condition {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

impl Eq for Condition {}

impl Hash for Condition {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.key().hash(state);
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    fn named(name: &str) -> Condition {
        Condition::test(name, false)
    }

    /// One bit for each of the 16 ways to answer the tests `0` to `3`.
    const TABLES: [u16; 4] = [0xaaaa, 0xcccc, 0xf0f0, 0xff00];

    fn truth_table(condition: &Condition) -> u16 {
        let table = match &condition.node.form {
            Form::Test { text, .. } => TABLES[text.to_string().parse::<usize>().unwrap()],
            Form::All(parts) => parts.iter().fold(u16::MAX, |table, part| table & truth_table(part)),
        };
        if condition.is_negated { !table } else { table }
    }

    fn formulas() -> impl Strategy<Value = (Condition, u16)> {
        let test = (0..4usize).prop_map(|number| (named(&number.to_string()), TABLES[number]));
        test.prop_recursive(6, 40, 2, |inner| {
            prop_oneof![
                inner.clone().prop_map(|(one, table)| (one.not(), !table)),
                (inner.clone(), inner.clone()).prop_map(|(a, b)| (a.0.and(&b.0), a.1 & b.1)),
                (inner.clone(), inner).prop_map(|(a, b)| (a.0.or(&b.0), a.1 | b.1)),
            ]
        })
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn simplifying_keeps_the_meaning((one, table) in formulas(), (other, other_table) in formulas()) {
            prop_assert_eq!(truth_table(&one), table);
            if let Some(holds) = one.implies(&other) {
                prop_assert_eq!(table & other_table, if holds { table } else { 0 });
            }
        }
    }

    #[test]
    fn order_grouping_and_double_negation_do_not_matter() {
        let [a, b, c] = ["a", "b", "c"].map(named);
        assert_eq!(a.and(&b.and(&c)), c.and(&a).and(&b.not().not()));
        assert_eq!(a.and(&b).not(), b.not().or(&a.not()));
        assert_eq!(a.and(&b).or(&a.and(&c)).to_string(), "a and (b or c)");
        assert_eq!(a.or(&a.not()).settled(), Some(true));
    }

    #[test]
    fn each_way_to_end_early_adds_one_part() {
        let mut goes_on = Condition::always();
        for number in 0..300 {
            goes_on = goes_on.and(&goes_on.and(&named(&format!("s{number}"))).not());
        }
        let parts: Vec<_> = (0..300).map(|number| format!("(not s{number})")).collect();
        assert_eq!(goes_on.to_string(), parts.join(" and "));
    }

    #[test]
    fn a_long_part_that_is_used_twice_is_written_once() {
        let mut parity = named("first");
        for number in 0..40 {
            let next = named(&format!("test{number}"));
            parity = parity.and(&next.not()).or(&parity.not().and(&next));
        }
        assert!(parity.to_string().len() < 10_000);
    }
}

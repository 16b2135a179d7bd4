//! Whether something happens, when only a live host could tell.

use std::sync::Arc;

use crate::data::node::Node;
use crate::value::{Cause, Condition, Error, InputSet, Result, Value, draft};
use crate::vars::{Scope, maybe_defined};

/// Why a task may or may not run. The default is that it certainly runs.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Uncertainty {
    reason: Option<Arc<Reason>>,
    /// What must hold too, and does only because of what an input says of the host's state. It decides nothing.
    settled: Option<Condition>,
}

pub const NOTIFIED: &str = "it is notified";
pub const BLOCK_FAILS: &str = "a task of the block fails";
pub const BLOCK_GOES_ON: &str = "no earlier task of the block fails";

/// Whether a step's place among handlers or in a block says as much.
pub fn is_told_by_place(condition: &Condition) -> bool {
    [NOTIFIED, BLOCK_FAILS, BLOCK_GOES_ON].into_iter().any(|words| *condition == Condition::test(words, true))
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
struct Reason {
    inputs: InputSet,
    /// What must hold for it to happen. It always holds if no more is known than the inputs.
    condition: Condition,
    /// We are following a path that no host may ever take, so its faults prove nothing.
    speculative: bool,
    /// The host does not take this path. We follow it only to list its steps.
    is_skipped: bool,
}

impl Reason {
    fn with(&self, other: &Self, condition: Condition) -> Self {
        Self {
            inputs: self.inputs.union(&other.inputs),
            condition,
            speculative: self.speculative || other.speculative,
            is_skipped: self.is_skipped || other.is_skipped,
        }
    }

    fn includes(&self, other: &Self) -> bool {
        (self.speculative || !other.speculative)
            && (self.is_skipped || !other.is_skipped)
            && self.inputs.includes(&other.inputs)
            && self.condition.implies(&other.condition) == Some(true)
    }
}

impl Uncertainty {
    /// What follows a fault that is already reported. Going on finds the faults that do not depend on it.
    pub fn after_fault() -> Self {
        Self::about(Vec::new())
    }

    pub fn about(inputs: impl Into<InputSet>) -> Self {
        let inputs = inputs.into();
        Self::because(Reason { speculative: inputs.is_empty(), inputs, ..Reason::default() })
    }

    fn because(reason: Reason) -> Self {
        Self { reason: Some(Arc::new(reason)), settled: None }
    }

    fn reason(&self) -> Reason {
        self.reason.as_deref().cloned().unwrap_or_default()
    }

    /// The same for what the host skips. What was settled is open again.
    pub fn skipped(&self) -> Self {
        let reason = self.reason();
        let condition = self.settled().and(&reason.condition);
        Self::because(Reason { condition, speculative: true, is_skipped: true, ..reason })
    }

    pub fn is_skipped(&self) -> bool {
        self.reason.as_ref().is_some_and(|reason| reason.is_skipped)
    }

    pub fn settled(&self) -> Condition {
        self.settled.clone().unwrap_or_default()
    }

    pub fn add_settled(&mut self, condition: &Condition) {
        self.settled = Some(self.settled().and(condition)).filter(|it| it.settled().is_none());
    }

    /// The inputs that `error` lacks, or certainty if it is not an unknown value.
    pub fn of(error: &Error) -> Self {
        match error.cause() {
            Cause::Unknown(inputs) => {
                let value = Value::from(error.clone());
                let condition = match draft::condition(&value) {
                    _ if matches!(draft::certain(&value), Value::Bool(true)) => Condition::always(),
                    Err(condition) => condition,
                    Ok(_) => Condition::test(draft::expression(&value), false),
                };
                Self::about(inputs.clone()).with_condition(condition)
            }
            _ => Self::default(),
        }
    }

    pub fn of_all<'a>(uncertainties: impl Iterator<Item = &'a Self>) -> Self {
        Self::about(uncertainties.fold(InputSet::default(), |all, it| all.union(&it.inputs())))
    }

    pub fn exists(&self) -> bool {
        self.reason.is_some()
    }

    pub fn is_speculative(&self) -> bool {
        self.reason.as_ref().is_some_and(|reason| reason.speculative)
    }

    pub fn speculative(&self) -> Self {
        Self { settled: self.settled.clone(), ..Self::because(Reason { speculative: true, ..self.reason() }) }
    }

    /// `None` if it is certain.
    pub fn condition(&self) -> Option<Condition> {
        let reason = self.reason.as_ref()?;
        Some(match reason.condition.settled() {
            Some(true) if !reason.is_skipped => {
                Condition::test(draft::expression(&self.marker()), reason.inputs.len() > 1)
            }
            _ => reason.condition.clone(),
        })
    }

    /// The same inputs, with `words` in place of the condition. That may hold a task's name or line.
    pub fn described(&self, words: &str) -> Self {
        self.with_condition(Condition::test(words, true))
    }

    /// The uncertainty that it does not happen.
    pub fn negated(&self) -> Self {
        self.condition().map_or_else(Self::default, |condition| self.with_condition(condition.not()))
    }

    /// The uncertainty that either of two things happens.
    fn or(&self, other: &Self) -> Self {
        match (&self.reason, &other.reason) {
            (Some(left), Some(right)) => Self::because(left.with(right, left.condition.or(&right.condition))),
            _ => self.and(other),
        }
    }

    pub fn with_condition(&self, condition: Condition) -> Self {
        if self.exists() { Self::because(Reason { condition, ..self.reason() }) } else { Self::default() }
    }

    /// That of `host`, as any other host sees it.
    pub fn naming(&self, host: &Arc<str>) -> Self {
        let inputs = self.inputs().naming(host);
        if self.exists() { Self::because(Reason { inputs, ..self.reason() }) } else { Self::default() }
    }

    pub fn inputs(&self) -> InputSet {
        self.reason.as_ref().map(|reason| reason.inputs.clone()).unwrap_or_default()
    }

    pub fn and(&self, other: &Self) -> Self {
        let reason = match (&self.reason, &other.reason) {
            (Some(left), Some(right)) if !Arc::ptr_eq(left, right) && !left.includes(right) => {
                Some(Arc::new(left.with(right, left.condition.and(&right.condition))))
            }
            (left, right) => left.clone().or_else(|| right.clone()),
        };
        let mut both = Self { reason, settled: self.settled.clone() };
        other.settled.iter().for_each(|condition| both.add_settled(condition));
        both
    }

    pub fn add(&mut self, other: &Self) {
        *self = self.and(other);
    }

    pub fn error(&self) -> Error {
        Error::unknown(self.inputs())
    }

    pub fn marker(&self) -> Value {
        Value::Marker(self.error())
    }

    /// `node`, or an unknown value in its place if it may not have been set.
    pub fn unknown_if_uncertain(&self, node: Arc<Node>) -> Arc<Node> {
        if self.exists() { Node::computed(self.marker(), &node.span) } else { node }
    }

    /// The same for a definition whose templates are expanded only when it is read.
    pub fn maybe_define(&self, node: Arc<Node>, name: &str, scope: &Scope) -> Arc<Node> {
        match self.condition() {
            Some(condition) => maybe_defined(self.error(), condition, node, scope.definition(name)),
            None => node,
        }
    }

    /// The same, with a draft that shows the value it would get, and the one that it would keep.
    pub fn maybe_set(&self, node: Arc<Node>, name: &str, scope: &Scope) -> Arc<Node> {
        let Some(condition) = self.condition() else { return node };
        let earlier = scope.definition(name).map_or_else(draft::undefined, |it| scope.draft(&it));
        let either = draft::choice(&condition, &scope.draft(&node), &earlier);
        Node::computed(Value::from(draft::attach(self.error(), &either)), &node.span)
    }
}

#[derive(Clone, Debug, Default)]
pub enum Truth {
    #[default]
    No,
    Maybe(Uncertainty),
    Yes,
}

impl Truth {
    /// `Yes`, or `Maybe` if there is any uncertainty.
    pub fn unless(uncertainty: &Uncertainty) -> Self {
        if uncertainty.exists() { Self::Maybe(uncertainty.clone()) } else { Self::Yes }
    }

    /// The truth of a result's key, which may be unknown. It has no conditions, since no draft shows them.
    pub fn of(value: &Value) -> Self {
        let unknown = |error: Error| match error.cause() {
            Cause::Unknown(inputs) => Uncertainty::about(inputs.clone()),
            _ => Uncertainty::default(),
        };
        value.truthy().map_or_else(|error| Self::Maybe(unknown(error)), Self::from)
    }

    /// Whether all `conditions` hold. A false one settles it even after an unknown one.
    pub fn of_all(
        conditions: &[Arc<Node>],
        mut test: impl FnMut(&Arc<Node>, &Uncertainty) -> Result<Self>,
    ) -> Result<Self> {
        let mut uncertainty = Uncertainty::default();
        for condition in conditions {
            match test(condition, &uncertainty)? {
                Self::No => return Ok(Self::No),
                Self::Maybe(more) => uncertainty.add(&more),
                Self::Yes => {}
            }
        }
        Ok(Self::unless(&uncertainty))
    }

    /// `None` for `No`. Otherwise the uncertainty, which for `Yes` is the default.
    pub fn possible(&self) -> Option<Uncertainty> {
        match self {
            Self::No => None,
            Self::Maybe(uncertainty) => Some(uncertainty.clone()),
            Self::Yes => Some(Uncertainty::default()),
        }
    }

    pub fn is_yes(&self) -> bool {
        matches!(self, Self::Yes)
    }

    pub fn or(&self, other: &Self) -> Self {
        match (self, other) {
            (Self::Yes, _) | (_, Self::Yes) => Self::Yes,
            (Self::Maybe(left), Self::Maybe(right)) => Self::Maybe(left.or(right)),
            (Self::No, rest) | (rest, Self::No) => rest.clone(),
        }
    }

    pub fn and(&self, other: &Self) -> Self {
        other.possible().map_or(Self::No, |uncertainty| self.given(&uncertainty))
    }

    pub fn not(&self) -> Self {
        match self {
            Self::No => Self::Yes,
            Self::Yes => Self::No,
            Self::Maybe(uncertainty) => Self::Maybe(uncertainty.negated()),
        }
    }

    /// The same truth for something that may itself not happen.
    pub fn given(&self, uncertainty: &Uncertainty) -> Self {
        self.possible().map_or(Self::No, |own| Self::unless(&own.and(uncertainty)))
    }

    pub fn value(&self) -> Value {
        match self {
            Self::Maybe(uncertainty) => uncertainty.marker(),
            _ => self.is_yes().into(),
        }
    }
}

impl From<bool> for Truth {
    fn from(flag: bool) -> Self {
        if flag { Self::Yes } else { Self::No }
    }
}

//! A condition, reduced to what it asks of variables.

use std::sync::Arc;

use crate::jinja::tree::{Comparison, Expr, Op};
use crate::value::Value;

#[derive(Clone, Default)]
pub enum Test {
    /// It asks nothing that a setting could answer.
    #[default]
    Other,
    /// True, or not empty.
    Holds(Subject),
    Defined(Subject),
    Equals(Subject, Operand),
    Contains(Subject, Operand),
    Not(Box<Test>),
    All(Vec<Test>),
    Any(Vec<Test>),
}

/// A variable, or a key inside it.
#[derive(Clone)]
pub struct Subject {
    pub name: Arc<str>,
    pub keys: Vec<Arc<str>>,
    /// What `default` gives in its place.
    pub fallback: Option<Value>,
    /// It goes through `bool`.
    pub is_flag: bool,
}

#[derive(Clone)]
pub enum Operand {
    Constant(Value),
    Variable(Arc<str>),
}

/// Filters whose result is true, or equal to a usual value, when their input is.
const TRANSPARENT: [&str; 9] = ["bool", "d", "default", "int", "list", "lower", "string", "trim", "upper"];

impl Test {
    pub fn of(expr: &Expr) -> Self {
        let each = || expr.operands.iter().map(Self::of).collect();
        match (&expr.op, &expr.operands[..]) {
            (Op::Not, [inner]) => Self::of(inner).negated(),
            (Op::Chain { stops_at: true, .. }, _) => Self::Any(each()),
            (Op::Chain { .. }, _) => Self::All(each()),
            (Op::Compare(comparison), [left, right]) => compare(*comparison, left, right).unwrap_or_default(),
            (Op::Test(test, _), [input, arguments @ ..]) => {
                match (short(&test.name), Subject::of(input), arguments) {
                    ("defined", Some(subject), _) => Self::Defined(subject),
                    ("undefined", Some(subject), _) => Self::Defined(subject).negated(),
                    ("true" | "truthy", ..) => Self::of(input),
                    ("false" | "falsy" | "none", ..) => Self::of(input).negated(),
                    ("eq" | "equalto" | "sameas", _, [other]) => {
                        compare(Comparison::Equal, input, other).unwrap_or_default()
                    }
                    ("in", _, [other]) => compare(Comparison::In, input, other).unwrap_or_default(),
                    _ => Self::Other,
                }
            }
            (Op::Filter(filter, _), [input, ..]) => match (short(&filter.name), Subject::of(expr)) {
                (_, Some(subject)) => Self::Holds(subject),
                ("bool" | "length" | "count", _) => Self::of(input),
                _ => Self::Other,
            },
            _ => Subject::of(expr).map_or(Self::Other, Self::Holds),
        }
    }

    pub fn negated(self) -> Self {
        Self::Not(Box::new(self))
    }

    /// Each part that is not made of others.
    pub fn atoms(&self) -> Vec<&Self> {
        match self {
            Self::Not(inner) => inner.atoms(),
            Self::All(parts) | Self::Any(parts) => parts.iter().flat_map(Self::atoms).collect(),
            _ => vec![self],
        }
    }
}

fn compare(comparison: Comparison, left: &Expr, right: &Expr) -> Option<Test> {
    let is_empty = |value: &Value| matches!(value.truthy(), Ok(false));
    let test = match (comparison, constant(right)) {
        (Comparison::Equal | Comparison::NotEqual, Some(Value::Bool(true))) => Test::of(left),
        (Comparison::Equal | Comparison::NotEqual, Some(value)) if is_empty(&value) => {
            Test::of(left).negated()
        }
        (Comparison::Equal | Comparison::NotEqual, _) => {
            let equals = |one, other| Some(Test::Equals(Subject::of(one)?, Operand::of(other)?));
            equals(left, right).or_else(|| equals(right, left))?
        }
        (Comparison::In | Comparison::NotIn, Some(values)) => {
            let subject = Subject::of(left)?;
            Test::Any(
                values
                    .as_sequence()?
                    .iter()
                    .map(|it| Test::Equals(subject.clone(), Operand::Constant(it.clone())))
                    .collect(),
            )
        }
        (Comparison::In | Comparison::NotIn, None) => Test::Contains(Subject::of(right)?, Operand::of(left)?),
        (Comparison::Greater, Some(Value::Int(0 | 1)))
        | (Comparison::GreaterOrEqual, Some(Value::Int(1))) => Test::of(left),
        (Comparison::Less, Some(Value::Int(1))) => Test::of(left).negated(),
        _ => return None,
    };
    Some(if matches!(comparison, Comparison::NotEqual | Comparison::NotIn) { test.negated() } else { test })
}

impl Subject {
    pub fn of(expr: &Expr) -> Option<Self> {
        match (&expr.op, &expr.operands[..]) {
            (Op::Filter(filter, _), [input, arguments @ ..])
                if TRANSPARENT.contains(&short(&filter.name)) =>
            {
                let mut subject = Self::of(input)?;
                subject.is_flag |= short(&filter.name) == "bool";
                subject.fallback = subject.fallback.or_else(|| constant(arguments.first()?));
                Some(subject)
            }
            _ => {
                let (variable, keys) = path(expr)?;
                let Op::Name(variable) = &variable.op else { return None };
                variable.slot.is_none().then(|| Self {
                    name: variable.name.clone(),
                    keys,
                    fallback: None,
                    is_flag: false,
                })
            }
        }
    }
}

impl Operand {
    fn of(expr: &Expr) -> Option<Self> {
        let variable = || Subject::of(expr).filter(|it| it.keys.is_empty()).map(|it| Self::Variable(it.name));
        constant(expr).map(Self::Constant).or_else(variable)
    }
}

/// The name and the keys of `a.b['c']`.
pub fn path(expr: &Expr) -> Option<(&Expr, Vec<Arc<str>>)> {
    let (inner, key) = match (&expr.op, &expr.operands[..]) {
        (Op::Name(_), _) => return Some((expr, Vec::new())),
        (Op::Attribute(key, _), [inner]) => (inner, key.clone()),
        (Op::Item(_), [inner, key]) => (inner, constant(key)?),
        _ => return None,
    };
    let (name, mut keys) = path(inner)?;
    keys.push(key.as_str()?.into());
    Some((name, keys))
}

pub fn constant(expr: &Expr) -> Option<Value> {
    match &expr.op {
        Op::Constant(value) => Some(value.clone()),
        Op::List | Op::Tuple => {
            expr.operands.iter().map(constant).collect::<Option<Vec<_>>>().map(Value::from)
        }
        Op::Dict if expr.operands.is_empty() => Some(crate::value::Map::default().into()),
        _ => None,
    }
}

/// A filter's, test's or lookup's name without its collection.
pub fn short(name: &str) -> &str {
    name.rsplit('.').next().unwrap_or(name)
}

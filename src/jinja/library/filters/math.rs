//! Filters that make numbers or compute with them.

use crate::jinja::library::operators::{self, Operator, binary};
use crate::jinja::library::registry::Table;
use crate::jinja::library::{Args, Context, Slot, elements, numbers};
use crate::value::{Error, Result, Time, Value};

pub const TABLE: Table = &[
    ("abs", abs),
    ("float", float),
    ("int", int),
    ("log", log),
    ("pow", pow),
    ("root", root),
    ("round", round),
];

fn abs(_: &dyn Context, value: &Value, args: Args) -> Result<Value> {
    args.none()?;
    let zero = match value {
        Value::Float(number) => return Ok(number.abs().into()),
        Value::Time(_) => Time::Delta(chrono::TimeDelta::zero()).into(),
        _ => Value::Int(0),
    };
    if elements::less(value, &zero)? { operators::negate(value) } else { operators::positive(value) }
}

fn int(_: &dyn Context, value: &Value, args: Args) -> Result<Value> {
    let [default, base] = args.bind(["default", "base"])?;
    let integer = match value.plain() {
        Value::Str(text) => base
            .map_or(Some(10), |base| base.as_int())
            .and_then(|base| numbers::parse_integer(text.expose(), base))
            .or_else(|| numbers::truncate(numbers::parse_float(text.expose())?).ok()),
        Value::Int(_) => return Ok(value.clone()),
        Value::Object(_) => return Err(from_object(value)),
        Value::Float(number) if number.is_infinite() => Some(numbers::truncate(*number)?),
        _ => numbers::to_integer(value).ok(),
    };
    Ok(integer.map(Value::from).or(default).unwrap_or(Value::Int(0)))
}

fn float(_: &dyn Context, value: &Value, args: Args) -> Result<Value> {
    let [default] = args.bind(["default"])?;
    match numbers::to_float(value) {
        Err(_) if matches!(value.plain(), Value::Object(_)) => Err(from_object(value)),
        Err(_) if !value.is_number() => Ok(default.unwrap_or(Value::Float(0.0))),
        number => number.map(Value::Float),
    }
}

fn round(_: &dyn Context, value: &Value, args: Args) -> Result<Value> {
    let [precision, method] = args.bind(["precision", "method"])?;
    let to_whole = match method.str_or("common")? {
        "common" if matches!(precision, Some(Value::None)) => {
            return numbers::to_integer(&numbers::round(value, 0)?).map(Value::from);
        }
        "common" => return numbers::round(value, precision.int_or(0)?),
        "ceil" => f64::ceil,
        "floor" => f64::floor,
        _ => return Err(Error::new("the method must be 'common', 'ceil' or 'floor'")),
    };
    value.expect_float()?;
    let scale = binary(Operator::Pow, &Value::Int(10), &precision.unwrap_or(Value::Int(0)))?;
    let whole = match binary(Operator::Mul, value, &scale)? {
        Value::Float(scaled) => numbers::truncate(to_whole(scaled))?.into(),
        integer => integer,
    };
    binary(Operator::Div, &whole, &scale)
}

fn log(_: &dyn Context, value: &Value, args: Args) -> Result<Value> {
    let [base] = args.bind(["base"])?;
    let (number, base) = (value.expect_float()?, base.as_ref().map(Value::expect_float).transpose()?);
    match base {
        _ if number <= 0.0 || base.is_some_and(|base| base <= 0.0 || base == 1.0) => Err(out_of_domain()),
        Some(10.0) => Ok(number.log10().into()),
        _ => Ok((number.ln() / base.map_or(1.0, f64::ln)).into()),
    }
}

fn pow(_: &dyn Context, value: &Value, args: Args) -> Result<Value> {
    power(value.expect_float()?, args.require(["y"])?[0].expect_float()?)
}

fn root(_: &dyn Context, value: &Value, args: Args) -> Result<Value> {
    let (number, [base]) = (value.expect_float()?, args.bind(["base"])?);
    match base.filter(|base| base.as_float() != Some(2.0)).map(|base| numbers::to_float(&base)).transpose()? {
        None if number < 0.0 => Err(out_of_domain()),
        None => Ok(number.sqrt().into()),
        Some(0.0) => Err(out_of_domain()),
        Some(base) => power(number, 1.0 / base),
    }
}

fn power(base: f64, exponent: f64) -> Result<Value> {
    binary(Operator::Pow, &base.into(), &exponent.into()).map_err(|_| out_of_domain())
}

/// Python reads bytes as text, and fails on what an inline `if` with no `else` gives.
fn from_object(value: &Value) -> Error {
    Error::unsupported(format_args!("reading a number from a value of type '{}'", value.type_name()))
}

fn out_of_domain() -> Error {
    Error::new("math domain error")
}

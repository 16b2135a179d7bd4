//! Values that behave as Python's do. Cloning one never copies its contents.
//!
//! Any element of a container may be a [`Value::Marker`], which fails whatever looks into it.
//! That is why printing, comparing and truth-testing return a `Result`.

mod boolean;
pub mod budget;
mod bytes;
mod compare;
mod condition;
mod container;
mod convert;
pub mod draft;
mod error;
pub mod expression;
mod input;
mod input_set;
mod positions;
mod print;
pub mod secret;
mod time;

use std::sync::Arc;

use num_bigint::BigInt;

pub use boolean::boolean_word;
pub use bytes::Bytes;
pub use condition::Condition;
pub use container::{Dict, LazyDict, LazyList, List, Map};
pub use error::{Cause, Error, Missing, Result};
pub use input::Input;
pub use input_set::InputSet;
pub use print::{float_repr, is_printable};
pub use secret::Text;
pub use time::Time;

#[derive(Clone, Default)]
pub enum Value {
    #[default]
    None,
    Bool(bool),
    Int(i64),
    /// Never one that fits `Int`: build it with `Value::from`.
    BigInt(Arc<BigInt>),
    Float(f64),
    Str(Text),
    List(List),
    Tuple(Arc<Vec<Value>>),
    Dict(Dict),
    Time(Arc<Time>),
    /// Ansible's `omit`, which drops the entry or argument that holds it.
    Omit,
    /// Undefined, unknown, or a variable whose template failed: an error once it is used.
    Marker(Error),
    Object(Arc<dyn Object>),
}

/// A value that is not data, such as a macro, a namespace or a range.
pub trait Object: std::any::Any + Send + Sync {
    /// As Python's `type(x).__name__`.
    fn type_name(&self) -> &'static str;

    /// As Python's `str(x)`. Most objects print their address there, which we cannot match.
    fn text(&self) -> Result<String> {
        Err(Error::unsupported(format_args!("printing a {}", self.type_name())))
    }

    /// The string or tuple that it is a special kind of, as `Markup` is a string.
    fn base(&self) -> Option<&Value> {
        None
    }

    /// Whether Ansible writes it to YAML as its [`Object::base`]. It refuses most objects.
    fn is_plain_in_yaml(&self) -> bool {
        false
    }

    /// The same kind of object around another [`Object::base`], for when that gets a secret mark.
    fn with_base(&self, base: Value) -> Value {
        base
    }

    fn attribute(&self, _name: &str) -> Option<Value> {
        None
    }

    /// The items, if Python can iterate over it.
    fn items(&self) -> Option<Arc<Vec<Value>>> {
        None
    }

    /// As Python's `repr(x)`.
    fn repr(&self) -> Result<String> {
        self.text()
    }

    fn is_callable(&self) -> bool {
        false
    }
}

impl Value {
    pub fn tuple(items: impl IntoIterator<Item = Value>) -> Self {
        Self::Tuple(Arc::new(items.into_iter().collect()))
    }

    pub fn list<T: Into<Value>>(items: impl IntoIterator<Item = T>) -> Self {
        items.into_iter().map(Into::into).collect::<Vec<Value>>().into()
    }

    pub fn dict<K: Into<Value>, V: Into<Value>>(entries: impl IntoIterator<Item = (K, V)>) -> Self {
        entries.into_iter().map(|(key, value)| (key.into(), value.into())).collect::<Map>().into()
    }

    /// As Python's `type(x).__name__`.
    pub fn type_name(&self) -> &'static str {
        match self {
            Self::None => "NoneType",
            Self::Bool(_) => "bool",
            Self::Int(_) | Self::BigInt(_) => "int",
            Self::Float(_) => "float",
            Self::Str(_) => "str",
            Self::List(_) => "list",
            Self::Tuple(_) => "tuple",
            Self::Dict(Dict::Lazy(lazy)) => lazy.type_name(),
            Self::Dict(_) => "dict",
            Self::Time(time) => time.type_name(),
            Self::Omit => "_OmitType",
            Self::Marker(_) => "UndefinedMarker",
            Self::Object(object) => object.type_name(),
        }
    }

    /// The value itself, or an object's [`Object::base`]. Call it before matching on the kind.
    pub fn plain(&self) -> &Self {
        match self {
            Self::Object(object) => object.base().unwrap_or(self),
            _ => self,
        }
    }

    /// Fails on a marker.
    pub fn defined(&self) -> Result<&Self> {
        match self {
            Self::Marker(error) => Err(error.clone()),
            _ => Ok(self),
        }
    }

    /// The error for a value that is not `wanted`, such as "a string". A marker gives its own.
    pub fn mismatch(&self, wanted: &str) -> Error {
        match self {
            Self::Marker(error) => error.clone(),
            _ => Error::new(format!("expected {wanted}, not '{}'", self.type_name())),
        }
    }

    pub fn is_none(&self) -> bool {
        matches!(self, Self::None)
    }

    /// Without its mark, as [`Text::expose`] gives it: to read a name or an option, not to build other text.
    pub fn as_str(&self) -> Option<&str> {
        match self.plain() {
            Self::Str(text) => Some(text.expose()),
            _ => None,
        }
    }

    pub fn expect_str(&self) -> Result<&str> {
        self.as_str().ok_or_else(|| self.mismatch("a string"))
    }

    pub fn expect_int(&self) -> Result<i64> {
        match self.bare() {
            Self::BigInt(_) => Err(Error::new("the integer is too large to be a count or an index")),
            _ => self.as_int().ok_or_else(|| self.mismatch("an integer")),
        }
    }

    pub fn expect_float(&self) -> Result<f64> {
        match self.as_float() {
            Some(number) if number.is_finite() || matches!(self.bare(), Self::Float(_)) => Ok(number),
            Some(_) => Err(Error::new("int too large to convert to float")),
            None => Err(self.mismatch("a number")),
        }
    }

    pub fn expect_dict(&self) -> Result<&Dict> {
        self.as_dict().ok_or_else(|| self.mismatch("a dictionary"))
    }

    /// Python's booleans are integers too.
    pub fn as_int(&self) -> Option<i64> {
        match self.bare() {
            Self::Int(number) => Some(*number),
            Self::Bool(flag) => Some(i64::from(*flag)),
            _ => None,
        }
    }

    pub fn as_bigint(&self) -> Option<BigInt> {
        match self.bare() {
            Self::BigInt(number) => Some(BigInt::clone(number)),
            _ => self.as_int().map(BigInt::from),
        }
    }

    /// Any number.
    pub fn as_float(&self) -> Option<f64> {
        match self.bare() {
            Self::Float(number) => Some(*number),
            Self::BigInt(number) => num_traits::ToPrimitive::to_f64(&**number),
            _ => self.as_int().map(|number| number as f64),
        }
    }

    pub fn as_dict(&self) -> Option<&Dict> {
        match self {
            Self::Dict(dict) => Some(dict),
            _ => None,
        }
    }

    /// The items of a list or tuple.
    pub fn as_sequence(&self) -> Option<Arc<Vec<Value>>> {
        match self.plain() {
            Self::List(list) => Some(list.items()),
            Self::Tuple(items) => Some(items.clone()),
            _ => None,
        }
    }

    pub fn as_object<T: Object>(&self) -> Option<&T> {
        match self.bare() {
            Self::Object(object) => (&**object as &dyn std::any::Any).downcast_ref(),
            _ => None,
        }
    }

    /// As Python's `bool(x)`.
    pub fn truthy(&self) -> Result<bool> {
        Ok(match self.plain() {
            Self::None => false,
            Self::Bool(flag) => *flag,
            Self::Int(number) => *number != 0,
            Self::Float(number) => *number != 0.0,
            Self::Str(text) => !text.is_empty(),
            Self::List(_) | Self::Tuple(_) | Self::Dict(_) => self.length()? > 0,
            Self::Time(time) => !matches!(&**time, Time::Delta(delta) if delta.is_zero()),
            Self::BigInt(_) | Self::Omit => true,
            Self::Marker(error) => return Err(error.clone()),
            Self::Object(object) => object.items().is_none_or(|items| !items.is_empty()),
        })
    }

    /// As Python's `len(x)`.
    pub fn length(&self) -> Result<usize> {
        match self.plain() {
            Self::Str(text) => Ok(text.expose().chars().count()),
            Self::List(list) => Ok(list.len()),
            Self::Dict(dict) => dict.keys().map(|keys| keys.len()),
            Self::Tuple(_) | Self::Object(_) | Self::Marker(_) => self.iterate().map(|items| items.len()),
            _ => Err(Error::new(format!("object of type '{}' has no len()", self.type_name()))),
        }
    }

    /// As Python's `list(x)`: a string gives its characters and a dict its keys.
    pub fn iterate(&self) -> Result<Arc<Vec<Value>>> {
        let items = match self.defined()?.plain() {
            Self::Str(text) => {
                check_items(text.expose().chars().count())?;
                Some(Arc::new(text.characters().map(Self::Str).collect()))
            }
            Self::Dict(dict) => Some(dict.keys()?),
            Self::Object(object) => match (object.items(), self.own_secrecy()) {
                (Some(items), Some(secrecy)) => Self::from(items).concealed(secrecy).as_sequence(),
                (items, _) => items,
            },
            other => other.as_sequence(),
        };
        items.ok_or_else(|| Error::new(format!("'{}' object is not iterable", self.type_name())))
    }
}

/// Call before building a list or dict whose size the input chooses.
pub fn check_items(count: usize) -> Result<()> {
    if count > crate::limits::ITEMS {
        return Err(Error::limit("a list's length", format_args!("{} items", crate::limits::ITEMS)));
    }
    Ok(())
}

/// Call before building a string whose size the input chooses.
pub fn check_text(bytes: usize) -> Result<()> {
    if bytes > crate::limits::TEXT_BYTES {
        return Err(Error::limit("a string's size", format_args!("{} MiB", crate::limits::TEXT_BYTES >> 20)));
    }
    Ok(())
}

/// Call on each step into a container; a template can make one hold itself, or the same one many times.
pub fn check_depth(depth: usize) -> Result<()> {
    if depth > crate::limits::VALUE_DEPTH {
        return Err(Error::limit("a value's nesting", format_args!("{} levels", crate::limits::VALUE_DEPTH)));
    }
    budget::spend(1)
}

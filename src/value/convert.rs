//! Conversions from Rust's types.

use std::sync::Arc;

use num_bigint::BigInt;

use super::{Dict, Error, List, Map, Text, Time, Value};

macro_rules! from {
    ($($source:ty => |$it:ident| $value:expr,)*) => {$(
        impl From<$source> for Value {
            fn from($it: $source) -> Self {
                $value
            }
        }
    )*};
}

from! {
    bool => |flag| Self::Bool(flag),
    i32 => |number| Self::Int(number.into()),
    u32 => |number| Self::Int(number.into()),
    i64 => |number| Self::Int(number),
    usize => |number| Self::from(number as u128),
    u128 => |number| i64::try_from(number).map_or_else(|_| BigInt::from(number).into(), Self::Int),
    BigInt => |number| i64::try_from(&number).map_or_else(|_| Self::BigInt(Arc::new(number)), Self::Int),
    f64 => |number| Self::Float(number),
    &str => |text| Self::Str(text.into()),
    String => |text| Self::Str(text.into()),
    Arc<str> => |text| Self::Str(text.into()),
    Text => |text| Self::Str(text),
    Vec<Value> => |items| Self::List(List::Plain(Arc::new(items))),
    Arc<Vec<Value>> => |items| Self::List(List::Plain(items)),
    Map => |map| Self::Dict(Dict::Plain(Arc::new(map))),
    Time => |time| Self::Time(Arc::new(time)),
    Error => |error| Self::Marker(error),
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(option: Option<T>) -> Self {
        option.map_or(Self::None, Into::into)
    }
}

//! The arguments of `to_yaml` and `to_nice_yaml`.

use crate::value::{Error, Result, Value};

/// The arguments of PyYAML's `dump`. The default is `to_yaml`.
#[derive(Clone, Debug)]
pub struct EmitOptions {
    pub indent: Option<i64>,
    pub width: Option<i64>,
    /// `None` puts only collections of scalars in flow style.
    pub default_flow_style: Option<bool>,
    /// One of `'`, `"`, `|` and `>`.
    pub default_style: Option<char>,
    pub sort_keys: bool,
    pub explicit_start: bool,
    pub explicit_end: bool,
    pub canonical: bool,
    pub line_break: Option<String>,
    pub version: Option<(i32, i32)>,
}

impl Default for EmitOptions {
    fn default() -> Self {
        Self {
            indent: None,
            width: None,
            default_flow_style: None,
            default_style: None,
            sort_keys: true,
            explicit_start: false,
            explicit_end: false,
            canonical: false,
            line_break: None,
            version: None,
        }
    }
}

impl EmitOptions {
    /// `to_nice_yaml`'s.
    pub fn nice() -> Self {
        Self { indent: Some(4), default_flow_style: Some(false), ..Self::default() }
    }

    /// Takes one keyword argument of `to_yaml`.
    pub fn set(&mut self, name: &str, value: &Value) -> Result<()> {
        let given = Some(value.defined()?).filter(|value| !value.is_none());
        match name {
            "indent" => self.indent = given.map(integer).transpose()?,
            "width" => self.width = given.map(integer).transpose()?,
            "default_flow_style" => self.default_flow_style = given.map(Value::truthy).transpose()?,
            "default_style" => self.default_style = value.as_str().and_then(|text| text.parse().ok()),
            "sort_keys" => self.sort_keys = value.truthy()?,
            "explicit_start" => self.explicit_start = value.truthy()?,
            "explicit_end" => self.explicit_end = value.truthy()?,
            "canonical" => self.canonical = value.truthy()?,
            "line_break" => self.line_break = value.as_str().map(String::from),
            "version" => self.version = given.map(version).transpose()?,
            "encoding" | "tags" | "stream" if given.is_none() => {}
            "encoding" | "tags" | "stream" => {
                return Err(Error::unsupported(format_args!("the argument '{name}'")));
            }
            "allow_unicode" => {
                return Err(Error::new("got multiple values for keyword argument 'allow_unicode'"));
            }
            _ => return Err(Error::new(format!("got an unexpected keyword argument '{name}'"))),
        }
        Ok(())
    }
}

/// It must fit C's `int`; a float loses its fraction.
fn integer(value: &Value) -> Result<i64> {
    let number = value.as_float().filter(|number| number.abs() <= f64::from(i32::MAX));
    number.map(|number| number as i64).ok_or_else(|| value.mismatch("an integer of at most 31 bits"))
}

fn version(value: &Value) -> Result<(i32, i32)> {
    match value.as_sequence().as_deref().map(Vec::as_slice) {
        Some([Value::Int(1), Value::Int(minor @ (1 | 2))]) => Ok((1, *minor as i32)),
        _ => Err(Error::new("version must be (1, 1) or (1, 2)")),
    }
}

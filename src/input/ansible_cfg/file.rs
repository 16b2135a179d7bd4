//! The settings that `ansible.cfg` holds, each with its place.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use crate::diagnostic::source::{SourceFile, Span};
use crate::diagnostic::{Code, Diagnostic};
use crate::python::configparser::{Dialect, Ini};
use crate::value::{Error, Result};

#[derive(Clone, Debug)]
pub struct Setting {
    pub text: String,
    pub span: Span,
}

/// Settings by `section.key`.
pub fn parse(file: &Arc<SourceFile>) -> Result<BTreeMap<String, Setting>> {
    let mut ini = Ini::new(Dialect { has_inline_comments: true, ..Dialect::default() });
    let span = |place: Range<usize>| file.span(place.start, place.end);
    ini.read(file.text()).map_err(|error| fault(&error.problem, &span(error.place)))?;
    let settings = ini.written().map(|(section, key, text, place)| {
        (format!("{section}.{key}"), Setting { text: text.into(), span: span(place) })
    });
    Ok(settings.collect())
}

pub fn fault(problem: &str, span: &Span) -> Error {
    Diagnostic::error(Code::Config, format!("invalid Ansible configuration: {problem}")).at(span).into()
}

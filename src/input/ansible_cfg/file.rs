//! The syntax of `ansible.cfg`: Python's configparser, with `;` for a comment after a value.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::diagnostic::source::{SourceFile, Span};
use crate::diagnostic::{Code, Diagnostic};
use crate::value::{Error, Result};

#[derive(Clone, Debug)]
pub struct Setting {
    pub text: String,
    pub span: Span,
}

/// Settings by `section.key`.
pub fn parse(file: &Arc<SourceFile>) -> Result<BTreeMap<String, Setting>> {
    let mut settings = BTreeMap::<String, Setting>::new();
    let mut section = None;
    // The last key and its indentation: lines indented further continue its value.
    let mut open: Option<(String, usize)> = None;
    let mut offset = 0;
    for whole_line in file.text().split_inclusive('\n') {
        let indent = whole_line.len() - whole_line.trim_start().len();
        let line = without_comment(whole_line.trim());
        let span = file.span(offset + indent, offset + indent + line.len());
        offset += whole_line.len();
        let continued = open.as_ref().filter(|(_, key_indent)| indent > *key_indent);
        if line.is_empty() {
            continue;
        } else if let Some(setting) = continued.and_then(|(name, _)| settings.get_mut(name)) {
            setting.text.extend(["\n", line]);
        } else if let Some((name, _)) = line.strip_prefix('[').and_then(|rest| rest.rsplit_once(']')) {
            (section, open) = (Some(name), None);
        } else {
            let section =
                section.ok_or_else(|| fault("a section such as [defaults] must come first", &span))?;
            let (key, text) =
                line.split_once(['=', ':']).ok_or_else(|| fault("expected `key = value`", &span))?;
            let name = format!("{section}.{}", key.trim().to_lowercase());
            if settings
                .insert(name.clone(), Setting { text: text.trim().into(), span: span.clone() })
                .is_some()
            {
                return Err(fault(&format!("{} is set twice in [{section}]", key.trim()), &span));
            }
            open = Some((name, indent));
        }
    }
    Ok(settings)
}

fn without_comment(line: &str) -> &str {
    if line.starts_with(['#', ';']) {
        return "";
    }
    let comment = line.match_indices(';').find(|&(at, _)| line[..at].ends_with(char::is_whitespace));
    comment.map_or(line, |(at, _)| line[..at].trim_end())
}

pub fn fault(problem: &str, span: &Span) -> Error {
    Diagnostic::error(Code::Config, format!("invalid Ansible configuration: {problem}")).at(span).into()
}

//! YAML for a diff: one scalar on a line, text of several lines as a block, and no anchors.

use super::{EmitOptions, emit};
use crate::value::{Result, Value, check_depth};

/// The value as one item of a list at the top of a document.
pub fn list_item(value: &Value) -> Result<String> {
    let mut text = String::from("-");
    write(&mut text, value, 1, true)?;
    Ok(text)
}

/// A mapping as a whole document.
pub fn document(value: &Value) -> Result<String> {
    let mut text = String::new();
    write(&mut text, value, 0, true)?;
    Ok(text.split_off(1))
}

/// Continues a line that ends in `-`, which a list or a mapping may start on, or in `key:`.
fn write(text: &mut String, value: &Value, depth: usize, is_item: bool) -> Result<()> {
    check_depth(depth)?;
    let indent = "  ".repeat(depth);
    let children: Vec<(String, Value)> = match (value.as_dict(), value.as_sequence()) {
        (Some(dict), _) => {
            let entry = |(key, item): (&Value, &Value)| Ok((scalar(key)? + ":", item.clone()));
            dict.entries()?.iter().map(entry).collect::<Result<_>>()?
        }
        (_, Some(items)) => items.iter().map(|item| ("-".into(), item.clone())).collect(),
        _ => Vec::new(),
    };
    if let Some(block) = value.as_str().filter(|it| fits_block(it)) {
        text.push_str(if block.ends_with('\n') { " |\n" } else { " |-\n" });
        text.extend(
            block.lines().map(|line| format!("{}{line}\n", if line.is_empty() { "" } else { &indent })),
        );
    } else if children.is_empty() {
        text.extend([" ", &scalar(value)?, "\n"]);
    }
    for (index, (start, child)) in children.iter().enumerate() {
        text.extend(match index {
            0 if is_item => [" ", ""],
            0 => ["\n", &indent],
            _ => ["", &indent],
        });
        text.push_str(start);
        write(text, child, depth + 1, start == "-")?;
    }
    Ok(())
}

/// A block cannot begin or end with blank space, or hold what YAML takes for another kind of line break.
fn fits_block(text: &str) -> bool {
    let body = text.strip_suffix('\n').unwrap_or(text);
    let is_special = |it: char| {
        (it.is_control() && !matches!(it, '\n' | '\t'))
            || matches!(it, '\u{2028}' | '\u{2029}' | '\u{feff}'..='\u{ffff}')
    };
    text.contains('\n')
        && !body.is_empty()
        && !body.starts_with(char::is_whitespace)
        && !body.ends_with('\n')
        && !body.contains(is_special)
}

/// Most keys, names and paths, for which starting the emitter would take most of the time.
fn needs_no_quotes(text: &str) -> bool {
    const WORDS: [&str; 7] = ["yes", "no", "on", "off", "true", "false", "null"];
    text.starts_with(|it: char| it.is_ascii_alphabetic() || it == '/')
        && text.chars().all(|it| it.is_ascii_alphanumeric() || "_./=-".contains(it))
        && !WORDS.iter().any(|word| word.eq_ignore_ascii_case(text))
}

fn scalar(value: &Value) -> Result<String> {
    if let Some(text) = value.as_str().filter(|it| value.secrecy().is_none() && needs_no_quotes(it)) {
        return Ok(text.into());
    }
    let has_breaks = value.as_str().is_some_and(|it| it.contains(['\n', '\u{85}', '\u{2028}', '\u{2029}']));
    let options = EmitOptions {
        width: Some(i32::MAX.into()),
        default_style: has_breaks.then_some('"'),
        ..EmitOptions::default()
    };
    let mut text = emit(value, &options)?;
    // Doubled quotes are harder to read than the other kind.
    if text.starts_with('\'')
        && value.as_str().is_some_and(|it| it.contains('\'') && !it.contains(['"', '\\']))
    {
        text = emit(value, &EmitOptions { default_style: Some('"'), ..options })?;
    }
    Ok(text.strip_suffix("\n...\n").unwrap_or(&text).trim_end_matches('\n').into())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::yaml::from_str;

    #[test]
    fn any_text_reads_back_and_stays_inside_its_item() {
        let texts = [
            "",
            "yes",
            "NULL",
            "/a=b.c-1",
            "0644",
            "a: b",
            "- a",
            "# a",
            "---",
            "a\nb",
            "a\n",
            "a\n\n",
            " a\nb",
            "a\n\n  b \n",
            "\n",
            "a\r\nb",
            "a\n---\nhosts:\n- b",
            "a\u{2028}b",
            "a\n\tb",
            "a\n ",
            "'\"",
            "«unknown: a»",
            "a: ['b']",
        ];
        for text in texts {
            let inner =
                Value::list([Value::from(text), Value::list([text]), Value::dict([(text, Value::from(1))])]);
            let value =
                Value::dict([("one", Value::from(text)), ("more", inner), ("none", Vec::new().into())]);
            let written = list_item(&value).unwrap();
            assert_eq!(from_str(&written).unwrap(), Value::list([value]), "{written}");
            assert!(
                written.lines().skip(1).all(|line| line.is_empty() || line.starts_with(' ')),
                "{written}"
            );
        }
    }
}

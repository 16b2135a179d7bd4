//! Rewrites the statements and comments that a prefix marks on a line as ordinary tags.

use crate::jinja::Syntax;
use crate::value::{Error, Result};

/// `None` unless the syntax has such a prefix. The header and every line keep their places.
pub fn as_tags(text: &str, header: usize, syntax: &Syntax) -> Result<Option<String>> {
    let (statement, comment) =
        (syntax.line_statement_prefix.as_deref(), syntax.line_comment_prefix.as_deref());
    if statement.is_none() && comment.is_none() {
        return Ok(None);
    }
    let openers = [&syntax.block_start_string, &syntax.variable_start_string, &syntax.comment_start_string];
    let closers = [&syntax.block_end_string, &syntax.variable_end_string, &syntax.comment_end_string];
    let is_inside_tag = |before: &str| {
        openers.iter().zip(closers).any(|(opener, closer)| before.rfind(&***opener) > before.rfind(&**closer))
    };
    if text.contains("endraw") {
        return Err(Error::unsupported("`raw` in a template that has line statements or line comments"));
    }
    let mut rewritten = text[..header].to_owned();
    let mut lines = text[header..].split_inclusive('\n').peekable();
    while let Some(line) = lines.next() {
        let trimmed = line.trim_start_matches([' ', '\t']);
        // Jinja tries the longer prefix first.
        let is_comment =
            comment.is_some_and(|it| trimmed.starts_with(it) && Some(it.len()) > statement.map(str::len));
        let code = statement.and_then(|prefix| trimmed.strip_prefix(prefix));
        if let Some(code) = code.filter(|_| !is_comment && !is_inside_tag(&rewritten[header..])) {
            let mut code = code.to_owned();
            // A statement goes on while a bracket is open, and takes the blank lines after it.
            while let Some(next) = lines.next_if(|next| has_open_bracket(&code) || next.trim().is_empty()) {
                code.push_str(next);
            }
            rewritten.extend([&*syntax.block_start_string, " ", &code, " ", &*syntax.block_end_string]);
            continue;
        }
        let starts = comment.into_iter().flat_map(|prefix| line.match_indices(prefix)).map(|(at, _)| at);
        match starts.into_iter().find(|&at| !is_inside_tag(&[&rewritten[header..], &line[..at]].concat())) {
            // An empty comment would lose the line's end to `trim_blocks`; an empty value does not.
            Some(at) => rewritten.extend([
                line[..at].trim_end(),
                &*syntax.variable_start_string,
                "''",
                &*syntax.variable_end_string,
                if line.ends_with('\n') { "\n" } else { "" },
            ]),
            None => rewritten.push_str(line),
        }
    }
    Ok(Some(rewritten))
}

fn has_open_bracket(code: &str) -> bool {
    let (mut depth, mut quote) = (0, None);
    for each in code.chars() {
        match (quote, each) {
            (Some(open), _) => quote = Some(open).filter(|open| *open != each),
            (None, '\'' | '"') => quote = Some(each),
            (None, '(' | '[' | '{') => depth += 1,
            (None, ')' | ']' | '}') => depth -= 1,
            _ => {}
        }
    }
    depth > 0
}

//! Finds the line of a template that most likely produced a changed line, for the annotations of `check`.
//! An exact answer, as `lint` and `explain` give, would cost a second render.

use std::path::Path;

use crate::diagnostic::source::Span;
use crate::hostfs::tree::TaskOrigin;
use crate::input::loader::Loader;

/// The task stands in where there is no template, or no line of it fits.
pub fn source_of(
    rendered: Option<&str>,
    task: &TaskOrigin,
    template: Option<&Path>,
    loader: &Loader,
) -> Span {
    let in_template = || {
        let source = loader.source(template?).ok()?;
        let range = best_line(source.text(), rendered?)?;
        Some(source.span(range.start, range.end))
    };
    in_template().unwrap_or_else(|| task.span.clone())
}

/// The line whose literal text covers most of `rendered`; the first, of equals.
fn best_line(template: &str, rendered: &str) -> Option<std::ops::Range<usize>> {
    let (mut start, mut best) = (0, (0, None));
    for line in template.split_inclusive('\n') {
        let score = covered(line.trim(), rendered.trim()).unwrap_or(0);
        if score > best.0 {
            best = (score, Some(start + line.len() - line.trim_start().len()..start + line.trim_end().len()));
        }
        start += line.len();
    }
    best.1
}

/// How much of `rendered` the literal text before the line's first statement accounts for.
fn covered(line: &str, mut rendered: &str) -> Option<usize> {
    let line = line.strip_prefix("{%").and_then(|rest| rest.split_once("%}")).map_or(line, |(_, rest)| rest);
    let certain = line.split("{%").next()?;
    let mut total = 0;
    for (index, part) in certain.split("{{").enumerate() {
        let literal = if index == 0 { part } else { part.split_once("}}").map_or("", |(_, after)| after) };
        let at =
            if index == 0 { rendered.starts_with(literal).then_some(0) } else { rendered.find(literal) }?;
        rendered = &rendered[at + literal.len()..];
        total += literal.len();
    }
    Some(total)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_line_with_the_most_matching_text_is_the_source() {
        let template =
            "[Service]\n{{ extra }}\nA={{ a }}\n  AB={{ b }} --v={{ v }}\n{% if c %}C={{ c }}{% endif %}\n";
        let found = |rendered| best_line(template, rendered).map(|range| &template[range]);
        assert_eq!(found("AB=1 --v=2"), Some("AB={{ b }} --v={{ v }}"));
        assert_eq!(found("C=3"), Some("{% if c %}C={{ c }}{% endif %}"));
        assert_eq!(found("D=4"), None);
    }
}

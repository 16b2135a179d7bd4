//! Checks a draft as far as its holes allow.

use super::{Fault, Role, Rule, check_file};
use crate::secrets::REDACTED;
use crate::value::draft::{Kind, Pieces};

/// Rules that judge a line by others, which may be in an arm that is not taken or in a hole.
const OF_WHOLE_FILE: [Rule; 4] =
    [Rule::ShellSyntax, Rule::InvalidSyntax, Rule::RepeatedKey, Rule::MissingSection];

/// One line of the printed draft.
#[derive(Clone, Default)]
struct Line {
    /// With `0` for each hole.
    text: String,
    has_own_text: bool,
    has_hole: bool,
    /// It holds a branch, a loop or an edit, or is a part of a hole that has several lines.
    has_remark: bool,
}

impl Line {
    /// A hole on a line of its own may be any number of lines.
    fn has_shape(&self) -> bool {
        !self.has_remark && (self.has_own_text || !self.has_hole)
    }
}

fn lines_of(draft: &Pieces) -> Vec<Line> {
    let mut lines = vec![Line::default()];
    for (position, piece) in draft.iter().enumerate().filter(|(_, piece)| !piece.is_footnote()) {
        let (printed, first) = (piece.to_string(), lines.len() - 1);
        lines.resize(first + printed.split('\n').count(), Line::default());
        for (line, part) in lines[first..].iter_mut().zip(printed.split('\n')) {
            match piece.kind {
                Kind::Text => {
                    line.text += part;
                    line.has_own_text |= !part.trim().is_empty();
                }
                Kind::Hole if !printed.contains('\n') => {
                    line.text.push('0');
                    line.has_hole = true;
                }
                Kind::Heading if position == 0 => {}
                _ => line.has_remark = true,
            }
        }
    }
    lines.pop_if(|last| last.text.is_empty() && !last.has_remark);
    lines
}

pub fn check(path: &str, draft: &Pieces, role: Role) -> Vec<Fault> {
    if draft.iter().any(|piece| piece.kind == Kind::Task) {
        return Vec::new();
    }
    let lines = lines_of(draft);
    let is_whole = lines.iter().all(Line::has_shape);
    let filled = |line: &Line| {
        if line.has_shape() { format!("{}\n", line.text.trim_end_matches('\r')) } else { "\n".into() }
    };
    let text: String = lines.iter().map(filled).collect();
    let is_open = |line: Option<&Line>| {
        line.is_some_and(|it| it.has_hole || it.has_remark || it.text.contains(REDACTED))
    };
    // A parser may stumble one line after the cause, and names the first of lines that backslashes join.
    let is_near_a_hole = |line: usize| {
        let joined = lines.iter().skip(line - 1).take_while(|it| it.text.ends_with('\\')).count();
        (line - 1..line + joined).any(|at| is_open(lines.get(at))) || line > 2 && is_open(lines.get(line - 2))
    };
    let is_sure = |it: &Fault| {
        (is_whole || !OF_WHOLE_FILE.contains(&it.rule))
            && !it.line.is_some_and(|line| line > 0 && is_near_a_hole(line))
    };
    check_file(path, &text, role).into_iter().filter(is_sure).collect()
}

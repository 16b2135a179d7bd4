//! Splits a file only around the lines that an edit can concern, so that thousands of edits of one file stay cheap.

use std::ops::Range;

use memchr::memmem::find_iter;

/// The line that holds `offset`, with its newline.
pub fn line_at(text: &[u8], offset: usize) -> Range<usize> {
    let start = memchr::memrchr(b'\n', &text[..offset]).map_or(0, |at| at + 1);
    start..memchr::memchr(b'\n', &text[offset..]).map_or(text.len(), |at| offset + at + 1)
}

/// `text` in pieces. The first and last lines, those at `offsets` and their neighbours are each a piece.
/// Any other run of lines is one piece.
pub fn split_around(text: &[u8], offsets: impl IntoIterator<Item = usize>) -> Vec<&[u8]> {
    let Some(last) = text.len().checked_sub(1) else { return Vec::new() };
    let (mut cuts, mut line) = (Vec::new(), 0..0);
    for offset in [0, last].into_iter().chain(offsets) {
        if !line.contains(&offset) {
            line = line_at(text, offset);
            let (before, after) =
                (line_at(text, line.start.saturating_sub(1)), line_at(text, line.end.min(last)));
            cuts.extend([before.start, line.start, line.end, after.end]);
        }
    }
    cuts.sort_unstable();
    cuts.dedup();
    cuts.windows(2).map(|ends| &text[ends[0]..ends[1]]).collect()
}

/// The same around each line that holds one of the `needles`. `None` stands for one that any line may hold.
pub fn split_by<'a, 'n>(
    text: &'a [u8],
    needles: impl IntoIterator<Item = Option<&'n [u8]>>,
) -> Option<Vec<&'a [u8]>> {
    let is_usable = |needle: &&[u8]| !needle.is_empty() && !needle.contains(&b'\n');
    let needles: Vec<_> = needles.into_iter().map(|it| it.filter(is_usable)).collect::<Option<_>>()?;
    Some(split_around(text, needles.iter().flat_map(|needle| find_iter(text, needle))))
}

/// Whether a piece is one line, and not a run.
pub fn is_line(piece: &[u8]) -> bool {
    memchr::memchr(b'\n', piece).is_none_or(|at| at + 1 == piece.len())
}

/// Text that every match of a Python pattern holds. Only the pattern's plain start is looked at.
pub fn required_text(pattern: &str) -> Option<&[u8]> {
    let mut rest = pattern.as_bytes();
    if rest.contains(&b'|') || rest.windows(2).any(|pair| pair == b"(?") {
        return None;
    }
    // What usually comes before the name of a setting.
    while let Some(later) =
        [&b"^"[..], b"#?", b"#*", b"\\s*", b" *"].iter().find_map(|it| rest.strip_prefix(*it))
    {
        rest = later;
    }
    let end = rest
        .iter()
        .position(|byte| {
            matches!(
                byte,
                b'\\' | b'.' | b'^' | b'$' | b'*' | b'+' | b'?' | b'{' | b'}' | b'[' | b']' | b'(' | b')'
            )
        })
        .unwrap_or(rest.len());
    let is_repeated = rest.get(end).is_some_and(|next| b"*?{".contains(next));
    rest.get(..end.checked_sub(usize::from(is_repeated))?).filter(|text| !text.is_empty())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::super::{Block, ByteRegex, Edited, Ini, Line, State, Text};
    use crate::value::Result;

    const LINES: [&str; 16] = [
        "a = 1", "a=2", "#a = 3", " b = a", "ab", "b", "", "", "; note", "other", "other", "other", "[s]",
        "[ t ]", "# BEGIN", "# END",
    ];
    const PATTERNS: [&str; 8] = ["^a", "^#?a ?=", "ab?", "b$", "^\\s*b = ", "a|b", "^\\[s", "x"];

    fn outcome(edited: Result<Edited>) -> Option<(Option<Vec<u8>>, &'static str, usize)> {
        edited.ok().map(|it| (it.text, it.message, it.count))
    }

    proptest! {
        #![proptest_config(Config { cases: 2000, rng_seed: RngSeed::Fixed(15), failure_persistence: None, ..Config::default() })]

        #[test]
        fn leaving_runs_of_lines_whole_changes_no_edit(
            lines in prop::collection::vec(prop::sample::select(&LINES[..]), 0..30),
            patterns in prop::collection::vec(prop::option::of(prop::sample::select(&PATTERNS[..])), 2),
            wanted in prop::sample::select(&LINES[..]),
            section in prop::sample::select(&["", "s", "t", "a"][..]),
            flags in any::<[bool; 6]>(),
        ) {
            let text = lines.join("\n") + if flags[0] { "\n" } else { "" };
            let each_line: Vec<_> = text.as_bytes().split_inclusive(|&byte| byte == b'\n').collect();
            let state = if flags[1] { State::Present } else { State::Absent };
            let [regexp, anchor] = [0, 1].map(|at| patterns[at].map(Text::from));
            let (insertafter, insertbefore) = if flags[2] { (anchor, None) } else { (None, anchor) };

            if let Some((pattern, required)) = patterns[0].and_then(|it| Some((it, super::required_text(it)?))) {
                let is_found = ByteRegex::compile(pattern, Default::default()).unwrap().is_match(wanted.as_bytes()).unwrap();
                prop_assert!(!is_found || memchr::memmem::find(wanted.as_bytes(), required).is_some());
            }

            let (after, before) = (insertafter.clone(), insertbefore.clone());
            let line = Line { state, regexp, line: Some(wanted.into()), insertafter: after, insertbefore: before, firstmatch: flags[3], ..Line::default() };
            prop_assert_eq!(outcome(line.apply(text.as_bytes())), outcome(line.apply_to(&each_line)));

            let block = Block {
                state, marker: "# {mark}".into(), marker_begin: "BEGIN".into(), marker_end: "END".into(), block: wanted.into(),
                insertafter, insertbefore, prepend_newline: flags[3], append_newline: flags[4], ..Block::default()
            };
            let before = Some(text.as_bytes());
            prop_assert_eq!(outcome(block.apply(before)), outcome(block.apply_to(before, |_| None)));

            let ini = Ini {
                state, section: section.into(), option: if flags[2] { "a" } else { "c" }.into(), values: vec!["2".into()],
                exclusive: flags[3], allow_no_value: flags[4], modify_inactive_option: flags[5], ..Ini::default()
            };
            prop_assert_eq!(outcome(ini.apply(text.as_bytes())), outcome(ini.apply_to(&text, &each_line)));
        }
    }
}

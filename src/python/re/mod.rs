//! Python's `re` module, on fancy-regex.

mod release;
mod replacement;
mod translate;

use std::ops::Range;
use std::sync::{Arc, LazyLock, OnceLock};

use fancy_regex::{RegexBuilder, RegexInput};
use parking_lot::RwLock;

use crate::limits::{REGEX_BACKTRACKS, REGEX_BYTES};
use crate::value::budget::{self, Evaluation};
use crate::value::{Error, Result, check_items, check_text};
pub use release::Release;
use replacement::Replacement;
use translate::{Subject, Translation, translate};

/// A search's cost is not known beforehand, so the budget is checked after every few.
const SEARCH_TICKS: usize = 1024;
const LONG_TEXT: usize = 32 << 10;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Flags {
    pub ignore_case: bool,
    pub multiline: bool,
    pub dot_all: bool,
    pub verbose: bool,
    /// `\w`, `\d`, `\s` and `\b` know only ASCII, as in a pattern of bytes.
    pub ascii: bool,
    pub python: Release,
}

pub struct Regex {
    pattern: Box<str>,
    flags: Flags,
    /// The name of each group, the whole match first.
    names: Vec<Option<String>>,
    looks_ahead: bool,
    /// Built on first use, for each `Mode` and kind of `Subject`.
    programs: [OnceLock<Result<Box<fancy_regex::Regex>>>; 12],
}

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Any,
    ToTheEnd,
    NotEmpty,
}

pub struct Match<'a> {
    regex: &'a Regex,
    text: &'a str,
    whole: Range<usize>,
    groups: Vec<Option<Range<usize>>>,
}

impl Regex {
    pub fn compile(pattern: &str, flags: Flags) -> Result<Arc<Self>> {
        type Cache = foldhash::HashMap<Box<str>, Arc<Regex>>;
        static CACHES: LazyLock<RwLock<foldhash::HashMap<Flags, Cache>>> = LazyLock::new(RwLock::default);
        const CACHE_SIZE: usize = 512;

        if let Some(known) = CACHES.read().get(&flags).and_then(|cache| cache.get(pattern)) {
            return Ok(known.clone());
        }
        if pattern.len() > REGEX_BYTES {
            return Err(Error::limit("a regular expression's size", format_args!("{REGEX_BYTES} bytes")));
        }
        let Translation { names, .. } = translate(pattern, flags, Subject::of(""))?;
        let looks_ahead = ["(?=", "(?!", "(?>", "*+", "++"].iter().any(|sign| pattern.contains(sign));
        let regex = Arc::new(Self {
            pattern: pattern.into(),
            flags,
            names,
            looks_ahead,
            programs: Default::default(),
        });
        let mut caches = CACHES.write();
        let cache = caches.entry(flags).or_default();
        if cache.len() >= CACHE_SIZE {
            cache.clear();
        }
        cache.insert(pattern.into(), regex.clone());
        Ok(regex)
    }

    /// The number of groups, not counting the whole match.
    pub fn group_count(&self) -> usize {
        self.names.len() - 1
    }

    pub fn group_index(&self, name: &str) -> Option<usize> {
        self.names.iter().position(|each| each.as_deref() == Some(name))
    }

    /// Whether `re.search` finds anything.
    pub fn is_match(&self, text: &str) -> Result<bool> {
        if text.len() > LONG_TEXT {
            return Ok(self.search(text)?.is_some());
        }
        budget::spend(SEARCH_TICKS)?;
        self.program(Mode::Any, Subject::of(text))?.is_match(text).map_err(|_| self.too_costly())
    }

    /// As `re.search`.
    pub fn search<'a>(&'a self, text: &'a str) -> Result<Option<Match<'a>>> {
        let _budget = Evaluation::begin()?;
        self.next_match(text, Subject::of(text), 0, false)
    }

    /// As `re.match`.
    pub fn match_start<'a>(&'a self, text: &'a str) -> Result<Option<Match<'a>>> {
        self.run(Mode::Any, Subject::of(text), RegexInput::new(text).anchored(true))
    }

    /// As `re.fullmatch`.
    pub fn full_match<'a>(&'a self, text: &'a str) -> Result<Option<Match<'a>>> {
        self.run(Mode::ToTheEnd, Subject::of(text), RegexInput::new(text).anchored(true))
    }

    /// As `re.finditer`. It ends after an error.
    pub fn find_iter<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Result<Match<'a>>> {
        let (subject, budget) = (Subject::of(text), Evaluation::begin());
        let (mut position, mut count) = (Some((0, false)), 0);
        std::iter::from_fn(move || {
            let (at, after_empty) = position.take()?;
            count += 1;
            let allowed = budget.as_ref().map_err(Error::clone).and_then(|_| check_items(count));
            let found = allowed.and_then(|()| self.next_match(text, subject, at, after_empty));
            if let Ok(Some(found)) = &found {
                position = Some((found.whole.end, found.whole.is_empty()));
            }
            found.transpose()
        })
    }

    /// As `re.subn`: the new text and the number of replacements. A `count` of 0 replaces all.
    pub fn sub(&self, replacement: &str, text: &str, count: usize) -> Result<(String, usize)> {
        let replacement = Replacement::parse(replacement, self)?;
        let (mut out, mut copied, mut made) = (String::new(), 0, 0);
        for found in self.find_iter(text).take(if count == 0 { usize::MAX } else { count }) {
            let found = found?;
            if made > 0 && found.whole == (copied..copied) && self.flags.python.passes_over_empty_matches() {
                continue;
            }
            out.push_str(&text[copied..found.whole.start]);
            replacement.write(&found, &mut out)?;
            (copied, made) = (found.whole.end, made + 1);
        }
        out.push_str(&text[copied..]);
        check_text(out.len())?;
        Ok((out, made))
    }

    /// Where a match was empty, Python next tries for a longer one at the same place.
    fn next_match<'a>(
        &'a self,
        text: &'a str,
        subject: Subject,
        mut at: usize,
        after_empty: bool,
    ) -> Result<Option<Match<'a>>> {
        if after_empty {
            let Some(next) = text[at..].chars().next() else { return Ok(None) };
            let longer =
                self.run(Mode::NotEmpty, subject, RegexInput::new(text).from_pos(at).anchored(true))?;
            if longer.is_some() && !self.flags.python.passes_over_empty_matches() {
                return Ok(longer);
            }
            at += next.len_utf8();
        }
        let input = RegexInput::new(text);
        if !self.looks_ahead || text.len() <= LONG_TEXT {
            return self.run(Mode::Any, subject, input.from_pos(at));
        }
        // A look-ahead may read to the end from every place, and one search cannot be interrupted.
        let places = (at..=text.len()).filter(|place| text.is_char_boundary(*place));
        let mut attempts =
            places.map(|place| self.run(Mode::Any, subject, input.clone().from_pos(place).anchored(true)));
        attempts.find_map(Result::transpose).transpose()
    }

    fn run<'a>(
        &'a self,
        mode: Mode,
        subject: Subject,
        input: RegexInput<'a, str>,
    ) -> Result<Option<Match<'a>>> {
        budget::spend(SEARCH_TICKS)?;
        let (program, text) = (self.program(mode, subject)?, input.haystack());
        let found = if self.group_count() == 0 {
            program.find_input(input).map(|found| Some((found?.range(), Vec::new())))
        } else {
            program.captures_input(input).map(|found| {
                let found = found?;
                let groups = (1..self.names.len()).map(|at| Some(found.get(at)?.range())).collect();
                Some((found.get(0)?.range(), groups))
            })
        };
        let found = found.map_err(|_| self.too_costly())?;
        Ok(found.map(|(whole, groups)| Match { regex: self, text, whole, groups }))
    }

    fn program(&self, mode: Mode, subject: Subject) -> Result<&fancy_regex::Regex> {
        let slot = mode as usize * 4 + usize::from(subject.ascii) * 2 + usize::from(subject.final_newline);
        let program = self.programs[slot].get_or_init(|| {
            let mut source = translate(&self.pattern, self.flags, subject)?.source;
            if mode == Mode::ToTheEnd {
                source = format!(r"(?:{source})\z");
            }
            RegexBuilder::new(&source)
                .backtrack_limit(REGEX_BACKTRACKS)
                .find_not_empty(mode == Mode::NotEmpty)
                .optimize(false)
                .build()
                .or_else(|error| match error {
                    fancy_regex::Error::CompileError(cause)
                        if matches!(*cause, fancy_regex::CompileError::PatternCanNeverMatch) =>
                    {
                        fancy_regex::Regex::new(translate::NEVER)
                    }
                    other => Err(other),
                })
                .map(Box::new)
                .map_err(|error| self.not_compiled(&error))
        });
        program.as_deref().map_err(Error::clone)
    }

    fn not_compiled(&self, error: &fancy_regex::Error) -> Error {
        let what = format!("the regular expression '{}'", self.pattern);
        if let fancy_regex::Error::CompileError(cause) = error
            && let fancy_regex::CompileError::InnerError(inner) = &**cause
            && let Some(bytes) = inner.size_limit()
        {
            return Error::limit(&format!("{what}, once compiled,"), format_args!("{} MiB", bytes >> 20));
        }
        Error::unsupported(format_args!("{what} ({error})"))
    }

    fn too_costly(&self) -> Error {
        let what = format!("backtracking in the regular expression '{}'", self.pattern);
        Error::limit(&what, format_args!("{REGEX_BACKTRACKS} steps"))
    }
}

impl<'a> Match<'a> {
    /// In bytes.
    pub fn range(&self) -> Range<usize> {
        self.whole.clone()
    }

    /// `None` for a group that took no part, or does not exist. Group 0 is the whole match.
    pub fn group(&self, index: usize) -> Option<&'a str> {
        match index.checked_sub(1) {
            None => self.text.get(self.range()),
            Some(index) => self.text.get(self.groups.get(index)?.clone()?),
        }
    }

    pub fn named(&self, name: &str) -> Option<&'a str> {
        self.group(self.regex.group_index(name)?)
    }

    /// As `Match.expand`: fills in `\1` and `\g<name>`.
    pub fn expand(&self, template: &str) -> Result<String> {
        let mut out = String::new();
        Replacement::parse(template, self.regex)?.write(self, &mut out)?;
        Ok(out)
    }
}

/// As `re.escape`.
pub fn escape(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for each in text.chars() {
        if "()[]{}?*+-|^$\\.&~# \t\n\r\x0b\x0c".contains(each) {
            out.push('\\');
        }
        out.push(each);
    }
    out
}

#[cfg(test)]
mod tests {
    use pretty_assertions::assert_eq;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn marked(pattern: &str, text: &str) -> Result<String> {
        Ok(Regex::compile(pattern, Flags::default())?.sub(r"<\g<0>>", text, 0)?.0)
    }

    #[test]
    fn one_pattern_serves_every_kind_of_text() {
        for (text, expected) in [("a b", "a <b>"), ("a b\n", "a <b>\n"), ("a éb", "a <éb>"), ("é\n", "<é>\n")]
        {
            assert_eq!(marked(r"\b\w+$", text).unwrap(), expected);
        }
    }

    #[test]
    fn a_long_text_gives_the_matches_of_a_short_one() {
        let (pattern, times) = (r"(?<!é)a(?=b)|\Aé", LONG_TEXT / 4);
        assert_eq!(
            marked(pattern, &"éab ab".repeat(times)).unwrap(),
            "<é>ab <a>b".to_owned() + &"éab <a>b".repeat(times - 1)
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn escaped_text_matches_itself(text in "[ -~\n\té]{0,12}", verbose: bool) {
            let regex = Regex::compile(&escape(&text), Flags { verbose, ..Flags::default() }).unwrap();
            prop_assert!(regex.full_match(&text).unwrap().is_some());
            let longer = text + "x";
            prop_assert!(regex.full_match(&longer).unwrap().is_none());
        }

        #[test]
        fn replacing_each_match_with_itself_changes_nothing(
            pattern in r"([ab.^$|*+?é]|\\[bwZ]|\(a\|\)|\(\?=b\)|\[\^a\]){0,6}",
            text in "[abé \n]{0,6}",
        ) {
            if let Ok(regex) = Regex::compile(&pattern, Flags::default()) {
                prop_assert_eq!(regex.sub(r"\g<0>", &text, 0).unwrap().0, text);
            }
        }
    }
}

//! Rewrites a pattern from Python's syntax into fancy-regex's, rejecting what Python rejects.

mod escapes;

use std::fmt::Write;

use super::Flags;
use crate::value::{Error, Result};
pub(super) use escapes::control_escape;
use escapes::push_literal;

/// A pattern that matches nothing.
pub(super) const NEVER: &str = r"[^\x00-\x{10FFFF}]";
const GROUP_DEPTH: usize = 50;
/// Each takes milliseconds to compile.
const UNICODE_CLASSES: usize = 1000;

/// What is known of the text to search. The usual text allows a far cheaper program.
#[derive(Clone, Copy)]
pub(super) struct Subject {
    pub ascii: bool,
    /// Python's `$` also matches before it.
    pub final_newline: bool,
}

impl Subject {
    pub fn of(text: &str) -> Self {
        Self { ascii: text.is_ascii(), final_newline: text.ends_with('\n') }
    }
}

pub(super) struct Translation {
    pub source: String,
    pub names: Vec<Option<String>>,
}

/// The fewest and most characters that a part can match.
#[derive(Clone, Copy)]
struct Width(usize, usize);

const EMPTY: Width = Width(0, 0);
const ONE: Width = Width(1, 1);

struct Translator<'a> {
    pattern: &'a str,
    rest: &'a str,
    out: String,
    flags: Flags,
    subject: Subject,
    names: Vec<Option<String>>,
    /// `None` while the group is open.
    widths: Vec<Option<Width>>,
    highest_condition: usize,
    depth: usize,
    /// The flags after one that an older Python lets stand in the middle of the pattern.
    late_flags: Option<Flags>,
}

pub(super) fn translate(pattern: &str, flags: Flags, subject: Subject) -> Result<Translation> {
    let flags = Flags { ascii: flags.ascii || flags.python.is_python_2(), ..flags };
    match translate_once(pattern, flags, subject)? {
        (_, Some(late_flags)) => Ok(translate_once(pattern, late_flags, subject)?.0),
        (translation, None) => Ok(translation),
    }
}

fn translate_once(pattern: &str, flags: Flags, subject: Subject) -> Result<(Translation, Option<Flags>)> {
    let mut it = Translator {
        pattern,
        rest: pattern,
        out: String::new(),
        flags,
        subject,
        names: vec![None],
        widths: vec![None],
        highest_condition: 0,
        depth: 0,
        late_flags: None,
    };
    it.alternatives()?;
    if !it.rest.is_empty() {
        return Err(it.invalid("unbalanced parenthesis"));
    }
    if it.highest_condition >= it.names.len() {
        return Err(it.invalid("invalid group reference"));
    }
    if it.out.matches(r"\p{").count() > UNICODE_CLASSES {
        return Err(Error::limit(
            "a regular expression's size",
            format_args!("{UNICODE_CLASSES} Unicode classes"),
        ));
    }
    let source = if it.flags.ignore_case { format!("(?i:{})", it.out) } else { it.out };
    Ok((Translation { source, names: it.names }, it.late_flags))
}

impl<'a> Translator<'a> {
    fn invalid(&self, reason: &str) -> Error {
        Error::new(format!("invalid regular expression '{}': {reason}", self.pattern))
    }

    fn next(&mut self) -> Option<char> {
        let first = self.rest.chars().next()?;
        self.rest = &self.rest[first.len_utf8()..];
        Some(first)
    }

    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn until(&mut self, end: char) -> Result<&'a str> {
        let (taken, rest) =
            self.rest.split_once(end).ok_or_else(|| self.invalid(&format!("missing {end}")))?;
        self.rest = rest;
        Ok(taken)
    }

    fn alternatives(&mut self) -> Result<Width> {
        let mut width = self.sequence()?;
        while self.eat("|") {
            self.out.push('|');
            let other = self.sequence()?;
            width = Width(width.0.min(other.0), width.1.max(other.1));
        }
        Ok(width)
    }

    fn sequence(&mut self) -> Result<Width> {
        let mut total = EMPTY;
        loop {
            self.skip_comments()?;
            if self.quantifier()?.is_some() {
                return Err(self.invalid("nothing to repeat, or a multiple repeat"));
            }
            if self.rest.is_empty() || self.rest.starts_with(['|', ')']) {
                return Ok(total);
            }
            let start = self.out.len();
            let Some(mut width) = self.atom()? else { continue };
            self.skip_comments()?;
            if let Some(times) = self.quantifier()? {
                self.repeat(start, width, times);
                width = Width(width.0.saturating_mul(times.0), width.1.saturating_mul(times.1));
            }
            total = Width(total.0.saturating_add(width.0), total.1.saturating_add(width.1));
        }
    }

    fn skip_comments(&mut self) -> Result<()> {
        loop {
            if self.flags.verbose {
                self.rest = self.rest.trim_start_matches([' ', '\t', '\n', '\r', '\x0b', '\x0c']);
            }
            if self.flags.verbose && self.eat("#") {
                self.rest = self.rest.split_once('\n').map_or("", |(_, rest)| rest);
            } else if self.eat("(?#") {
                self.until(')')?;
            } else {
                return Ok(());
            }
        }
    }

    /// The fewest and most repeats. A brace that starts no count is an ordinary character.
    fn quantifier(&mut self) -> Result<Option<Width>> {
        for (sign, times) in [("*", Width(0, usize::MAX)), ("+", Width(1, usize::MAX)), ("?", Width(0, 1))] {
            if self.eat(sign) {
                return Ok(Some(times));
            }
        }
        let Some(inside) = self.rest.strip_prefix('{') else { return Ok(None) };
        let counts = inside.find(|each: char| !each.is_ascii_digit() && each != ',').unwrap_or(0);
        let (counts, after) = inside.split_at(counts);
        let (low, high) = counts.split_once(',').unwrap_or((counts, counts));
        let Some(after) = after.strip_prefix('}').filter(|_| !counts.is_empty() && !high.contains(','))
        else {
            return Ok(None);
        };
        let count = |digits: &str, absent| match digits.parse::<u32>() {
            _ if digits.is_empty() => Ok(absent),
            Ok(count) if count < u32::MAX => Ok(count as usize),
            _ => Err(self.invalid("the repetition number is too large")),
        };
        let times = Width(count(low, 0)?, count(high, usize::MAX)?);
        if times.0 > times.1 {
            return Err(self.invalid("min repeat greater than max repeat"));
        }
        self.rest = after;
        Ok(Some(times))
    }

    fn repeat(&mut self, start: usize, body: Width, times: Width) {
        let atom = self.out.split_off(start);
        // The look-ahead forces the backtracking engine, which ends a loop on an empty turn as Python does.
        let _ = if body.0 == 0 && (times.1 > 1 || body.1 == 0) {
            write!(self.out, "(?:{atom}(?!{NEVER}))")
        } else {
            self.out.write_str(&atom)
        };
        let _ = match times {
            Width(low, usize::MAX) => write!(self.out, "{{{low},}}"),
            Width(low, high) => write!(self.out, "{{{low},{high}}}"),
        };
        if self.eat("?") {
            self.out.push('?');
        } else if self.flags.python.has_atomic_matching() && self.eat("+") {
            self.out.insert_str(start, "(?>");
            self.out.push(')');
        }
    }

    /// `None` for an anchor or a flag, which cannot be repeated.
    fn atom(&mut self) -> Result<Option<Width>> {
        let (source, width) = match self.next() {
            Some('(') => return self.group(),
            Some('\\') => return self.escape(),
            Some('[') => return self.class().map(|()| Some(ONE)),
            Some('.') => (if self.flags.dot_all { "(?s:.)" } else { "." }, Some(ONE)),
            Some('^') => (if self.flags.multiline { "(?m:^)" } else { r"\A" }, None),
            Some('$') if self.flags.multiline => ("(?m:$)", None),
            Some('$') => (if self.subject.final_newline { r"(?=\n?\z)" } else { r"\z" }, None),
            Some(literal) => {
                push_literal(literal, &mut self.out);
                ("", Some(ONE))
            }
            None => ("", None),
        };
        self.out.push_str(source);
        Ok(width)
    }

    fn group(&mut self) -> Result<Option<Width>> {
        if !self.eat("?") {
            return self.capture(None).map(Some);
        }
        if self.eat("P<") {
            let name = self.until('>')?;
            let is_name = name.starts_with(|first: char| !first.is_numeric())
                && name.chars().all(|each| each.is_alphanumeric() || each == '_');
            if !is_name || self.group_named(name).is_ok() {
                return Err(self.invalid(&format!("bad or repeated group name '{name}'")));
            }
            return self.capture(Some(name.into())).map(Some);
        }
        if self.eat("P=") {
            let name = self.until(')')?;
            return self.reference(self.group_named(name)?).map(Some);
        }
        if self.eat("(") {
            return self.conditional().map(Some);
        }
        let atomic = self.flags.python.has_atomic_matching().then_some(">");
        let Some(kind) = [":", "=", "!", "<=", "<!"].into_iter().chain(atomic).find(|kind| self.eat(kind))
        else {
            return self.inline_flags();
        };
        let width = self.enclosed(&format!("(?{kind}"), Self::alternatives)?;
        if kind.starts_with('<') && width.0 != width.1 {
            return Err(self.invalid("look-behind requires fixed-width pattern"));
        }
        Ok(Some(if matches!(kind, ":" | ">") { width } else { EMPTY }))
    }

    fn enclosed(&mut self, opening: &str, body: fn(&mut Self) -> Result<Width>) -> Result<Width> {
        self.depth += 1;
        if self.depth > GROUP_DEPTH {
            return Err(Error::limit("a regular expression's nesting", format_args!("{GROUP_DEPTH} groups")));
        }
        self.out.push_str(opening);
        let width = body(self)?;
        if !self.eat(")") {
            return Err(self.invalid("missing ), unterminated subpattern"));
        }
        self.out.push(')');
        self.depth -= 1;
        Ok(width)
    }

    fn capture(&mut self, name: Option<String>) -> Result<Width> {
        let index = self.names.len();
        self.names.push(name);
        self.widths.push(None);
        let width = self.enclosed("(", Self::alternatives)?;
        self.widths[index] = Some(width);
        Ok(width)
    }

    fn group_named(&self, name: &str) -> Result<usize> {
        let index = self.names.iter().position(|each| each.as_deref() == Some(name));
        index.ok_or_else(|| self.invalid(&format!("unknown group name '{name}'")))
    }

    fn reference(&mut self, group: usize) -> Result<Width> {
        let _ = write!(self.out, r"(?:\{group})");
        let width = self.widths.get(group).copied().flatten();
        width.ok_or_else(|| self.invalid(&format!("invalid group reference {group}")))
    }

    fn conditional(&mut self) -> Result<Width> {
        let name = self.until(')')?;
        let group =
            name.parse().ok().filter(|group| *group > 0).map_or_else(|| self.group_named(name), Ok)?;
        if matches!(self.widths.get(group), Some(None)) {
            return Err(Error::unsupported("a condition on a group from inside that group"));
        }
        self.highest_condition = self.highest_condition.max(group);
        self.enclosed(&format!("(?({group})"), |it| {
            let yes = it.sequence()?;
            it.out.push('|');
            let no = if it.eat("|") { it.sequence()? } else { EMPTY };
            Ok(Width(yes.0.min(no.0), yes.1.max(no.1)))
        })
    }

    /// `(?i)` at the start of the pattern, or `(?i-s:...)` anywhere.
    fn inline_flags(&mut self) -> Result<Option<Width>> {
        let (outer, mut on, mut letters) = (self.flags, true, 0);
        loop {
            match self.next() {
                Some('i') => self.flags.ignore_case = on,
                Some('m') => self.flags.multiline = on,
                Some('s') => self.flags.dot_all = on,
                Some('x') => self.flags.verbose = on,
                Some(kind @ ('a' | 'u')) if on => self.flags.ascii = kind == 'a',
                Some('-') if on && !self.rest.starts_with(':') => on = false,
                Some(')') if on && letters > 0 && self.out.is_empty() => return Ok(None),
                Some(')') if on && letters > 0 && self.flags.python.allows_late_flags() => {
                    self.late_flags = Some(self.flags);
                    return Ok(None);
                }
                Some(')') if on && letters > 0 => {
                    return Err(self.invalid("global flags not at the start of the expression"));
                }
                Some(':') if !self.flags.python.is_python_2() => break,
                _ => return Err(self.invalid("unknown extension or flag after (?")),
            }
            letters += 1;
        }
        let width =
            self.enclosed(if self.flags.ignore_case { "(?i:" } else { "(?-i:" }, Self::alternatives)?;
        self.flags = outer;
        Ok(Some(width))
    }
}

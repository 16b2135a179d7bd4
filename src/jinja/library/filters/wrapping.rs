//! Filters that break long text into lines.

use crate::jinja::library::registry::Table;
use crate::jinja::library::strings::{self, Category, is_alphanumeric, is_space};
use crate::jinja::library::{Args, Context, Slot};
use crate::value::{Error, Result, Value, check_items, check_text};

pub const TABLE: Table = &[("wordwrap", wordwrap)];

struct Wrapper {
    width: usize,
    breaks_words: bool,
    breaks_at_hyphens: bool,
}

fn wordwrap(_: &dyn Context, value: &Value, args: Args) -> Result<Value> {
    let [width, words, newline, hyphens] =
        args.bind(["width", "break_long_words", "wrapstring", "break_on_hyphens"])?;
    let wrapper = Wrapper {
        width: width.int_or(79)?.max(0) as usize,
        breaks_words: words.flag_or(true)?,
        breaks_at_hyphens: hyphens.flag_or(true)?,
    };
    let newline = newline.given().map_or(Ok("\n"), Value::expect_str)?;
    let paragraphs = strings::lines(value.expect_str()?, false)?;
    let wrapped = paragraphs.iter().map(|text| strings::join(wrapper.lines(text)?, newline));
    let mut out = String::new();
    for (index, paragraph) in wrapped.enumerate() {
        out.extend([if index > 0 { newline } else { "" }, &paragraph?]);
        check_text(out.len())?;
    }
    Ok(out.into())
}

impl Wrapper {
    /// As Python's `textwrap.wrap`.
    fn lines(&self, paragraph: &str) -> Result<Vec<String>> {
        if self.width == 0 {
            return Err(Error::new("the width must be above 0"));
        }
        let text: Vec<char> = paragraph.chars().collect();
        check_items(text.len())?;
        let is_blank = |chunk: &&[char]| chunk.iter().copied().all(is_space);
        let (mut pending, mut lines) = (self.chunks(&text), Vec::new());
        pending.reverse();
        while !pending.is_empty() {
            if !lines.is_empty() {
                pending.pop_if(|chunk| is_blank(chunk));
            }
            let (mut line, mut room) = (Vec::new(), self.width);
            while let Some(chunk) = pending.pop_if(|chunk| chunk.len() <= room) {
                room -= chunk.len();
                line.push(chunk);
            }
            if let Some(long) =
                pending.pop_if(|chunk| chunk.len() > self.width && (self.breaks_words || line.is_empty()))
            {
                let (head, tail) =
                    long.split_at(if self.breaks_words { self.cut(&long[..room]) } else { long.len() });
                line.push(head);
                pending.extend((!tail.is_empty()).then_some(tail));
            }
            line.pop_if(|chunk| is_blank(chunk));
            lines.extend((!line.is_empty()).then(|| line.concat().into_iter().collect()));
        }
        Ok(lines)
    }

    /// Where to cut a word, given as much of it as fits.
    fn cut(&self, fitting: &[char]) -> usize {
        let hyphen = fitting.iter().rposition(|each| *each == '-');
        let hyphen =
            hyphen.filter(|at| self.breaks_at_hyphens && fitting[..*at].iter().any(|each| *each != '-'));
        hyphen.map_or(fitting.len(), |at| at + 1)
    }

    /// The pieces between which a line may end.
    fn chunks<'a>(&self, text: &'a [char]) -> Vec<&'a [char]> {
        let is_gap = |at: usize| matches!(text[at], ' ' | '\t');
        let (mut chunks, mut start) = (Vec::new(), 0);
        for at in 1..=text.len() {
            let is_end = at == text.len() || is_gap(at) != is_gap(at - 1);
            if is_end || (self.breaks_at_hyphens && breaks_before(text, start, at)) {
                chunks.push(&text[start..at]);
                start = at;
            }
        }
        chunks
    }
}

/// After a hyphen inside a word, and on both sides of a dash (`--`) between words.
fn breaks_before(text: &[char], start: usize, at: usize) -> bool {
    let is = |offset: isize, kind: fn(char) -> bool| {
        at.checked_add_signed(offset).and_then(|place| text.get(place)).is_some_and(|each| kind(*each))
    };
    let word: fn(char) -> bool = |each| each == '_' || is_alphanumeric(each);
    let letter: fn(char) -> bool =
        |each| each == '_' || (is_alphanumeric(each) && !Category::Decimal.holds(each));
    let hyphen: fn(char) -> bool = |each| each == '-';
    let dash_at = |from: usize| {
        let follows_word = from > 0 && (word(text[from - 1]) || "!\"'&.,?".contains(text[from - 1]));
        let length =
            if follows_word { text[from..].iter().take_while(|each| **each == '-').count() } else { 0 };
        (length >= 2 && text.get(from + length).is_some_and(|each| word(*each))).then_some(from + length)
    };
    let is_hyphenated = is(-1, hyphen)
        && at > start + 1
        && is(-2, letter)
        && (is(-3, letter) || (is(-3, hyphen) && is(-4, letter)))
        && is(0, letter)
        && (is(1, letter) || (is(1, hyphen) && is(2, letter)));
    is_hyphenated || dash_at(at).is_some() || (is(-1, hyphen) && is(0, word) && dash_at(start) == Some(at))
}

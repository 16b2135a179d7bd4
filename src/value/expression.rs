//! The text of an expression that only a host could evaluate, kept as a graph until it is printed.
//!
//! A fact that many tasks add to holds its earlier value several times over, so its text doubles with each task.
//! The graph only grows by a node, and printing names each part that would otherwise be repeated.

use std::fmt;
use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::{Arc, OnceLock};

use foldhash::quality::FixedState;
use foldhash::{HashMap, HashSet};

/// A part up to this length is copied into what holds it, and never named.
const SHORT: usize = 100;
/// Parts are named only in a text that is at least this long, and would be this many times shorter for it.
const LONG: usize = 3000;
const REPETITION: usize = 8;
/// The graph is printed and freed by recursion.
const DEEPEST: usize = 5000;
const LONGEST_PRINTED: usize = 1 << 20;
const TOO_LONG: &str = "«not drafted: the expression is too long»";

#[derive(Clone)]
pub struct Expression(Arc<Node>);

struct Node {
    parts: Vec<Part>,
    /// Of the text in full.
    len: usize,
    newlines: usize,
    depth: usize,
    has_value: bool,
    digest: OnceLock<[u64; 2]>,
}

#[derive(Hash)]
enum Part {
    Text(String),
    Inner { expression: Expression, is_indented: bool },
}

/// Puts an [`Expression`] together from texts and other expressions.
macro_rules! spell {
    ($($part:expr),* $(,)?) => {{
        let mut spelling = $crate::value::expression::Spelling::default();
        use $crate::value::expression::Spelt as _;
        $($part.add_to(&mut spelling);)*
        spelling.finish()
    }};
}
pub(crate) use spell;

#[derive(Default)]
pub struct Spelling {
    parts: Vec<Part>,
    has_value: bool,
}

/// A part that only selects the result and is not in it, such as a condition or a key.
pub struct Selector(pub Expression);

pub trait Spelt {
    fn add_to(&self, spelling: &mut Spelling);
}

impl Spelt for str {
    fn add_to(&self, spelling: &mut Spelling) {
        spelling.text(self);
    }
}

impl Spelt for Expression {
    fn add_to(&self, spelling: &mut Spelling) {
        spelling.inner(self, false);
    }
}

impl Spelt for Selector {
    fn add_to(&self, spelling: &mut Spelling) {
        let had_value = spelling.has_value;
        spelling.inner(&self.0, false);
        spelling.has_value = had_value;
    }
}

impl Spelling {
    pub fn text(&mut self, text: &str) {
        match self.parts.last_mut() {
            Some(Part::Text(last)) => last.push_str(text),
            _ if text.is_empty() => {}
            _ => self.parts.push(Part::Text(text.into())),
        }
    }

    /// Text that [`Expression::has_value`] counts, unless it is blank.
    pub fn value(&mut self, text: &str) {
        self.has_value |= !text.trim().is_empty();
        self.text(text);
    }

    /// With `is_indented`, its later lines move to the right.
    pub fn inner(&mut self, expression: &Expression, is_indented: bool) {
        self.has_value |= expression.has_value();
        let is_indented = is_indented && expression.has_lines();
        match expression.plain().filter(|text| text.len() <= SHORT) {
            Some(text) if is_indented => self.text(&text.replace('\n', "\n  ")),
            Some(text) => self.text(text),
            None => self.parts.push(Part::Inner { expression: expression.clone(), is_indented }),
        }
    }

    pub fn finish(self) -> Expression {
        let (mut len, mut newlines, mut depth) = (0usize, 0usize, 0);
        for part in &self.parts {
            let (more, lines) = match part {
                Part::Text(text) => (text.len(), memchr::memchr_iter(b'\n', text.as_bytes()).count()),
                Part::Inner { expression, is_indented: false }
                    if self.parts.len() == 1 && self.has_value == expression.has_value() =>
                {
                    return expression.clone();
                }
                Part::Inner { expression: Expression(inner), is_indented } => {
                    depth = depth.max(inner.depth + 1);
                    let indents = if *is_indented { inner.newlines.saturating_mul(2) } else { 0 };
                    (inner.len.saturating_add(indents), inner.newlines)
                }
            };
            (len, newlines) = (len.saturating_add(more), newlines.saturating_add(lines));
        }
        if depth > DEEPEST {
            return TOO_LONG.into();
        }
        Expression(Arc::new(Node {
            parts: self.parts,
            len,
            newlines,
            depth,
            has_value: self.has_value,
            digest: OnceLock::new(),
        }))
    }
}

impl Expression {
    pub fn value(text: &str) -> Self {
        let mut spelling = Spelling::default();
        spelling.value(text);
        spelling.finish()
    }

    /// Whether it spells out, in clear, a known value that its result may be made of.
    pub fn has_value(&self) -> bool {
        self.0.has_value
    }

    pub fn joined(items: impl IntoIterator<Item = Self>, separator: &str) -> Self {
        let mut spelling = Spelling::default();
        for (index, item) in items.into_iter().enumerate() {
            spelling.text(if index > 0 { separator } else { "" });
            spelling.inner(&item, false);
        }
        spelling.finish()
    }

    pub fn is_short(&self) -> bool {
        self.0.len <= SHORT
    }

    pub fn has_lines(&self) -> bool {
        self.0.newlines > 0
    }

    /// Its text, if it holds no other expression.
    pub fn plain(&self) -> Option<&str> {
        match &self.0.parts[..] {
            [] => Some(""),
            [Part::Text(text)] => Some(text),
            _ => None,
        }
    }

    /// Whether `part`, which is not short, stands in it just as it is.
    pub fn holds(&self, part: &Self) -> bool {
        let (mut seen, mut open) = (HashSet::default(), vec![self]);
        while let Some(next) = open.pop() {
            if next == part {
                return true;
            }
            open.extend(next.0.parts.iter().filter_map(|it| match it {
                Part::Inner { expression, is_indented: false } if expression.0.len >= part.0.len => {
                    seen.insert(expression.digest()).then_some(expression)
                }
                _ => None,
            }));
        }
        false
    }

    pub fn digest(&self) -> [u64; 2] {
        *self.0.digest.get_or_init(|| [1, 2].map(|seed| FixedState::with_seed(seed).hash_one(&self.0.parts)))
    }

    /// Counts the uses of each part, and gives the length of the text if each were written once.
    fn count(&self, uses: &mut HashMap<[u64; 2], usize>) -> usize {
        let of_part = |part: &Part| match part {
            Part::Text(text) => text.len(),
            Part::Inner { expression, .. } => {
                let count = uses.entry(expression.digest()).or_default();
                *count += 1;
                if *count == 1 { expression.count(uses) } else { 0 }
            }
        };
        self.0.parts.iter().map(of_part).sum()
    }
}

#[derive(Default)]
struct Printer {
    uses: HashMap<[u64; 2], usize>,
    /// The number of each part that has a name.
    names: HashMap<[u64; 2], usize>,
    definitions: String,
}

impl Printer {
    fn write(&mut self, expression: &Expression, newline: &str, out: &mut String) {
        for part in &expression.0.parts {
            match part {
                Part::Text(text) => out.push_str(&text.replace('\n', newline)),
                Part::Inner { .. } if out.len() > LONGEST_PRINTED => {
                    return out.push_str(if out.ends_with(TOO_LONG) { "" } else { TOO_LONG });
                }
                Part::Inner { expression, .. }
                    if !self.uses.is_empty() && self.uses[&expression.digest()] > 1 =>
                {
                    out.push_str(&format!("#{}", self.number_of(expression)));
                }
                Part::Inner { expression, is_indented: true } => {
                    self.write(expression, &format!("{newline}  "), out)
                }
                Part::Inner { expression, .. } => self.write(expression, newline, out),
            }
        }
    }

    fn number_of(&mut self, expression: &Expression) -> usize {
        if let Some(number) = self.names.get(&expression.digest()) {
            return *number;
        }
        let mut text = String::new();
        self.write(expression, "\n  ", &mut text);
        let number = self.names.len() + 1;
        self.names.insert(expression.digest(), number);
        self.definitions += &format!("\n  where #{number} is {text}");
        number
    }
}

impl fmt::Display for Expression {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(text) = self.plain() {
            return f.write_str(text);
        }
        let (mut printer, mut text) = (Printer::default(), String::new());
        if self.0.len >= LONG && self.0.len / REPETITION < self.count(&mut printer.uses) {
            printer.uses.clear();
        }
        printer.write(self, "\n", &mut text);
        write!(f, "{text}{}", printer.definitions)
    }
}

impl fmt::Debug for Expression {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl<T: AsRef<str>> From<T> for Expression {
    fn from(text: T) -> Self {
        spell![text.as_ref()]
    }
}

impl PartialEq for Expression {
    fn eq(&self, other: &Self) -> bool {
        self.0.len == other.0.len && self.digest() == other.digest()
    }
}

impl Eq for Expression {}

impl Hash for Expression {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.digest().hash(state);
    }
}

#[cfg(test)]
mod tests {
    use super::Expression;

    #[test]
    fn a_text_that_doubles_at_each_step_is_printed_with_each_step_once() {
        let mut value = Expression::from("first");
        for step in 0..200 {
            value = spell![value, " | combine(", value, ".step", step.to_string(), ")"];
        }
        let text = value.to_string();
        assert!(text.len() < 20_000, "{} bytes", text.len());
        assert!((0..200).all(|step| text.contains(&format!(".step{step})"))));
    }

    #[test]
    fn a_little_repetition_is_written_out() {
        let part = Expression::from("x".repeat(2000));
        assert_eq!(spell![part, " + ", part].to_string(), format!("{part} + {part}"));
    }
}

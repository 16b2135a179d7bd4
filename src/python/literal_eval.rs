//! Python's `ast.literal_eval`.

use super::digits::parse_digits;
use super::escapes::{Dialect, unescape};
use crate::diagnostic::{Code, Diagnostic};
use crate::value::{Error, Map, Result, Value, check_depth, float_repr};

/// `None` for text that is no literal.
pub fn literal_eval(text: &str) -> Result<Option<Value>> {
    evaluate(Parser { rest: text, is_printed: false, knows_json: false, refusal: None })
}

/// For what a template printed: `true`, `false` and `null` count if `knows_json`, and a set is no literal
/// unless it has an order to differ in.
pub fn literal_eval_printed(text: &str, knows_json: bool) -> Result<Option<Value>> {
    // Python takes blanks at the start of the first line, or alone on the last, for an indented block.
    let mut lines = text.split('\n');
    let is_indented = |line: &str| line.starts_with([' ', '\t']);
    if lines.clone().find(|line| !line.trim().is_empty()).is_some_and(is_indented)
        || lines.next_back().is_some_and(|last| is_indented(last) && last.trim().is_empty())
    {
        return Ok(None);
    }
    match evaluate(Parser { rest: text, is_printed: true, knows_json, refusal: None }) {
        Ok(Some(Value::List(_))) if text.starts_with('{') => Ok(None),
        Err(error) if !error.is_final() => Ok(None),
        result => result,
    }
}

fn evaluate(mut parser: Parser) -> Result<Option<Value>> {
    match (parser.whole(), parser.refusal) {
        (_, Some(error)) if error.is_limit() => Err(error),
        (None, _) => Ok(None),
        (Some(_), Some(error)) => Err(error),
        (Some(literal), None) => literal.into_value().map(Some),
    }
}

enum Literal {
    Scalar(Value),
    Complex { real: f64, imaginary: f64 },
    Tuple(Vec<Literal>),
    List(Vec<Literal>),
    Set(Vec<Literal>),
    Dict(Vec<(Literal, Literal)>),
}

impl Literal {
    fn into_value(self) -> Result<Value> {
        let values = |items: Vec<Self>| items.into_iter().map(Self::into_value).collect::<Result<Vec<_>>>();
        Ok(match self {
            Self::Scalar(value) => value,
            Self::Complex { real, imaginary } => complex_text(real, imaginary).into(),
            Self::Tuple(items) => Value::tuple(values(items)?),
            Self::List(items) => values(items)?.into(),
            Self::Set(items) if items.len() > 1 => {
                let error = Error::unsupported("a Python set, whose order changes from run to run,");
                return Err(error.help("write a list, with square brackets"));
            }
            Self::Set(items) => {
                Value::list(items.into_iter().map(Self::into_key).collect::<Result<Vec<_>>>()?)
            }
            Self::Dict(entries) => {
                let entry = |(key, value): (Self, Self)| Ok((key.into_key()?, value.into_value()?));
                entries.into_iter().map(entry).collect::<Result<Map>>()?.into()
            }
        })
    }

    fn into_key(self) -> Result<Value> {
        let key = self.into_value()?;
        if key.as_key().is_err() {
            let message = "this reads as a Python set or dict, with a key that cannot be one";
            return Err(Diagnostic::error(Code::Inventory, message)
                .help("if it is a template, put it in a second pair of quotes")
                .into());
        }
        Ok(key)
    }
}

/// Ansible keeps a complex number as Python's text for it.
fn complex_text(real: f64, imaginary: f64) -> String {
    let short = |number| float_repr(number).trim_end_matches(".0").to_owned();
    if real.to_bits() == 0 {
        return short(imaginary) + "j";
    }
    format!("({}{}{}j)", short(real), if imaginary.is_sign_negative() { "" } else { "+" }, short(imaginary))
}

/// Its methods give `None` for text that is no literal.
struct Parser<'a> {
    rest: &'a str,
    is_printed: bool,
    knows_json: bool,
    /// Why we cannot give the value, should the text turn out to be a literal.
    refusal: Option<Error>,
}

impl Parser<'_> {
    fn whole(&mut self) -> Option<Literal> {
        let first = self.expression(0)?;
        self.tuple_or_single(first, "", 0)
    }

    fn skip_blanks(&mut self) {
        loop {
            self.rest = self.rest.trim_start_matches([' ', '\t', '\r', '\n']);
            self.rest = match self.rest.as_bytes() {
                [b'#', ..] => self.rest.split_once('\n').map_or("", |(_, rest)| rest),
                [b'\\', b'\n', ..] => &self.rest[2..],
                _ => return,
            };
        }
    }

    /// The empty token is the end of the text.
    fn take(&mut self, token: &str) -> bool {
        self.skip_blanks();
        let rest = self.rest.strip_prefix(token).filter(|rest| !token.is_empty() || rest.is_empty());
        self.rest = rest.unwrap_or(self.rest);
        rest.is_some()
    }

    fn tuple_or_single(&mut self, first: Literal, closing: &str, depth: usize) -> Option<Literal> {
        if self.take(closing) {
            return Some(first);
        }
        self.more_items(first, closing, |parser| parser.expression(depth + 1)).map(Literal::Tuple)
    }

    fn more_items<T>(
        &mut self,
        first: T,
        closing: &str,
        item: impl Fn(&mut Self) -> Option<T>,
    ) -> Option<Vec<T>> {
        let mut items = vec![first];
        while !self.take(closing) {
            self.take(",").then_some(())?;
            if self.take(closing) {
                break;
            }
            items.push(item(self)?);
        }
        Some(items)
    }

    /// The only arithmetic is a sign, and a real number plus or minus an imaginary one.
    fn expression(&mut self, depth: usize) -> Option<Literal> {
        if let Err(error) = check_depth(depth) {
            self.refusal = Some(error);
            return None;
        }
        let left = match (self.sign(), self.atom(depth)?) {
            (None, atom) => atom,
            (Some(sign), Literal::Scalar(Value::Float(number))) => Literal::Scalar((sign * number).into()),
            (Some(sign), Literal::Scalar(number @ (Value::Int(_) | Value::BigInt(_)))) => {
                Literal::Scalar((number.as_bigint()? * sign as i8).into())
            }
            (Some(sign), Literal::Complex { real, imaginary }) => {
                Literal::Complex { real: sign * real, imaginary: sign * imaginary }
            }
            _ => return None,
        };
        let Some(sign) = self.sign() else { return Some(left) };
        match (left, self.number()?) {
            (Literal::Scalar(real), Literal::Complex { imaginary, .. })
                if !matches!(real, Value::Bool(_)) =>
            {
                Some(Literal::Complex { real: real.as_float()?, imaginary: 0.0 + sign * imaginary })
            }
            _ => None,
        }
    }

    fn sign(&mut self) -> Option<f64> {
        [("+", 1.0), ("-", -1.0)].into_iter().find(|(token, _)| self.take(token)).map(|(_, sign)| sign)
    }

    fn atom(&mut self, depth: usize) -> Option<Literal> {
        let item = |parser: &mut Self| parser.expression(depth + 1);
        if self.take("(") {
            if self.take(")") {
                return Some(Literal::Tuple(Vec::new()));
            }
            let first = item(self)?;
            return self.tuple_or_single(first, ")", depth);
        }
        if self.take("[") {
            if self.take("]") {
                return Some(Literal::List(Vec::new()));
            }
            let first = item(self)?;
            return self.more_items(first, "]", item).map(Literal::List);
        }
        if self.take("{") {
            if self.take("}") {
                return Some(Literal::Dict(Vec::new()));
            }
            let first = item(self)?;
            if !self.take(":") {
                return self.more_items(first, "}", item).map(Literal::Set);
            }
            let first = (first, item(self)?);
            let entry = |parser: &mut Self| Some((item(parser)?, parser.take(":").then(|| item(parser))??));
            return self.more_items(first, "}", entry).map(Literal::Dict);
        }
        if self.take("set()") {
            return Some(Literal::Set(Vec::new()));
        }
        let words = [("True", Value::Bool(true)), ("False", Value::Bool(false)), ("None", Value::None)];
        let json = [("true", Value::Bool(true)), ("false", Value::Bool(false)), ("null", Value::None)];
        let json = json.into_iter().take(if self.knows_json { 3 } else { 0 });
        match words.into_iter().chain(json).find(|(word, _)| self.take(word)) {
            Some((_, value)) => Some(Literal::Scalar(value)),
            None if self.take("...") => Some(Literal::Scalar("...".into())),
            None if self.string_prefix().is_some() => self.strings(),
            None => self.number(),
        }
    }

    /// The letters before a string's opening quote, in lower case.
    fn string_prefix(&self) -> Option<String> {
        let length = self.rest.bytes().take(3).position(|byte| byte == b'"' || byte == b'\'')?;
        Some(self.rest[..length].to_ascii_lowercase())
            .filter(|it| ["", "r", "u", "b", "br", "rb"].contains(&it.as_str()))
    }

    /// Strings that stand side by side are one.
    fn strings(&mut self) -> Option<Literal> {
        let is_bytes = self.string_prefix()?.contains('b');
        let mut text = String::new();
        while let Some(prefix) = self.string_prefix() {
            let body = self.quoted(prefix.len())?;
            if prefix.contains('b') != is_bytes || (is_bytes && !body.is_ascii()) {
                return None;
            }
            if prefix.contains('r') {
                text += &body;
            } else {
                match unescape(&body, Dialect::Literal) {
                    Ok(decoded) => text += &decoded?,
                    Err(error) => self.refusal = Some(error),
                }
            }
            self.skip_blanks();
        }
        // An inventory makes text of bytes.
        if is_bytes && (self.is_printed || !text.is_ascii()) {
            self.refusal = Some(Error::unsupported("a Python bytes literal"));
        }
        Some(Literal::Scalar(text.into()))
    }

    fn quoted(&mut self, prefix_length: usize) -> Option<String> {
        let text = &self.rest[prefix_length..];
        let quote = ["'''", "\"\"\"", "'", "\""].into_iter().find(|quote| text.starts_with(quote))?;
        let body = &text[quote.len()..];
        let mut at = 0;
        while !body.as_bytes().get(at..)?.starts_with(quote.as_bytes()) {
            if quote.len() == 1 && body.as_bytes().get(at) == Some(&b'\n') {
                return None;
            }
            at += if body.as_bytes().get(at) == Some(&b'\\') { 2 } else { 1 };
        }
        self.rest = &body[at + quote.len()..];
        Some(body[..at].into())
    }

    fn number(&mut self) -> Option<Literal> {
        self.skip_blanks();
        let bytes = self.rest.as_bytes();
        let radix = match bytes {
            [b'0', b'x' | b'X', ..] => 16,
            [b'0', b'o' | b'O', ..] => 8,
            [b'0', b'b' | b'B', ..] => 2,
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => 10,
            _ => return None,
        };
        let is_part = |at: usize| match bytes[at] {
            b'+' | b'-' => radix == 10 && bytes[at - 1].eq_ignore_ascii_case(&b'e'),
            byte => byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'.',
        };
        let (token, rest) = self.rest.split_at((0..bytes.len()).take_while(|&at| is_part(at)).count());
        self.rest = rest;
        let is_digit = |each: char| each.is_digit(radix);
        let stands_between_digits = |at: usize| {
            (token[..at].ends_with(is_digit) || (radix != 10 && at == 2))
                && token[at + 1..].starts_with(is_digit)
        };
        token.match_indices('_').all(|(at, _)| stands_between_digits(at)).then_some(())?;
        let token = token.replace('_', "");
        if radix != 10 {
            return parse_digits(&token[2..], radix).map(|number| Literal::Scalar(number.into()));
        }
        if let Some(digits) = token.strip_suffix(['j', 'J']) {
            return Some(Literal::Complex { real: 0.0, imaginary: digits.parse().ok()? });
        }
        if !token.chars().all(is_digit) {
            return Some(Literal::Scalar(Value::Float(token.parse().ok()?)));
        }
        // `0644` is no Python number, though `00` is.
        let is_padded = token.starts_with('0') && token.contains(|each| each != '0');
        parse_digits(&token, 10).filter(|_| !is_padded).map(|number| Literal::Scalar(number.into()))
    }
}

//! Rewrites a template so that minijinja's parser reads it as Jinja2's would.

use std::ops::Range;

use minijinja::machinery::{Span, Token, tokenize};
use minijinja::syntax::SyntaxConfig;

use crate::jinja::Syntax;
use crate::limits;
use crate::value::{Error, Result};

pub struct Prepared {
    /// The author's text without its header, with `\n` line endings and implicit tuples in parentheses.
    pub text: String,
    /// What the parser reads: as long as `text`, with what it would misread blanked out.
    pub masked: String,
    pub config: SyntaxConfig,
    header: usize,
    /// Offsets after which a carriage return was dropped, before any insertion.
    dropped: Vec<usize>,
    /// Offsets of the parentheses that were added.
    inserted: Vec<usize>,
}

impl Prepared {
    pub fn new(original: &str, header: usize, syntax: &Syntax, is_expression: bool) -> Result<Self> {
        let body = &original[header..];
        let dropped = body.match_indices("\r\n").enumerate().map(|(count, (at, _))| at - count).collect();
        let text = body.replace("\r\n", "\n").replace('\r', "\n");
        let masked = mask_long_numbers(mask_wide_spaces(mask_backslashes(&text)));
        let mut prepared =
            Self { text, masked, config: config(syntax)?, header, dropped, inserted: Vec::new() };
        prepared.apply(scan(&prepared.masked, &prepared.config, is_expression)?);
        Ok(prepared)
    }

    /// Where a range of `text` is in the author's text.
    pub fn original(&self, range: Range<usize>) -> Range<usize> {
        let map = |offset: usize| {
            let offset = offset - self.inserted.partition_point(|&at| at < offset);
            self.header + offset + self.dropped.partition_point(|&at| at < offset)
        };
        map(range.start)..map(range.end)
    }

    fn apply(&mut self, repairs: Repairs) {
        for (at, replacement) in repairs.replacements {
            self.masked.replace_range(at..=at, replacement);
        }
        for (count, (at, bracket)) in repairs.insertions.into_iter().enumerate() {
            self.text.insert(at + count, bracket);
            self.masked.insert(at + count, bracket);
            self.inserted.push(at + count);
        }
    }
}

fn config(syntax: &Syntax) -> Result<SyntaxConfig> {
    let mask = |delimiter: &str| mask_backslashes(delimiter);
    SyntaxConfig::builder()
        .block_delimiters(mask(&syntax.block_start_string), mask(&syntax.block_end_string))
        .variable_delimiters(mask(&syntax.variable_start_string), mask(&syntax.variable_end_string))
        .comment_delimiters(mask(&syntax.comment_start_string), mask(&syntax.comment_end_string))
        .trim_blocks(syntax.trim_blocks)
        .lstrip_blocks(syntax.lstrip_blocks)
        .keep_trailing_newline(syntax.keep_trailing_newline)
        .build()
        .map_err(|_| Error::new("the block, variable and comment start strings must differ"))
}

/// Hides each backslash, and the quote or backslash that it escapes.
fn mask_backslashes(text: &str) -> String {
    let mut escaped = false;
    let mask = |each| {
        let hidden = each == '\\' || (escaped && matches!(each, '\'' | '"'));
        escaped = each == '\\' && !escaped;
        if hidden { '\u{1}' } else { each }
    };
    if text.contains('\\') { text.chars().map(mask).collect() } else { text.to_owned() }
}

/// Jinja takes any of Unicode's spaces for a blank, a no-break space too.
fn mask_wide_spaces(text: String) -> String {
    let is_wide_space = |each: char| !each.is_ascii() && each.is_whitespace();
    if text.is_ascii() || !text.contains(is_wide_space) {
        return text;
    }
    text.chars()
        .map(|each| if is_wide_space(each) { " ".repeat(each.len_utf8()) } else { each.into() })
        .collect()
}

/// Zeroes any run of digits that minijinja's 128 bits might not hold.
fn mask_long_numbers(mut text: String) -> String {
    const LONG: usize = 38;
    let mut start = 0;
    while let Some(found) = text[start..].find(|it: char| it.is_ascii_digit()) {
        let digits = start + found;
        start = digits + text[digits..].bytes().take_while(u8::is_ascii_digit).count();
        if start - digits > LONG {
            text.replace_range(digits..start, &"0".repeat(start - digits));
        }
    }
    text
}

#[derive(Default)]
struct Repairs {
    replacements: Vec<(usize, &'static str)>,
    /// In order of offset.
    insertions: Vec<(usize, char)>,
}

/// A lexical error ends the scan quietly: the parser will report it.
fn scan(masked: &str, config: &SyntaxConfig, is_expression: bool) -> Result<Repairs> {
    let (mut repairs, mut tag, mut branches) = (Repairs::default(), Vec::new(), 0);
    for (token, span) in tokenize(masked, is_expression, config.clone()).map_while(Result::ok) {
        match token {
            Token::TemplateData(_) | Token::VariableStart | Token::BlockStart => {}
            Token::VariableEnd | Token::BlockEnd => {
                repair_tag(&tag, matches!(token, Token::BlockEnd), &mut repairs)?;
                branches += usize::from(matches!(tag.first(), Some((Token::Ident("elif"), _))));
                tag.clear();
            }
            _ => tag.push((token, span)),
        }
    }
    repair_operators(&tag, &mut repairs)?;
    if branches > limits::TAG_OPERATORS {
        return Err(Error::limit("the number of elif branches", limits::TAG_OPERATORS));
    }
    Ok(repairs)
}

fn repair_tag(mut tag: &[(Token, Span)], is_statement: bool, repairs: &mut Repairs) -> Result<()> {
    repair_operators(tag, repairs)?;
    // Jinja lets a block open with a colon, as Python does.
    if let (true, [(Token::Ident(keyword), _), .., (Token::Colon, colon)]) = (is_statement, tag)
        && !keyword.starts_with("end")
    {
        repairs.replacements.push((colon.start_offset as usize, " "));
        tag = &tag[..tag.len() - 1];
    }
    let keyword = |tokens: &[(Token, Span)], words: &[&str]| {
        outermost(tokens).find(|&at| matches!(tokens[at].0, Token::Ident(word) if words.contains(&word)))
    };
    let may_be_tuple = match tag.first() {
        _ if !is_statement => tag,
        Some((Token::Ident("if" | "elif"), _)) => &tag[1..],
        Some((Token::Ident("for"), _)) => {
            let source = &tag[keyword(tag, &["in"]).map_or(tag.len(), |at| at + 1)..];
            &source[..keyword(source, &["if", "recursive"]).unwrap_or(source.len())]
        }
        _ => &[],
    };
    if let [(_, first), .., (_, last)] = may_be_tuple
        && outermost(may_be_tuple).any(|at| matches!(may_be_tuple[at].0, Token::Comma))
    {
        repairs.insertions.extend([(first.start_offset as usize, '('), (last.end_offset as usize, ')')]);
    }
    Ok(())
}

/// Turns a unary plus, which minijinja lacks, into a minus; the text still tells them apart.
/// Chains of operators are bounded here, because the parser recurses on them without a limit.
fn repair_operators(tag: &[(Token, Span)], repairs: &mut Repairs) -> Result<()> {
    let (mut after_operand, mut chain) = (false, 0);
    for (token, span) in tag {
        if matches!(token, Token::Plus) && !after_operand {
            repairs.replacements.push((span.start_offset as usize, "-"));
        }
        after_operand = match token {
            Token::Ident(word) => !["and", "or", "not", "in", "if", "elif", "else"].contains(word),
            Token::Str(_) | Token::String(_) | Token::Int(_) | Token::Int128(_) | Token::Float(_) => true,
            Token::ParenClose | Token::BracketClose | Token::BraceClose => true,
            _ => false,
        };
        let is_link = matches!(token, Token::Ident("is")) || !after_operand;
        chain += usize::from(is_link && !matches!(token, Token::Comma | Token::Colon));
    }
    if chain > limits::TAG_OPERATORS {
        return Err(Error::limit("the number of operators in one tag", limits::TAG_OPERATORS));
    }
    Ok(())
}

/// The indexes of the tokens that are inside no brackets.
fn outermost<'a>(tokens: &'a [(Token, Span)]) -> impl Iterator<Item = usize> + 'a {
    let mut depth = 0;
    (0..tokens.len()).filter(move |&at| {
        match tokens[at].0 {
            Token::ParenOpen | Token::BracketOpen | Token::BraceOpen => depth += 1,
            Token::ParenClose | Token::BracketClose | Token::BraceClose => depth -= 1,
            _ => {}
        }
        depth == 0
    })
}

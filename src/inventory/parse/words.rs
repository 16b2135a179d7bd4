//! Splits an INI host line as Python's `shlex` does, keeping each word's place.

use std::ops::Range;

pub struct Word {
    pub text: String,
    pub place: Range<usize>,
}

/// An unquoted `#` ends the line, even inside a word. The error says what is unfinished.
pub fn split(line: &str) -> Result<Vec<Word>, &'static str> {
    let mut words = Vec::new();
    let mut characters = line.char_indices();
    let mut current: Option<Word> = None;
    let mut quote = None;
    while let Some((at, each)) = characters.next() {
        match (quote, each) {
            (None, '#') => break,
            (None, ' ' | '\t') => {
                words.extend(current.take());
                continue;
            }
            _ => {}
        }
        let word = current.get_or_insert(Word { text: String::new(), place: at..at });
        match (quote, each) {
            (None, '"' | '\'') => quote = Some(each),
            (Some(open), _) if open == each => quote = None,
            (None | Some('"'), '\\') => {
                let (_, escaped) = characters.next().ok_or("it ends in a backslash")?;
                if quote.is_some() && !matches!(escaped, '"' | '\\') {
                    word.text.push('\\');
                }
                word.text.push(escaped);
            }
            _ => word.text.push(each),
        }
        word.place.end = characters.offset();
    }
    words.extend(current);
    if quote.is_some() { Err("a quote is not closed") } else { Ok(words) }
}

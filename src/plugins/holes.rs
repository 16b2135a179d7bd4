//! Lets an action plugin make a draft: each unknown value reaches it as a plain word, which is then put back as a hole.
//!
//! The plugin parses what it is given as INI or YAML, and a hole's own spelling would not survive that.

use crate::value::Value;
use crate::value::draft::{self, Kind, Piece, Pieces};

const WORD: &str = "noderenderhole";

#[derive(Default)]
pub struct Holes {
    /// What each word stands for.
    replaced: Vec<Piece>,
    footnotes: Vec<Piece>,
    /// Texts with whole lines under an unknown condition. A parser would reject them, or merge their arms.
    set_aside: Vec<Pieces>,
    /// Every template that the plugin has had rendered, for the case that it gets no further.
    pub rendered: Pieces,
}

fn word(number: usize) -> String {
    format!("{WORD}{number}x")
}

impl Holes {
    /// The draft of an unknown value, with a word for each hole and remark.
    pub fn text_for(&mut self, unknown: &Value) -> String {
        let (drafted, mut text) = (draft::pieces(unknown), String::new());
        let has_lines = drafted.iter().any(|piece| !piece.is_footnote() && piece.text.has_lines());
        for piece in drafted.iter() {
            match piece.kind {
                Kind::Text => text += &piece.to_string(),
                _ if piece.is_footnote() => self.footnotes.push(piece.clone()),
                Kind::Remark if has_lines && (text.is_empty() || text.ends_with('\n')) => {
                    self.set_aside.push(drafted.clone());
                    return String::new();
                }
                _ => {
                    text += &word(self.replaced.len());
                    self.replaced.push(piece.clone());
                }
            }
        }
        text
    }

    pub fn occur_in(&self, text: &str) -> bool {
        text.split(WORD).skip(1).any(|after| self.word_at(after).is_some())
    }

    /// The number that `after` starts with, if it completes one of the words, and the text that follows.
    fn word_at<'t>(&self, after: &'t str) -> Option<(usize, &'t str)> {
        let (number, rest) = after.split_once('x')?;
        Some((number.parse().ok().filter(|it| *it < self.replaced.len())?, rest))
    }

    /// What the plugin made, with its holes and with all that it was not given.
    pub fn restored(&self, made: &str) -> Pieces {
        let piece = |number: usize| Pieces::from_iter([self.replaced[number].clone()]);
        let (mut parts, mut is_lost) = (made.split(WORD), vec![true; self.replaced.len()]);
        let mut all = Pieces::text(parts.next().unwrap_or_default());
        for after in parts {
            all = match self.word_at(after) {
                Some((number, rest)) => {
                    is_lost[number] = false;
                    all.then(&piece(number)).then_text(rest)
                }
                None => all.then_text(WORD).then_text(after),
            };
        }
        for number in (0..is_lost.len()).filter(|number| is_lost[*number]) {
            all = all
                .on_new_line()
                .then(&Pieces::remark("which also depends on"))
                .then(&piece(number))
                .then_text("\n");
        }
        for draft in &self.set_aside {
            all = all.on_new_line().then(&Pieces::line("merged with")).then(draft);
            all = all.then(&Pieces::line("end of what is merged"));
        }
        all.then(&self.footnotes.iter().cloned().collect())
    }
}

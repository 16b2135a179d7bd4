//! Lets an action plugin make a draft: each unknown value reaches it as a plain word, which is then put back as a hole.
//!
//! The plugin parses what it is given as INI or YAML, and a hole's own spelling would not survive that.

use crate::value::{Value, draft};

#[derive(Default)]
pub struct Holes {
    marks: Vec<String>,
    /// Texts with whole lines under an unknown condition. A parser would reject them, or merge their arms.
    set_aside: Vec<String>,
    /// Every template that the plugin has had rendered, for the case that it gets no further.
    pub rendered: String,
}

fn word(number: usize) -> String {
    format!("noderenderhole{number}x")
}

impl Holes {
    /// The draft of an unknown value, with a word for each `«...»`.
    pub fn text_for(&mut self, unknown: &Value) -> String {
        let drafted = draft::text(unknown);
        let (mut text, mut depth, mut start) = (String::new(), 0, 0);
        for (at, each) in drafted.char_indices() {
            match (each, depth) {
                ('«', 0) => (depth, start) = (1, at),
                ('«', _) => depth += 1,
                ('»', 1) => {
                    let mark = &drafted[start..at + each.len_utf8()];
                    if !mark.starts_with("«unknown")
                        && (text.is_empty() || text.ends_with('\n'))
                        && drafted.contains('\n')
                    {
                        self.set_aside.push(drafted);
                        return String::new();
                    }
                    text += &word(self.marks.len());
                    self.marks.push(mark.into());
                    depth = 0;
                }
                ('»', 2..) => depth -= 1,
                (_, 0) => text.push(each),
                _ => {}
            }
        }
        text
    }

    pub fn occur_in(&self, text: &str) -> bool {
        (0..self.marks.len()).any(|number| text.contains(&word(number)))
    }

    /// What the plugin made, with its holes and with all that it was not given.
    pub fn restored(&self, made: &str) -> String {
        let mut text = made.to_owned();
        let mut lost = Vec::new();
        for (number, mark) in self.marks.iter().enumerate() {
            lost.extend((!text.contains(&word(number))).then(|| format!("«which also depends on»{mark}\n")));
            text = text.replace(&word(number), mark);
        }
        let aside =
            self.set_aside.iter().map(|draft| format!("«merged with»\n{draft}«end of what is merged»\n"));
        for part in lost.into_iter().chain(aside) {
            if !text.is_empty() && !text.ends_with('\n') {
                text.push('\n');
            }
            text += &part;
        }
        text
    }
}

//! `--format markdown`: a comment for a pull request, with the outcome first and the details folded.

use std::fmt::Write;

use super::style::{self, count};

/// GitHub refuses a comment of more than 65,536 characters. The rest is room for a bot's own marker.
const COMMENT_BYTES: usize = 65_000;
/// One long diff must not crowd out the others.
const FOLD_BYTES: usize = 8_000;
/// A table cell names this many things.
pub(super) const NAMES_A_CELL: usize = 8;
const NAME_BYTES: usize = 200;

#[derive(Default)]
pub struct Comment {
    sections: Vec<Section>,
}

/// What one scenario, or a project without scenarios, has to say.
#[derive(Default)]
struct Section {
    scenario: Option<String>,
    verdict: String,
    rows: Vec<(&'static str, String)>,
    folds: Vec<Fold>,
}

pub struct Fold {
    pub title: String,
    /// How the body is coloured: `diff` or `text`.
    pub language: &'static str,
    pub body: String,
    /// It is shown unfolded, and before the others.
    pub is_urgent: bool,
}

impl Comment {
    pub fn start_scenario(&mut self, name: &str) {
        self.sections.push(Section { scenario: Some(name.into()), ..Section::default() });
    }

    /// The outcome, in our own words only.
    pub fn verdict(&mut self, text: impl Into<String>) {
        self.section().verdict = text.into();
    }

    /// A row of the table: our own words, then names that the user chose.
    pub fn row<S: AsRef<str>>(&mut self, label: &'static str, text: &str, names: &[S]) {
        let shown: Vec<_> = names.iter().take(NAMES_A_CELL).map(|name| code(name.as_ref())).collect();
        let mut cell =
            [text, if text.is_empty() || names.is_empty() { "" } else { ": " }, &shown.join(", ")].concat();
        if names.len() > shown.len() {
            _ = write!(cell, " and {} more", names.len() - shown.len());
        }
        self.section().rows.push((label, cell));
    }

    pub fn fold(&mut self, fold: Fold) {
        self.section().folds.push(fold);
    }

    /// Every verdict and table comes before any detail, so those are what is left out of a comment that is too long.
    pub fn into_text(self, command: &str) -> String {
        let mut blocks: Vec<_> = self.sections.iter().map(|section| section.overview(command)).collect();
        let mut folds: Vec<_> = self
            .sections
            .iter()
            .flat_map(|section| section.folds.iter().map(move |fold| (section, fold)))
            .collect();
        folds.sort_by_key(|(_, fold)| !fold.is_urgent);
        blocks.extend(folds.into_iter().map(|(section, fold)| fold.html(section.scenario.as_deref())));

        const ROOM_FOR_THE_NOTE: usize = 200;
        let (mut text, mut left_out) = (String::new(), 0);
        for block in blocks {
            match text.len() + block.len() + ROOM_FOR_THE_NOTE > COMMENT_BYTES {
                true => left_out += 1,
                false => text += &block,
            }
        }
        if left_out > 0 {
            let more = count(left_out, "more section");
            _ = writeln!(
                text,
                "**{more} did not fit in a comment.** The command shows all without `--format markdown`."
            );
        }
        text
    }

    fn section(&mut self) -> &mut Section {
        if self.sections.is_empty() {
            self.sections.push(Section::default());
        }
        let last = self.sections.len() - 1;
        &mut self.sections[last]
    }
}

impl Section {
    fn overview(&self, command: &str) -> String {
        let scenario =
            self.scenario.as_deref().map(|name| format!(", scenario {}", code(name))).unwrap_or_default();
        let verdict = if self.verdict.is_empty() { String::new() } else { format!(": {}", self.verdict) };
        let mut text = format!("### noderender {command}{scenario}{verdict}\n\n");
        if !self.rows.is_empty() {
            text += "| | |\n|---|---|\n";
            self.rows.iter().for_each(|(label, cell)| _ = writeln!(text, "| **{label}** | {cell} |"));
            text += "\n";
        }
        text
    }
}

impl Fold {
    fn html(&self, scenario: Option<&str>) -> String {
        let title =
            code(&scenario.map_or_else(|| self.title.clone(), |name| format!("{name}: {}", self.title)));
        let (body, rest) = self.body.split_at(self.body.floor_char_boundary(FOLD_BYTES));
        let more = match rest.lines().count() {
            0 => String::new(),
            lines => format!("\n... and {}", count(lines, "more line")),
        };
        // No line of the body can end a fence that is longer than any run of backticks in it.
        let longest_run = body.split(|each| each != '`').map(str::len).max().unwrap_or(0);
        let fence = "`".repeat(longest_run.max(2) + 1);
        let (open, language, body) =
            (if self.is_urgent { " open" } else { "" }, self.language, body.trim_end_matches('\n'));
        format!(
            "<details{open}><summary>{title}</summary>\n\n{fence}{language}\n{body}{more}\n{fence}\n\n</details>\n\n"
        )
    }
}

/// A user's text, which neither Markdown, HTML nor GitHub's mentions and links may act on.
fn code(text: &str) -> String {
    let mut escaped = String::from("<code>");
    for each in style::printable(&style::cut(text, NAME_BYTES)).chars() {
        match each {
            '/' | '.' | '-' | ',' | '=' | ':' => escaped.push(each),
            _ if each.is_ascii_punctuation() || each == '\n' => _ = write!(escaped, "&#{};", u32::from(each)),
            _ => escaped.push(each),
        }
    }
    escaped + "</code>"
}

//! The changed lines that `diff --git` could not judge.

use serde_json::{Value as Json, json};

use super::Report;
use super::markdown::{Comment, Fold};
use super::style::{self, NOTICE, Page, count};
use crate::commands::unreached::{Side, Unreached};
use crate::secrets::Secrets;

/// Further files are only counted in a terminal.
const MOST_FILES: usize = 20;

impl Unreached {
    fn places(&self) -> Vec<String> {
        let place = |(path, side, runs): (std::path::PathBuf, Side, Vec<std::ops::RangeInclusive<usize>>)| {
            let runs: Vec<_> = runs.into_iter().map(|run| run.into_inner()).collect();
            let text =
                |&(first, last)| if first == last { format!("{first}") } else { format!("{first}-{last}") };
            let runs: Vec<_> = runs.iter().map(text).collect();
            format!(
                "{}:{}{}",
                path.display(),
                runs.join(","),
                if side == Side::Old { " (removed)" } else { "" }
            )
        };
        self.files().map(place).collect()
    }
}

impl Report for Unreached {
    fn write(&self, page: &mut Page, _: &Secrets) {
        let places = self.places();
        if !places.is_empty() {
            page.styled(NOTICE, "Changed, but reached by no host, and so not compared:");
        }
        places
            .iter()
            .take(MOST_FILES)
            .for_each(|place| page.line(format_args!("  {}", style::printable(place))));
        if places.len() > MOST_FILES {
            page.line(format_args!("  and {}", count(places.len() - MOST_FILES, "more file")));
        }
    }

    fn json(&self, _: &Secrets) -> Json {
        let files = self.files().map(|(path, side, runs)| {
            let lines: Vec<_> = runs.into_iter().flatten().collect();
            json!({"file": path.to_string_lossy(), "lines": lines, "removed": side == Side::Old})
        });
        json!({"unreached": files.collect::<Vec<_>>()})
    }

    fn comment(&self, comment: &mut Comment, _: &Secrets) {
        let places = self.places();
        if !places.is_empty() {
            if self.has_several_scenarios {
                comment.start_scenario("(all)");
            }
            comment.row("Changed, but reached by no host", "", &places);
        }
        if places.len() > super::markdown::NAMES_A_CELL {
            let title = "changed, but reached by no host".into();
            comment.fold(Fold { title, language: "text", body: places.join("\n"), is_urgent: false });
        }
    }
}

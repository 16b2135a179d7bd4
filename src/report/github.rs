//! GitHub Actions' workflow commands, which put a message on a line of a pull request.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use crate::diagnostic::source::Span;

pub struct Annotation {
    /// "error" or "warning".
    pub level: &'static str,
    pub title: String,
    pub message: String,
    pub place: Option<Place>,
}

pub struct Place {
    pub file: PathBuf,
    pub line: usize,
    pub column: usize,
}

impl From<&Span> for Place {
    fn from(span: &Span) -> Self {
        Self { file: span.file().path().to_owned(), line: span.line(), column: span.column() }
    }
}

impl Annotation {
    /// GitHub finds a file only by its path from the root of the checkout, which is `workspace`.
    pub fn command(&self, workspace: Option<&Path>) -> String {
        let property = |text: &str| escape(text).replace(':', "%3A").replace(',', "%2C");
        let place = self.place.as_ref().map_or_else(String::new, |Place { file, line, column }| {
            let inside = workspace.and_then(|root| {
                Some(file.canonicalize().ok()?.strip_prefix(root.canonicalize().ok()?).ok()?.to_owned())
            });
            let file =
                inside.unwrap_or_else(|| file.components().filter(|it| *it != Component::CurDir).collect());
            format!("file={},line={line},col={column},", property(&file.to_string_lossy()))
        });
        format!("::{} {place}title={}::{}\n", self.level, property(&self.title), escape(&self.message))
    }
}

/// Counts a step's annotations, since GitHub drops those past its limit without a word.
#[derive(Default)]
pub struct Allowance(BTreeMap<&'static str, usize>);

impl Allowance {
    /// GitHub shows ten of each level. The last place is kept for the count of the rest.
    const SHOWN: usize = 9;

    pub fn admits(&mut self, annotation: &Annotation) -> bool {
        let count = self.0.entry(annotation.level).or_default();
        *count += 1;
        *count <= Self::SHOWN
    }

    pub fn totals(self) -> impl Iterator<Item = Annotation> {
        self.0.into_iter().filter(|(_, count)| *count > Self::SHOWN).map(|(level, count)| Annotation {
            level,
            title: format!("{count} {level}s in all"),
            message: format!("Only the first {} are annotated. The log has the rest.", Self::SHOWN),
            place: None,
        })
    }
}

/// The runner obeys a line of the log that starts with `::` or holds `##[`. A zero-width space stops that.
pub fn inert(text: &str) -> String {
    static COMMAND: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?mR)^(\s*:)(:)|(##)(\[)").expect("it is valid"));
    COMMAND.replace_all(text, "${1}${3}\u{200b}${2}${4}").into()
}

fn escape(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_line_of_a_file_reads_as_a_command() {
        let text = inert(" ::warning::x\n+a ##[error]b\r::stop-commands::c\nlisten ::1\n");
        assert_eq!(
            text.replace('\u{200b}', "_"),
            " :_:warning::x\n+a ##_[error]b\r:_:stop-commands::c\nlisten ::1\n"
        );
    }

    #[test]
    fn annotations_past_githubs_limit_are_counted() {
        let of = |level| Annotation { level, title: String::new(), message: String::new(), place: None };
        let mut allowance = Allowance::default();
        assert_eq!((0..30).filter(|_| allowance.admits(&of("error"))).count(), 9);
        assert!(allowance.admits(&of("warning")));
        assert_eq!(Vec::from_iter(allowance.totals().map(|it| it.title)), ["30 errors in all"]);
    }

    #[test]
    fn text_cannot_end_a_property_or_start_another_command() {
        let annotation = Annotation {
            level: "error",
            title: "a: b".into(),
            message: "100%\n::stop-commands::x".into(),
            place: Some(Place { file: "./a,b.j2".into(), line: 3, column: 1 }),
        };
        assert_eq!(
            annotation.command(None),
            "::error file=a%2Cb.j2,line=3,col=1,title=a%3A b::100%25%0A::stop-commands::x\n"
        );
    }
}

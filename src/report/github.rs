//! GitHub Actions' workflow commands, which put a message on a line of a pull request.

use std::path::{Component, Path, PathBuf};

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

fn escape(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

#[cfg(test)]
mod tests {
    use super::*;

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

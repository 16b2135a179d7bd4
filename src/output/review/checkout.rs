//! Takes the place of the project on this machine out of a text, so that it is the same in every clone.

use std::borrow::Cow;
use std::path::Path;

use memchr::memmem::Finder;

use crate::hostfs::store::Content;
use crate::input::files;
use crate::value::Result;
use crate::value::secret::Mark;

#[derive(Clone, Debug)]
pub struct Checkout {
    /// Absolute directories, the longest first, and what stands for each.
    places: Vec<(String, String)>,
    /// Of the same directories.
    finders: Vec<Finder<'static>>,
    home: Option<String>,
}

impl Checkout {
    /// `others` are further directories that input was read from, each with a name for it.
    pub fn new<'a>(playbook_dir: &'a Path, others: impl IntoIterator<Item = (&'a Path, &'a str)>) -> Self {
        let root = files::absolute(playbook_dir);
        let mut places = Vec::new();
        for (dir, name) in others.into_iter().chain([(playbook_dir, "")]) {
            let dir = files::absolute(dir);
            let shown = match root.strip_prefix(&dir) {
                _ if dir.parent().is_none() || !dir.is_absolute() => continue,
                Ok(below) => format!("«playbook_dir»{}", "/..".repeat(below.iter().count())),
                Err(_) if dir.starts_with(&root) => continue,
                Err(_) => format!("«{name}»"),
            };
            places.push((dir.to_string_lossy().into_owned(), shown));
        }
        Self::of(places)
    }

    fn of(mut places: Vec<(String, String)>) -> Self {
        places.sort_by_key(|(dir, _)| std::cmp::Reverse(dir.len()));
        let finders = places.iter().map(|(dir, _)| Finder::new(dir).into_owned()).collect();
        Self { places, finders, home: None }
    }

    pub fn with_home(self, home: Option<&str>) -> Self {
        Self {
            home: home.map(|it| it.trim_end_matches('/').to_owned()).filter(|it| it.starts_with('/')),
            ..self
        }
    }

    /// For what happens on this machine, where the user's home directory differs from clone to clone too.
    pub fn on_localhost(&self) -> Self {
        let mut places = self.places.clone();
        places.extend(self.home.clone().map(|home| (home, "«home»".into())));
        Self::of(places)
    }

    /// Whether `text` may name one of the directories.
    pub fn is_in(&self, text: &[u8]) -> bool {
        self.finders.iter().any(|it| it.find(text).is_some())
    }

    /// For a path in a host's directory, which `..` would lead out of.
    pub fn hide_in_path<'a>(&self, path: &'a str) -> Cow<'a, str> {
        let inside = |(dir, shown): &(String, String)| {
            let rest = path.strip_prefix(dir).filter(|rest| rest.is_empty() || rest.starts_with('/'))?;
            Some(format!("/{}{rest}", shown.replace("/..", "/«parent»")))
        };
        self.places.iter().find_map(inside).map_or(path.into(), Cow::from)
    }

    pub fn hide<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let mut text = Cow::from(text);
        for ((dir, shown), finder) in self.places.iter().zip(&self.finders) {
            if finder.find(text.as_bytes()).is_some() {
                text = replace_directory(&text, dir, shown).into();
            }
        }
        text
    }

    /// The secret mark stays on the parts that it was on.
    pub fn hide_in_file(&self, content: &Content) -> Result<Content> {
        let bytes = content.bytes()?;
        let Some(text) = str::from_utf8(&bytes).ok().filter(|_| self.is_in(&bytes)) else {
            return Ok(content.clone());
        };
        let (mut hidden, mut parts, mut done) = (String::new(), Vec::new(), 0);
        for part in content.mark().map_or(&[][..], Mark::parts) {
            hidden += &self.hide(&text[done..part.start]);
            let start = hidden.len();
            hidden += &self.hide(&text[part.clone()]);
            parts.push(start..hidden.len());
            done = part.end;
        }
        hidden += &self.hide(&text[done..]);
        let mark = content.mark().and_then(|mark| Mark::new(hidden.as_bytes(), parts, mark.secrecy()));
        Ok(Content::new(hidden.into_bytes()).with_mark(mark))
    }
}

/// Not where `dir` is the end of a longer path, or the start of a longer name.
fn replace_directory(text: &str, dir: &str, shown: &str) -> String {
    let is_in_name = |next: char| next.is_alphanumeric() || "._-".contains(next);
    // What precedes a deep one is an option or an escape, as in `-I/home/me/project`.
    let is_short = dir.matches('/').count() < 3;
    let (mut replaced, mut done) = (String::new(), 0);
    for (at, _) in text.match_indices(dir) {
        let before = &text[..at];
        let ends_longer_path = is_short && (before.ends_with(is_in_name) || before.ends_with("_dir»"));
        if !ends_longer_path && !text[at + dir.len()..].starts_with(is_in_name) {
            replaced.extend([&text[done..at], shown]);
            done = at + dir.len();
        }
    }
    replaced + &text[done..]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_directory_is_named_after_a_mark_or_an_escape_too() {
        let checkout = Checkout::new(Path::new("/home/me/site"), []);
        assert_eq!(
            checkout.hide("«else»/home/me/site/a\\n/home/me/site"),
            "«else»«playbook_dir»/a\\n«playbook_dir»"
        );
    }

    #[test]
    fn directories_of_the_project_are_named_and_lookalikes_are_not() {
        let others = [(Path::new("/src"), "project"), (Path::new("/inv"), "inventory_dir")];
        let checkout = Checkout::new(Path::new("/src/plays"), others);
        assert_eq!(
            checkout.hide("/src/plays/a '/src/roles/b' /inv /usr/src/c /srcs /src/plays2"),
            "«playbook_dir»/a '«playbook_dir»/../roles/b' «inventory_dir» /usr/src/c /srcs «playbook_dir»/../plays2"
        );
    }
}

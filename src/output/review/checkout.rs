//! Takes the place of the project on this machine out of a text, so that it is the same in every clone.

use std::borrow::Cow;
use std::path::Path;

use crate::hostfs::store::Content;
use crate::input::files;
use crate::value::Result;
use crate::value::secret::Mark;

pub struct Checkout {
    /// Absolute directories, the longest first, and what stands for each.
    places: Vec<(String, String)>,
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
        places.sort_by_key(|(dir, _)| std::cmp::Reverse(dir.len()));
        Self { places }
    }

    pub fn hide<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let mut text = Cow::from(text);
        for (dir, shown) in &self.places {
            if text.contains(dir) {
                text = replace_directory(&text, dir, shown).into();
            }
        }
        text
    }

    /// The secret mark stays on the parts that it was on.
    pub fn hide_in_file(&self, content: &Content) -> Result<Content> {
        let bytes = content.bytes()?;
        let holds_place = |text: &&str| self.places.iter().any(|(dir, _)| text.contains(dir));
        let Some(text) = str::from_utf8(&bytes).ok().filter(holds_place) else { return Ok(content.clone()) };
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
    let is_in_name = |next: char| next.is_alphanumeric() || "._-»".contains(next);
    let (mut replaced, mut done) = (String::new(), 0);
    for (at, _) in text.match_indices(dir) {
        if !text[..at].ends_with(is_in_name) && !text[at + dir.len()..].starts_with(is_in_name) {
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
    fn directories_of_the_project_are_named_and_lookalikes_are_not() {
        let others = [(Path::new("/src"), "project"), (Path::new("/inv"), "inventory_dir")];
        let checkout = Checkout::new(Path::new("/src/plays"), others);
        assert_eq!(
            checkout.hide("/src/plays/a '/src/roles/b' /inv /usr/src/c /srcs /src/plays2"),
            "«playbook_dir»/a '«playbook_dir»/../roles/b' «inventory_dir» /usr/src/c /srcs «playbook_dir»/../plays2"
        );
    }
}

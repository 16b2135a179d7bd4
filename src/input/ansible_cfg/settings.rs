//! Finds a setting in the environment or in `ansible.cfg`, and gives it its type.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::file::{self, Setting, fault};
use crate::data::keyvalue::unquote;
use crate::diagnostic::source::SourceFile;
use crate::input::decode;
use crate::input::files;
use crate::value::{Error, Result, boolean_word};

/// The end of an `ANSIBLE_*` name, and a `section.key`. Either may be empty.
pub type Names<'a> = (&'a str, &'a str);

#[derive(Clone, Debug, Default)]
pub struct Settings {
    environment: BTreeMap<String, String>,
    in_file: BTreeMap<String, Setting>,
    /// The file's directory, where its relative paths start.
    base: PathBuf,
}

impl Settings {
    pub fn new(environment: &BTreeMap<String, String>) -> Self {
        Self { environment: environment.clone(), ..Self::default() }
    }

    pub fn read(&mut self, path: &Path) -> Result<()> {
        self.in_file = file::parse(&SourceFile::new(path, decode::text(path, &files::read(path)?)?))?;
        self.base = path.parent().unwrap_or(path).into();
        Ok(())
    }

    /// The setting, and where a relative path in it starts.
    fn find(&self, (variable, key): Names) -> Option<(Setting, &Path)> {
        let variable = format!("ANSIBLE_{variable}");
        if let Some(text) = self.environment.get(&variable) {
            let span = SourceFile::new("<environment>", format!("{variable}={text}")).whole();
            return Some((Setting { text: text.clone(), span }, Path::new("")));
        }
        let inherited = || self.in_file.get(&format!("DEFAULT.{}", key.split_once('.')?.1));
        Some((self.in_file.get(key).or_else(inherited)?.clone(), &self.base))
    }

    pub fn text(&self, names: Names) -> Option<String> {
        self.find(names).map(|(setting, _)| unquote(&setting.text).into())
    }

    pub fn flag(&self, names: Names, default: bool) -> bool {
        self.find(names).map_or(default, |(setting, _)| boolean_word(&setting.text) == Some(true))
    }

    pub fn integer(&self, names: Names) -> Result<Option<i64>> {
        let parse = |(setting, _): (Setting, _)| {
            let wrong = |_| fault(&format!("{} must be an integer", names.1), &setting.span);
            unquote(&setting.text).trim().parse().map_err(wrong)
        };
        self.find(names).map(parse).transpose()
    }

    pub fn list(&self, names: Names) -> Option<Vec<String>> {
        let (setting, _) = self.find(names)?;
        Some(
            setting
                .text
                .split(',')
                .map(|it| unquote(it.trim()).to_owned())
                .filter(|it| !it.is_empty())
                .collect(),
        )
    }

    /// The first choice is the default.
    pub fn choice<T: Copy>(&self, names: Names, choices: &[(&str, T)]) -> Result<T> {
        let Some((setting, _)) = self.find(names) else { return Ok(choices[0].1) };
        let chosen = choices.iter().find(|(name, _)| *name == unquote(&setting.text));
        chosen.map(|(_, value)| *value).ok_or_else(|| {
            let allowed: Vec<_> = choices.iter().map(|(name, _)| *name).collect();
            fault(&format!("{} must be one of {}", names.1, allowed.join(", ")), &setting.span)
        })
    }

    pub fn paths(&self, names: Names, separators: &[char]) -> Option<Vec<PathBuf>> {
        let (setting, base) = self.find(names)?;
        let parts = setting.text.split(separators).map(str::trim).filter(|part| !part.is_empty());
        Some(parts.map(|part| base.join(self.expand(part))).collect())
    }

    /// Refuses a setting that we cannot honour, unless all that it lists is `harmless`.
    pub fn refuse_unless(&self, names: Names, harmless: impl Fn(&[String]) -> bool) -> Result<()> {
        match self.find(names) {
            Some((setting, _)) if !harmless(&self.list(names).unwrap_or_default()) => {
                Err(Error::unsupported(format_args!("this value of the setting {}", names.1))
                    .at(&setting.span))
            }
            _ => Ok(()),
        }
    }

    /// Fills in `~`, `$NAME`, `${NAME}` and `{{CWD}}`.
    pub fn expand(&self, path: &str) -> PathBuf {
        let mut parts = path.split('$');
        let mut text = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            let bare = part.split_at(
                part.find(|it: char| !it.is_ascii_alphanumeric() && it != '_').unwrap_or(part.len()),
            );
            let (name, rest) = part.strip_prefix('{').and_then(|it| it.split_once('}')).unwrap_or(bare);
            text.extend(self.environment.get(name).map_or(["$", part], |value| [value, rest]));
        }
        let path = Path::new(&text);
        match (path.strip_prefix("~"), self.environment.get("HOME"), path.strip_prefix("{{CWD}}")) {
            (Ok(rest), Some(home), _) => Path::new(home).join(rest),
            (_, _, Ok(rest)) => files::absolute(rest),
            _ => path.into(),
        }
    }
}

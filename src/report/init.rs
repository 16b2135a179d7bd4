//! What `init` wrote.

use std::path::{Path, PathBuf};

use serde_json::{Value as Json, json};

use super::Report;
use super::style::Page;
use crate::secrets::Secrets;

pub struct Created<'a> {
    pub dir: &'a Path,
    pub paths: Vec<PathBuf>,
}

impl Report for Created<'_> {
    fn write(&self, page: &mut Page, _: &Secrets) {
        self.paths.iter().for_each(|path| page.line(format_args!("Created {}", path.display())));
        page.line(format_args!("Next, run `noderender check` in {}", self.dir.display()));
    }

    fn json(&self, _: &Secrets) -> Json {
        json!({"created": self.paths.iter().map(|path| path.display().to_string()).collect::<Vec<_>>()})
    }
}

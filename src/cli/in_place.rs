//! `collection`, and the hidden command that the collection's action plugin runs.

use std::path::Path;

use serde_json::json;

use super::console::Console;
use super::{Outcome, Status, usage};
use crate::commands::in_place::{self, Ansible};
use crate::output;
use crate::report::{self, style::Page};

pub fn collection(dir: &Path, console: &mut Console) -> Outcome {
    console.text("text", &format!("{}\n", output::collection::write(dir)?.display()));
    Ok(Status::Done)
}

pub fn serve(version: &str) -> Outcome {
    if version != env!("CARGO_PKG_VERSION") {
        return Err(usage("the collection is of another version", "run `noderender collection DIR`"));
    }
    let plan = in_place::plan(Ansible::receive()?)?;
    let shown = |warning| {
        let mut page = Page::new(false);
        report::diagnostic::write(&mut page, warning, plan.loader.secrets());
        page.into_text()
    };
    let warnings: Vec<_> = plan.loader.take_warnings().iter().map(shown).collect();
    Ansible::send(&json!({"plan": {"tasks": plan.tasks, "warnings": warnings}}))?;
    Ok(Status::Done)
}

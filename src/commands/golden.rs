//! Writes the first golden trees of a project.

use std::sync::Arc;

use super::render;
use crate::output::Snapshot;
use crate::project::Run;
use crate::project::settings::Settings;
use crate::value::Result;

pub fn write_first(trees: &[(Settings, Arc<Run>)]) -> Result<Vec<Snapshot>> {
    let write = |(settings, run): &(Settings, Arc<Run>)| {
        let mut fresh = render::snapshot(run, true)?;
        fresh.make_portable(&render::checkout(run), None)?;
        settings
            .golden
            .iter()
            .try_for_each(|dir| render::write(&fresh, dir, &settings.options, run).map(drop))?;
        Ok(fresh)
    };
    trees.iter().map(write).collect()
}

//! One observed render.

use std::num::NonZeroUsize;
use std::sync::Arc;

use crate::jinja::observer::{Observations, Observer};
use crate::project::{Failure, Options, Project, Run, parallel};

pub struct Rendering {
    pub project: Project,
    pub run: Run,
    pub seen: Observations,
}

impl Rendering {
    /// Its hosts go on after faults, which are among what is seen.
    pub fn of(options: &Options) -> Result<Self, Failure> {
        Self::with(options, true, Project::load)
    }

    pub fn with(
        options: &Options,
        goes_on: bool,
        load: impl FnOnce(&Options) -> Result<Project, Failure>,
    ) -> Result<Self, Failure> {
        let observer = Arc::new(Observer { goes_on, ..Observer::default() });
        let project = load(&Options {
            trace: true,
            allow_unknown: true,
            observer: Some(observer.clone()),
            ..options.clone()
        })?;
        let run = project.render()?;
        let seen = std::mem::take(&mut *observer.seen.lock());
        Ok(Self { project, run, seen })
    }
}

/// In the order of `items`. Each gets options for a render on one thread.
pub fn side_by_side<I: Sync, T: Send>(
    items: &[I],
    options: &Options,
    work: impl Fn(&I, &Options) -> T + Sync,
) -> Vec<T> {
    let alone = Options { jobs: Some(NonZeroUsize::MIN), progress: None, ..options.clone() };
    parallel::map(items, options.jobs, |item| work(item, &alone))
}

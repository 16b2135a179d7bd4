//! The settings of Ansible's fact cache.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::settings::Settings;
use crate::diagnostic::{Code, Diagnostic};
use crate::value::Result;

/// A cache with one file for each host.
#[derive(Clone, Debug)]
pub struct FactCache {
    pub dir: PathBuf,
    /// What stands before the host's name in a file's.
    pub prefix: String,
    /// `None` if facts never expire.
    lifetime: Option<Duration>,
}

impl FactCache {
    /// A cache that we cannot read adds to `warnings`.
    pub(super) fn from_settings(settings: &Settings, warnings: &mut Vec<Diagnostic>) -> Result<Option<Self>> {
        let plugin = settings.text(("CACHE_PLUGIN", "defaults.fact_caching")).unwrap_or_default();
        match plugin.rsplit('.').next() {
            Some("jsonfile" | "yaml") => {}
            Some("" | "memory") => return Ok(None),
            _ => {
                let warning =
                    Diagnostic::warning(Code::Config, format!("the fact cache `{plugin}` is not read"));
                warnings.push(warning.help("only `jsonfile` and `yaml` are; give the facts with --facts"));
                return Ok(None);
            }
        }
        let dirs = settings.paths(("CACHE_PLUGIN_CONNECTION", "defaults.fact_caching_connection"), &[]);
        let seconds =
            settings.integer(("CACHE_PLUGIN_TIMEOUT", "defaults.fact_caching_timeout"))?.unwrap_or(86_400);
        Ok(dirs.and_then(|mut dirs| dirs.pop()).map(|dir| Self {
            dir,
            prefix: settings
                .text(("CACHE_PLUGIN_PREFIX", "defaults.fact_caching_prefix"))
                .unwrap_or_default(),
            lifetime: (seconds != 0).then(|| Duration::from_secs(seconds.max(0).cast_unsigned())),
        }))
    }

    pub fn has_expired(&self, file: &Path) -> bool {
        let age = file.metadata().and_then(|it| it.modified()).ok().and_then(|at| at.elapsed().ok());
        age.zip(self.lifetime).is_some_and(|(age, lifetime)| age > lifetime)
    }
}

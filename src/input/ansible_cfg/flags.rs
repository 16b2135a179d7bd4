//! The options of `ansible-playbook` that stand for a setting of `ansible.cfg`.

use std::path::PathBuf;

use super::Config;
use crate::input::files;

/// Each beats the setting. No host is reached, so they matter only as the variables that a task sees.
#[derive(Clone, Debug, Default)]
pub struct Flags {
    pub user: Option<String>,
    pub connection: Option<String>,
    pub private_key: Option<PathBuf>,
    pub timeout: Option<u32>,
    pub becomes: bool,
    pub become_user: Option<String>,
    pub forks: Option<u32>,
    pub verbosity: Option<u8>,
    pub diff: bool,
}

impl Config {
    pub fn apply(&mut self, flags: &Flags) {
        let Flags { user, connection, private_key, timeout, becomes, become_user, forks, verbosity, diff } =
            flags.clone();
        self.remote_user = user.or(self.remote_user.take());
        self.transport = connection.unwrap_or(std::mem::take(&mut self.transport));
        self.private_key_file =
            private_key.map(|path| files::absolute(&path)).or(self.private_key_file.take());
        self.timeout = timeout.map_or(self.timeout, i64::from);
        self.becomes |= becomes;
        self.become_user = become_user.or(self.become_user.take());
        self.forks = forks.map_or(self.forks, i64::from);
        self.verbosity = verbosity.map_or(self.verbosity, i64::from);
        self.diff |= diff;
    }
}

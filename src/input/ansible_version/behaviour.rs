//! Every difference between releases, by name. No other code compares version numbers.

use super::AnsibleVersion;

/// Something that only some releases do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Behaviour {
    /// A condition need not give a boolean, and an empty one is true.
    TruthyConditions,
}

impl Behaviour {
    fn holds_in(self, minor: u8) -> bool {
        match self {
            Self::TruthyConditions => minor <= 18,
        }
    }
}

/// The behaviours that are in force for one run.
#[derive(Clone, Copy, Debug, Default)]
pub struct Behaviours {
    pub version: AnsibleVersion,
}

impl Behaviours {
    pub fn has(self, behaviour: Behaviour) -> bool {
        behaviour.holds_in(self.version.minor)
    }
}

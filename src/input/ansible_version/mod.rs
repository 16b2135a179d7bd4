//! The release of ansible-core that a render imitates, and what sets it apart from the others.

mod behaviour;

use std::fmt;
use std::str::FromStr;

use serde::de::{self, Deserialize, Deserializer};

pub use behaviour::{Behaviour, Behaviours};

/// Each minor release, with the revision of it that was read and recorded.
const RELEASES: [(u8, u8); 9] =
    [(14, 18), (15, 13), (16, 20), (17, 14), (18, 19), (19, 15), (20, 10), (21, 6), (22, 0)];

/// A release of ansible-core, from 2.14 to 2.22. It is parsed from text such as `"2.18"`. The default is 2.19.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AnsibleVersion {
    minor: u8,
    revision: u8,
}

impl AnsibleVersion {
    fn with_minor(minor: u8) -> Option<Self> {
        RELEASES.iter().find(|release| release.0 == minor).map(|&(minor, revision)| Self { minor, revision })
    }

    /// As the `ansible_version` variable gives them.
    pub(crate) fn numbers(self) -> [u8; 3] {
        [2, self.minor, self.revision]
    }
}

impl Default for AnsibleVersion {
    fn default() -> Self {
        Self::with_minor(19).expect("the default is a known release")
    }
}

impl FromStr for AnsibleVersion {
    type Err = String;

    /// `X.Y.Z` is accepted too, since that is what `ansible --version` prints.
    fn from_str(text: &str) -> Result<Self, String> {
        let numbers: Result<Vec<u8>, _> = text.split('.').map(str::parse).collect();
        let version = match numbers.as_deref() {
            Ok(&[2, minor]) => Self::with_minor(minor),
            Ok(&[2, minor, revision]) => Self::with_minor(minor).map(|known| Self { revision, ..known }),
            _ => None,
        };
        let ((oldest, _), (newest, _)) = (RELEASES[0], RELEASES[RELEASES.len() - 1]);
        version.ok_or_else(|| {
            format!("expected a version of ansible-core from 2.{oldest} to 2.{newest}, as `ansible --version` shows it")
        })
    }
}

impl fmt::Display for AnsibleVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "2.{}", self.minor)
    }
}

/// Read as text, so that an unquoted `2.20` is not the number 2.2.
impl<'de> Deserialize<'de> for AnsibleVersion {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Text;
        impl de::Visitor<'_> for Text {
            type Value = AnsibleVersion;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a version such as 2.18")
            }

            fn visit_str<E: de::Error>(self, text: &str) -> Result<AnsibleVersion, E> {
                text.parse().map_err(E::custom)
            }
        }
        deserializer.deserialize_str(Text)
    }
}

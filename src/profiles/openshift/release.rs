//! OpenShift's releases, and the one in which each behaviour of the installer began.

use crate::diagnostic::Code;
use crate::profiles::reader::{Parsed, Reader, text};
use crate::value::Value;

/// The `x` of 3.x. It stands for the last tag of openshift-ansible in that series.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Release(u8);

impl Release {
    pub const DEFAULT: Self = Self(11);

    pub fn parse(value: &Value) -> Parsed<Self> {
        let text = text(value)?;
        if matches!(value, Value::Float(_)) && &*text == "3.1" {
            return Err("is the number 3.1, which is how an unquoted 3.10 is read; write `v3.10`".into());
        }
        let mut parts =
            text.trim().trim_start_matches(['v', '-']).split(['.', '-', '*']).map(|part| part.parse().ok());
        match (parts.next().flatten(), parts.next().flatten()) {
            (Some(3), Some(minor @ 2..=11)) | (Some(1), Some(minor @ 2..=5)) => Ok(Self(minor)),
            _ => Err(format!("must be a release from 3.2 to 3.11, or Origin's 1.2 to 1.5, not {text:?}")),
        }
    }

    /// Whether this is 3.`minor` or later.
    pub fn since(self, minor: u8) -> bool {
        self.0 >= minor
    }

    /// Masters are static pods and nodes bootstrap themselves, which changed most files.
    pub fn has_static_pods(self) -> bool {
        self.since(10)
    }

    /// NO_PROXY covers the names of services, under `.svc`.
    pub fn names_services(self) -> bool {
        self.since(6)
    }

    /// Whether the installer reads `variable`, which came in 3.`minor`. If not, setting it draws a warning.
    pub fn reads(self, reader: &Reader, variable: &'static str, minor: u8) -> bool {
        if let Some(ignored) = (!self.since(minor)).then(|| reader.raw(variable)).flatten() {
            reader.report(ignored.warning(Code::IgnoredSetting, format!("is not read before 3.{minor}")));
        }
        self.since(minor)
    }

    /// The default cluster network, and the host bits of each node's part of it.
    pub fn cluster_network(self) -> (&'static str, u32) {
        if self.since(4) { ("10.128.0.0/14", 9) } else { ("10.1.0.0/16", 8) }
    }
}

impl std::fmt::Display for Release {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "3.{}", self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tags_numbers_and_origins_names_are_read() {
        for (written, minor) in
            [("v3.2", 2), ("3.10", 10), ("v3.6.173.0.5", 6), ("1.5.1", 5), ("3.9.0-rc.0", 9)]
        {
            assert_eq!(Release::parse(&written.into()), Ok(Release(minor)), "{written}");
        }
        assert_eq!(Release::parse(&3.11.into()), Ok(Release(11)));
    }

    #[test]
    fn other_releases_are_refused() {
        for written in ["3.1", "3.12", "4.2", "1.6", "3", "latest"] {
            assert!(Release::parse(&written.into()).is_err(), "{written}");
        }
        assert!(Release::parse(&3.1.into()).unwrap_err().contains("v3.10"));
    }
}

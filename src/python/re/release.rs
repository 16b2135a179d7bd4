//! How the `re` of a host's older Python differs. Templates are not affected, since they run on the controller.

/// The first release with each set of rules.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Release {
    V2_7,
    V3_6,
    V3_7,
    /// For a pattern that its host's Python has already accepted, whichever that was.
    Accepted,
    #[default]
    V3_11,
}

impl Release {
    /// From text such as `3.10.12`.
    pub fn of_version(version: &str) -> Option<Self> {
        let mut numbers = version.split('.').map(|number| number.parse::<u32>().ok());
        Some(match (numbers.next()??, numbers.next()??) {
            (..=2, _) => Self::V2_7,
            (3, ..=6) => Self::V3_6,
            (3, ..=10) => Self::V3_7,
            _ => Self::V3_11,
        })
    }

    pub fn accepted() -> Self {
        Self::Accepted
    }

    /// `(?i)` may stand anywhere, and holds for the whole pattern.
    pub(super) fn allows_late_flags(self) -> bool {
        self < Self::V3_11
    }

    /// `a++` and `(?>a)`.
    pub(super) fn has_atomic_matching(self) -> bool {
        self > Self::V3_7
    }

    /// `sub` leaves an empty match alone if it touches the match before, and never tries again where one was.
    pub(super) fn passes_over_empty_matches(self) -> bool {
        self < Self::V3_7
    }

    /// `\d` in a replacement stays as it is.
    pub(super) fn keeps_unknown_replacement_escapes(self) -> bool {
        self < Self::V3_7
    }

    /// `\w` knows only ASCII, `\e` is `e`, there is no `(?i:a)`, and a replacement cannot name a group that took no part.
    pub(super) fn is_python_2(self) -> bool {
        self == Self::V2_7
    }
}

#[cfg(test)]
mod tests {
    use super::super::{Flags, Regex};
    use super::*;

    /// The results are those of `re.sub` in each Python, and `!` stands for an error.
    #[test]
    fn each_python_has_its_own_rules() {
        for (pattern, replacement, text, results) in [
            ("^(?i)port", "x", "Port", ["x", "x", "!"]),
            ("a(?i)", "x", "A", ["x", "x", "!"]),
            (".*", "x", "ab", ["x", "x", "xx"]),
            ("|a", "-", "ab", ["-a-b-", "-a-b-", "---b-"]),
            ("x*", "-", "axb", ["-a-b-", "-a-b-", "-a--b-"]),
            ("a++", "x", "aa", ["!", "!", "x"]),
            ("(?>a)", "x", "a", ["!", "!", "x"]),
            ("(?i:a)", "x", "A", ["!", "x", "x"]),
            (r"\e", "x", "e", ["x", "!", "!"]),
            ("a", r"\d", "a", [r"\d", r"\d", "!"]),
            ("(a)|b", r"[\1]", "b", ["!", "[]", "[]"]),
            (r"\w", "x", "é", ["é", "x", "x"]),
        ] {
            for (version, expected) in ["2.7.18", "3.6.15", "3.11.7"].into_iter().zip(results) {
                let flags = Flags { python: Release::of_version(version).unwrap(), ..Flags::default() };
                let found = Regex::compile(pattern, flags).and_then(|it| it.sub(replacement, text, 0));
                assert_eq!(found.map_or("!".into(), |it| it.0), expected, "{pattern} in {version}");
            }
        }
    }
}

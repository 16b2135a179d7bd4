//! The systems that people name in images, in Galaxy's platforms and in the names of hosts and groups.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use crate::profiles::assumed::PRESETS;

/// The words for a system, and the start of its presets' names. Each longer word comes before its own start.
const WORDS: &[(&str, &str)] = &[
    ("ubuntu", "ubuntu"),
    ("debian", "debian"),
    ("rockylinux|rocky", "rocky"),
    ("almalinux|alma", "almalinux"),
    ("centos-?stream", "centos-stream"),
    ("centos", "centos"),
    ("redhat|rhel|ubi", "rhel"),
    ("el", "el"),
    ("fedora", "fedora"),
    ("alpine", "alpine"),
    ("archlinux", "archlinux"),
    ("amazon ?linux|amazon|amzn", "amazon"),
    ("opensuse|suse|sles", "suse"),
    ("oraclelinux", "oracle"),
    ("freebsd|openbsd|netbsd", "bsd"),
    ("windows|win", "windows"),
    ("macosx|macos|darwin|osx", "macos"),
    ("openwrt", "openwrt"),
    ("aix", "aix"),
    ("solaris|smartos|illumos", "solaris"),
    ("zos|ibmi", "ibm"),
    ("gentoo", "gentoo"),
    ("raspbian", "raspbian"),
];
const CODE_NAMES: &[(&str, &str, &str)] = &[
    ("wheezy", "debian", "7"),
    ("jessie", "debian", "8"),
    ("stretch", "debian", "9"),
    ("buster", "debian", "10"),
    ("bullseye", "debian", "11"),
    ("bookworm", "debian", "12"),
    ("trixie", "debian", "13"),
    ("trusty", "ubuntu", "1404"),
    ("xenial", "ubuntu", "1604"),
    ("bionic", "ubuntu", "1804"),
    ("focal", "ubuntu", "2004"),
    ("jammy", "ubuntu", "2204"),
    ("noble", "ubuntu", "2404"),
    ("resolute", "ubuntu", "2604"),
];
/// The release to take where none is named. Any other system has one preset at most.
const USUAL: [&str; 5] = ["debian-12", "ubuntu-24.04", "rocky-9", "rhel-9", "almalinux-9"];

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct NamedSystem {
    pub distribution: &'static str,
    /// Without dots where it is Ubuntu's.
    pub release: Option<String>,
}

impl NamedSystem {
    /// The system of an image or a platform: the last that has a release, since an author's name comes first.
    pub fn find_in(text: &str) -> Option<Self> {
        Self::all_in(text).map(|(system, _)| system).max_by_key(|system| system.release.is_some())
    }

    /// Each with its place in `text`.
    pub fn all_in(text: &str) -> impl Iterator<Item = (Self, Range<usize>)> {
        static NAME: LazyLock<Regex> = LazyLock::new(|| {
            let words = WORDS.iter().map(|it| it.0).chain(CODE_NAMES.iter().map(|it| it.0));
            let groups: Vec<_> = words.map(|word| format!("({word})")).collect();
            let release = r"[-_: ]?(?:v|stream)?(?<release>[0-9]+(?:\.[0-9]+)*)";
            Regex::new(&format!("(?i-u)(?:{})(?:{release})?", groups.join("|"))).expect("it is valid")
        });
        NAME.captures_iter(text).filter_map(move |found| {
            let (whole, release) = (found.get(0)?.range(), found.name("release"));
            let is_letter = |it: char| it.is_ascii_alphabetic();
            if text[..whole.start].ends_with(is_letter)
                || release.is_none() && text[whole.end..].starts_with(is_letter)
            {
                return None;
            }
            let index = found.iter().skip(1).position(|group| group.is_some())?;
            let (distribution, release) = match WORDS.get(index) {
                Some((_, "ubuntu")) => ("ubuntu", release.map(|it| it.as_str().split('.').take(2).collect())),
                Some((_, name)) => (*name, release.map(|it| it.as_str().to_owned())),
                None => CODE_NAMES.get(index - WORDS.len()).map(|it| (it.1, Some(it.2.to_owned())))?,
            };
            Some((Self { distribution, release }, whole))
        })
    }

    /// `None` if no preset is of this system and release.
    pub fn preset(&self) -> Option<&'static str> {
        let distribution = match (self.distribution, self.release.as_deref()) {
            ("el", Some("7")) => "centos",
            ("el", _) => "rocky",
            ("centos", None) => return None,
            (name, _) => name,
        };
        let is_of_it = |preset: &&str| preset.split('-').next() == Some(distribution);
        let Some(release) = &self.release else {
            return USUAL.into_iter().chain(PRESETS.iter().copied()).find(is_of_it);
        };
        let is_release = |preset: &&str| match preset.split_once('-') {
            Some(("ubuntu", own)) => [own.replace('.', ""), own.replace(".04", "")].contains(release),
            Some((_, own)) => release == own || release.starts_with(&format!("{own}.")),
            None => true,
        };
        PRESETS.iter().copied().filter(is_of_it).find(is_release)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_system_and_release_with_a_preset_get_one() {
        for (text, preset) in [
            ("someone/docker-ubuntu2204-ansible:latest", Some("ubuntu-22.04")),
            ("ubuntu:24.04", Some("ubuntu-24.04")),
            ("debian:bookworm-slim", Some("debian-12")),
            ("redhat/ubi9-minimal", Some("rhel-9")),
            ("rockylinux:8.9", Some("rocky-8")),
            ("EL 9", Some("rocky-9")),
            ("Debian all", Some("debian-12")),
            ("ubuntu:14.04", None),
            ("quay.io/centos/centos:stream9", None),
            ("test-aix72-1", None),
            ("rubinius", None),
        ] {
            assert_eq!(NamedSystem::find_in(text).and_then(|it| it.preset()), preset, "{text}");
        }
    }
}

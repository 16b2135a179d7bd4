//! Which release of Ansible a project is run with.

use std::process::{Command, Stdio};
use std::sync::LazyLock;

use regex::Regex;

use super::survey::Survey;
use crate::input::ansible_version::AnsibleVersion;

/// The last with the older templating, and the last with `include`.
const OLDER: [&str; 2] = ["2.18", "2.14"];
const OLDEST_MINOR: u32 = 14;
/// The package `ansible` 7 brings ansible-core 2.14, and each later one the next.
const PACKAGE_TO_MINOR: u32 = 7;

/// The releases to try, the likeliest first, and where that one comes from.
pub fn candidates(survey: &Survey) -> (Vec<AnsibleVersion>, String) {
    if let Some((version, file)) = pinned(survey) {
        return (vec![version], format!("from {file}"));
    }
    let (first, reason) = match installed() {
        Some(version) => (version, "the one that is installed"),
        None => (AnsibleVersion::default(), "a guess, as no supported Ansible is installed"),
    };
    let older = OLDER
        .iter()
        .filter_map(|it| it.parse::<AnsibleVersion>().ok())
        .filter(|it| it.numbers() < first.numbers());
    (std::iter::once(first).chain(older).collect(), reason.into())
}

fn pinned(survey: &Survey) -> Option<(AnsibleVersion, String)> {
    static PIN: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?m)^[\s"']*ansible([-_]core)?["'=\s]*[=~]=\s*(\d+)\.(\d+)"#).expect("it is valid")
    });
    let mut lists: Vec<_> = survey.loose_files().map(|path| survey.within(path)).collect();
    lists.retain(|path| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let is_list = name.contains("requirements") && name.ends_with(".txt")
            || name == "pyproject.toml"
            || name == "Pipfile";
        is_list && path.iter().count() <= 2
    });
    lists.sort_by_key(|path| path.as_os_str().len());
    lists.into_iter().find_map(|path| {
        let text = std::fs::read_to_string(survey.root.join(path)).ok()?;
        let found = PIN.captures_iter(&text).min_by_key(|found| found.get(1).is_none())?;
        let minor = match found[2].parse::<u32>().ok()? {
            2 => found[3].parse().ok()?,
            package => package.checked_add(PACKAGE_TO_MINOR)?,
        };
        Some((format!("2.{}", minor.max(OLDEST_MINOR)).parse().ok()?, path.display().to_string()))
    })
}

fn installed() -> Option<AnsibleVersion> {
    // Away from the project, so that none of its settings or plugins are loaded.
    let asked = Command::new("ansible-playbook")
        .arg("--version")
        .current_dir("/")
        .stdin(Stdio::null())
        .output()
        .ok()?;
    let text = String::from_utf8_lossy(&asked.stdout);
    let number = text.split([' ', ']', '\n']).find(|word| word.starts_with("2."))?;
    number.split('.').take(2).collect::<Vec<_>>().join(".").parse().ok()
}

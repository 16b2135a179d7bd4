//! Files that their program passes over or refuses on this host, because of their name or the system.

use super::{Fault, Rule};
use crate::hostfs::system::System;

/// Directories whose reader takes only some endings.
const ENDINGS: [(&str, &str, &[&str]); 10] = [
    ("/etc/apt/sources.list.d", "apt", &[".list", ".sources"]),
    ("/etc/yum.repos.d", "dnf", &[".repo"]),
    ("/etc/sysctl.d", "sysctl", &[".conf"]),
    ("/etc/modprobe.d", "modprobe", &[".conf"]),
    ("/etc/modules-load.d", "systemd", &[".conf"]),
    ("/etc/tmpfiles.d", "systemd", &[".conf"]),
    ("/etc/security/limits.d", "pam_limits", &[".conf"]),
    ("/etc/udev/rules.d", "udev", &[".rules"]),
    ("/etc/ld.so.conf.d", "ldconfig", &[".conf"]),
    ("/etc/ssh/sshd_config.d", "sshd", &[".conf"]),
];
const CRON: [&str; 5] =
    ["/etc/cron.d", "/etc/cron.hourly", "/etc/cron.daily", "/etc/cron.weekly", "/etc/cron.monthly"];
/// A file that is put aside on purpose.
const ASIDE: [&str; 10] =
    ["bak", "backup", "disabled", "dist", "example", "new", "old", "orig", "save", "tmp"];

/// `text` is asked for only where it matters.
pub fn check(path: &str, system: Option<&System>, text: impl FnOnce() -> Option<String>) -> Option<Fault> {
    let (dir, name) = path.rsplit_once('/')?;
    if name.starts_with('.')
        || name.starts_with("README")
        || name.rsplit_once('.').is_some_and(|(_, it)| ASIDE.contains(&it))
    {
        return None;
    }
    let release = |key: &str| {
        let line =
            system?.image.os_release.lines().find_map(|line| line.strip_prefix(key)?.strip_prefix('='))?;
        Some(line.trim_matches('"'))
    };
    let is_like =
        |id| ["ID", "ID_LIKE"].into_iter().filter_map(release).any(|it| it.split(' ').any(|it| it == id));
    let ignored = |message: String, help: String| Some(Fault::of_file(Rule::IgnoredFile, message, help));
    if dir == "/etc/sudoers.d" && (name.contains('.') || name.ends_with('~')) {
        return ignored(
            "sudo passes over a file whose name holds a dot or ends in `~`".into(),
            "add `| replace('.', '_')` to the name".into(),
        );
    }
    if CRON.contains(&dir) && is_like("debian") {
        if !name.chars().all(|it| it.is_ascii_alphanumeric() || "_-".contains(it)) {
            let message =
                "Debian's cron passes over a file whose name holds more than letters, digits, `_` and `-`";
            return ignored(message.into(), "leave dots and extensions out of the name".into());
        }
        let is_cut = dir == "/etc/cron.d"
            && text()?.rsplit('\n').next().is_some_and(|it| !it.trim().is_empty() && !it.starts_with('#'));
        return ignored(
            "Debian's cron passes over a file that does not end in a newline".into(),
            "end it with one".into(),
        )
        .filter(|_| is_cut);
    }
    let (_, reader, endings) = ENDINGS.iter().find(|(known, ..)| *known == dir)?;
    if !endings.iter().any(|ending| name.ends_with(ending)) {
        return ignored(
            format!("{reader} passes over a file of this name"),
            format!("end the name in {}", endings.join(" or ")),
        );
    }
    if dir != "/etc/yum.repos.d" || !is_like("rhel") || release("VERSION_ID")?.split('.').next() != Some("7")
    {
        return None;
    }
    let at = text()?.lines().position(|line| line.replace([' ', '\t'], "") == "proxy=")?;
    let help = "leave the line out when there is no proxy, or write `proxy=_none_`";
    Some(Fault::new(
        Rule::IgnoredFile,
        at + 1,
        "yum of release 7 refuses a repository whose `proxy` is empty",
        help,
    ))
}

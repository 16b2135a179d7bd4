//! Which paths the modules that we do not run may write.

use super::shell;
use crate::value::{Map, Value};

pub struct Written {
    pub path: String,
    /// Anything under it, too.
    pub recursive: bool,
}

/// They fill the directory `dest`.
const UNPACKING: &[&str] = &["unarchive", "git", "subversion", "hg", "synchronize", "iso_extract"];
/// Their `path` is not a file that they write.
const NOT_WRITING: &[&str] =
    &["acl", "alternatives", "capabilities", "find", "read_csv", "slurp", "stat", "wait_for", "xattr"];
/// They write files at places that depend on the host.
const ELSEWHERE: &[&str] =
    &["apt_key", "authorized_key", "known_hosts", "locale_gen", "sudoers", "timezone", "zypper_repository"];

/// `None` if the task is not one that writes files; empty if we cannot tell where it does.
pub fn written(module: &str, args: &Map) -> Option<Vec<Written>> {
    let name = module.rsplit('.').next().unwrap_or(module);
    let text = |key: &str| args.get(key).and_then(Value::as_str);
    let files =
        |paths: Vec<String>| Some(paths.into_iter().map(|path| Written { path, recursive: false }).collect());
    let file = |key, default: &str| files(vec![text(key).unwrap_or(default).into()]);
    let named = |dir: &str, stem: Option<&str>, suffix: &str| {
        files(stem.map(|it| format!("{dir}/{it}{suffix}")).into_iter().collect())
    };
    let mut paths: Vec<Written> = match name {
        "command" | "shell" | "raw" | "script" => Some(by_command(name, args)).filter(|it| !it.is_empty()),
        "sysctl" => file("sysctl_file", "/etc/sysctl.conf"),
        "mount" => file("fstab", "/etc/fstab"),
        "pam_limits" => file("dest", "/etc/security/limits.conf"),
        "selinux" => file("configfile", "/etc/selinux/config"),
        "kernel_blacklist" => file("blacklist_file", "/etc/modprobe.d/blacklist-ansible.conf"),
        "hostname" => files(vec!["/etc/hostname".into()]),
        "yedit" => file("src", "").filter(|_| text("state") != Some("list")),
        "yum_repository" => {
            named(text("reposdir").unwrap_or("/etc/yum.repos.d"), text("file").or(text("name")), ".repo")
        }
        "deb822_repository" => named("/etc/apt/sources.list.d", text("name"), ".sources"),
        "apt_repository" => named("/etc/apt/sources.list.d", text("filename"), ".list"),
        "cron" | "cronvar" => match text("cron_file") {
            Some(path) if path.starts_with('/') => files(vec![path.into()]),
            stem => named("/etc/cron.d", stem, ""),
        },
        "modprobe" if text("persistent") == Some("present") => {
            named("/etc/modules-load.d", text("name"), ".conf")
        }
        "fetch" | "tempfile" => Some(Vec::new()),
        _ if NOT_WRITING.contains(&name) || name.ends_with("_info") || name.ends_with("_facts") => None,
        _ if UNPACKING.contains(&name) => {
            Some(text("dest").map(|it| Written { path: it.into(), recursive: true }).into_iter().collect())
        }
        _ if args.contains_key("dest") => {
            let download = text("dest").zip(text("url").and_then(|url| url.rsplit('/').next()));
            let inside = download.map(|(dir, name)| format!("{}/{name}", dir.trim_end_matches('/')));
            files(text("dest").map(String::from).into_iter().chain(inside).collect())
        }
        _ if text("path").is_some_and(|path| path.starts_with('/')) => file("path", ""),
        _ => ELSEWHERE.contains(&name).then(Vec::new),
    }?;
    paths.retain(|it| it.path.starts_with('/'));
    Some(paths)
}

/// What `creates` and `removes` name, and what the commonest commands plainly change.
fn by_command(module: &str, args: &Map) -> Vec<Written> {
    let text = |key: &str| args.get(key).and_then(Value::as_str);
    let mut paths: Vec<_> =
        ["creates", "removes"].into_iter().filter_map(text).map(|it| (it.to_owned(), false)).collect();
    for command in shell::commands(module, args) {
        let operands = command.operands();
        let (changed, recursive) = match command.program() {
            "rm" | "rmdir" => (&operands[..], true),
            "mv" | "tee" | "touch" | "truncate" | "chmod" | "chown" | "chgrp" | "mkdir" => {
                (&operands[..], false)
            }
            "cp" | "install" | "ln" | "rsync" => (&operands[operands.len().saturating_sub(1)..], false),
            "sed" | "perl" if command.edits_in_place() => (&operands[..], false),
            _ => (&[][..], false),
        };
        paths.extend(changed.iter().map(|&path| (path.to_owned(), recursive)));
        if let ("cp" | "mv" | "install" | "ln", [sources @ .., dir]) = (command.program(), &operands[..]) {
            let names = sources.iter().filter_map(|source| source.rsplit('/').next());
            paths.extend(names.map(|name| (format!("{}/{name}", dir.trim_end_matches('/')), false)));
        }
        paths.extend(command.redirections.iter().map(|path| (path.clone(), false)));
    }
    let place = |(path, recursive): (String, bool)| {
        let path = if path.starts_with('/') {
            path
        } else {
            format!("{}/{path}", text("chdir")?.trim_end_matches('/'))
        };
        // A pattern stands for anything in its directory.
        let dir = path.find(['*', '?']).map(|at| path[..path[..at].rfind('/').unwrap_or(0)].to_owned());
        (!path.starts_with("/dev/"))
            .then(|| Written { recursive: recursive || dir.is_some(), path: dir.unwrap_or(path) })
    };
    paths.into_iter().filter_map(place).collect()
}

#[cfg(test)]
mod tests {
    use pretty_assertions::assert_eq;

    use super::*;

    fn paths(module: &str, args: &[(&str, &str)]) -> Option<Vec<String>> {
        let args = args.iter().map(|&(key, value)| (key.into(), value.into())).collect();
        let show = |it: Written| if it.recursive { it.path + "/**" } else { it.path };
        written(module, &args).map(|all| all.into_iter().map(show).collect())
    }

    #[test]
    fn a_command_that_only_reads_writes_nothing() {
        assert_eq!(paths("shell", &[("cmd", "grep x /etc/hosts 2>/dev/null | sed s/a/b/ >&2")]), None);
        assert_eq!(paths("command", &[("cmd", "echo a > /etc/a")]), None);
    }

    #[test]
    fn redirections_and_edits_in_place_are_found() {
        let line = "echo 'a > b' >>/etc/a && sudo sed -i.bak -e 's/x/y/' /etc/b; rm -f /etc/c.d/*.conf";
        assert_eq!(paths("shell", &[("cmd", line)]).unwrap(), ["/etc/a", "/etc/b", "/etc/c.d/**"]);
        assert_eq!(
            paths("command", &[("cmd", "sh -c 'date > now'"), ("chdir", "/run")]).unwrap(),
            ["/run/now"]
        );
    }

    #[test]
    fn modules_name_their_files() {
        assert_eq!(paths("ansible.posix.sysctl", &[]).unwrap(), ["/etc/sysctl.conf"]);
        assert_eq!(paths("unarchive", &[("dest", "/opt/app")]).unwrap(), ["/opt/app/**"]);
        assert_eq!(paths("wait_for", &[("path", "/run/ready")]), None);
    }
}

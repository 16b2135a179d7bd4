//! The one table of modules. A module that it lacks needs a live host, and its files are guessed.

use std::sync::LazyLock;

use super::service::service_module;
use super::support::module::{Module, ModuleKind, Writes};
use super::support::writes::{
    cron_file, file_at, file_in, fills_dest, guess_writes, modules_load_file, somewhere, text_argument,
    these_files, yum_repository_file,
};
use crate::diagnostic::near_spelling;
use crate::value::{Error, Map, Result};

static MODULES: &[Module] = &[
    // Evaluated on a host's tree.
    super::assemble::MODULE,
    super::blockinfile::MODULE,
    super::copy::MODULE,
    super::file::MODULE,
    super::ini_file::MODULE,
    super::lineinfile::MODULE,
    super::replace::MODULE,
    super::slurp::MODULE,
    super::stat::MODULE,
    super::template::MODULE,
    // They steer the run.
    Module::new("add_host", ModuleKind::AddHost),
    Module::new("assert", ModuleKind::Assert),
    Module::new("debug", ModuleKind::Debug),
    Module::new("fail", ModuleKind::Fail),
    Module::new("gather_facts", ModuleKind::GatherFacts),
    Module::new("ansible.utils.update_fact", ModuleKind::UpdateFact),
    Module::new("group_by", ModuleKind::GroupBy),
    Module::new("import_role", ModuleKind::Import),
    Module::new("import_tasks", ModuleKind::Import),
    Module::new("include", ModuleKind::IncludeTasks),
    Module::new("include_role", ModuleKind::IncludeRole),
    Module::new("include_tasks", ModuleKind::IncludeTasks),
    Module::new("include_vars", ModuleKind::IncludeVars),
    Module::new("meta", ModuleKind::Meta),
    Module::new("set_fact", ModuleKind::SetFact),
    Module::new("setup", ModuleKind::GatherFacts),
    Module::new("validate_argument_spec", ModuleKind::ValidateArguments),
    // Commands and services.
    super::command::COMMAND,
    super::command::RAW_SHELL,
    super::command::SCRIPT,
    super::command::SHELL,
    Module::remote("win_command").also_named(&["ansible.windows.win_command"]).free_form(),
    Module::remote("win_shell").also_named(&["ansible.windows.win_shell"]).free_form(),
    service_module("service").nested_result("status"),
    service_module("systemd").nested_result("status"),
    service_module("systemd_service").nested_result("status"),
    service_module("sysvinit"),
    // They only ask the host something.
    Module::remote("getent")
        .read_only()
        .sets_fact(|args| Some(format!("getent_{}", text_argument(args, "database")?))),
    Module::remote("mount_facts").read_only().sets_fact(|_| Some("mount_points".into())),
    Module::remote("package_facts").read_only().sets_fact(|_| Some("packages".into())),
    Module::remote("service_facts").read_only().sets_fact(|_| Some("services".into())),
    Module::remote("find").read_only(),
    Module::remote("read_csv").read_only(),
    Module::remote("wait_for").read_only(),
    // Their `path` is not a file that they write.
    Module::remote("acl").writes(|_| None),
    Module::remote("alternatives").writes(|_| None),
    Module::remote("capabilities").writes(|_| None),
    Module::remote("xattr").writes(|_| None),
    // They write files that we cannot compute.
    Module::remote("apt_repository")
        .writes(|args| file_in("/etc/apt/sources.list.d", args, &["filename"], ".list")),
    Module::remote("cron").writes(cron_file),
    Module::remote("cronvar").writes(cron_file),
    Module::remote("deb822_repository")
        .writes(|args| file_in("/etc/apt/sources.list.d", args, &["name"], ".sources")),
    Module::remote("hostname").writes(|_| these_files(["/etc/hostname"])),
    Module::remote("kernel_blacklist")
        .writes(|args| file_at(args, "blacklist_file", "/etc/modprobe.d/blacklist-ansible.conf")),
    Module::remote("modprobe").writes(modules_load_file),
    Module::remote("mount").writes(|args| file_at(args, "fstab", "/etc/fstab")),
    Module::remote("pam_limits").writes(|args| file_at(args, "dest", "/etc/security/limits.conf")),
    Module::remote("selinux").writes(|args| file_at(args, "configfile", "/etc/selinux/config")),
    Module::remote("sysctl").writes(|args| file_at(args, "sysctl_file", "/etc/sysctl.conf")),
    Module::remote("yedit")
        .writes(|args| file_at(args, "src", "").filter(|_| text_argument(args, "state") != Some("list"))),
    Module::remote("yum_repository").writes(yum_repository_file),
    Module::remote("git").writes(fills_dest),
    Module::remote("hg").writes(fills_dest),
    Module::remote("iso_extract").writes(fills_dest),
    Module::remote("subversion").writes(fills_dest),
    Module::remote("synchronize").writes(fills_dest),
    Module::remote("unarchive").writes(fills_dest),
    Module::remote("apt_key").writes(somewhere),
    Module::remote("authorized_key").writes(somewhere),
    Module::remote("known_hosts").writes(somewhere),
    Module::remote("locale_gen").writes(somewhere),
    Module::remote("sudoers").writes(somewhere),
    Module::remote("timezone").writes(somewhere),
    Module::remote("zypper_repository").writes(somewhere),
    Module::remote("fetch").writes(|_| Some(Vec::new())),
    Module::remote("tempfile").writes(|_| Some(Vec::new())),
    // Real modules, listed so that they are not taken for a typo of `copy` or `fail`.
    Module::remote("copr"),
    Module::remote("mail"),
];

static UNLISTED: Module = Module::remote("");

/// The name without the prefix of Ansible's own collections.
pub fn short_name(module: &str) -> &str {
    module
        .strip_prefix("ansible.builtin.")
        .or_else(|| module.strip_prefix("ansible.legacy."))
        .unwrap_or(module)
}

/// The module of this short or qualified name.
pub fn module_named(name: &str) -> &'static Module {
    static BY_NAME: LazyLock<foldhash::HashMap<&str, &Module>> = LazyLock::new(|| {
        let names = |module: &'static Module| {
            module.other_names.iter().chain([&module.name]).map(move |it| (*it, module))
        };
        MODULES.iter().flat_map(names).collect()
    });
    BY_NAME.get(short_name(name)).copied().unwrap_or(&UNLISTED)
}

/// We cannot know which modules are installed, but a typo in one that we evaluate must not pass for one of them.
pub fn module_kind(name: &str) -> Result<ModuleKind> {
    let (kind, last) = (module_named(name).kind, last_word(name));
    if kind != ModuleKind::Remote || module_named(last).name == last && module_named(last).kind == kind {
        return Ok(kind);
    }
    let is_builtin = last == name || near_spelling(name, [format!("ansible.builtin.{last}")]).is_some();
    let mut evaluated = MODULES.iter().filter(|it| it.kind != ModuleKind::Remote);
    match evaluated.find(|it| strsim::osa_distance(last, it.name) <= 1) {
        Some(near) if is_builtin || !near.other_names.is_empty() => {
            Err(Error::new(format!("there is no module named `{name}`"))
                .help(format!("did you mean `{}`?", near.name)))
        }
        _ => Ok(kind),
    }
}

/// What a task that we do not run may write. Modules move between collections, so only the last word of `name` counts.
pub fn written_paths(name: &str, args: &Map) -> Writes {
    let last = last_word(name);
    if last.ends_with("_info") || last.ends_with("_facts") {
        return None;
    }
    let mut paths = module_named(last).writes.unwrap_or(guess_writes)(args)?;
    paths.retain(|it| it.path.starts_with('/'));
    Some(paths)
}

/// A module's name without its collection.
pub fn last_word(name: &str) -> &str {
    name.rsplit('.').next().unwrap_or(name)
}

#[cfg(test)]
mod tests {
    use pretty_assertions::assert_eq;

    use super::*;
    use crate::modules::support::module::Written;

    fn paths(module: &str, args: &[(&str, &str)]) -> Option<Vec<String>> {
        let args = args.iter().map(|&(key, value)| (key.into(), value.into())).collect();
        let show = |it: Written| if it.recursive { it.path + "/**" } else { it.path };
        written_paths(module, &args).map(|all| all.into_iter().map(show).collect())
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

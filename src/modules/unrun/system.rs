//! The kernel, disks, time, names and scheduled jobs.

use crate::modules::support::module::{Facts, Family, Module};
use crate::modules::support::parameters::Given;
use crate::modules::support::results::OUTPUT;
use crate::modules::support::writes::Writes;
use crate::value::Value;

pub const MODULES: &[Module] = &[
    Module::remote("cron")
        .takes(&["name, user, job|value, state=present, cron_file, backup:bool=no, minute=*, hour=*, day|dom=*, \
            month=*, weekday|dow=*, special_time, disabled:bool=no, env:bool=no, insertafter, insertbefore"])
        .writes(crontab),
    Module::remote("community.general.cronvar")
        .takes(&["name, value, insertafter, insertbefore, state=present, user, cron_file, backup:bool=no"])
        .writes(crontab),
    Module::remote("ansible.posix.sysctl")
        .takes(&["name|key, value|val, state=present, ignoreerrors:bool=no, reload:bool=yes, \
            sysctl_file=/etc/sysctl.conf, sysctl_set:bool=no"])
        .gives(&[])
        .writes(|args| Writes::files(args.text("sysctl_file"))),
    Module::remote("ansible.posix.mount")
        .takes(&["path|name, src, fstype, opts, opts_no_log:bool=no, dump=0, passno=0, state, fstab=/etc/fstab, \
            boot:bool=yes, backup:bool=no"])
        .writes(|args| match args.text("state") {
            Some("unmounted" | "remounted" | "ephemeral") => Writes::none(),
            _ => Writes::files(args.text("fstab")),
        }),
    Module::remote("mount_facts")
        .read_only()
        .sets_facts(|_| vec![("mount_points".into(), None), ("aggregate_mounts".into(), None)]),
    Module::remote("community.general.crypttab")
        .takes(&["name, state, backing_device, password, opts, path=/etc/crypttab"])
        .writes(|args| Writes::files(args.text("path"))),
    Module::remote("hostname")
        .of(Family::Hostname)
        .takes(&["name, use"])
        .gives(&["name", OUTPUT])
        .writes(|_| Writes::files(["/etc/hostname"]))
        .sets_facts(host_names),
    Module::remote("community.general.modprobe")
        .takes(&["name, state=present, params=, persistent=disabled"])
        .writes(kernel_module_files),
    Module::remote("community.general.kernel_blacklist")
        .takes(&["name, state=present, blacklist_file=/etc/modprobe.d/blacklist-ansible.conf"])
        .writes(|args| Writes::files(args.text("blacklist_file"))),
    Module::remote("ansible.posix.selinux")
        .takes(&["policy, state, update_kernel_param:bool=no, configfile|conf|file=/etc/selinux/config"])
        .gives(&["configfile policy state reboot_required", OUTPUT])
        .writes(|args| Writes::files(args.text("configfile"))),
    Module::remote("ansible.posix.seboolean")
        .takes(&["name, persistent:bool=no, state:bool, ignore_selinux_state:bool=no"]),
    Module::remote("community.general.timezone").takes(&["name, hwclock|rtc"]).writes(|_| {
        Writes::somewhere().may_change(["/etc/timezone", "/etc/localtime", "/etc/sysconfig/clock", "/etc/adjtime"])
    }),
    Module::remote("community.general.locale_gen")
        .takes(&["name:list, state=present"])
        .writes(|_| Writes::somewhere().may_change(["/etc/locale.gen", "/var/lib/locales/supported.d/local"])),
    Module::remote("community.general.alternatives")
        .takes(&["name, path, family, link, priority:int, state=selected, subcommands|slaves:any"])
        .writes(|args| {
            let choice = args.text("name").map(|name| format!("/etc/alternatives/{name}"));
            Writes::none().may_change(choice.into_iter().chain(args.text("link").map(String::from)))
        }),
    Module::remote("reboot")
        .takes(&["pre_reboot_delay|pre_reboot_delay_sec:int=0, post_reboot_delay|post_reboot_delay_sec:int=0, \
            reboot_timeout|reboot_timeout_sec:int=600, connect_timeout|connect_timeout_sec:int, test_command, msg, \
            search_paths:list, boot_time_command, reboot_command"])
        .timed_by(&["elapsed"]),
    Module::remote("pause")
        .takes(&["minutes:int, seconds:int, prompt, echo:bool=yes"])
        .gives(&["start stop delta echo user_input", OUTPUT])
        .timed_by(&["start", "stop", "delta"])
        .read_only(),
    Module::remote("community.libvirt.virt_net").sets_facts(|args| libvirt_fact(args, "networks")),
    Module::remote("community.libvirt.virt_pool").sets_facts(|args| libvirt_fact(args, "pools")),
    Module::remote("ansible.utils.cli_parse")
        .sets_facts(|args| Vec::from_iter(args.text("set_fact").map(|name| (name.into(), None)))),
];

fn crontab(args: Given) -> Writes {
    match args.text("cron_file") {
        Some(path) if path.starts_with('/') => Writes::files([path]),
        name if args.has("cron_file") => Writes::file_in("/etc/cron.d", name, ""),
        _ => Writes::somewhere()
            .may_change([format!("/var/spool/cron/**/{}", args.text("user").unwrap_or("*"))]),
    }
}

fn kernel_module_files(args: Given) -> Writes {
    let own = |dir: &str| args.text("name").map(|name| format!("{dir}/{name}.conf"));
    let has_options = args.text("params") != Some("");
    match args.text("persistent") {
        Some("disabled") => Writes::none(),
        Some("present") => Writes::files(
            own("/etc/modules-load.d").into_iter().chain(own("/etc/modprobe.d").filter(|_| has_options)),
        ),
        // It comments the module out wherever it is named.
        _ => Writes::somewhere().may_change(["/etc/modules-load.d/*", "/etc/modprobe.d/*"]),
    }
}

/// The last two come from the host's resolver.
fn host_names(args: Given) -> Facts {
    let name = args.text("name");
    let short = name.and_then(|name| name.split('.').next());
    let names = [("hostname", short), ("nodename", name), ("fqdn", None), ("domain", None)];
    names.map(|(fact, text)| (format!("ansible_{fact}"), text.map(Value::from))).into()
}

fn libvirt_fact(args: Given, kind: &str) -> Facts {
    Vec::from_iter((args.text("command") == Some("facts")).then(|| (format!("ansible_libvirt_{kind}"), None)))
}

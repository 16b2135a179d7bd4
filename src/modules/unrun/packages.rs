//! Package managers.

use crate::modules::support::module::{Family, Module};
use crate::modules::support::results::OUTPUT;

const DNF: &str = "name|pkg:list, list, state=present, use_backend=auto, enablerepo:list, disablerepo:list, conf_file, \
    disable_gpg_check:bool=no, installroot=/, releasever, autoremove:bool=no, exclude:list, skip_broken:bool=no, \
    update_cache|expire-cache:bool=no, update_only:bool=no, security:bool=no, bugfix:bool=no, enable_plugin:list, \
    disable_plugin:list, disable_excludes, validate_certs:bool=yes, sslverify:bool=yes, allow_downgrade:bool=no, \
    install_repoquery:bool=yes, download_only:bool=no, lock_timeout:int=30, install_weak_deps:bool=yes, \
    download_dir, allowerasing:bool=no, nobest:bool, best:bool, cacheonly:bool=no, \
    auto_install_module_deps:bool=yes";

pub const MODULES: &[Module] = &[
    // It hands its other arguments to the host's own manager.
    manager("package").takes_among_others(&["name:list, state=present, use=auto, update_cache:bool"]),
    manager("apt")
        .takes(&["name|package|pkg:list, deb, state=present, update_cache|update-cache:bool, \
            update_cache_retries:int=5, update_cache_retry_max_delay:int=12, cache_valid_time:int=0, purge:bool=no, \
            default_release|default-release, install_recommends|install-recommends:bool, force:bool=no, \
            clean:bool=no, allow_unauthenticated|allow-unauthenticated:bool=no, \
            allow_downgrade|allow-downgrade|allow_downgrades|allow-downgrades:bool=no, \
            allow_change_held_packages:bool=no, upgrade:any=no, dpkg_options=force-confdef,force-confold, \
            autoremove:bool=no, autoclean:bool=no, policy_rc_d:int, only_upgrade:bool=no, \
            fail_on_autoremove:bool=no, force_apt_get:bool=no, lock_timeout:int=60, \
            auto_install_module_deps:bool=yes"])
        .gives(&["cache_updated cache_update_time", OUTPUT]),
    manager("dnf").takes(&[DNF]).reads_if(|args| args.has("list")),
    manager("dnf5").takes(&[DNF]).reads_if(|args| args.has("list")),
    manager("yum").takes(&[DNF]).reads_if(|args| args.has("list")),
    manager("community.general.apk").takes(&["name:list, state=present, available:bool=no, no_cache:bool=no, \
        repository:list, update_cache:bool=no, upgrade:bool=no, world=/etc/apk/world"]),
    manager("community.general.pacman").takes(&["name|pkg|package:list, state=present, force:bool=no, \
        remove_nosave:bool=no, executable=pacman, extra_args=, update_cache|update-cache:bool, \
        update_cache_extra_args=, upgrade:bool, upgrade_extra_args=, reason, reason_for=new, root, cachedir, config"]),
    manager("community.general.zypper").takes(&["name|pkg:list, state=present, type=package, \
        extra_args_precommand, disable_gpg_check:bool=no, auto_import_keys:bool=no, disable_recommends:bool=yes, \
        install_recommends:bool, force:bool=no, force_resolution:bool=no, update_cache|refresh:bool=no, \
        oldpackage:bool=no, extra_args, allow_vendor_change:bool=no, replacefiles:bool=no, clean_deps:bool=no, \
        simple_errors:bool=no, quiet:bool=yes, skip_post_errors:bool=no"]),
    Module::remote("pip")
        .takes(&["name:list, version, requirements, state=present, virtualenv, virtualenv_site_packages:bool=no, \
            virtualenv_command=virtualenv, virtualenv_python, extra_args, editable:bool=no, chdir, executable, \
            umask, break_system_packages:bool=no"])
        .gives(&["name version state requirements virtualenv", OUTPUT]),
    Module::remote("package_facts")
        .of(Family::PackageFacts)
        .takes(&["manager:list=auto, strategy=first"])
        .gives(&[])
        .read_only()
        .sets_facts(|_| vec![("packages".into(), None)]),
    Module::remote("debconf").takes(&["name|pkg, question|selection|setting, vtype, value|answer:any, unseen:bool=no"]),
    Module::remote("dpkg_selections").takes(&["name, selection"]),
];

const fn manager(name: &'static str) -> Module {
    Module::remote(name).of(Family::Package)
}

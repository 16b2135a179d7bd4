//! Where packages come from, and the keys that sign them.

use crate::modules::support::module::Module;
use crate::modules::support::parameters::{FILE_ATTRIBUTES, Given};
use crate::modules::support::writes::Writes;

const APT_SOURCES: &str = "/etc/apt/sources.list.d";

pub const MODULES: &[Module] = &[
    Module::remote("apt_key")
        .takes(&["id, data, file, keyring, url, keyserver, state=present, validate_certs:bool=yes"])
        .writes(|args| match args.has("keyring") {
            true => Writes::files(args.text("keyring")),
            false => Writes::files(["/etc/apt/trusted.gpg"]),
        }),
    Module::remote("apt_repository")
        .takes(&["repo, state=present, filename, codename, mode:mode, update_cache|update-cache:bool=yes, \
            update_cache_retries:int=5, update_cache_retry_max_delay:int=12, validate_certs:bool=yes, \
            install_python_apt:bool=yes"])
        .writes(|args| {
            // A line is removed from whichever list has it.
            let lists = ["/etc/apt/sources.list", "/etc/apt/sources.list.d/*.list"];
            let searched = lists.into_iter().filter(|_| args.text("state") != Some("present"));
            Writes::file_in(APT_SOURCES, args.text("filename"), ".list").may_change(searched)
        }),
    Module::remote("deb822_repository")
        .takes(&["name, state=present, types:list=deb, uris:list, suites:list, components:list, \
            architectures:list, signed_by, enabled:bool, trusted:bool, allow_downgrade_to_insecure:bool, \
            allow_insecure:bool, allow_weak:bool, by_hash:bool, check_date:bool, check_valid_until:bool, \
            date_max_future:int, inrelease_path, languages:list, pdiffs:bool, targets:list, mode:mode=0644, \
            exclude:list, include:list, install_python_debian:bool=no"])
        .writes(deb822_files),
    Module::remote("yum_repository")
        .takes(&[
            "name, file, reposdir=/etc/yum.repos.d, state=present, description, baseurl:list, metalink, mirrorlist, \
            enabled:bool, gpgcheck:bool, gpgkey:list, gpgcakey, repo_gpgcheck:bool, async:bool, bandwidth, cost, \
            countme:bool, deltarpm_metadata_percentage, deltarpm_percentage, enablegroups:bool, \
            exclude|excludepkgs:list, failovermethod, module_hotfixes:bool, http_caching, include, \
            includepkgs:list, ip_resolve, keepalive:bool, keepcache, metadata_expire, metadata_expire_filter, \
            mirrorlist_expire, username, password, priority, protect:bool, proxy, proxy_password, proxy_username, \
            retries, s3_enabled:bool, skip_if_unavailable:bool, ssl_check_cert_permissions:bool, \
            sslcacert|ca_cert, sslclientcert|client_cert, sslclientkey|client_key, sslverify|validate_certs:bool, \
            throttle, timeout, ui_repoid_vars, params:any",
            FILE_ATTRIBUTES,
        ])
        .writes(|args| {
            let stem = args.text(if args.has("file") { "file" } else { "name" });
            Writes::file_in(args.text("reposdir").unwrap_or("/etc/yum.repos.d"), stem, ".repo")
        }),
    Module::remote("rpm_key").takes(&["key, state=present, validate_certs:bool=yes, fingerprint:list"]),
    Module::remote("community.general.zypper_repository")
        .writes(|args| Writes::file_in("/etc/zypp/repos.d", args.text("name"), ".repo")),
    Module::remote("community.general.copr"),
];

/// The files are named after a plain form of `name`. Newer releases keep all but its spaces, if that file is new.
fn deb822_files(args: Given) -> Writes {
    let Some(name) = args.text("name") else { return Writes::file_in(APT_SOURCES, None, ".sources") };
    let mut plain = String::new();
    let is_gap = |it: char| it == '_' || it.is_whitespace();
    let mut letters = name.chars().flat_map(char::to_lowercase).peekable();
    while let Some(letter) = letters.next() {
        if is_gap(letter) && letters.peek().is_none_or(|next| !is_gap(*next)) {
            plain.push('-');
        } else if letter.is_ascii_alphanumeric() || letter == '-' {
            plain.push(letter);
        }
    }
    let stems = [plain, name.replace(' ', "-")];
    let has_key_file = args.has("signed_by") && args.text("signed_by").is_none_or(|it| it.contains("://"));
    let keys =
        stems.iter().flat_map(|stem| ["asc", "gpg"].map(|end| format!("/etc/apt/keyrings/{stem}.{end}")));
    let lists = stems.iter().map(|stem| format!("{APT_SOURCES}/{stem}.sources"));
    Writes::files(lists.chain(keys.filter(|_| has_key_file || args.text("state") != Some("present"))))
}

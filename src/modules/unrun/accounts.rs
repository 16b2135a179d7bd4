//! Users, groups, their keys and their rights.

use crate::modules::support::module::{Family, Module};
use crate::modules::support::parameters::{FILE_ATTRIBUTES, Given};
use crate::modules::support::results::{OUTPUT, PATH_INFO};
use crate::modules::support::writes::Writes;

pub const MODULES: &[Module] = &[
    Module::remote("user")
        .of(Family::User)
        .takes(&["name|user, uid:int, comment, hidden:bool, non_unique:bool=no, seuser, group, groups:list, \
            append:bool=no, shell, home, skeleton, password, state=present, create_home|createhome:bool=yes, \
            move_home:bool=no, system:bool=no, force:bool=no, remove:bool=no, login_class, \
            generate_ssh_key:bool, ssh_key_bits:int=0, ssh_key_type=rsa, ssh_key_file, ssh_key_comment, \
            ssh_key_passphrase, update_password=always, expires:float, password_lock:bool, local:bool, profile, \
            authorization, role, password_expire_max:int, password_expire_min:int, password_expire_warn:int, \
            password_expire_account_disable:int, umask, uid_min:int, uid_max:int"])
        .gives(&[
            "name state append comment create_home force group groups home move_home password remove shell system \
            uid ssh_fingerprint ssh_key_file ssh_public_key password_expire_max password_expire_min",
            OUTPUT,
        ])
        .writes(|_| Writes::none().may_change(["/etc/passwd", "/etc/shadow", "/etc/group", "/etc/gshadow"])),
    Module::remote("group")
        .of(Family::Group)
        .takes(&["name, gid:int, state=present, force:bool=no, system:bool=no, local:bool=no, non_unique:bool=no, \
            gid_min:int, gid_max:int"])
        .gives(&["name state gid system", OUTPUT])
        .writes(|_| Writes::none().may_change(["/etc/group", "/etc/gshadow"])),
    Module::remote("getent")
        .of(Family::Getent)
        .takes(&["database, key, service, split, fail_key:bool=yes"])
        .gives(&[])
        .read_only()
        .sets_facts(|args| Vec::from_iter(args.text("database").map(|it| (format!("getent_{it}"), None)))),
    Module::remote("ansible.posix.authorized_key")
        .takes(&["user, key, path, manage_dir:bool=yes, state=present, key_options, exclusive:bool=no, \
            validate_certs:bool=yes, comment, follow:bool=no"])
        .writes(|args| match args.has("path") {
            true => Writes::files(args.text("path")),
            false => Writes::files([in_home(args, "user", ".ssh/authorized_keys")]),
        }),
    Module::remote("known_hosts")
        .takes(&["name|host, key, path=~/.ssh/known_hosts, hash_host:bool=no, state=present"])
        .writes(|args| Writes::files(args.text("path"))),
    Module::remote("community.general.ssh_config").writes(|args| match args.has("user") {
        _ if args.has("ssh_config_file") => Writes::files(args.text("ssh_config_file")),
        true => Writes::files([in_home(args, "user", ".ssh/config")]),
        false => Writes::files(["/etc/ssh/ssh_config"]),
    }),
    Module::remote("community.crypto.openssh_keypair")
        .takes(&[
            "path, state=present, size:int, type=rsa, force:bool=no, comment, passphrase, private_key_format=auto, \
            backend=auto, regenerate=partial_idempotence",
            FILE_ATTRIBUTES,
        ])
        .gives(&["comment filename fingerprint public_key size type", PATH_INFO, OUTPUT])
        .writes(|args| Writes::files(args.text("path").into_iter().flat_map(|it| [it.into(), format!("{it}.pub")]))),
    Module::remote("community.general.htpasswd")
        .takes(&[
            "path|dest|destfile, name|username, password, hash_scheme|crypt_scheme=apr_md5_crypt, state=present, \
            create:bool=yes",
            FILE_ATTRIBUTES,
        ])
        .writes(|args| Writes::files(args.text("path"))),
    Module::remote("community.general.sudoers").writes(|args| {
        Writes::file_in(args.text("sudoers_path").unwrap_or("/etc/sudoers.d"), args.text("name"), "")
    }),
    Module::remote("community.general.pamd")
        .takes(&["name, type, control, module_path, new_type, new_control, new_module_path, module_arguments:list, \
            state=updated, path=/etc/pam.d, backup:bool=no"])
        .writes(|args| Writes::file_in(args.text("path").unwrap_or("/etc/pam.d"), args.text("name"), "")),
    Module::remote("community.general.pam_limits")
        .takes(&["domain, limit_type, limit_item, value, backup:bool=no, use_min:bool=no, use_max:bool=no, \
            dest=/etc/security/limits.conf, comment="])
        .writes(|args| Writes::files(args.text("dest"))),
];

/// `~*` is the home of a user whose name is unknown.
fn in_home(args: Given, user: &str, path: &str) -> String {
    format!("~{}/{path}", args.text(user).unwrap_or("*"))
}

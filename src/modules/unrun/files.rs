//! The modules that look for files, move them or edit them in ways that we do not compute.

use crate::hostfs::tree::join;
use crate::modules::support::module::{Facts, Family, LocalFile, Module};
use crate::modules::support::parameters::{FILE_ATTRIBUTES, Given};
use crate::modules::support::results::{OUTPUT, PATH_INFO};
use crate::modules::support::writes::Writes;
use crate::value::{Error, Input, Value};

pub const MODULES: &[Module] = &[
    Module::remote("find")
        .of(Family::Find)
        .takes(&["paths|name|path:list, patterns|pattern:list, excludes|exclude:list, contains:regex, age, size, \
            read_whole_file:bool=no, file_type=file, recurse:bool=no, age_stamp=mtime, hidden:bool=no, mode:any, \
            exact_mode:bool=yes, follow:bool=no, use_regex:bool=no, depth:int, encoding, limit:int, \
            get_checksum:bool=no, checksum_algorithm|checksum|checksum_algo=sha1"])
        .gives(&["files matched examined skipped_paths"])
        .read_only(),
    Module::remote("community.general.read_csv").read_only(),
    Module::remote("fetch")
        .of(Family::Fetch)
        .takes_among_others(&["src, dest, fail_on_missing:bool=yes, validate_checksum:bool=yes, flat:bool=no"])
        .reads_if(|_| true)
        .writes(|_| Writes::somewhere()),
    Module::remote("tempfile")
        .takes(&["state=file, path, prefix=ansible., suffix="])
        .gives(&["path", PATH_INFO])
        .writes(|_| Writes::somewhere()),
    Module::remote("unarchive")
        .takes(&[
            "src, dest, copy:bool=yes, creates, io_buffer_size:int=65536, list_files:bool=no, exclude:list, \
            include:list, keep_newer:bool=no, extra_opts:list, remote_src:bool=no, validate_certs:bool=yes, \
            decrypt:bool=yes",
            FILE_ATTRIBUTES,
        ])
        .writes(|args| Writes::unpacked_in(args.text("dest")).sparing(args.text("src")))
        .uses_local(|args| args.local("src").filter(|_| args.is_on("copy") && !args.is_on("remote_src"))),
    Module::remote("community.general.iso_extract").writes(|args| Writes::unpacked_in(args.text("dest"))),
    Module::remote("ansible.posix.synchronize")
        .takes(&["src, dest, dest_port:int, mode=push, archive:bool=yes, checksum:bool=no, compress:bool=yes, \
            existing_only:bool=no, delete:bool=no, dirs:bool=no, recursive:bool, links:bool, copy_links:bool=no, \
            perms:bool, times:bool, owner:bool, group:bool, rsync_path, rsync_timeout:int=0, \
            set_remote_user:bool=yes, ssh_connection_multiplexing:bool=no, rsync_opts:list, partial:bool=no, \
            verify_host:bool=no, private_key, link_dest:list, delay_updates:bool=yes, use_ssh_args:bool=no, \
            ssh_args"])
        .writes(|args| if pulls(args) { Writes::somewhere() } else { Writes::unpacked_in(args.text("dest")) })
        .uses_local(synchronized),
    Module::remote("git")
        .takes(&["repo|name, dest, version=HEAD, accept_hostkey:bool=no, accept_newhostkey:bool=no, ssh_opts, \
            key_file, reference, remote=origin, refspec, force:bool=no, depth:int, clone:bool=yes, update:bool=yes, \
            executable, bare:bool=no, umask:mode, recursive:bool=yes, single_branch:bool=no, \
            track_submodules:bool=no, verify_commit:bool=no, archive, archive_prefix, separate_git_dir, \
            gpg_allowlist|gpg_whitelist:list"])
        .writes(checkout),
    Module::remote("subversion").writes(checkout),
    Module::remote("community.general.hg").writes(checkout),
    Module::remote("community.general.git_config").writes(|args| match args.text("scope") {
        Some("global") => Writes::files(["~/.gitconfig"]),
        Some("local") => Writes::files(args.text("repo").map(|it| join(it, ".git/config"))),
        Some("file") => Writes::files(args.text("file")),
        _ => Writes::files(["/etc/gitconfig"]),
    }),
    Module::remote("ansible.posix.patch")
        .takes(&["src|patchfile, dest|originalfile, basedir, state=present, remote_src:bool=no, strip:int=0, \
            backup:bool=no, binary:bool=no, ignore_whitespace:bool=no"])
        .gives(&[OUTPUT])
        .writes(|args| match args.has("dest") {
            true => Writes::files(args.text("dest")),
            false => Writes::unpacked_in(args.text("basedir")),
        })
        .uses_local(|args| args.local("src").filter(|_| !args.is_on("remote_src"))),
    Module::remote("community.general.xml")
        .takes(&["path|dest|file, xmlstring, xpath, namespaces:any, state|ensure=present, attribute:any, value:any, \
            add_children:any, set_children:any, count:bool=no, print_match:bool=no, pretty_print:bool=no, content, \
            input_type=yaml, backup:bool=no, strip_cdata_tags:bool=no, insertbefore:bool=no, insertafter:bool=no, \
            huge_tree:bool=no, create_if_missing:bool=yes"])
        .reads_if(queries_xml)
        .writes(|args| if queries_xml(args) { Writes::none() } else { Writes::files(args.text("path")) }),
    Module::remote("yedit").writes(|args| match args.text("state") {
        Some("list") => Writes::none(),
        _ => Writes::files(args.text("src")),
    }),
    Module::remote("community.general.deploy_helper")
        .takes(&[
            "path|dest, state=present, release, releases_path=releases, shared_path=shared, current_path=current, \
            unfinished_filename=DEPLOY_UNFINISHED, clean:bool=yes, keep_releases:int=5",
            FILE_ATTRIBUTES,
        ])
        .reads_if(|args| args.text("state") == Some("query"))
        .writes(|args| match args.text("state") {
            Some("query") => Writes::none(),
            Some("absent") => Writes::unpacked_in(args.text("path")),
            _ => Writes::added_to(args.text("path")),
        })
        .sets_facts(deploy_helper_fact),
    // Their `path` is not a file that they write.
    Module::remote("ansible.posix.acl")
        .takes(&["path|name, state=query, follow:bool=yes, default:bool=no, entity=, etype, permissions, entry, \
            recursive|recurse:bool=no, use_nfsv4_acls:bool=no, recalculate_mask=default"])
        .reads_if(|args| args.text("state") == Some("query")),
    Module::remote("community.general.capabilities"),
    Module::remote("community.general.xattr"),
];

fn pulls(args: Given) -> bool {
    args.text("mode") == Some("pull")
}

/// With a colon, rsync takes `src` from another machine.
fn synchronized(args: Given) -> Option<LocalFile> {
    args.local("src").filter(|file| !pulls(args) && !file.name.contains(':'))
}

/// Only with `force` does a checkout replace what it finds.
fn checkout(args: Given) -> Writes {
    let dest = args.text("dest");
    if args.is_on("force") { Writes::unpacked_in(dest) } else { Writes::added_to(dest) }
}

fn queries_xml(args: Given) -> bool {
    !args.has("path") || args.has("content") || args.is_on("count") || args.is_on("print_match")
}

fn deploy_helper_fact(args: Given) -> Facts {
    let unknown = |key: &str| {
        let what = format!("the `{key}` of `deploy_helper`").into();
        Value::from(Error::unknown(vec![Input::Volatile { what }]))
    };
    let inside = |key| Some(join(args.text("path")?, args.text(key).filter(|it| !it.is_empty())?));
    let release = args.text("release").filter(|it| !it.is_empty());
    let entries = [
        ("project_path", args.text("path").map(String::from)),
        ("current_path", inside("current_path")),
        ("releases_path", inside("releases_path")),
        ("shared_path", inside("shared_path")),
        ("previous_release", None),
        ("previous_release_path", None),
        ("new_release", release.map(String::from)),
        ("new_release_path", inside("releases_path").zip(release).map(|(dir, name)| join(&dir, name))),
        ("unfinished_filename", args.text("unfinished_filename").map(String::from)),
    ];
    let fact = match args.text("state") {
        Some("clean" | "finalize") => return Vec::new(),
        Some("absent") => Some(Vec::new().into()),
        Some(_) => {
            Some(Value::dict(entries.map(|(key, it)| (key, it.map_or_else(|| unknown(key), Value::from)))))
        }
        None => None,
    };
    vec![("deploy_helper".into(), fact)]
}

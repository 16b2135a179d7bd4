//! Requests, waiting and firewalls.

use crate::hostfs::tree::join;
use crate::modules::support::module::{Family, Module};
use crate::modules::support::parameters::{FILE_ATTRIBUTES, Given};
use crate::modules::support::results::{OUTPUT, PATH_INFO};
use crate::modules::support::writes::Writes;

const HTTP: &str = "url, dest, force:bool=no, headers:any, http_agent=ansible-httpget, use_proxy:bool=yes, \
    validate_certs:bool=yes, force_basic_auth:bool=no, client_cert, client_key, ciphers:list, decompress:bool=yes, \
    unredirected_headers:list, use_gssapi:bool=no, use_netrc:bool=yes";
const ELAPSED: &[&str] = &["elapsed"];

pub const MODULES: &[Module] = &[
    // Its result has a key for each header of the response.
    Module::remote("uri")
        .takes(&[
            HTTP,
            "url_username|user, url_password|password, body:any, body_format=raw, method=GET, src, \
            remote_src:bool=no, return_content:bool=no, creates, removes, status_code:list=200, timeout:int=30, \
            ca_path, unix_socket, follow_redirects=safe",
            FILE_ATTRIBUTES,
        ])
        .timed_by(ELAPSED)
        .reads_if(|args| matches!(args.text("method"), Some("GET" | "HEAD")) && !args.has("dest"))
        .writes(|args| if args.has("dest") { download(args) } else { Writes::none() })
        .uses_local(|args| args.local("src").filter(|_| !args.is_on("remote_src"))),
    Module::remote("get_url")
        .takes(&[
            HTTP,
            "url_username|username, url_password|password, tmp_dest, backup:bool=no, checksum=, timeout:int=10",
            FILE_ATTRIBUTES,
        ])
        .gives(&["url dest src status_code elapsed checksum_dest checksum_src md5sum backup_file response", PATH_INFO])
        .timed_by(ELAPSED)
        .writes(download),
    Module::remote("wait_for")
        .of(Family::WaitFor)
        .takes(&["host=127.0.0.1, port:int, path, search_regex:regex, state=started, timeout:int=300, \
            connect_timeout:int=5, delay:int=0, sleep:int=1, active_connection_states:list, exclude_hosts:list, msg"])
        .gives(&["elapsed port path search_regex match_groups match_groupdict", PATH_INFO])
        .timed_by(ELAPSED)
        .read_only(),
    Module::remote("wait_for_connection")
        .takes(&["connect_timeout:int=5, delay:int=0, sleep:int=1, timeout:int=600"])
        .timed_by(ELAPSED)
        .read_only(),
    Module::remote("ping").takes(&["data=pong"]).gives(&["ping"]).read_only(),
    Module::remote("iptables")
        .takes(&["table=filter, state=present, action=append, rule_num, ip_version=ipv4, chain, protocol, source, \
            destination, tcp_flags:any, match:list, jump, gateway, log_prefix, log_level, goto, in_interface, \
            out_interface, fragment, set_counters, source_port, destination_port, destination_ports:list, to_ports, \
            to_destination, to_source, syn=ignore, set_dscp_mark, set_dscp_mark_class, comment, ctstate:list, \
            src_range, dst_range, match_set, match_set_flags, limit, limit_burst, uid_owner, gid_owner, reject_with, \
            icmp_type, flush:bool=no, policy, wait, chain_management:bool=no, numeric:bool=no"]),
    Module::remote("ansible.posix.firewalld")
        .takes(&["service, protocol, port, port_forward:any, rich_rule, source, interface, icmp_block, \
            icmp_block_inversion:bool, zone, permanent:bool=no, immediate:bool=no, state, timeout:int=0, \
            forward:bool, masquerade:bool, offline:bool=no, target"])
        .writes(|args| {
            let zone = format!("/etc/firewalld/zones/{}.xml", args.text("zone").unwrap_or("*"));
            Writes::none().may_change(args.is_on("permanent").then_some(zone))
        }),
    Module::remote("community.general.ufw")
        .takes(&["state, default|policy, direction, logging, insert:int, insert_relative_to=zero, rule, log:bool=no, \
            from_ip|from|src=any, from_port, to_ip|dest|to=any, to_port|port, proto|protocol, name|app, \
            delete:bool=no, interface|if, interface_in|if_in, interface_out|if_out, route:bool=no, comment"])
        .gives(&["commands", OUTPUT])
        .writes(|args| {
            let files = [
                ("rule", "/etc/ufw/user*.rules"),
                ("default", "/etc/default/ufw"),
                ("state", "/etc/ufw/ufw.conf"),
                ("logging", "/etc/ufw/ufw.conf"),
            ];
            let resets = (args.text("state") == Some("reset")).then_some("/etc/ufw/*.rules");
            Writes::none().may_change(files.iter().filter(|it| args.has(it.0)).map(|it| it.1).chain(resets))
        }),
    Module::remote("community.general.interfaces_file")
        .takes(&[
            "dest=/etc/network/interfaces, iface, address_family, option, value, backup:bool=no, state=present",
            FILE_ATTRIBUTES,
        ])
        .reads_if(|args| !args.has("option"))
        .writes(|args| if args.has("option") { Writes::files(args.text("dest")) } else { Writes::none() }),
    Module::remote("community.general.lldp").read_only().sets_facts(|_| vec![("lldp".into(), None)]),
    Module::remote("community.general.mail"),
];

/// `dest` may be a directory.
fn download(args: Given) -> Writes {
    let (dest, name) = (args.text("dest"), args.text("url").and_then(|url| url.rsplit('/').next()));
    Writes::files(dest.map(String::from).into_iter().chain(dest.zip(name).map(|(dir, name)| join(dir, name))))
}

//! What makes dockerd refuse to start: an option given twice, or a wrong key or type in `daemon.json`.

use super::structured::{self, Format};
use super::{Fault, Rule};
use crate::consumers::service::Service;
use crate::data::yaml::outline::Scalar;
use crate::data::yaml::scalar::Type;
use crate::diagnostic::near_spelling;

pub const CONFIG: &str = "/etc/docker/daemon.json";

const BOOLEANS: &str = "debug experimental icc init ip-forward ip-masq ip6tables iptables ipv6 live-restore \
    no-new-privileges raw-logs selinux-enabled tls tlsverify userland-proxy";
const NUMBERS: &str =
    "max-concurrent-downloads max-concurrent-uploads max-download-attempts mtu shutdown-timeout";
const LISTS: &str = "authorization-plugins dns dns-opts dns-search exec-opts hosts insecure-registries labels \
    registry-mirrors storage-opts";

const OTHERS: &str = "allow-direct-routing bip bip6 bridge builder cdi-spec-dirs cgroup-parent containerd \
    containerd-namespace cpu-rt-period cpu-rt-runtime data-root default-address-pools default-cgroupns-mode \
    default-gateway default-gateway-v6 default-ipc-mode default-network-opts default-runtime default-shm-size \
    default-ulimits exec-root features firewall-backend fixed-cidr fixed-cidr-v6 group host-gateway-ip \
    host-gateway-ips init-path ip log-driver log-format log-level log-opts metrics-addr node-generic-resources \
    oom-score-adjust pidfile proxies runtimes seccomp-profile shutdown-timeout storage-driver tlscacert tlscert \
    tlskey userland-proxy-path userns-remap http-proxy https-proxy no-proxy";
/// Docker 23 dropped them.
const REMOVED: [(&str, &str); 4] = [
    ("graph", "write `data-root`"),
    ("cluster-store", "leave it out"),
    ("cluster-store-opts", "leave it out"),
    ("cluster-advertise", "leave it out"),
];

/// The flags whose key in `daemon.json` is not their own name, or their name with an `s`.
const KEYS_OF_FLAGS: [(&str, &str); 10] = [
    ("-b", "bridge"),
    ("-D", "debug"),
    ("-G", "group"),
    ("-g", "graph"),
    ("-H", "hosts"),
    ("-l", "log-level"),
    ("-p", "pidfile"),
    ("-s", "storage-driver"),
    ("--add-runtime", "runtimes"),
    ("--insecure-registry", "insecure-registries"),
];

/// The type that a scalar of `daemon.json` must have, if it has another.
pub fn wanted_type(keys: &[&str], kind: Type) -> Option<&'static str> {
    let is_among = |names: &str, key: &str| names.split_whitespace().any(|name| name == key);
    match *keys {
        _ if kind == Type::Null => None,
        [key] if is_among(BOOLEANS, key) => (kind != Type::Bool).then_some("a boolean"),
        ["features", _] => (kind != Type::Bool).then_some("a boolean"),
        [key] if is_among(NUMBERS, key) => (kind != Type::Int).then_some("a number"),
        [key] if is_among(LISTS, key) => Some("a list"),
        ["default-ulimits", _, "Hard" | "Soft" | "hard" | "soft"]
        | ["default-address-pools", "[]", "size"] => (kind != Type::Int).then_some("a number"),
        ["log-opts", _] => (kind != Type::Str).then_some("text"),
        _ => None,
    }
}

/// Releases add keys, so one that we do not know counts only if it is a slip away from one that we do.
pub fn refused_keys(scalars: &[Scalar]) -> Vec<Fault> {
    let known = || [BOOLEANS, NUMBERS, LISTS, OTHERS].into_iter().flat_map(str::split_whitespace);
    let refused = |scalar: &Scalar| {
        let key = scalar.keys.first().filter(|key| !known().any(|it| it == *key))?;
        let (message, help) = match REMOVED.iter().find(|(name, _)| name == key) {
            Some((_, help)) => (format!("dockerd 23 and later refuse `{key}`"), help.to_string()),
            None => (
                format!("dockerd knows no key `{key}`"),
                format!("did you mean `{}`?", near_spelling(key, known())?),
            ),
        };
        Some(Fault::new(Rule::DockerKey, scalar.line, message, help))
    };
    scalars.iter().filter_map(refused).collect()
}

/// `config` is the text of `daemon.json`.
pub fn options_given_twice(service: &Service, config: &str) -> Vec<Fault> {
    let flags = flags(service);
    let mut scalars = structured::read(Format::Json, config).unwrap_or_default().scalars;
    scalars.dedup_by(|one, other| one.keys.first() == other.keys.first());
    let given_twice = |key: &str, line| {
        let is_for_key =
            |(flag, _): &&(String, String)| match KEYS_OF_FLAGS.iter().find(|(name, _)| name == flag) {
                Some((_, own)) => *own == key,
                None => flag
                    .strip_prefix("--")
                    .is_some_and(|name| name == key || key.strip_suffix('s') == Some(name)),
            };
        let (flag, place) = flags.iter().find(is_for_key)?;
        let message = format!("dockerd refuses `{key}` here together with `{flag}` in {place}");
        Some(Fault::new(Rule::DockerOptionTwice, line, message, "give the option in one of the two places"))
    };
    scalars.iter().filter_map(|scalar| given_twice(scalar.keys.first()?, scalar.line)).collect()
}

/// Each flag that dockerd is started with, and the place that gives it.
fn flags(service: &Service) -> Vec<(String, String)> {
    // The packaged units of Red Hat and Debian put these variables on the command line.
    const PACKAGED: &str =
        "$OPTIONS $DOCKER_OPTS $DOCKER_STORAGE_OPTIONS $DOCKER_NETWORK_OPTIONS $INSECURE_REGISTRY";
    let start = service.settings("ExecStart").next_back();
    let (unit, command) = start.map_or(("", PACKAGED), |(path, directive)| (path, &directive.value));
    let mut words = Vec::new();
    for word in command.split_whitespace() {
        let Some(name) = word.strip_prefix('$').map(|name| name.trim_matches(['{', '}'])) else {
            words.push((word, unit));
            continue;
        };
        let mut assignments = service.in_units.iter().chain(&service.in_environment_files);
        if let Some((path, assignment)) = assignments.rfind(|(_, it)| it.name == name) {
            words.extend(assignment.value.split_whitespace().map(|word| (word, *path)));
        }
    }
    // Docker's own package starts it with `-H fd://`. Red Hat's, which reads /etc/sysconfig, does not.
    if start.is_none() && !service.files.iter().any(|file| file.starts_with("/etc/sysconfig/")) {
        words.push(("-H", "the unit of Docker's package"));
    }
    let flag = |(word, place): (&str, &str)| {
        let name = word.trim_matches(['"', '\'']).split('=').next()?;
        name.starts_with('-').then(|| (name.to_owned(), place.to_owned()))
    };
    words.into_iter().filter_map(flag).collect()
}

//! JSON, YAML and TOML files that do not parse, repeat a key, or hold a value of the wrong type.

use serde::de::IgnoredAny;

use super::{Fault, Rule, docker};
use crate::data::yaml::outline::{Outline, Scalar, outline};
use crate::data::yaml::scalar::Type;
use crate::diagnostic::Code;
use crate::diagnostic::source::SourceFile;

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Json,
    Yaml,
    Toml,
}

/// Files whose extension does not tell.
const WELL_KNOWN: [(Format, &[&str]); 3] = [
    (Format::Json, &["/etc/cni/net.d/*.conf", "*.conflist", "/etc/crio/seccomp", "*/.dockercfg"]),
    (
        Format::Yaml,
        &[
            "/etc/kubernetes/admin.conf",
            "/etc/kubernetes/controller-manager.conf",
            "/etc/kubernetes/kubelet.conf",
            "/etc/kubernetes/scheduler.conf",
            "/etc/kubernetes/manifests/*",
            "*.kubeconfig",
            "*/.kube/config",
            "/etc/cloud/cloud.cfg",
            "/etc/cloud/cloud.cfg.d/*.cfg",
            "/etc/mongod.conf",
            "/etc/salt/master",
            "/etc/salt/minion",
        ],
    ),
    (
        Format::Toml,
        &[
            "/etc/containers/*.conf",
            "/etc/crio/crio.conf*",
            "/etc/influxdb/influxdb.conf",
            "/etc/telegraf/*.conf",
        ],
    ),
];

impl Format {
    pub fn of(path: &str) -> Option<Self> {
        let is_match = |pattern: &&str| match pattern.split_once('*') {
            Some((start, end)) => path.starts_with(start) && path.ends_with(end),
            None => path == *pattern,
        };
        match path.rsplit('.').next()? {
            "json" => Some(Self::Json),
            "yaml" | "yml" => Some(Self::Yaml),
            "toml" => Some(Self::Toml),
            _ if path == "/etc/containers/mounts.conf" => None,
            _ => WELL_KNOWN
                .iter()
                .find(|(_, patterns)| patterns.iter().any(is_match))
                .map(|(format, _)| *format),
        }
    }
}

pub fn check(path: &str, text: &str) -> Vec<Fault> {
    Format::of(path).map(|format| check_as(format, path, text)).unwrap_or_default()
}

/// For a reader that takes both JSON and YAML, as kubectl does.
pub fn check_document(text: &str) -> Vec<Fault> {
    check_as(if read(Format::Json, text).is_ok() { Format::Json } else { Format::Yaml }, "", text)
}

fn check_as(format: Format, path: &str, text: &str) -> Vec<Fault> {
    let found = match read(format, text) {
        Ok(found) => found,
        // Helm, Traefik and Telegraf fill in their own templates first, and some programs allow comments in JSON.
        Err(_) if is_dialect(format, text) && path != docker::CONFIG => return Vec::new(),
        Err(finding) => return vec![finding],
    };
    let repeated = found.repeated_keys.iter().map(|(key, line)| {
        let help = "a reader takes the last one, or refuses the file; write the key once";
        Fault::new(Rule::RepeatedKey, *line, format!("the key `{key}` is given twice"), help)
    });
    let is_manifest = found.scalars.iter().any(|it| it.keys == ["apiVersion"]);
    let mistyped = found.scalars.iter().filter_map(|scalar| mistyped(path, format, is_manifest, scalar));
    let of_docker = if path == docker::CONFIG { docker::refused_keys(&found.scalars) } else { Vec::new() };
    repeated.chain(mistyped).chain(of_docker).collect()
}

fn is_dialect(format: Format, text: &str) -> bool {
    let has_comment =
        || text.lines().any(|line| ["//", "/*"].iter().any(|it| line.trim_start().starts_with(it)));
    text.contains("{{")
        || format == Format::Json && has_comment()
        || format == Format::Toml && text.contains("${")
}

pub fn read(format: Format, text: &str) -> Result<Outline, Fault> {
    const HELP: &str = "print values with `| to_json`, or build the whole file as data and use `| to_nice_json` or `| to_nice_yaml`";
    let invalid = |line, message: String| Fault::new(Rule::InvalidSyntax, line, message, HELP);
    match format {
        Format::Json => {
            let mut documents = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
            if let Some(error) = documents.find_map(Result::err) {
                return Err(invalid(error.line(), format!("invalid JSON: {error}")));
            }
            // serde keeps neither lines nor repeated keys. JSON with spaces for its tabs is YAML.
            Ok(outline(&SourceFile::new("", text.replace('\t', " "))).unwrap_or_default())
        }
        Format::Yaml => outline(&SourceFile::new("", text)).or_else(|error| match error.diagnostic() {
            found if found.code == Code::YamlSyntax => {
                Err(invalid(found.span.as_ref().map_or(1, |span| span.line()), found.message.clone()))
            }
            _ => Ok(Outline::default()),
        }),
        Format::Toml => toml::de::DeTable::parse(text).map(|_| Outline::default()).map_err(|error| {
            let before = &text.as_bytes()[..error.span().map_or(0, |span| span.start).min(text.len())];
            invalid(
                memchr::memchr_iter(b'\n', before).count() + 1,
                format!("invalid TOML: {}", error.message()),
            )
        }),
    }
}

fn mistyped(path: &str, format: Format, is_manifest: bool, scalar: &Scalar) -> Option<Fault> {
    const QUOTE: &str = "quote it, or print it with `| string | to_json`";
    let keys: Vec<_> = scalar.keys.iter().map(String::as_str).collect();
    let name = keys.iter().rfind(|key| **key != "[]")?;
    let (is_text, is_null) = (scalar.kind == Type::Str, scalar.kind == Type::Null);
    let must_be_text = matches!(
        keys[..],
        [.., "env", "[]", "value"]
            | [.., "metadata", "labels" | "annotations", _]
            | [.., "nodeSelector" | "matchLabels", _]
            | [.., "containers" | "initContainers", "[]", "args" | "command", "[]"]
            | ["data" | "stringData", _]
    );
    let (message, help) = if let Some(wanted) =
        docker::wanted_type(&keys, scalar.kind).filter(|_| path == docker::CONFIG)
    {
        (
            format!("Docker needs {wanted} for `{name}`"),
            "convert the value with `| bool`, `| int` or `| string`",
        )
    } else if is_manifest && must_be_text && !is_text && !is_null {
        (
            format!("Kubernetes needs text for `{name}`, and reads this as YAML's {}", scalar.kind.name()),
            QUOTE,
        )
    } else if format == Format::Yaml && name.to_lowercase().contains("version") && loses_a_zero(scalar) {
        (format!("`{name}` reads back as a number, without its last zero"), QUOTE)
    } else if format == Format::Yaml && scalar.kind == Type::Int && scalar.text.contains(':') {
        (format!("YAML 1.1 reads `{name}` as a number in base 60"), QUOTE)
    } else if format == Format::Json && is_text && ["True", "False"].contains(&&*scalar.text) && !must_be_text
    {
        (
            format!("`{name}` is Python's word for a boolean, as text"),
            "print it with `| bool | to_json`, without quotes",
        )
    } else {
        return None;
    };
    Some(Fault::new(Rule::MistypedValue, scalar.line, message, help))
}

/// As `1.30` does, which comes back as `1.3`.
fn loses_a_zero(scalar: &Scalar) -> bool {
    scalar.kind == Type::Float && scalar.text.ends_with('0') && !scalar.text.ends_with(".0")
}

//! The text of `deploy.yml`.

use serde_json::{Map, Value as Json, json};

use super::plays::{Play, Plays, Purpose, Trip};

const REPORT: &str = r#"    - name: Say what was done
      ansible.builtin.debug:
        msg: "{{ noderender_result.summary }}"
      when: noderender_result.summary | default([]) | length > 0
"#;

pub fn refusing(reason: &str) -> String {
    format!("{}        msg: {}\n", include_str!("refuse.yml"), flow(&reason.into()))
}

pub fn deploying(plays: &Plays) -> String {
    let has_handlers = |play: &Play| play.trips.iter().any(|it| it.purpose == Purpose::Handler);
    let limited = plays.plays.iter().filter(|play| play.has_failure_limit && has_handlers(play));
    let forced: Vec<_> = limited.map(|play| play.settings.keywords.get("force_handlers")).collect();
    let arguments = json!({
        "do": "verify", "tags": plays.tags, "skip_tags": plays.skip_tags, "forced_under_limit": forced
    });
    let mut text = format!("{}      noderender_deploy: {}\n", include_str!("deploy.yml"), flow(&arguments));
    plays.plays.iter().for_each(|play| write_play(play, &mut text));
    text
}

fn write_play(play: &Play, text: &mut String) {
    let hosts = if play.is_for_all { "all".into() } else { json!(play.hosts) };
    let own = [
        ("name", json!(play.settings.name)),
        ("hosts", hosts),
        ("gather_facts", false.into()),
        ("tags", "always".into()),
    ];
    let own = own.into_iter().map(|(name, value)| (name.to_owned(), value));
    text.push('\n');
    write_mapping(own.chain(play.settings.keywords.clone()), 0, text);
    text.push_str("  tasks:\n");
    let forced = play.settings.keywords.get("force_handlers");
    let is_handler = |trip: &Trip| trip.purpose == Purpose::Handler;
    for stretch in play.trips.chunk_by(|one, next| !is_handler(one) || is_handler(next)) {
        let (tasks, handlers) = stretch.split_at(stretch.partition_point(|it| !is_handler(it)));
        // Whether handlers are forced may only be known at the deploy, where their tasks then decide.
        if tasks.is_empty() || handlers.is_empty() || play.has_failure_limit || forced == Some(&false.into())
        {
            stretch.iter().for_each(|trip| write_trip(trip, forced, 4, text));
        } else {
            text.push_str("    - block:\n");
            tasks.iter().for_each(|trip| write_trip(trip, forced, 8, text));
            text.push_str("      always:\n");
            handlers.iter().for_each(|trip| write_trip(trip, forced, 8, text));
        }
    }
    text.push_str(REPORT);
}

fn write_trip(trip: &Trip, forced: Option<&Json>, indent: usize, text: &mut String) {
    let name = match trip.purpose {
        Purpose::Reach => "Reach the host".into(),
        Purpose::Files | Purpose::Delegated => format!("Files, from: {}", trip.name),
        Purpose::Handler => format!("Handler: {}", trip.name),
        Purpose::Finish => "Note which handlers have run".into(),
    };
    let mut arguments =
        Map::from_iter([("do".into(), json!(trip.purpose)), ("trip".into(), json!(trip.label))]);
    arguments.extend(trip.delegate.as_ref().map(|host| ("delegate".into(), json!(host))));
    arguments.extend(forced.map(|value| ("force_handlers".into(), value.clone())));
    let own = [
        ("name", name.into()),
        ("noderender_deploy", arguments.into()),
        ("register", "noderender_result".into()),
    ];
    let own = own.into_iter().chain(trip.delegate.as_ref().map(|host| ("delegate_to", json!(host))));
    write_mapping(
        own.map(|(name, value)| (name.to_owned(), value)).chain(trip.keywords.clone()),
        indent,
        text,
    );
}

/// As an item of a list.
fn write_mapping(entries: impl Iterator<Item = (String, Json)>, indent: usize, text: &mut String) {
    for (index, (name, value)) in entries.enumerate() {
        let lead = if index == 0 { "- " } else { "  " };
        text.push_str(&format!("{:indent$}{lead}{name}: {}\n", "", flow(&value)));
    }
}

/// JSON is YAML, but Ansible would take some strings for templates.
fn flow(value: &Json) -> String {
    match value {
        Json::String(text) if text.contains('{') => format!("!unsafe {value}"),
        Json::Array(items) => format!("[{}]", items.iter().map(flow).collect::<Vec<_>>().join(", ")),
        Json::Object(members) => {
            let members = members.iter().map(|(name, value)| format!("{}: {}", json!(name), flow(value)));
            format!("{{{}}}", members.collect::<Vec<_>>().join(", "))
        }
        plain => plain.to_string(),
    }
}

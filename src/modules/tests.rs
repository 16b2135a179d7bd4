use pretty_assertions::assert_eq;

use super::*;
use crate::data::json;
use crate::value::{Map, Value};

fn arguments(module: &str, text: &str) -> Map {
    let given = json::from_str(&text.replace('\'', "\"").replace('`', "'")).unwrap();
    module_named(module).normalised(Map::clone(&given.expect_dict().unwrap().entries().unwrap()))
}

/// The paths that it names, and then the patterns of those that it may change.
fn written(module: &str, text: &str) -> String {
    let Writes { paths, changed, .. } = module_named(module).written_paths(&arguments(module, text));
    let paths = paths.into_iter().map(|it| if it.recursive { it.path + "/..." } else { it.path });
    paths.chain(changed.into_iter().map(|it| format!("({it})"))).collect::<Vec<_>>().join(" ")
}

#[test]
fn every_entry_is_found_by_its_name_and_has_distinct_arguments() {
    for module in unrun::MODULES.into_iter().flatten() {
        assert_eq!(module_named(module.name).full_name, module.full_name);
        let names: Vec<_> = module_named(module.name).parameters().names().collect();
        let distinct: std::collections::BTreeSet<_> = names.iter().collect();
        assert_eq!(names.len(), distinct.len(), "{}", module.name);
        assert!(!names.iter().any(|name| name.contains([' ', ','])), "{}", module.name);
    }
}

#[test]
fn spellings_that_mean_the_same_compare_equal() {
    let comparable = |module, text| Value::from(module_named(module).comparable(arguments(module, text)));
    for (module, one, other) in [
        (
            "apt",
            "{'pkg': 'a,b', 'state': 'present', 'update-cache': 'yes'}",
            "{'name': ['a', 'b'], 'update_cache': true}",
        ),
        (
            "user",
            "{'user': 'ann', 'uid': '1500', 'groups': ['x']}",
            "{'name': 'ann', 'uid': 1500, 'groups': 'x'}",
        ),
        ("get_url", "{'mode': 493}", "{'mode': '755'}"),
        ("command", "{'cmd': 'a  `b  c`\\n d\\n'}", "{'_raw_params': 'a `b  c` d'}"),
        ("lineinfile", "{'dest': '/a', 'regex': 'x', 'create': 'no'}", "{'path': '/a', 'regexp': 'x'}"),
    ] {
        assert_eq!(comparable(module, one), comparable(module, other));
    }
    for (module, one, other) in [
        ("apt", "{'state': 'latest'}", "{}"),
        ("apt", "{'name': ['a,b']}", "{'name': 'a,b'}"),
        ("get_url", "{'mode': 755}", "{'mode': '755'}"),
        ("command", "{'cmd': 'a `b  c`'}", "{'cmd': 'a `b c`'}"),
        ("shell", "{'cmd': 'a\\nb'}", "{'cmd': 'a b'}"),
        ("our.own.apt", "{'state': 'present'}", "{}"),
    ] {
        assert_ne!(comparable(module, one), comparable(module, other));
    }
}

#[test]
fn a_module_has_one_name_and_another_collections_is_not_it() {
    let names = ["ansible.builtin.systemd_service", "ansible.posix.sysctl", "awx.awx.user"];
    assert_eq!(names.map(canonical_name), ["systemd", "sysctl", "awx.awx.user"]);
    assert!(
        module_named("user").rejects("organization") && !module_named("awx.awx.user").rejects("organization")
    );
    let keys = ["exists", "stat.exists", "stat.exist", "failed"];
    assert_eq!(keys.map(|key| module_named("stat").never_gives(key)), [true, false, true, false]);
}

#[test]
fn tasks_name_the_files_that_they_write() {
    for (module, text, expected) in [
        ("shell", "{'cmd': 'grep x /etc/hosts 2>/dev/null | sed s/a/b/ >&2'}", ""),
        ("command", "{'cmd': 'echo a > /etc/a'}", ""),
        (
            "shell",
            "{'cmd': 'echo `a > b` >>/etc/a && sudo sed -i.bak -e `s/x/y/` /etc/b; rm -f /etc/c.d/*.conf'}",
            "/etc/a /etc/b /etc/c.d/... (/etc/c.d/*.conf) (/etc/c.d/*.conf/**)",
        ),
        ("command", "{'cmd': 'sh -c `date > now`', 'chdir': '/run'}", "/run/now"),
        ("ansible.posix.sysctl", "{}", "/etc/sysctl.conf"),
        ("unarchive", "{'dest': '/opt/app'}", "/opt/app/... (/opt/app/**)"),
        ("unarchive", "{'dest': '/opt/'}", "/opt//..."),
        ("wait_for", "{'path': '/run/ready'}", ""),
        ("our.own.module", "{'path': '/etc/a'}", "/etc/a"),
    ] {
        assert_eq!(written(module, text), expected);
    }
}

//! Sharing results between hosts, and the number of threads, must never change a byte.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::fs;
use std::path::Path;

use pretty_assertions::assert_eq;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::{Options, Project};

const NAMES: [&str; 6] = ["a", "b", "c", "d", "e", "f"];

/// Definitions of a variable. `@` stands for a later one, so there are no cycles.
const DEFINITIONS: [&str; 22] = [
    "1",
    "true",
    "1.0",
    "'1'",
    "[x, y]",
    "{k: v}",
    r#""{{ @ }}""#,
    r#""{{ @ | default('unset') }}""#,
    r#""{{ @ | default(missing) | default(0) | type_debug }}""#,
    r#""{{ inventory_hostname }}""#,
    r#""{{ group_names | join('+') }}""#,
    r#""{{ 'left' if @ is defined and @ == 1 else zone }}""#,
    r#""{{ @ | default('') if 'odd' in group_names else 'even' }}""#,
    r#"["{{ @ | default(omit) }}", "{{ zone }}"]"#,
    r#"{k: "{{ @ | default(none) }}", own: "{{ inventory_hostname_short }}"}"#,
    r#""{{ item | default('no item') }}""#,
    r#""{{ fact | default('no fact') }}""#,
    r#""{{ vars['@'] | default('-') }}""#,
    r#""{{ lookup('vars', '@', default='-') }}""#,
    r#""{{ lookup('template', 'part.j2', template_vars={'given': @ | default(0)}) }}""#,
    r#""{% set l = [zone] %}{% set _ = l.append(@ | default(0)) %}{{ l }}""#,
    r#""{% for n in [1, 2] %}{{ @ | default(n) }}{% endfor %}""#,
];

const PLAYBOOK: &str = r#"
- hosts: all
  gather_facts: false
  tasks:
    - template: {src: "{{ item }}.j2", dest: "/etc/before-{{ item }}"}
      loop: &templates [plain, fleet, locals]
    - set_fact: {fact: "{{ zone }}"}
      when: a is defined and a != 1
    - group_by: {key: "in_{{ zone }}"}
    - template: {src: "{{ item }}.j2", dest: "/etc/after-{{ item }}"}
      loop: *templates
    - copy: {content: "{{ item }} {{ b | default('-') }}", dest: "/etc/item-{{ item | type_debug }}"}
      loop: [1, true, 1.0, "1"]
"#;

const TEMPLATES: [(&str, &str); 4] = [
    (
        "plain.j2",
        "{{ a | default('-') }} {{ b | default('-') }} {{ c | default('-') }} {{ template_destpath }}\n",
    ),
    ("part.j2", "{{ given }}/{{ zone }}"),
    (
        "fleet.j2",
        "{{ inventory_hostname }}\n{% for h in groups.all %}{{ hostvars[h].b | default('-') }} {{ c | default('-') }} \
         {{ hostvars[h].fact | default('-') }}\n{% endfor %}{% for g in groups %}{{ g }} {% endfor %}\n",
    ),
    (
        "locals.j2",
        "{% set own = d | default('-') %}{% for n in [1, 2] if n != own %}{{ own }}{{ e | default(n) }}{% endfor %}\n\
         {% with given = own %}{% include 'part.j2' %}{% endwith %}\n",
    ),
];

/// Which variable, which definition, and which later variable that refers to.
type Assignment = (usize, usize, usize);

fn assignments(most: usize) -> impl Strategy<Value = Vec<Assignment>> {
    prop::collection::vec((0..NAMES.len(), 0..DEFINITIONS.len(), 1..NAMES.len()), 0..most)
}

fn write_vars(path: &Path, zone: Option<usize>, assignments: &[Assignment]) {
    let mut text = zone.map(|zone| format!("zone: z{zone}\n")).unwrap_or_default();
    let distinct: BTreeMap<_, _> =
        assignments.iter().map(|&(name, kind, step)| (name, (kind, step))).collect();
    for (name, (kind, step)) in distinct {
        let later = NAMES.get(name + step).unwrap_or(&"zone");
        writeln!(text, "{}: {}", NAMES[name], DEFINITIONS[kind].replace('@', later)).unwrap();
    }
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

fn render(root: &Path, jobs: usize, no_sharing: bool) -> BTreeMap<String, String> {
    let options = Options {
        inventories: vec![root.join("hosts")],
        playbooks: vec![root.join("site.yml")],
        jobs: Some(jobs),
        no_sharing,
        ..Options::default()
    };
    let run = Project::load(&options).and_then(|project| project.render());
    let run = run.unwrap_or_else(|failure| panic!("{:#?}", failure.diagnostics));
    if jobs == 1 {
        assert_eq!(
            run.var_store.shared_results_taken() == 0,
            no_sharing,
            "sharing must be on or off as asked"
        );
    }
    let mut files = BTreeMap::new();
    for tree in &run.rendered.hosts {
        for (path, entry) in tree.entries() {
            let bytes = entry.content.as_ref().unwrap().bytes().unwrap();
            files.insert(format!("{}{path}", tree.host()), String::from_utf8(bytes.to_vec()).unwrap());
        }
    }
    files
}

proptest! {
    #![proptest_config(Config { cases: 40, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Config::default() })]

    #[test]
    fn sharing_and_threads_change_no_byte(
        everyone in assignments(12),
        odd_hosts in assignments(3),
        hosts in prop::collection::vec((prop::option::of(0..2usize), assignments(2)), 2..9),
    ) {
        let scratch = tempfile::tempdir().unwrap();
        let root = scratch.path();
        write_vars(&root.join("group_vars/all.yml"), Some(0), &everyone);
        write_vars(&root.join("group_vars/odd.yml"), None, &odd_hosts);
        for (index, (zone, overrides)) in hosts.iter().enumerate() {
            write_vars(&root.join(format!("host_vars/h{index}.yml")), *zone, overrides);
        }
        let last = hosts.len() - 1;
        fs::write(root.join("hosts"), format!("h[0:{last}]\n[odd]\nh[1:{last}:2]\n")).unwrap();
        for (name, text) in TEMPLATES.into_iter().chain([("site.yml", PLAYBOOK)]) {
            fs::write(root.join(name), text).unwrap();
        }

        let alone = render(root, 1, true);
        assert_eq!(alone.len(), hosts.len() * 10);
        for jobs in [1, 4] {
            assert_eq!(render(root, jobs, false), alone);
        }
    }
}

#[test]
fn loops_over_peers_and_filters_over_the_fleet_change_no_byte() {
    let templates = [
        "{% for h in groups.web %}{% if h != inventory_hostname %}{{ loop.index }} {{ hostvars[h].zone }}\n{% endif %}{% endfor %}",
        "{% for h in groups.all if inventory_hostname != h %}{{ h }} {{ zone }},{% endfor %}",
        "{% for h in groups.web %}{{ 'me ' ~ own if h == inventory_hostname else loop.previtem | default('-') }}{{ loop.last }}{% endfor %}",
        "{% for h in groups.web + groups.web if h != inventory_hostname %}{{ h }}{% endfor %}",
        "{% for h in groups.web if h != inventory_hostname %}{{ own }}{% for n in [1, 2] %}{{ n if h == inventory_hostname else h }}{% endfor %}{% endfor %}",
        "{% set mark = zone %}{% for h in groups.web if h != inventory_hostname %}{{ mark }}{{ h }}{% endfor %}",
        "{{ own }} {{ groups.web | map('extract', hostvars) | map(attribute='zone') | reject('eq', zone) | join }}",
        "{{ groups.web | map('extract', hostvars, 'own') | reject('eq', inventory_hostname) | join(',') }}",
        "{{ inventory_hostname in groups.web and groups.web.index(inventory_hostname) }}",
    ];
    let scratch = tempfile::tempdir().unwrap();
    let root = scratch.path();
    let inventory = "a zone=x\n[web]\nw[1:40] zone=x\nw[41:70] zone=y\n[other]\nz zone=y\n[all:vars]\nown={{ inventory_hostname }}\n";
    let task = |number| format!("{{template: {{src: {number}.j2, dest: /{number}}}}}");
    let tasks: Vec<_> = (0..templates.len()).map(task).collect();
    fs::write(root.join("hosts"), inventory).unwrap();
    fs::write(
        root.join("site.yml"),
        format!("[{{hosts: 'web,all', gather_facts: false, tasks: [{}]}}]", tasks.join(", ")),
    )
    .unwrap();
    for (number, text) in templates.iter().enumerate() {
        fs::write(root.join(format!("{number}.j2")), text).unwrap();
    }
    let alone = render(root, 1, true);
    assert!(alone["w2/0"].starts_with("1 x\n3 x\n") && alone["w70/8"] == "69" && alone["z/8"] == "False");
    assert_eq!(render(root, 1, false), alone);
    assert_eq!(render(root, 3, false), alone);
}

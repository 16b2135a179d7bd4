//! Sharing results between hosts, and the number of threads, must never change a byte.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::fs;
use std::path::Path;

use pretty_assertions::assert_eq;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::json;

use super::{Options, Project};
use crate::hostfs::store::Content;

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
        jobs: jobs.try_into().ok(),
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
        for (path, entry) in tree.entries().iter() {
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

/// Tasks that read and change what hosts may have in common. `@` stands for one of a few paths.
const TASKS: [&str; 48] = [
    "{command: 'serve {{ tier | default(0) }}', register: probe}",
    "{copy: {dest: @, content: '{{ rack }}'}}",
    "{command: grouped, when: '\"front\" in group_names'}",
    RECORDED_TASK,
    "{command: probe, register: probe}",
    "{command: 'probe {{ zone }}', register: probe, when: zone == 'z0'}",
    "{command: 'use {{ probe.stdout }}', when: probe.rc == 0, notify: restart}",
    "{command: 'use {{ item }}', loop: '{{ probe.stdout_lines }}'}",
    "{command: 'at {{ item }}', loop: ['{{ zone }}', 2], register: looped}",
    "{command: own, delegate_to: '{{ inventory_hostname }}', register: probe}",
    "{command: some, delegate_to: '{{ \"h0\" if zone == \"z1\" else inventory_hostname }}'}",
    "{command: once, run_once: true, register: probe}",
    "{get_url: {url: 'http://example.com', dest: @}}",
    "{package: {name: 'tool-{{ zone }}'}}",
    "{user: {name: app}, when: zone == 'z1'}",
    "{set_fact: {fact: '{{ probe.stdout }}'}}",
    "{set_fact: {fact: '{{ zone }}'}, when: probe.rc == 0}",
    "{set_fact: {fact: '{{ hostvars.h1.probe.stdout }}'}}",
    "{set_fact: {fact: '{{ zone }}'}, run_once: true}",
    "{set_fact: {fact: '{{ probe.stdout }}'}, delegate_to: h1, delegate_facts: true}",
    "{set_fact: {'{{ probe.stdout }}': 1}, when: zone == 'z1'}",
    "{setup: {}}",
    "{copy: {dest: @, content: same}, notify: restart}",
    "{copy: {dest: @, content: '{{ zone }}', mode: '0600'}, register: written}",
    "{copy: {dest: @, content: '{{ inventory_hostname }}'}}",
    "{copy: {dest: @, content: '{{ fact }}'}}",
    "{copy: {dest: @, content: '{{ ansible_facts.hostname | default(0) }} {{ ansible_host }}'}}",
    "{copy: {dest: @, content: '{{ written.changed }} {{ found.stat.exists }}'}}",
    "{copy: {dest: @, content: first, force: false}}",
    "{copy: {dest: @, content: maybe}, when: probe.rc == 0}",
    "{copy: {dest: @, content: secret}, no_log: true, when: zone == 'z1'}",
    "{copy: {dest: @, content: '{{ probe.stdout }}'}, delegate_to: h0}",
    "{copy: {dest: @, src: /srv/a, remote_src: true}, ignore_errors: true}",
    "{copy: {dest: '/srv/{{ probe.stdout }}', content: '{{ zone }}'}}",
    "{copy: {dest: '/srv/d/{{ zone }}', content: inside}, ignore_errors: true}",
    "{template: {dest: @, src: mixed.j2}}",
    "{lineinfile: {path: @, line: '{{ item }}', create: true}, loop: [one, '{{ zone }}'], register: written}",
    "{lineinfile: {path: @, line: own, create: true}, when: inventory_hostname == 'h2'}",
    "{file: {path: @, state: absent}, when: not found.stat.exists}",
    "{file: {path: /srv/d, state: absent}}",
    "{file: {path: /srv/d, state: directory, mode: '0700', recurse: true}}",
    "{file: {path: /srv/b, state: link, src: '{{ \"a\" if zone == \"z0\" else \"c\" }}', force: true}}",
    "{stat: {path: @}, register: found}",
    "{stat: {path: /srv/d}, register: found}",
    "{assemble: {src: /srv/d, dest: @}, ignore_errors: true}",
    "{include_tasks: included.yml, loop: ['{{ probe.stdout }}', '{{ zone }}']}",
    "{include_tasks: included.yml, loop: '{{ looped.results }}'}",
    "{meta: flush_handlers}",
];

/// As the stored sample of a recording has it, which gives its identity.
const RECORDED_TASK: &str =
    "{name: Look for a missing program, command: sh -c 'exit 3', register: probe, failed_when: false}";

/// Inputs that tell hosts of one zone apart: `traits` has two bits for each host.
fn describe_hosts(root: &Path, traits: &[usize]) {
    let write = |path: String, text: String| {
        fs::create_dir_all(root.join(&path).parent().unwrap()).unwrap();
        fs::write(root.join(path), text).unwrap();
    };
    let mut results = json!({"all": {"probe": {"rc": 0}}});
    write("recording/recording.json".into(), json!({"format": 1, "ansible-core": "2.19.15"}).to_string());
    for (host, bits) in traits.iter().enumerate() {
        let (host, result) =
            (format!("h{host}"), json!({"rc": bits % 2, "stdout": format!("said{}", bits / 2)}));
        let task = json!({"module": "command", "id": "7114a61d2133ef0a", "arguments": {"_raw_params": "sh -c 'exit 3'"}});
        let entry = json!({"name": "Look for a missing program", "register": "probe", "task": task, "result": result});
        let recorded = json!({"host": host, "facts": {}, "results": {"site.yml": [entry]}});
        write(format!("recording/hosts/{host}.json"), recorded.to_string());
        write(format!("base/{host}/srv/{}", ["a", "c"][bits % 2]), format!("own {}\n", bits / 2));
        if *bits > 0 {
            results[host] = json!({"probe": result});
        }
    }
    write("results.yml".into(), results.to_string());
}

const BEFORE_TASKS: &str = "{set_fact: {fact: none}}, {command: probe, register: probe}, \
    {command: 'at {{ item }}', loop: [1], register: looped}, {stat: {path: /srv/a}, register: found}, \
    {copy: {dest: /srv/first, content: ''}, register: written}";

const FILES: [(&str, &str); 2] = [
    ("mixed.j2", "{{ zone }}{% if probe.rc == 0 %} {{ fact }}{% endif %}\n"),
    (
        "included.yml",
        "[{set_fact: {fact: '{{ zone }}'}, run_once: true}, \
          {copy: {dest: /srv/included, content: '{{ item.item | default(item) }} {{ fact }}'}}]",
    ),
];

/// How often a host was like another, if the run succeeds, and all that the run gives as text.
fn everything(options: &Options) -> (Option<usize>, String) {
    let run = match Project::load(options).and_then(|project| project.render()) {
        Ok(run) => run,
        Err(failure) => return (None, format!("{:#?}", failure.diagnostics)),
    };
    let mut text = format!("{:#?}\n{:#?}\n{:#?}\n", run.warnings, run.undecided, run.skipped);
    let shown = |content: &Content| (content.text().unwrap(), content.mark().is_some());
    for tree in &run.rendered.hosts {
        let journal = tree.journal();
        let steps: Vec<_> =
            journal.steps.iter().map(|it| (&it.path, &it.task.span, &it.set, &it.manner)).collect();
        let skipped = (&journal.skipped, journal.skipped_elsewhere, journal.steps_before_unrun_task);
        let steps_of_host = run.steps.by_host().remove(tree.host()).unwrap_or_default();
        let tasks: Vec<_> =
            steps_of_host.iter().map(|it| crate::output::review::step_text(it, None).ok()).collect();
        writeln!(text, "{}\n{steps:#?}\n{skipped:?}\n{tasks:#?}", tree.host()).unwrap();
        // An entry shows whether its draft has been printed, so the drafts come first.
        tree.drafts().for_each(|(path, _, draft)| writeln!(text, "{path} {:?}", shown(draft)).unwrap());
        for (path, entry) in tree.entries().iter() {
            let contents: Vec<_> = entry.content.iter().chain(&entry.edits).map(shown).collect();
            writeln!(text, "{path} {entry:?} {contents:?}").unwrap();
        }
    }
    (Some(run.var_store.hosts_found_alike()), text)
}

proptest! {
    #![proptest_config(Config { cases: 150, rng_seed: RngSeed::Fixed(11), failure_persistence: None, ..Config::default() })]

    #[test]
    fn following_another_host_changes_no_file_draft_or_message(
        tasks in prop::collection::vec((prop::sample::select(&TASKS[..]), prop::sample::select(&["a", "b", "c"][..])), 1..16),
        zones in prop::collection::vec(0..2usize, 4..7),
        traits in prop::collection::vec(0..4usize, 4),
        described_by in prop::sample::select(&["", "", "results.yml", "recording", "base"][..]),
        is_assumed in any::<bool>(),
        version in prop::sample::select(&["2.18", "2.19"][..]),
    ) {
        let scratch = tempfile::tempdir().unwrap();
        let root = scratch.path();
        let hosts: String = zones.iter().enumerate().map(|(host, zone)| format!("h{host} zone=z{zone}\n")).collect();
        let hosts = hosts + "[front]\nh[1:2]\n[back]\nh[2:3]\n[front:vars]\ntier=1\nrack=a\n[back:vars]\ntier=1\n[all:vars]\nrack=b\n";
        let tasks: Vec<_> = tasks.iter().map(|(task, name)| task.replace('@', &format!("/srv/{name}"))).collect();
        let handlers = "[{name: restart, service: {name: '{{ zone }}', state: restarted}}]";
        let playbook = format!("[{{hosts: all, handlers: {handlers}, tasks: [{BEFORE_TASKS}, {RECORDED_TASK},\n{}]}}]", tasks.join(",\n"));
        for (name, text) in FILES.into_iter().chain([("hosts", &*hosts), ("site.yml", &playbook)]) {
            fs::write(root.join(name), text).unwrap();
        }
        describe_hosts(root, &traits);
        let given = |name| (described_by == name).then(|| root.join(name));
        let options = |no_sharing| Options {
            results: Vec::from_iter(given("results.yml")),
            recording: given("recording"),
            base: given("base"),
            inventories: vec![root.join("hosts")],
            playbooks: vec![root.join("site.yml")],
            allow_unknown: true,
            assume: is_assumed.then(|| "debian-12".into()),
            ansible_version: Some(version.parse().unwrap()),
            no_sharing,
            ..Options::default()
        };
        let ((followers, shared), (none, alone)) = (everything(&options(false)), everything(&options(true)));
        assert_eq!(shared, alone, "{playbook}");
        assert!((followers != Some(0) || described_by == "recording") && none.unwrap_or(0) == 0, "sharing must be on or off as asked");
    }
}

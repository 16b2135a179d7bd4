//! Forms of each fault that `lint` must find, beside look-alikes that it must pass.

use pretty_assertions::assert_eq;
use serde_json::json;

use crate::support::Sandbox;

/// The rule and the message of each finding.
fn findings(sandbox: &Sandbox) -> Vec<(String, String)> {
    let document = sandbox.run("lint hosts --playbook site.yml --format json").json();
    let text = |value: &serde_json::Value| value.as_str().unwrap().to_owned();
    let all = document["findings"].as_array().unwrap_or_else(|| panic!("{document:#}"));
    all.iter().map(|it| (text(&it["code"]), text(&it["message"]))).collect()
}

#[track_caller]
fn assert_finds(sandbox: &Sandbox, expected: &[(&str, &str)]) {
    let found = findings(sandbox);
    assert_eq!(found.len(), expected.len(), "{found:#?}");
    for (rule, words) in expected {
        assert!(
            found.iter().any(|it| it.0 == *rule && it.1.contains(words)),
            "no {rule} with {words}: {found:#?}"
        );
    }
}

/// A project that copies each text to its path.
fn writing(files: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::new(&[("hosts", "[web]\nw1\nw2\n")]);
    let task = |(number, (path, text)): (usize, &(&str, &str))| {
        sandbox.write(format!("files/{number}"), text);
        json!({"copy": {"src": number.to_string(), "dest": path}})
    };
    let tasks: Vec<_> = files.iter().enumerate().map(task).collect();
    sandbox.write("site.yml", json!([{"hosts": "all", "gather_facts": false, "tasks": tasks}]).to_string());
    sandbox
}

#[test]
fn structured_files_are_read_by_real_parsers() {
    let pod = "apiVersion: v1\nspec:\n  containers:\n  - env:\n    - {name: A, value: 8080}\n";
    let project = writing(&[
        ("/etc/a.json", "{\"a\": True}"),
        ("/etc/cni/net.d/10.conflist", "{\"a\": 1,\n\t\"b\": {\"c\": 1, \"c\": 2}}"),
        ("/etc/containers/registries.conf", "a = 1\na = 2\n"),
        ("/etc/b.yml", "a: 1\n---\na: 1\n b: 2\n"),
        ("/etc/c.yml", "kubeVersion: 1.30\nports: [22:22]\n"),
        ("/etc/kubernetes/manifests/pod", pod),
        ("/etc/docker/daemon.json", "{\"log-opts\": {\"max-file\": 3}, \"dns\": \"['a']\"}"),
        ("/etc/d.json", "{\"on\": \"False\"}"),
    ]);
    assert_finds(
        &project,
        &[
            ("invalid-syntax", "/etc/a.json: invalid JSON"),
            ("repeated-key", "`c`"),
            ("invalid-syntax", "registries.conf: invalid TOML"),
            ("invalid-syntax", "/etc/b.yml: invalid YAML"),
            ("mistyped-value", "`kubeVersion`"),
            ("mistyped-value", "base 60"),
            ("mistyped-value", "Kubernetes needs text for `value`"),
            ("mistyped-value", "text for `max-file`"),
            ("mistyped-value", "a list for `dns`"),
            ("mistyped-value", "`on`"),
        ],
    );
    let sound = writing(&[
        (
            "/etc/a.yml",
            "a: &x {k: !Ref y}\nb: {<<: *x, k: 1}\nc: [{k: 1}, {k: 2}]\nversion: 1.0\n---\na: 2\n",
        ),
        ("/etc/chart.yaml", "{{- if .Values.on }}\na: b\n{{- end }}\n"),
        ("/etc/lines.json", "{\"a\": \"\\ud83d\\ude00\"}\n{\"a\": 2}\n"),
        ("/etc/editor.json", "// a comment\n{}\n"),
        ("/etc/empty.json", ""),
    ]);
    assert_finds(&sound, &[]);
}

#[test]
fn keys_that_systemd_ignores_are_found() {
    let unit = "[Unit]\nEnvironment=A=b\nX-Share=50%40\n[Service]\nExecStart=/bin/printf %s a\nRestrat=no\n\
                [service]\nUser=a\nGroup=b\n[X-Own]\nAny=1\n";
    let project = writing(&[
        ("/etc/systemd/system/a.service", unit),
        ("/etc/systemd/system/a.timer", "[Timer]\nOnCalendar=daily\nWantedBy=timers.target\n"),
        ("/etc/systemd/system.conf.d/proxy.conf", "[Manager]\nDefaultEnvironment=NO_PROXY=10.*\n"),
    ]);
    assert_finds(
        &project,
        &[
            ("unit-key", "Environment= in [Unit]"),
            ("unit-key", "Restrat="),
            ("unit-key", "all else in [service]"),
            ("unit-key", "WantedBy= in [Timer]"),
            ("bare-percent", "ExecStart="),
            ("no-proxy-entry", "`10.*`"),
        ],
    );
}

#[test]
fn a_docker_option_is_found_wherever_its_flag_is() {
    let config =
        ("/etc/docker/daemon.json", "{\"insecure-registries\": [\"a\", \"b\"], \"hosts\": [\"fd://\"]}");
    let drop_in = |text| ("/etc/systemd/system/docker.service.d/a.conf", text);
    let by_variable = drop_in(
        "[Service]\nEnvironment=MORE=--insecure-registry=c\nExecStart=\nExecStart=/bin/dockerd $MORE\n",
    );
    let sysconfig = ("/etc/sysconfig/docker", "OPTIONS='--insecure-registry c'\n");
    assert_finds(&writing(&[config, by_variable]), &[("docker-option-twice", "a.conf")]);
    assert_finds(&writing(&[config, sysconfig]), &[("docker-option-twice", "/etc/sysconfig/docker")]);
    assert_finds(&writing(&[config]), &[("docker-option-twice", "`-H`")]);
    assert_finds(
        &writing(&[config, sysconfig, drop_in("[Service]\nExecStart=\nExecStart=/bin/dockerd\n")]),
        &[],
    );
}

#[test]
fn a_setting_that_never_wins_is_told_from_a_default() {
    let site = "- hosts: all\n  gather_facts: false\n  vars: {c: play, same: 1}\n  \
                tasks: [{copy: {dest: /etc/a, content: '{{ a }}{{ b }}{{ c }}{{ d }}{{ same }}'}}]\n";
    let project = Sandbox::new(&[
        ("hosts", "[web]\nw1 d=own\nw2 d=own\n[web:vars]\na=lost\nd=default\n"),
        ("group_vars/all.yml", "{a: all, b: default, same: 1}"),
        ("group_vars/web.yml", "{b: web, c: lost}"),
        ("site.yml", site),
    ]);
    assert_finds(&project, &[("never-wins", "`a`"), ("never-wins", "`c`")]);
}

#[test]
fn variable_files_that_reach_nobody_are_found() {
    let project = writing(&[]);
    project.write("hosts", "[web]\nw1.example.com\nw2.example.com\n");
    project.write("staging", "[mail]\nm1\n");
    for path in ["host_vars/w1.yml", "group_vars/servers/a.yml", "group_vars/all.txt", "group_vars/web.yml"] {
        project.write(path, "{}");
    }
    for path in
        ["group_vars/web/a.yml", "group_vars/mail.yml", "host_vars/w2.example.com", "group_vars/README.md"]
    {
        project.write(path, "{}");
    }
    project.write("group_vars/web.license", "SPDX-License-Identifier: MIT\n");
    let words = ["no host `w1`", "no group `servers`", "all.txt is not read", "web.yml is not read"];
    assert_finds(&project, &words.map(|it| ("unread-vars-file", it)));
}

#[test]
fn a_second_host_joins_all_the_groups_of_the_first() {
    let site = |variable| {
        let task = format!(
            "{{copy: {{dest: /etc/a, content: '{{{{ {variable} }}}}'}}, when: 'inventory_hostname != groups.db[0]'}}"
        );
        format!("- {{hosts: db, gather_facts: false, tasks: [{task}]}}\n")
    };
    let project =
        Sandbox::new(&[("hosts", "[db]\nd1 own=1\n[db:vars]\nshared=1\n"), ("site.yml", &site("primary"))]);
    assert_finds(
        &project,
        &[("undefined-for-second-host", "with a second host in `db`, `primary` is undefined")],
    );
    project.write("site.yml", site("own + shared"));
    assert_finds(&project, &[]);
}

#[test]
fn a_made_up_host_is_in_the_inventory_file_of_a_real_one() {
    let site =
        "- {hosts: all, gather_facts: false, tasks: [{copy: {dest: /etc/a, src: '{{ inventory_dir }}/a'}}]}";
    let project =
        Sandbox::new(&[("prod/hosts", "[db]\nd1\n[web]\nd1\n"), ("prod/a", ""), ("site.yml", site)]);
    project.run("lint prod/hosts --playbook site.yml").exits(0).prints("in: db, web").never_shows("stopped");
}

#[test]
fn a_stop_is_said_once_for_a_group() {
    let site = "- {hosts: all, gather_facts: false, tasks: [{assert: {that: 'groups.db | length == 1'}}]}";
    let project = Sandbox::new(&[("hosts", "[db]\nd1\n[web]\nd1\nw2\n"), ("site.yml", site)]);
    let said = project.run("lint hosts --playbook site.yml").exits(0).stdout;
    assert_eq!(said.matches("in db stopped early").count(), 1, "{said}");
}

#[test]
fn a_few_aliases_are_tried_and_many_are_named() {
    let site =
        "- {hosts: service0, gather_facts: false, tasks: [{copy: {dest: /etc/a, content: '{{ port }}'}}]}";
    let with_aliases = |count| {
        let aliases: String = (0..count).map(|it| format!("[service{it}:children]\ncontrol\n")).collect();
        let hosts = format!("[control]\nc1\nc2\n[control:vars]\nport=1\n{aliases}");
        Sandbox::new(&[("hosts", &hosts), ("site.yml", site)])
    };
    assert_finds(&with_aliases(8), &[("undefined-in-group", "`service0` alone")]);
    with_aliases(9).run("lint hosts --playbook site.yml").exits(0).prints("Not tried").prints("service0");
}

#[test]
fn a_word_that_a_host_chooses_is_a_boolean_where_set_fact_makes_it_one() {
    let site = "- hosts: all\n  gather_facts: false\n  tasks:\n\
                \x20   - {command: list, register: listed}\n\
                \x20   - set_fact: {lacks: '{% if listed.stdout %}false{% else %}true{% endif %}'}\n\
                \x20   - {command: verify, when: not lacks}\n";
    let project = Sandbox::new(&[("hosts", "w1\nw2\n"), ("site.yml", site)]);
    project.run("lint hosts --playbook site.yml --ansible-version 2.18 --explore 0").exits(0);
    assert_finds(&project, &[("false-string", "'false'")]);
}

#[test]
fn a_rule_is_allowed_for_one_path_or_line_with_a_reason() {
    let site = "- hosts: all\n  gather_facts: false\n  tasks:\n\
                \x20   - copy: {dest: /etc/a.json, content: x}\n\
                \x20   - copy: {dest: /etc/b.json, content: x}\n\
                \x20   # noderender: allow invalid-syntax: its reader takes bare words\n\
                \x20   - copy: {dest: /etc/c.json, content: x}\n\
                \x20   # noderender: allow invalid-syntax:\n\
                \x20   - copy: {dest: /etc/d.json, content: x}\n";
    let project = Sandbox::new(&[("hosts", "w1\nw2\n"), ("site.yml", site)]);
    let allow = "allow:\n- {rule: invalid-syntax, path: /etc/a.*, reason: one}\n\
                 - {rule: invalid-syntax, path: site.yml, line: 5, reason: two}\n";
    project.write("noderender.yml", allow);
    assert_finds(&project, &[("invalid-syntax", "/etc/d.json")]);
    project.write("noderender.yml", allow.replace(", reason: two", ""));
    project.run("lint hosts").exits(1).says("noderender.yml:3").says("reason");
}

#[test]
fn route_reads_all_that_gives_a_service_its_environment() {
    let project = writing(&[
        ("/etc/systemd/system.conf.d/a.conf", "[Manager]\nDefaultEnvironment=HTTPS_PROXY=http://default\n"),
        ("/etc/systemd/system/kube-.service.d/a.conf", "\u{feff}[Service]\nEnvironmentFile=/etc/env/%p.*\n"),
        ("/usr/local/lib/systemd/system/kube-proxy.service", "[Service]\nExecStart=/bin/true\n"),
        ("/etc/env/kube-proxy.env", "HTTPS_PROXY=http://own\n"),
        (
            "/etc/systemd/system/a.service.d/a.conf",
            "[Service]\nUnsetEnvironment=HTTPS_PROXY=http://default\n",
        ),
        ("/etc/systemd/system/b.service.d/a.conf", "[Service]\nUnsetEnvironment=HTTPS_PROXY=http://other\n"),
        ("/etc/docker/daemon.json", "{\"proxies\": {\"https-proxy\": \"http://docker\"}}"),
    ]);
    let document =
        project.run("route hosts --playbook site.yml --host w1 https://a/ --format json").exits(0).json();
    let services = document["services"].as_array().unwrap().iter();
    let proxies: Vec<_> = services.map(|it| json!([it["service"], it["decision"]["proxy"]])).collect();
    let expected = json!([
        ["a", null],
        ["any other service", "http://default"],
        ["b", "http://default"],
        ["docker", "http://docker"],
        ["kube-proxy", "http://own"],
    ]);
    assert_eq!(json!(proxies), expected);
}

/// A project with these tasks, on hosts that hold `base` at `/etc/app.conf` and at `/etc/app.yml`.
fn editing(base: &str, tasks: &str) -> Sandbox {
    Sandbox::new(&[
        ("hosts", "w1\nw2\n"),
        ("site.yml", &format!("- hosts: all\n  gather_facts: false\n  tasks: [{tasks}]\n")),
        ("noderender.yml", "base: base\n"),
        ("base/etc/app.conf", base),
        ("base/etc/app.yml", base),
    ])
}

#[test]
fn faults_in_a_files_history_are_found() {
    let line = |rest: &str| format!("{{lineinfile: {{path: /etc/app.conf, {rest}}}}}");
    let copy = |rest: &str| format!("{{copy: {{dest: /etc/app.conf, {rest}}}}}");
    let block = "{blockinfile: {path: /etc/app.conf, block: \"[peer]\\n{{ item }}\"}, loop: [a, b]}";
    for (base, tasks, rule) in [
        ("a=1\n", line("regexp: '^(a=.*)', line: '\\1 x', backrefs: true"), "edit-repeats"),
        ("", line("line: \"a\\nb\""), "edit-repeats"),
        ("port = 1\n", line("regexp: '^port=', line: 'port=2'"), "edit-leaves-old-value"),
        ("", [line("line: a"), copy("content: b")].join(","), "edit-undone"),
        ("a\n", [line("line: a, state: absent"), line("line: a")].join(","), "edit-undone"),
        ("", block.into(), "edit-undone"),
        (
            "",
            block
                .replace("block:", "marker_begin: from, marker_end: to, block:")
                .replace("{{ item }}", "END{{ item }}"),
            "edit-undone",
        ),
        (
            "a:\n  b: 1\n  c: 2\n",
            "{replace: {path: /etc/app.yml, regexp: '^ +c: 2', replace: 'c: 3'}}".into(),
            "edit-moves-key",
        ),
        ("", "{copy: {dest: /etc/app.conf, content: '{{ item }}'}, loop: [a, b]}".into(), "written-twice"),
        ("", "{file: {path: /srv, state: directory, mode: 755}}".into(), "decimal-mode"),
        (
            "",
            "{file: {path: /etc/app.conf, mode: '{{ m | string }}'}, vars: {m: 0644}}".into(),
            "decimal-mode",
        ),
    ] {
        let found = findings(&editing(base, &tasks));
        assert_eq!(found.iter().map(|it| &*it.0).collect::<Vec<_>>(), [rule], "{tasks}");
    }
    for (base, tasks) in [
        ("server=a\n", line("line: server=b")),
        ("[a]\nport=1\n[b]\n", line("line: port=2")),
        ("PATH=/bin\n", line("line: 'PATH=$PATH:/opt'")),
        (
            "",
            [line("line: a=1"), "{replace: {path: /etc/app.conf, regexp: '=1', replace: '=2'}}".into()]
                .join(","),
        ),
        ("", [copy("content: a"), "{command: bootstrap}".into(), copy("content: b, mode: 0640")].join(",")),
        ("", [copy("content: a"), copy("content: a")].join(",")),
    ] {
        assert_eq!(findings(&editing(base, &tasks)), [], "{tasks}");
    }
}

/// A project that renders `template` to `dest` on two hosts, after `tasks`.
fn rendering(dest: &str, template: &str, tasks: &str) -> Sandbox {
    let site = format!(
        "- hosts: all\n  gather_facts: false\n  tasks: [{tasks}{{template: {{src: a.j2, dest: {dest}}}}}]\n"
    );
    let variables = "{on_: true, off_: false, a: [x, y, z], b: [y], both: '{{ a | union(b) }}'}";
    Sandbox::new(&[
        ("hosts", "w1\nw2\n"),
        ("site.yml", &site),
        ("templates/a.j2", template),
        ("group_vars/all.yml", variables),
    ])
}

#[test]
fn lines_joined_by_a_tag_are_told_from_one_line_spread_over_several() {
    for template in [
        "a={% if on_ %}1{% endif %}\nb=2\n",
        "a: 1{% if off_ %}2{% endif %}\n{{ 'b' }}: 2\n",
        "k:\n  a: {% for it in a %}{{ it }}{% endfor %}\n  b: 2\n",
        "a=1{# why #}\n{% if on_ %}\n[next]\n{% endif %}\n",
    ] {
        assert_finds(&rendering("/etc/a", template, ""), &[("joined-lines", "/etc/a")]);
    }
    for template in [
        "a={% if on_ %}1{% endif +%}\nb=2\n",
        "a={% if on_ %}1{% endif -%}\nb\n",
        "a={% for it in a %}{{ it }},{% endfor %}\nlast\n",
        "run{% if on_ %} -a{% endif %}\n --b=1\n",
        "a=1{% if on_ %}2{% endif %}\n\nb=2\n",
    ] {
        assert_finds(&rendering("/etc/a", template, ""), &[]);
    }
}

#[test]
fn an_unstable_value_is_found_only_if_it_reaches_a_file() {
    let fact = "{set_fact: {kept: '{{ a | difference(b) }}'}}, ";
    let project = rendering("/etc/a", "{{ kept | join }} {{ both | sort }} {{ both | length }}\n", fact);
    assert_finds(&project, &[("unstable-order", "`difference`")]);
    project.run("lint hosts --playbook site.yml --ansible-version 2.14 --explore 0").exits(0);
    assert_finds(
        &rendering("/etc/a", "# {{ now().year }}\n{{ now().year > 2000 }}\n", ""),
        &[("clock", "/etc/a")],
    );
    assert_finds(
        &rendering("/etc/a", "{{ '%F' | strftime }} {{ '%F' | strftime(0) }}\n", ""),
        &[("clock", "/etc/a")],
    );
}

#[test]
fn a_time_that_a_local_fact_keeps_is_no_finding() {
    let fact = "{set_fact: {ansible_local: {}}}, ";
    let kept = "{{ ansible_local.seed | default(now().year) }}\n";
    assert_finds(&rendering("/etc/a", kept, fact), &[]);
    let apart = "{{ ansible_local.seed | default(1) }}\n{% set year = now().year %}{{ year }}\n";
    assert_finds(&rendering("/etc/a", apart, fact), &[("clock", "/etc/a")]);
}

#[test]
fn a_test_for_a_value_that_is_then_printed_is_no_false_string() {
    let fact = "{set_fact: {option: {value: '0', value_too: a}}}, ";
    let guarding = |printed: &str| {
        let template = ["{% if option.value | d() %}\nmin={{ ", printed, " }}\n{% endif %}\n"].concat();
        rendering("/etc/a", &template, fact)
    };
    assert_finds(&guarding("[option.value] | join"), &[]);
    assert_finds(&guarding("option.value_too"), &[("false-string", "'0'")]);
}

#[test]
fn a_variable_that_only_an_init_script_uses_may_need_a_shell() {
    let starting = |arguments| {
        let unit = format!("[Service]\nEnvironmentFile=/etc/default/a\nExecStart=/bin/a {arguments}\n");
        writing(&[
            ("/etc/systemd/system/a.service", &unit),
            ("/etc/default/a", "LOAD=1\nOPTS=\"-l ${LOAD}\"\n"),
        ])
    };
    assert_finds(&starting("-l $LOAD"), &[]);
    for arguments in ["$OPTS", "$LOAD $OPTS", ""] {
        assert_finds(&starting(arguments), &[("ambiguous-env-file", "OPTS")]);
    }
}

#[test]
fn a_finding_points_at_the_line_that_printed_it() {
    let template = "{% if off_ %}\nk: 1\n{% endif %}\nk: 1\n{% include 'part.j2' %}\n";
    let project = rendering("/etc/a.yml", template, "");
    project.write("templates/part.j2", "{% for it in ['j', 'k'] %}\n{{ it }}: 1\n{% endfor %}\n");
    project
        .run("lint hosts --playbook site.yml")
        .exits(1)
        .prints("--> templates/part.j2:2:1")
        .prints("1 finding");
}

#[test]
fn a_draft_is_checked_around_its_holes() {
    let made = "{command: make, register: made}, ";
    let draft = |template| rendering("/etc/a.json", template, made);
    assert_finds(
        &draft("{\"a\": {{ made.stdout }},\n\"b\": 1,\n\"c\": 1,\n\"b\": 2}\n"),
        &[("repeated-key", "`b`")],
    );
    assert_finds(&draft("{\n{{ made.stdout }}\n\"b\": 1\n}\n"), &[]);
    assert_finds(&draft("{\n{% if made.rc %}\n\"b\": 1\n{% else %}\n\"b\": 2\n{% endif %}\n}\n"), &[]);
}

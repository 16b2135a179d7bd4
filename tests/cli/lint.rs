//! `lint`: each rule fires on its fault, stays quiet on the fix, and can be allowed.

use std::fs;

use pretty_assertions::assert_eq;

use crate::support::{Sandbox, repository};

const LINT: &str = "lint hosts.ini --playbook site.yml";
const NOTHING: [&str; 0] = [];

fn play(hosts: &str, tasks: &[&str]) -> String {
    let tasks: String = tasks.iter().map(|task| format!("    - {task}\n")).collect();
    format!("- hosts: {hosts}\n  gather_facts: false\n  tasks:\n{tasks}")
}

fn rules(project: &Sandbox, arguments: &str) -> Vec<String> {
    let outcome = project.run(&format!("{arguments} --format json"));
    let document = outcome.json();
    let findings = document["findings"].as_array().unwrap_or_else(|| panic!("{}", outcome.stderr));
    outcome.exits(i32::from(!findings.is_empty()));
    findings.iter().map(|finding| finding["code"].as_str().unwrap().to_owned()).collect()
}

/// The shape of Red Hat bug 1375031: a node's file reads a fact that only masters have.
#[test]
fn a_master_only_fact_is_found_where_every_node_is_a_master() {
    let inventory = "[OSEv3:children]\nmasters\nnodes\n[OSEv3:vars]\ndeployment_type=origin\nopenshift_release=v3.2\n\
                     [masters]\nm1 openshift_ip=192.0.2.11\n[nodes]\nm1\n";
    let task = |cidr: &str| {
        format!(
            "lineinfile:\n        path: /etc/sysconfig/node\n        line: NO_PROXY={{{{ {cidr} }}}}\n        create: true"
        )
    };
    let cidr = "openshift.master.sdn_cluster_network_cidr";
    let project = Sandbox::new(&[("hosts.ini", inventory), ("site.yml", &play("nodes", &[&task(cidr)]))]);
    project.run("hosts.ini --playbook site.yml --profile openshift -o out").exits(0);
    let lint = format!("{LINT} --profile openshift");
    insta::assert_snapshot!(project.run(&lint).exits(1).stdout);
    project.run(&format!("{lint} --allow undefined-in-group")).exits(0);
    project.write("site.yml", play("nodes", &[&task(&format!("hostvars[groups.oo_first_master.0].{cidr}"))]));
    project.run(&lint).exits(0).prints("No findings");
}

#[test]
fn a_made_up_host_has_what_a_new_host_would_be_given() {
    let inventory = "[db]\na ip=192.0.2.1\n[web]\na\n[spare]\n[db:vars]\ndb_port=5432\n";
    let line = |text: &str| format!("copy: {{dest: /etc/a, content: '{{{{ {text} }}}}'}}");
    let project = Sandbox::new(&[("hosts.ini", inventory), ("host_vars/a.yml", "rack: 1\n")]);
    project.write("site.yml", play("all", &[&line("[ip, rack]")]));
    assert_eq!(rules(&project, LINT), NOTHING);
    project.write("site.yml", play("all", &[&line("db_port")]));
    project.run(LINT).exits(1).prints("for a host in `web` or `spare` alone").prints("1 finding\n");
    project.run(&format!("{LINT} --limit a")).exits(1);
    project.write("hosts.ini", "[db]\na\n[web:children]\ndb\n[db:vars]\ndb_port=5432\n");
    project.run(LINT).exits(1).prints("every host in `web` is also in `db`");
    project.write("hosts.ini", "[eu]\na db_port=1\n[us]\nb\n[us:vars]\ndb_port=2\n[web:children]\neu\nus\n");
    assert_eq!(rules(&project, LINT), NOTHING);
}

#[test]
fn a_made_up_host_that_an_assertion_stops_is_mentioned_and_hides_no_other() {
    let tasks =
        ["assert: {that: groups.db | length is odd}", "copy: {dest: /etc/a, content: '{{ db_port }}'}"];
    let project = Sandbox::new(&[
        ("hosts.ini", "[db]\na\n[web]\na\n[db:vars]\ndb_port=1\n"),
        ("site.yml", &play("all", &tasks)),
    ]);
    project.run(LINT).exits(1).prints("in `web` alone").prints("The host in db stopped early at site.yml:4");
}

#[test]
fn a_misspelt_variable_is_found_unless_something_uses_it() {
    let task = "copy: {dest: /etc/a, content: '{{ http_proxy | default(1) }}'}";
    let inventory = "a\n[all:vars]\nhttp_prxy=x\nhttps_proxy=x\nunrelated=x\n";
    let project = Sandbox::new(&[("hosts.ini", inventory), ("site.yml", &play("all", &[task]))]);
    project
        .run(LINT)
        .exits(1)
        .prints("hosts.ini:3:")
        .prints("did you mean `http_proxy`?")
        .prints("1 finding\n");
    project.write("site.yml", play("all", &[task, "{command: 'echo {{ http_prxy }}', when: false}"]));
    assert_eq!(rules(&project, LINT), NOTHING);
}

#[test]
fn a_misspelt_setting_of_the_built_in_playbook_is_found() {
    let inventory =
        "[masters]\nm1\n[nodes]\nn1\n[all:vars]\ndeployment_type=origin\nopenshift_http_proxi=http://p:1\n";
    Sandbox::new(&[("hosts.ini", inventory)]).run("lint hosts.ini").exits(1).prints("`openshift_http_proxy`");
}

#[test]
fn the_text_false_is_a_finding_only_as_a_condition() {
    let project = Sandbox::new(&[("hosts.ini", "a\n[all:vars]\ndebug_on=false\n")]);
    let found = |task: &str| {
        project.write("site.yml", play("all", &[task]));
        rules(&project, LINT)
    };
    let content = |text: &str| found(&format!("copy: {{dest: /etc/a, content: '={text}'}}"));
    for fault in
        ["{% if debug_on %}x{% endif %}", "{{ 1 if debug_on else 0 }}", "{{ debug_on | ternary(1, 0) }}"]
    {
        assert_eq!(content(fault), ["false-string"], "{fault}");
    }
    for sound in ["{% if debug_on | bool %}x{% endif %}", "{{ debug_on }}", "{{ debug_on == \"false\" }}"] {
        assert_eq!(content(sound), NOTHING, "{sound}");
    }
    assert_eq!(found("{copy: {dest: /etc/a, content: x}, when: not debug_on}"), ["false-string"]);
    project.run(LINT).prints("`debug_on` is the text 'false'").prints("hosts.ini:3:");
}

#[test]
fn faults_between_files_are_found_and_their_fixes_pass() {
    const UNIT: &str = "etc/systemd/system/app.service";
    const DROP_IN: &str = "etc/systemd/system/app.service.d/a.conf";
    let found = |files: &[(&str, &str)]| {
        let project = Sandbox::new(&[("hosts.ini", "[web]\na\n")]);
        files.iter().for_each(|(path, text)| project.write(format!("files/web/{path}"), text));
        rules(&project, "lint hosts.ini --templates files")
    };
    let start = (DROP_IN, "[Service]\nExecStart=/bin/b\n");
    assert_eq!(found(&[start]), ["repeated-exec-start"]);
    assert_eq!(found(&[start, (UNIT, "[Service]\nExecStart=/bin/a\n")]), ["repeated-exec-start"]);
    assert_eq!(found(&[start, (UNIT, "[Service]\nType=oneshot\nExecStart=/bin/a\n")]), NOTHING);
    assert_eq!(found(&[(DROP_IN, "[Service]\nExecStart=\nExecStart=/bin/b\n")]), NOTHING);

    let proxy = (DROP_IN, "[Service]\nEnvironment=HTTP_PROXY=http://p:1\n");
    let unit = (UNIT, "[Service]\nEnvironmentFile=-/etc/app/settings\nExecStart=/bin/a\n");
    assert_eq!(found(&[proxy, ("etc/sysconfig/app", "HTTP_PROXY=\n")]), ["cancelled-drop-in"]);
    assert_eq!(found(&[proxy, unit, ("etc/app/settings", "HTTP_PROXY=\n")]), ["cancelled-drop-in"]);
    assert_eq!(found(&[proxy, unit, ("etc/sysconfig/app", "HTTP_PROXY=\n")]), NOTHING);
    assert_eq!(found(&[proxy, ("etc/sysconfig/app", "HTTP_PROXY=http://p:1\n")]), NOTHING);
    assert_eq!(found(&[unit, ("etc/app/settings", "A=b c\n")]), ["ambiguous-env-file"]);
}

#[test]
fn a_finding_points_at_its_template_line_once_for_all_hosts_and_hides_the_password() {
    let project = Sandbox::new(&[
        ("hosts.ini", "[web]\na\nb\n[web:vars]\nproxy=http://me:hunter%402@p:3128\n"),
        (
            "files/web/etc/systemd/system/app.service.d/a.conf.j2",
            "[Service]\nEnvironment=\"HTTP_PROXY={{ proxy }}\"\n",
        ),
    ]);
    let lint = "lint hosts.ini --templates files";
    insta::assert_snapshot!(project.run(lint).exits(1).never_shows("hunter").stdout);
    project.run(&format!("{lint} --format github")).prints("a.conf.j2,line=2,col=1,title=bare-percent::");
    project.run(&format!("{lint} --allow bare-percnt")).exits(2);
    project.write("noderender.yml", "allow: [bare-percent]\n");
    project.run(lint).exits(0).prints("No findings (1 allowed)");
}

#[test]
fn the_examples_raise_no_alarm() {
    let project = Sandbox::new(&[]);
    project.copy(&repository("inventories"), "inventories");
    let examples = fs::read_dir(project.path("inventories")).unwrap().map(|entry| entry.unwrap().path());
    let inventories =
        examples.flat_map(|dir| ["inventory.yml", "inventory.ini", "hosts.ini"].map(|name| dir.join(name)));
    let inventories: Vec<_> = inventories.filter(|path| path.exists()).collect();
    assert!(inventories.len() >= 5, "{inventories:?}");
    for inventory in inventories {
        project.run(&format!("lint {}", inventory.display())).exits(0).never_shows("stopped early");
    }
}

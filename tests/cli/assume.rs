//! `--assume`: hosts that are taken for fresh installs.

use pretty_assertions::assert_eq;

use crate::support::{Outcome, Sandbox};

const RENDER: &str = "hosts --playbook site.yml -o out";

fn project(hosts: &str, tasks: &str) -> Sandbox {
    let tasks: String = tasks.trim().lines().map(|line| format!("  {}\n", line.trim())).collect();
    Sandbox::new(&[("hosts", hosts), ("site.yml", &format!("- hosts: all\n  tasks:\n{tasks}"))])
}

/// What `template` gives on a fresh Debian host after `tasks`.
#[track_caller]
fn after(tasks: &str, template: &str) -> String {
    let sandbox = project("h1", &format!("{tasks}\n- template: {{src: shown.j2, dest: /etc/shown}}"));
    sandbox.write("shown.j2", template);
    render(&sandbox, "--assume debian-12").exits(0);
    sandbox.read("out/h1/etc/shown")
}

#[track_caller]
fn render(sandbox: &Sandbox, options: &str) -> Outcome {
    sandbox.run(&format!("{RENDER} {options}"))
}

#[test]
fn each_host_has_the_facts_of_its_preset_and_says_so() {
    let sandbox = project(
        "web1.example.com ansible_host=192.0.2.7\ndb1 noderender_assume=rocky-9",
        "- copy: {dest: /etc/a, content: '{{ ansible_os_family }} {{ ansible_facts.pkg_mgr }} {{ ansible_hostname }} {{ ansible_eth0.ipv4.address }}'}",
    );
    render(&sandbox, "--assume debian-12").exits(0).prints("Assumed a fresh rocky-9 on db1");
    assert_eq!(sandbox.read("out/web1.example.com/etc/a"), "Debian apt web1 192.0.2.7");
    assert!(sandbox.read("out/db1/etc/a").starts_with("RedHat dnf db1 198.1"));
    let manifest: serde_json::Value = serde_json::from_str(&sandbox.read("out/manifest.json")).unwrap();
    assert_eq!(manifest["hosts"]["db1"]["assumed"], "rocky-9");
    let checked =
        sandbox.run("check hosts --playbook site.yml --golden out --assume debian-12 --format json");
    let expected = serde_json::json!({"debian-12": ["web1.example.com"], "rocky-9": ["db1"]});
    assert_eq!(checked.exits(0).json()["assumed"], expected);
}

#[test]
fn a_printed_preset_gives_the_facts_of_the_embedded_one() {
    let sandbox = Sandbox::new(&[]);
    let names = sandbox.run("assume").exits(0).stdout;
    assert_eq!(names.lines().count(), 21);
    for name in names.lines() {
        sandbox.write("copy.yml", sandbox.run(&format!("assume {name}")).exits(0).stdout);
        let facts = |choice| {
            sandbox.run(&format!("template h1, --assume {choice} --host h1 --expr ansible_facts.os_family~ansible_facts.default_ipv4~ansible_facts.env~ansible_facts.selinux"))
        };
        assert_eq!(facts("copy.yml").exits(0).prints("gateway").stdout, facts(name).stdout);
    }
}

#[test]
fn a_file_changes_the_preset_that_it_is_based_on() {
    let sandbox = project(
        "h1",
        "- {stat: {path: /opt/agent/run}, register: agent}
         - copy: {dest: /etc/a, content: '{{ ansible_memtotal_mb }} {{ ansible_ens3.name }} {{ ansible_eth0 is defined }} {{ agent.stat.exists }}'}",
    );
    let changes = "facts: {ansible_memtotal_mb: 512, ansible_ens3: {name: <hostname>}, ansible_eth0: null}";
    sandbox.write("images/ours.yml", format!("based-on: rocky-9\n{changes}\npaths: {{/opt: [agent/run]}}\n"));
    sandbox.write("noderender.yml", "assume: images/ours.yml\n");
    render(&sandbox, "").exits(0).prints("Assumed a fresh ours.yml");
    assert_eq!(sandbox.read("out/h1/etc/a"), "512 h1 False True");
}

#[test]
fn a_wrong_choice_or_file_is_reported_with_its_place() {
    let sandbox = project("h1\nh2 noderender_assume=roky-9", "- debug:");
    render(&sandbox, "--assume debian12").exits(1).says("did you mean `debian-12`?");
    render(&sandbox, "").exits(1).says("hosts:2").says("did you mean `rocky-9`?");
    sandbox.write("ours.yml", "based-on: debian-12\nusers:\n  - app\n");
    render(&sandbox, "--assume ours.yml").exits(1).says("ours.yml:3").says("name:x:uid");
}

#[test]
fn a_fact_that_is_misspelt_or_not_gathered_is_undefined() {
    let sandbox = project("h1", "- copy: {dest: /etc/a, content: '{{ ansible_hostnam }}'}");
    render(&sandbox, "--assume debian-12 --allow-unknown").exits(1).says("`ansible_hostnam` is undefined");
    let ungathered =
        "[{hosts: all, gather_facts: false, tasks: [{copy: {dest: /etc/a, content: '{{ ansible_fqdn }}'}}]}]";
    sandbox.write("site.yml", ungathered);
    render(&sandbox, "--assume debian-12 --allow-unknown").exits(1).says("`ansible_fqdn` is undefined");
}

#[test]
fn supplied_facts_results_and_files_win() {
    let sandbox = project(
        "h1",
        "- {stat: {path: /etc/given}, register: given}
         - {stat: {path: /etc/said}, register: said}
         - {user: {name: app}, register: made}
         - copy: {dest: /etc/a, content: '{{ ansible_hostname }} {{ ansible_pkg_mgr }} {{ given.stat.exists }} {{ said.stat.exists }} {{ made.uid }}'}
         - lineinfile: {path: /etc/login.defs, line: UMASK 027}",
    );
    sandbox.write("facts/h1", r#"{"ansible_hostname": "real"}"#);
    sandbox.write("results.yml", "all: {said: {stat: {exists: true}}, made: {uid: 7}}");
    sandbox.write("base/etc/given", "");
    sandbox.write("base/etc/login.defs", "MAIL_DIR /var/mail\n");
    render(&sandbox, "--assume debian-12 --facts facts --results results.yml --base base").exits(0);
    assert_eq!(sandbox.read("out/h1/etc/a"), "real apt True True 7");
    assert_eq!(sandbox.read("out/h1/etc/login.defs"), "MAIL_DIR /var/mail\nUMASK 027\n");
}

#[test]
fn only_standard_paths_and_those_that_tasks_make_exist() {
    let tasks = "- package: {name: chrony}
        - user: {name: app, home: /srv/app}
        - copy: {dest: /etc/made, content: x}
        - {stat: {path: '{{ item }}'}, register: found,
           loop: [/etc/cron.d, /bin/bash, /etc/made, /srv/app/.bashrc, /etc/app/done, /usr/bin/docker]}";
    let tasks = tasks.replace(",\n", ", ");
    assert_eq!(
        after(&tasks, "{{ found.results | map(attribute='stat.exists') | join(' ') }}"),
        "True True True True False False"
    );
}

#[test]
fn files_of_the_system_and_of_packages_are_edited_without_inventing_them() {
    let sandbox = project(
        "h1",
        "- lineinfile: {path: /etc/ssh/sshd_config, line: Port 22}
         - file: {path: /etc/localtime, src: /usr/share/zoneinfo/UTC, state: link}
         - apt: {name: default-mysql-server}
         - file: {path: /etc/mysql, state: directory}
         - lineinfile: {path: /etc/mysql/my.cnf, line: skip-networking}
         - copy: {dest: /etc/mysql/conf.d/ours.cnf, content: x}",
    );
    render(&sandbox, "--assume debian-12").exits(0);
    assert_eq!(sandbox.read("out/h1/etc/ssh/sshd_config"), "Port 22\n");
    assert_eq!(sandbox.read("out/h1/etc/mysql/my.cnf"), "skip-networking\n");
    assert_eq!(sandbox.read("out/h1/etc/mysql/conf.d/ours.cnf"), "x");
    let reads = "\n  - {slurp: {src: /etc/ssh/sshd_config}, register: read}\n  - copy: {dest: /etc/a, content: '{{ read.content }}'}";
    sandbox.write("site.yml", sandbox.read("site.yml") + reads);
    render(&sandbox, "--assume debian-12").exits(1).says("read.content");
}

#[test]
fn a_path_that_nothing_could_have_made_fails_its_task() {
    let sandbox = project("h1", "- copy: {dest: /etc/app/app.conf, content: x}");
    render(&sandbox, "--assume debian-12").exits(1).says("/etc/app does not exist").says("a fresh debian-12");
}

#[test]
fn packages_services_and_accounts_follow_earlier_tasks() {
    let tasks = "- apt: {name: [chrony, 'nginx=1.22.1-9']}
        - package: {name: nano, state: absent}
        - service: {name: nginx, state: started, enabled: true}
        - systemd: {name: cron.service, state: stopped}
        - group: {name: ops, gid: 4000}
        - user: {name: app, groups: ops, shell: /bin/bash}
        - package_facts:
        - service_facts:
        - getent: {database: passwd}
        - getent: {database: group, key: 4000}";
    let template = "{{ ['chrony', 'bash', 'nano', 'postfix'] | select('in', packages) | list }} {{ packages.nginx.0.version }}
{{ services['nginx.service'].status }} {{ services['cron.service'].state }} {{ 'postfix.service' in services }}
{{ ansible_facts.getent_passwd.app }} {{ getent_group }}";
    let expected = "['chrony', 'bash'] 1.22.1-9\nenabled stopped False\n\
        ['x', '1000', '1000', '', '/home/app', '/bin/bash'] {'ops': ['x', '4000', 'app']}";
    assert_eq!(after(tasks, template), expected);
}

#[test]
fn a_package_that_may_or_may_not_be_installed_is_unknown() {
    let sandbox = project(
        "h1",
        "- {command: probe, register: probe}
         - {package: {name: chrony}, when: probe.stdout == 'yes'}
         - package_facts:
         - copy: {dest: /etc/a, content: \"{{ 'chrony' in packages }}\"}",
    );
    render(&sandbox, "--assume debian-12").exits(1).says("probe.stdout");
}

#[test]
fn homes_and_user_facts_follow_who_runs_the_task() {
    let sandbox = project(
        "h1 ansible_user=admin",
        "- {user: {name: app, home: /srv/app}, become: true}
         - copy: {dest: ~/a, content: '{{ ansible_user_id }} {{ ansible_env.HOME }}'}
         - {setup: {}, become: true}
         - {copy: {dest: ~/b, content: '{{ ansible_user_id }} {{ ansible_env.SUDO_USER }}'}, become: true}
         - copy: {dest: ~app/c, content: c}",
    );
    render(&sandbox, "--assume debian-12").exits(0);
    assert_eq!(sandbox.read("out/h1/home/admin/a"), "admin /home/admin");
    assert_eq!(sandbox.read("out/h1/root/b"), "root admin");
    assert_eq!(sandbox.read("out/h1/srv/app/c"), "c");
}

#[test]
fn a_home_brings_the_directories_above_it_and_the_skeleton() {
    let tasks = "- user: {name: app, home: /srv/team/app}
        - user: {name: apple, home: /srv/team/app-le}
        - user: {name: homeless, home: /srv/other/homeless, create_home: false}
        - {stat: {path: '/srv/{{ item }}'}, register: found, loop: [team, team/app, team/app/.bashrc, team/app-le/.profile]}
        - {stat: {path: '/srv/{{ item }}'}, register: absent, loop: [tea, team/ap, team/app/x, other]}";
    let shown = "{{ (found.results + absent.results) | map(attribute='stat.exists') | map('int') | join }}";
    assert_eq!(after(tasks, shown), "11110000");
}

#[test]
fn local_facts_are_those_that_tasks_wrote() {
    let tasks = r#"- file: {path: /etc/ansible/facts.d, state: directory}
        - copy: {dest: /etc/ansible/facts.d/a.fact, content: {port: 1}}
        - copy: {dest: /etc/ansible/facts.d/b.fact, content: "[main]\nName=x\n"}
        - setup:"#;
    assert_eq!(after(tasks, "{{ ansible_local }}"), "{'a': {'port': 1}, 'b': {'main': {'name': 'x'}}}");
}

#[test]
fn a_host_that_a_task_adds_is_assumed_too() {
    let sandbox = project("h1", "- add_host: {name: new1, ansible_host: 192.0.2.9}");
    let play =
        "- {hosts: new1, tasks: [{copy: {dest: /etc/a, content: '{{ ansible_default_ipv4.address }}'}}]}";
    sandbox.write("site.yml", sandbox.read("site.yml") + play);
    render(&sandbox, "--assume debian-12").exits(0).prints("h1, new1");
    assert_eq!(sandbox.read("out/new1/etc/a"), "192.0.2.9");
}

#[test]
fn regular_expressions_follow_the_hosts_python() {
    let sandbox = project(
        "old noderender_assume=centos-7\nnew noderender_assume=ubuntu-22.04",
        "- copy: {dest: /etc/a, content: Port}
         - replace: {path: /etc/a, regexp: '.*(?i)', replace: x}",
    );
    render(&sandbox, "").exits(0);
    assert_eq!([sandbox.read("out/old/etc/a"), sandbox.read("out/new/etc/a")], ["x", "xx"]);
    render(&sandbox, "-e noderender_assume=debian-12").exits(1).says("global flags not at the start");
}

#[test]
fn a_fresh_host_tells_its_release_and_finds_nothing_that_no_task_brought() {
    let site = r#"- hosts: all
  gather_facts: false
  tasks:
    - {raw: cat /etc/os-release, register: release}
    - copy: {dest: /etc/release, content: "{{ release.stdout_lines | select('match', 'ID=') | first }}"}
    - package: {name: docker-ce}
    - copy: {dest: /etc/systemd/system/ours.service, content: x}
    - {find: {paths: "{{ item.0 }}", patterns: "{{ item.1 }}", recurse: true}, register: found, loop: "{{ searches }}"}
    - copy: {dest: "/etc/found{{ index }}", content: "{{ item.matched }} files"}
      loop: "{{ found.results }}"
      loop_control: {index_var: index}
  vars:
    searches:
      - [/etc/systemd, crio.service]
      - [/etc/absent, "*"]
      - [/lib/systemd, docker.service]
      - [/etc/systemd, "ours.*"]
      - [/etc/cron.daily, "*"]
      - [/etc, "passwd*"]
"#;
    let sandbox = Sandbox::new(&[("site.yml", site)]);
    sandbox.run("h1, --playbook site.yml -o out --assume ubuntu-24.04 --allow-unknown").exits(0);
    assert_eq!(sandbox.read("out/h1/etc/release"), "ID=ubuntu");
    assert_eq!([0, 1].map(|index| sandbox.read(&format!("out/h1/etc/found{index}"))), ["0 files"; 2]);
    assert!((2..6).all(|index| sandbox.path(format!("out/.review/drafts/h1/etc/found{index}")).exists()));
}

#[test]
fn a_command_may_fill_a_directory_of_the_playbook_that_it_names() {
    let site = r#"- hosts: all
  tasks:
    - {file: {path: "/etc/{{ item }}", state: directory}, loop: [one, two]}
    - command: setup --config=/etc/one/setup.yml /etc/hosts
    - {command: show /etc/two/setup.yml, changed_when: false}
    - {stat: {path: "/etc/{{ item }}/ssl/ca.crt"}, loop: [one, two], register: found}
    - {copy: {dest: "/etc/{{ item.item }}.seen", content: "is {{ item.stat.exists }}"}, loop: "{{ found.results }}"}
"#;
    let sandbox = Sandbox::new(&[("site.yml", site)]);
    sandbox.run("h1, --playbook site.yml -o out --assume debian-12 --allow-unknown").exits(0);
    assert!(sandbox.path("out/.review/drafts/h1/etc/one.seen").exists());
    assert_eq!(sandbox.read("out/h1/etc/two.seen"), "is False");
}

#[test]
fn a_host_has_links_programs_and_the_release_file_of_its_system() {
    let tasks = "- {stat: {path: '{{ item }}'}, register: found, loop: [/bin, /var/run, /etc/os-release, /usr/bin/getent]}
        - {command: cat /etc/os-release, register: release}";
    let shown = "{{ found.results | map(attribute='stat.islnk') | join(' ') }} {{ found.results[1].stat.lnk_source }} \
        {{ release.stdout_lines | select('match', 'VERSION=') | first }}";
    assert_eq!(after(tasks, shown), "True True True False /run VERSION=\"12 (bookworm)\"");
}

#[test]
fn facts_follow_the_release_of_ansible_and_its_settings() {
    let shown =
        "{{ ansible_facts.flags is defined }} {{ ansible_facts.python.executable }} {{ ansible_local }}";
    let sandbox = project("h1", &format!("- copy: {{dest: /etc/a, content: '{shown}'}}"));
    sandbox.write("ansible.cfg", "[defaults]\ninject_facts_as_vars = false\n");
    for (release, expected) in
        [("2.14", "False /usr/bin/python3 {}"), ("2.19", "True /usr/bin/python3.11 {}")]
    {
        render(&sandbox, &format!("--assume debian-12 --ansible-version {release}")).exits(0);
        assert_eq!(sandbox.read("out/h1/etc/a"), expected);
    }
    render(&sandbox, "--assume centos-7").exits(0).says("cannot manage a fresh centos-7");
}

#[test]
fn what_no_source_gives_is_unknown() {
    let sandbox = project(
        "h1",
        "- {stat: {path: /etc/chrony.conf}, register: found}
         - package_facts:
         - copy: {dest: /etc/a, content: '{{ ansible_os_family }} {{ ansible_pkg_mgr }}'}
         - copy: {dest: /etc/b, content: '{{ ansible_kernel }}'}
         - copy: {dest: /etc/c, content: '{{ found.stat.exists }}'}
         - copy: {dest: /etc/d, content: '{{ \"curl\" in ansible_facts.packages }}'}",
    );
    render(&sandbox, "--assume archlinux").exits(1).says("3 files are undecided");
    render(&sandbox, "--assume archlinux --allow-unknown").exits(0);
    assert_eq!(sandbox.read("out/h1/etc/a"), "Archlinux pacman");
}

#[test]
fn an_assumption_makes_no_error() {
    for tasks in [
        "- copy: {dest: /etc/a, content: '{{ ansible_eth1.ipv4.address }}'}",
        "- command: wg-quick up wg0\n- setup:\n- copy: {dest: /etc/a, content: '{{ ansible_facts.wg0.mtu }}'}",
        "- assert: {that: \"'bond0' in ansible_interfaces\"}",
        "- apt: {name: docker-ce}\n- package_facts:\n- assert: {that: \"'containerd.io' in ansible_facts.packages\"}",
        "- command: ./install\n- {stat: {path: /opt/tool}, register: tool}\n- set_fact: {has: '{{ tool.stat.exists }}'}
         - {fail: {msg: not installed}, when: not has}",
        "- command: ./install\n- {stat: {path: /opt/tool}, register: tool}\n- debug: {msg: '{{ tool.stat.mode }}'}",
    ] {
        let sandbox = project("h1", &format!("{tasks}\n- copy: {{dest: /etc/z, content: '{{{{ ansible_hostname }}}}'}}"));
        render(&sandbox, "--assume debian-12 --allow-unknown").exits(0);
        assert_eq!(sandbox.read("out/h1/etc/z"), "h1", "{tasks}");
    }
}

#[test]
fn a_fault_of_the_playbook_stays_an_error_on_an_assumed_host() {
    let absent = "- command: ./install\n- {stat: {path: /opt/tool}, register: tool}";
    for (task, said) in [
        ("assert: {that: ansible_distribution == 'Fedora'}", "task-failed"),
        ("copy: {dest: /etc/a, content: '{{ ansible_default_ipv4.adress }}'}", "undefined-variable"),
        ("{command: '{{ tool_url }}', when: not tool.stat.exists}", "undefined-variable"),
        (
            "{command: '{{ conf.prot }}', when: not tool.stat.exists, vars: {conf: {port: 1}}}",
            "undefined-variable",
        ),
    ] {
        let sandbox = project("h1", &format!("{absent}\n- {task}"));
        render(&sandbox, "--assume debian-12 --allow-unknown").exits(1).says(said);
    }
}

#[test]
fn a_service_that_a_command_may_have_brought_is_unknown_however_it_is_read() {
    for services in ["ansible_facts.services", "services", "all_services"] {
        let playbook = format!(
            "- hosts: all
  vars: {{all_services: '{{{{ ansible_facts.services }}}}'}}
  tasks:
    - command: install-app
    - service_facts:
    - copy: {{dest: /etc/a, content: \"{{{{ {services}['app.service'].state }}}}\"}}
"
        );
        let sandbox = Sandbox::new(&[("hosts", "web1\n"), ("site.yml", &playbook)]);
        sandbox.run("hosts site.yml --assume debian-12 --allow-unknown -o out").exits(0);
        assert!(sandbox.path("out/.review/drafts/web1/etc/a").exists(), "{services}");
    }
}

/// Each expectation is what `setup` of ansible-core 2.19 gave.
#[test]
fn a_subset_brings_only_its_facts_and_later_ones_add_theirs() {
    let shown = "{{ ['hostname', 'memtotal_mb', 'default_ipv4', 'eth0', 'virtualization_type'] \
        | select('in', ansible_facts) | join(' ') }}{{ ansible_mounts is defined }}";
    for (subset, tasks, expected) in [
        ("min", "", "hostnameFalse"),
        ("'!hardware'", "", "hostnameFalse"),
        ("[network]", "", "hostname default_ipv4 eth0False"),
        ("'all,!hardware'", "", "hostname default_ipv4 eth0 virtualization_typeFalse"),
        ("'!all'", "{setup: {gather_subset: '!all,!min,mounts'}}, ", "hostname memtotal_mbTrue"),
        (
            "all",
            "{setup: {gather_subset: min}}, ",
            "hostname memtotal_mb default_ipv4 eth0 virtualization_typeTrue",
        ),
    ] {
        let play = format!(
            "- {{hosts: all, gather_subset: {subset}, tasks: [{tasks}template: {{src: a, dest: /a}}]}}"
        );
        let sandbox = Sandbox::new(&[("hosts", "h1"), ("site.yml", &play), ("a", shown)]);
        render(&sandbox, "--assume debian-12").exits(0);
        assert_eq!(sandbox.read("out/h1/a"), expected, "{subset}");
    }
}

#[test]
fn the_subset_of_ansible_cfg_counts_until_2_17() {
    let sandbox = project("h1", "- copy: {dest: /a, content: 'at {{ ansible_default_ipv4.address }}'}");
    sandbox.write("ansible.cfg", "[defaults]\ngather_subset = min\n");
    render(&sandbox, "--assume debian-12 --ansible-version 2.17").exits(1).says("is undefined");
    render(&sandbox, "--assume debian-12 --ansible-version 2.18").exits(0);
}

#[test]
fn a_local_fact_that_a_fresh_host_lacks_is_unknown_and_a_wrong_key_in_one_fails() {
    let reads = |key: &str| format!("- copy: {{dest: /etc/a, content: '{{{{ ansible_local.{key} }}}}'}}");
    let options = "--assume debian-12 --allow-unknown";
    let sandbox = project("h1", &reads("app.stage"));
    render(&sandbox, options).exits(0).says("on a fresh host this fails");
    assert!(!sandbox.path("out/h1/etc/a").exists());

    let writes = "- file: {path: /etc/ansible/facts.d, state: directory}
        - copy: {dest: /etc/ansible/facts.d/app.fact, content: '{\"stage\": 1}'}
        - setup:";
    render(&project("h1", &format!("{writes}\n{}", reads("app.stgae"))), options).exits(1).says("stgae");
}

#[test]
fn what_a_task_fetches_into_the_project_is_unknown_to_a_later_copy() {
    let tasks =
        "- {get_url: {url: 'http://a/b', dest: '{{ playbook_dir }}/files/tool'}, delegate_to: localhost}
        - copy: {src: SOURCE, dest: /bin/tool}";
    let run = |source| render(&project("h1", &tasks.replace("SOURCE", source)), "--allow-unknown");
    run("tool").exits(0).prints("what a task leaves at");
    run("other").exits(1).says("Could not find or access 'other'");
}

#[test]
fn the_host_s_python_is_unknown_without_facts_too() {
    let play = "- hosts: all\n  gather_facts: false\n  tasks:\n  - ping:\n  \
                - copy: {dest: /a, content: '{{ discovered_interpreter_python | default(1) }}'}\n";
    let sandbox = Sandbox::new(&[("hosts", "h1\n"), ("site.yml", play)]);
    render(&sandbox, "").exits(1).says("only a live host could decide /a");
}

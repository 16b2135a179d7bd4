//! What the modules that are not run do to files, facts and results.

use pretty_assertions::assert_eq;

use crate::support::Sandbox;

fn project(tasks: &str) -> Sandbox {
    let tasks: String = tasks.trim().lines().map(|line| format!("  {}\n", line.trim())).collect();
    Sandbox::new(&[("hosts", "h1"), ("site.yml", &format!("- hosts: all\n  tasks:\n{tasks}"))])
}

/// Whether a file that is written first is still decided after `task`.
fn stays_decided(path: &str, task: &str) -> bool {
    let sandbox = project(&format!("- copy: {{dest: {path}, content: x}}\n- {task}"));
    sandbox.run("hosts --playbook site.yml -o out --allow-unknown").exits(0);
    sandbox.path(format!("out/h1{path}")).exists()
}

#[test]
fn a_module_that_edits_a_file_leaves_it_undecided() {
    for (path, task) in [
        ("/home/app/.ssh/authorized_keys", "ansible.posix.authorized_key: {user: app, key: k}"),
        ("/srv/app/.ssh/authorized_keys", "authorized_key: {user: app, key: k}"),
        ("/root/.ssh/known_hosts", "known_hosts: {host: a, key: k}"),
        ("/etc/pam.d/sshd", "community.general.pamd: {name: sshd, type: auth}"),
        ("/etc/network/interfaces", "interfaces_file: {iface: eth0, option: mtu, value: 9000}"),
        ("/etc/sudoers.d/app", "community.general.sudoers: {name: app, user: app}"),
        ("/etc/locale.gen", "locale_gen: {name: C.UTF-8}"),
        ("/etc/timezone", "timezone: {name: UTC}"),
        ("/etc/crypttab", "crypttab: {name: a, state: present}"),
        ("/etc/modprobe.d/a.conf", "modprobe: {name: a, params: b=1, persistent: present}"),
        ("/etc/key.pub", "openssh_keypair: {path: /etc/key}"),
        ("/etc/a.xml", "xml: {file: /etc/a.xml, xpath: /a, value: b}"),
        ("/etc/users", "htpasswd: {destfile: /etc/users, name: a}"),
        ("/etc/se.conf", "selinux: {conf: /etc/se.conf, state: disabled}"),
        ("/etc/apt/sources.list.d/docker-ce.sources", "deb822_repository: {name: Docker_CE}"),
        ("/etc/apt/sources.list.d/a.list", "apt_repository: {repo: deb x, state: absent}"),
        ("/etc/group", "user: {name: app}"),
        ("/var/spool/cron/crontabs/app", "cron: {name: a, job: b, user: app}"),
        ("/opt/app/conf/a", "unarchive: {src: /tmp/a.tar, dest: /opt/app, remote_src: true}"),
        ("/etc/app/a.conf", "shell: sed -i s/a/b/ /etc/app/*.conf"),
        ("/etc/app/a.conf", "command: rm -r /etc/app"),
    ] {
        assert!(!stays_decided(path, task), "{task}");
    }
}

#[test]
fn it_leaves_other_files_alone() {
    for (path, task) in [
        ("/home/other/.ssh/authorized_keys", "authorized_key: {user: app, key: k}"),
        ("/etc/modprobe.d/a.conf", "modprobe: {name: a, params: b=1}"),
        ("/etc/a.xml", "xml: {path: /etc/a.xml, xpath: /a, content: text}"),
        ("/etc/fstab", "mount: {path: /mnt, state: unmounted}"),
        ("/opt/app/a.tar", "unarchive: {src: /opt/app/a.tar, dest: /opt/app, remote_src: true}"),
        ("/usr/local/bin/ours", "unarchive: {src: /tmp/a.tar, dest: /usr/local/bin, remote_src: true}"),
        ("/etc/app/a.yml", "shell: sed -i s/a/b/ /etc/app/*.conf"),
        ("/etc/timezone", "{timezone: {name: UTC}, check_mode: true}"),
    ] {
        assert!(stays_decided(path, task), "{task}");
    }
}

#[test]
fn hostname_sets_the_names_that_it_knows_and_forgets_the_resolvers() {
    let sandbox = project(
        "- hostname: {name: web9.example.com}
         - copy: {dest: /etc/a, content: '{{ ansible_hostname }} {{ ansible_facts.nodename }}'}
         - copy: {dest: /etc/b, content: '{{ ansible_fqdn }}'}",
    );
    sandbox.write("facts/h1", r#"{"ansible_hostname": "old", "ansible_fqdn": "old.example.org"}"#);
    sandbox.run("hosts --playbook site.yml -o out --facts facts --allow-unknown").exits(0);
    assert_eq!(sandbox.read("out/h1/etc/a"), "web9 web9.example.com");
    assert!(!sandbox.path("out/h1/etc/b").exists());
}

#[test]
fn a_key_that_is_not_modelled_is_unknown_and_one_that_no_result_has_is_undefined() {
    for (task, key, said) in [
        ("{file: {path: /srv, state: directory}, register: r}", "r.diff", "unknown-value"),
        ("{copy: {dest: /etc/b}, register: r, ignore_errors: true}", "r.exception", "unknown-value"),
        ("{block: [{fail: {}}], rescue: [{debug: {}}]}", "ansible_failed_result.exception", "unknown-value"),
        ("{block: [{fail: {}}], rescue: [{debug: {}}]}", "ansible_failed_task.args", "unknown-value"),
        ("{file: {path: /srv, state: directory}, register: r}", "r.stdout", "undefined-variable"),
    ] {
        let sandbox = project(&format!("- {task}\n- copy: {{dest: /etc/a, content: '{{{{ {key} }}}}'}}"));
        sandbox.run("hosts --playbook site.yml -o out").exits(1).says(said);
    }
}

#[test]
fn a_setting_that_changes_a_file_is_honoured_or_refused() {
    let sandbox = project("- {copy: {dest: /etc/a, content: a}, run_once: true}");
    for (settings, release, said) in [
        ("[defaults]\nstrategy = free\n", "2.19", "run_once"),
        ("[defaults]\nallow_unsafe_lookups = true\n", "2.18", "allow_unsafe_lookups"),
        ("[jinja2]\ndont_type_filters = string\n", "2.18", "dont_type_filters"),
    ] {
        sandbox.write("ansible.cfg", settings);
        sandbox
            .run(&format!("hosts --playbook site.yml -o out --ansible-version {release}"))
            .exits(1)
            .says(said);
    }
    sandbox.run("hosts --playbook site.yml -o out").exits(0);
}

#[test]
fn what_the_projects_own_module_may_set_is_unknown() {
    let play = "- hosts: all\n  gather_facts: false\n  tasks:\n    - probe:\n\
        \x20   - copy: {dest: /a, content: \"{{ rack | default('none') }}\"}\n\
        \x20   - copy: {dest: /b, content: \"{{ row | default('none') }}\"}\n";
    let sandbox =
        Sandbox::new(&[("hosts", "h1"), ("site.yml", play), ("library/probe.py", "exit_json(rack=1)")]);
    sandbox.run("hosts --playbook site.yml -o out").exits(0);
    sandbox.write("library/probe.py", "exit_json(ansible_facts=dict(rack=1))");
    sandbox.run("hosts --playbook site.yml -o other --allow-unknown").exits(0).prints("Undecided");
    assert_eq!(sandbox.read("other/h1/b"), "none");
    assert!(!sandbox.path("other/h1/a").exists());
}

//! Whole repositories as a new user adopts them: `init`, a commit, and `check` in a fresh clone.

use std::os::unix::fs::PermissionsExt;

use crate::support::{BINARY, Outcome, Sandbox};

/// Adopts the repository in `first`. A line added to each of `probes` must then show in `check` and `diff --git`.
#[track_caller]
fn adopt(sandbox: &Sandbox, options: &[&str], probes: &[&str]) -> Outcome {
    let shell = |script: &str| Outcome::of(sandbox.command("sh").args(["-ec", script])).exits(0);
    let run = |dir: &str, words: &[&str]| {
        Outcome::of(sandbox.command(BINARY).current_dir(sandbox.path(dir)).args(words).args(options))
    };
    let commit = "git add -A; git -c user.name=a -c user.email=a@example.com commit -qm x";
    shell(&format!("cd first; git init -q; {commit}"));
    let init = run("first", &["init"]).exits(0);
    shell(&format!("cd first; {commit}; git clone -q . ../clone"));
    let commands = [&["check"][..], &["diff", "--git", "HEAD"]];
    for words in commands {
        run("clone", words).exits(0);
    }
    for probe in probes {
        let path = format!("clone/{probe}");
        sandbox.write(&path, format!("{}# probe in {probe}\n", sandbox.read(&path)));
    }
    for words in commands {
        probes
            .iter()
            .fold(run("clone", words).exits(1), |shown, probe| shown.prints(&format!("probe in {probe}")));
    }
    init
}

fn repository(files: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::new(&[]);
    files.iter().for_each(|(path, text)| sandbox.write(format!("first/{path}"), text));
    sandbox
}

const WRITES_MOTD: &str = "- template: {src: motd.j2, dest: /etc/motd}\n";

#[test]
fn a_role_runs_in_its_molecule_scenario_ahead_of_an_installed_copy() {
    let molecule = "platforms:\n  - {name: 'box-${DISTRO:-one}', image: 'me/${DISTRO:-rockylinux9}', groups: [web]}\n\
                    provisioner: {inventory: {group_vars: {web: {greeting: hello}}}}\n";
    let sandbox = repository(&[
        ("meta/main.yml", "galaxy_info: {author: me, role_name: motd}\n"),
        ("tasks/main.yml", WRITES_MOTD),
        ("templates/motd.j2", "{{ greeting }} {{ ansible_distribution }}\n"),
        ("molecule/default/molecule.yml", molecule),
        ("molecule/default/converge.yml", "- {hosts: all, roles: [me.motd]}\n"),
    ]);
    sandbox.write(".ansible/roles/me.motd/tasks/main.yml", "- fail:\n");
    adopt(&sandbox, &[], &["templates/motd.j2"]).never_shows("known-faults");
    assert_eq!(sandbox.read("first/golden/default/box-one/etc/motd"), "hello Rocky\n");
}

#[test]
fn a_scenario_takes_a_base_configuration_and_a_directory_of_variables() {
    let molecule = "platforms: [{name: box}]\n\
                    ansible: {executor: {args: {ansible_playbook: [--inventory=inventory/]}}}\n";
    let sandbox = repository(&[
        ("meta/main.yml", "galaxy_info: {author: me, role_name: motd}\n"),
        ("tasks/main.yml", WRITES_MOTD),
        ("templates/motd.j2", "{{ greeting }}\n"),
        ("molecule/default/molecule.yml", molecule),
        ("molecule/default/inventory/host_vars/box.yml", "greeting: hello\n"),
        ("molecule/shared/base.yml", "provisioner: {playbooks: {converge: ../shared/run.yml}}\n"),
        ("molecule/shared/run.yml", "- {hosts: all, roles: [me.motd]}\n"),
    ]);
    adopt(&sandbox, &[], &["templates/motd.j2"]).never_shows("known-faults");
    assert_eq!(sandbox.read("first/golden/default/box/etc/motd"), "hello\n");
}

#[test]
fn a_release_that_has_the_project_s_filters_is_taken() {
    let sandbox = repository(&[
        ("hosts", "[web]\na\n"),
        ("site.yml", "- {hosts: web, roles: [motd]}\n"),
        ("roles/motd/tasks/main.yml", WRITES_MOTD),
        ("roles/motd/templates/motd.j2", "{{ '::1' | ipwrap }}\n"),
    ]);
    adopt(&sandbox, &[], &["roles/motd/templates/motd.j2"]).prints("1 file decided");
}

#[test]
fn an_inventory_that_waits_for_its_hosts_gives_its_groups_and_variables() {
    let sandbox = repository(&[
        ("inventory", "[master]\n[replica]\n[cluster:children]\nmaster\nreplica\n[all:vars]\nport=5\n"),
        ("site.yml", "- {hosts: cluster, roles: [motd]}\n"),
        ("roles/motd/tasks/main.yml", WRITES_MOTD),
        ("roles/motd/templates/motd.j2", "{{ groups.master[0] }}:{{ port }}\n"),
    ]);
    adopt(&sandbox, &[], &["roles/motd/templates/motd.j2"])
        .prints("2 files decided")
        .never_shows("known-faults");
}

#[test]
fn an_environment_that_may_be_empty_is_stored_as_it_is_compared() {
    let tasks = "- {command: a, register: probe}\n- {set_fact: {proxy: {}}, when: probe.rc == 0}\n\
                 - {command: b, environment: '{{ proxy | default({}) }}'}\n";
    let sandbox = repository(&[
        ("hosts", "[web]\na\n"),
        ("site.yml", "- {hosts: web, roles: [motd]}\n"),
        ("roles/motd/tasks/main.yml", &format!("{tasks}{WRITES_MOTD}")),
        ("roles/motd/templates/motd.j2", "hello\n"),
    ]);
    adopt(&sandbox, &[], &["roles/motd/templates/motd.j2"]);
}

#[test]
fn a_role_that_stands_alone_takes_any_other_for_absent() {
    let sandbox = repository(&[
        ("meta/main.yml", "galaxy_info: {author: me, role_name: motd}\n"),
        ("tasks/main.yml", &format!("{WRITES_MOTD}- include_role: {{name: uwsgi}}\n")),
        ("templates/motd.j2", "hello\n"),
    ]);
    adopt(&sandbox, &[], &["templates/motd.j2"]).prints("role install uwsgi").never_shows("known-faults");
}

#[test]
fn a_role_s_test_inventory_serves_no_playbook_of_the_project() {
    let sandbox = repository(&[
        ("site.yml", "- {hosts: 'all:web', roles: [motd]}\n"),
        ("roles/motd/tasks/main.yml", WRITES_MOTD),
        ("roles/motd/templates/motd.j2", "hello\n"),
        ("roles/motd/tests/inventory", "localhost\n"),
    ]);
    adopt(&sandbox, &[], &["roles/motd/templates/motd.j2"])
        .prints("Using site.yml with .noderender-hosts.ini");
}

#[test]
fn a_file_of_variables_that_the_user_must_bring_costs_only_itself() {
    let loads = "- {include_vars: '{{ item }}', loop: [example.yml, own.yml]}\n";
    let sandbox = repository(&[
        ("hosts", "[web]\na\n"),
        ("site.yml", "- {hosts: web, roles: [motd]}\n"),
        ("roles/motd/vars/example.yml", "greeting: hello\n"),
        ("roles/motd/tasks/main.yml", &format!("{loads}{WRITES_MOTD}")),
        ("roles/motd/templates/motd.j2", "{{ greeting }}\n"),
    ]);
    adopt(&sandbox, &[], &["roles/motd/templates/motd.j2"]).prints("Found 1 fault");
}

#[test]
fn a_fault_that_only_the_first_of_two_runs_meets_stays_known() {
    let tasks = "- {include_tasks: gone.yml, when: ansible_interfaces | length < 5}\n\
                 - {fail: , when: ansible_interfaces | length < 5}\n";
    let sandbox = repository(&[
        ("hosts", "[web]\na\n"),
        ("site.yml", "- {hosts: web, roles: [motd]}\n"),
        ("roles/motd/tasks/main.yml", &format!("- apt: {{name: a}}\n{WRITES_MOTD}{tasks}")),
        ("roles/motd/templates/motd.j2", "hello\n"),
    ]);
    adopt(&sandbox, &[], &["roles/motd/templates/motd.j2"]);
}

#[test]
fn a_role_that_is_called_by_its_directory_has_one_name_in_every_clone() {
    let converge = "- hosts: all\n  tasks:\n  - import_role:\n      \
                    name: \"{{ lookup('env', 'MOLECULE_PROJECT_DIRECTORY') | basename }}\"\n";
    let sandbox = repository(&[
        ("meta/main.yml", "galaxy_info: {author: me, role_name: motd}\n"),
        ("tasks/main.yml", WRITES_MOTD),
        ("templates/motd.j2", "{{ ansible_role_name }}\n"),
        ("molecule/default/molecule.yml", "platforms: [{name: box}]\n"),
        ("molecule/default/converge.yml", converge),
    ]);
    adopt(&sandbox, &[], &["templates/motd.j2"]);
    assert_eq!(sandbox.read("first/golden/default/box/etc/motd"), "motd\n");
}

#[test]
fn a_playbook_without_a_role_does_not_hide_its_unreached_lines() {
    let tasks = |word: &str| format!("{WRITES_MOTD}- include_tasks: more.yml\n  when: {word}\n");
    let sandbox = repository(&[
        ("hosts", "[web]\na\n"),
        ("a.yml", "- {hosts: web, roles: [motd]}\n"),
        ("z.yml", "- {hosts: web, tasks: [ping: ]}\n"),
        ("roles/motd/tasks/main.yml", &tasks("false")),
        ("roles/motd/tasks/more.yml", "- command: a\n  become: true\n"),
        ("roles/motd/templates/motd.j2", "hello\n"),
    ]);
    adopt(&sandbox, &[], &["roles/motd/templates/motd.j2"]);
    sandbox.write("first/roles/motd/tasks/main.yml", tasks("1 > 2"));
    sandbox.write("first/roles/motd/tasks/more.yml", "- command: a\n");
    let mut diff = sandbox.command(BINARY);
    Outcome::of(diff.current_dir(sandbox.path("first")).args(["diff", "--git", "HEAD"]))
        .exits(0)
        .prints("not compared:\n  roles/motd/tasks/main.yml:3\n  roles/motd/tasks/more.yml:2 (removed)");
}

#[test]
fn a_role_without_tests_runs_on_the_systems_of_its_meta() {
    let meta =
        "galaxy_info:\n  platforms: [{name: Debian, versions: [bookworm]}, {name: AIX, versions: [all]}]\n";
    let sandbox = repository(&[
        ("meta/main.yml", meta),
        ("tasks/main.yml", WRITES_MOTD),
        ("templates/motd.j2", "{{ ansible_distribution }}\n"),
    ]);
    adopt(&sandbox, &[], &["templates/motd.j2"]).prints("1 file decided and 1 drafted");
    assert_eq!(sandbox.read("first/golden/role/debian-12/etc/motd"), "Debian\n");
}

#[test]
fn a_collection_is_found_under_its_own_name() {
    let sandbox = repository(&[
        ("galaxy.yml", "{namespace: acme, name: base}\n"),
        ("playbooks/all.yml", "- {hosts: web, roles: [acme.base.motd, issue]}\n"),
        ("docs/few.yml", "db: {hosts: {db1: }}\n"),
        ("docs/more.yml", "web: {hosts: {web1: }}\n"),
        ("roles/motd/tasks/main.yml", WRITES_MOTD),
        ("roles/motd/templates/motd.j2", "a\n"),
        ("roles/issue/tasks/main.yml", "- copy: {src: issue, dest: /etc/issue}\n"),
        ("roles/issue/files/issue", "b\n"),
        ("roles/alone/tasks/main.yml", WRITES_MOTD),
        ("roles/alone/templates/motd.j2", "c\n"),
    ]);
    let probes = ["roles/motd/templates/motd.j2", "roles/issue/files/issue", "roles/alone/templates/motd.j2"];
    adopt(&sandbox, &[], &probes)
        .prints("with docs/more.yml")
        .prints("docs/few.yml: another inventory was taken");
}

#[test]
fn missing_content_is_named_and_the_rest_is_rendered() {
    let play = "- hosts: all\n  collections: [some.kit]\n  roles: [other.docker, vendored, some.kit.tool, short]\n  tasks:\n    \
                - {template: {src: a.j2, dest: /etc/a}, notify: restart docker}\n";
    let sandbox = repository(&[
        ("hosts", "web1\n"),
        ("site.yml", play),
        ("a.j2", "port {{ docker_port | default(1) }}\n"),
        ("requirements.yml", "- {src: other.docker, version: 1.0.0}\n"),
        (".gitmodules", "[submodule \"v\"]\n\tpath = roles/vendored\n\turl = ../v\n"),
    ]);
    std::fs::create_dir_all(sandbox.path("first/roles/vendored")).unwrap();
    adopt(&sandbox, &[], &["a.j2"])
        .prints("other.docker: `ansible-galaxy install -r requirements.yml`")
        .prints("roles/vendored: `git submodule update --init --recursive`")
        .prints("`ansible-galaxy collection install some.kit`")
        .prints("0 files decided and 1 drafted")
        .never_shows("known-faults");

    let check = || sandbox.run("check --config first/noderender.yml");
    sandbox.write(".ansible/roles/other.docker/tasks/main.yml", "- copy: {dest: /etc/docker, content: x}\n");
    check().exits(0).prints("other.docker: installed, but listed under `absent-roles`");
    sandbox.write("first/requirements.yml", "- {src: other.docker, version: 2.0.0}\n");
    check().exits(1).prints("2.0.0");
    sandbox.run("first/hosts first/site.yml -o out").exits(1).says("the role `vendored` was not found");
}

#[test]
fn a_script_runs_only_with_plugins_and_a_cloud_is_left_out() {
    let files = [
        ("ansible.cfg", "[defaults]\ninventory = sources\n"),
        (
            "sources/list",
            "#!/bin/sh\ntouch \"$HOME/ran\"\n[ $1 = --list ] && echo '{\"web\": [\"web1\"]}' || echo '{\"n\": 7}'\n",
        ),
        ("sources/more.aws_ec2.yml", "plugin: amazon.aws.aws_ec2\n"),
        ("sources/group_vars/web.yml", "n: 1\n"),
        ("site.yml", "- {hosts: web, tasks: [template: {src: a.j2, dest: /etc/a}]}\n"),
        ("a.j2", "n={{ n }}\n"),
    ];
    for (options, host, text) in [(&[][..], "web-1", "n=1\n"), (&["--plugins"], "web1", "n=7\n")] {
        let sandbox = repository(&files);
        std::fs::set_permissions(sandbox.path("first/sources/list"), PermissionsExt::from_mode(0o755))
            .unwrap();
        adopt(&sandbox, options, &["a.j2"]).prints("the hosts of sources/more.aws_ec2.yml are left out");
        assert_eq!(sandbox.path("ran").exists(), !options.is_empty());
        assert_eq!(sandbox.read(&format!("first/golden/{host}/etc/a")), text);
    }
}

#[test]
fn every_playbook_is_checked_with_each_inventory_that_it_fits() {
    let sandbox = repository(&[
        (".gitignore", "etc/\n*.json\n"),
        (
            "ops/ansible.cfg",
            "[defaults]\ninventory = fleet\nroles_path = roles\nansible_managed = Hands off\n",
        ),
        ("ops/fleet", "[web]\nweb1\nweb2\n[db]\ndb1\n"),
        ("ops/rehearsal", "[web]\ntest1\n"),
        ("ops/plays/web.yml", "- import_playbook: part.yml\n"),
        ("ops/plays/part.yml", "- {hosts: web, roles: [base]}\n"),
        ("ops/plays/db.yml", "- {hosts: db, roles: [base]}\n"),
        ("ops/plays/notes.yml", "- {hosts: localhost, tasks: [copy: {dest: /tmp/notes, content: x}]}\n"),
        ("ops/roles/base/tasks/main.yml", WRITES_MOTD),
        ("ops/roles/base/templates/motd.j2", "# {{ ansible_managed }}\n"),
        ("ops/roles/base/templates/unused.j2", ""),
        ("stock/inventory.csv", "name,room\nbox1,a\n"),
    ]);
    adopt(&sandbox, &[], &["ops/roles/base/templates/motd.j2"])
        .prints("Under review: 4 playbooks on 5 hosts; 5 files decided and 0 drafted; 1 of 2 templates reached (50%)")
        .never_shows("box1");
    assert_eq!(sandbox.read("first/golden/ops-fleet/db/db1/etc/motd"), "# Hands off\n");
    assert!(!sandbox.path("first/golden/ops-fleet/web/web1").exists(), "playbooks share one copy");

    let check = |more: &str| sandbox.run(&format!("check --config clone/noderender.yml {more}"));
    let shown = check("--scenario ops-fleet").exits(1).prints("/etc/motd on 3 hosts: db1, web1, web2");
    assert_eq!(shown.stdout.matches("probe in").count(), 1, "a shared change is shown once");
    assert_eq!(check("--format json").json()["scenarios"]["ops-fleet/notes"]["status"], 0);

    // The other tree pointed to this one's copy, and must still hold the old text.
    check("--scenario ops-fleet/db --update").exits(0);
    check("--scenario ops-fleet/db").exits(0);
    check("--scenario ops-fleet/web").exits(1).prints("+# probe in");

    sandbox.write(
        "clone/ops/plays/new.yml",
        "- {hosts: db, tasks: [copy: {dest: /etc/new, content: '{{ typo }}'}]}\n",
    );
    check("--update").exits(1).says("`typo` is undefined");
    check("--scenario ops-fleet/web").exits(0);
    for gone in ["new", "db"] {
        std::fs::remove_file(sandbox.path(format!("clone/ops/plays/{gone}.yml"))).unwrap();
    }
    check("").exits(1).prints("stray /etc/motd on db1");
    check("--update").exits(0);
    assert!(!sandbox.path("clone/golden/ops-fleet/db").exists());
    check("").exits(0);
}

#[test]
fn faults_of_every_kind_are_written_down_and_a_new_one_fails() {
    let tasks = "- hosts: all\n  roles: [broken, nowhere]\n  tasks:\n    - import_tasks: gone.yml\n    \
                 - {name: Stop, fail: }\n    - {name: Again, fail: }\n    \
                 - {template: {src: a.j2, dest: /etc/a}, notify: nobody}\n";
    let sandbox = repository(&[
        ("hosts", "web1\n"),
        ("a.yml", &format!("- {{hosts: '{{{{ target }}}}', tasks: []}}\n{tasks}")),
        ("b.yml", "- hosts: all\n  tasks: [\n"),
        ("roles/broken/tasks/main.yml", "- {copy: {}, file: {}}\n"),
        ("a.j2", "{{ colour }}\n"),
    ]);
    adopt(&sandbox, &[], &["a.j2"]).prints("Found 8 faults").prints("a.j2:1: `colour` is undefined");
    sandbox.run("check --config first/noderender.yml").exits(0).never_shows("warning");
    sandbox.write("first/a.j2", "{{ colour }} {{ size }}\n");
    sandbox.run("check --update --config first/noderender.yml").exits(1).says("`size` is undefined");
}

#[test]
fn a_long_row_of_failing_tasks_is_written_down_whole() {
    let tasks: String = (0..70)
        .map(|number| {
            format!("  - copy: {{src: gone{number}, dest: /etc/x{number}}}\n    name: copy {number}\n")
        })
        .collect();
    let playbook = format!("- hosts: all\n  tasks:\n{tasks}  {WRITES_MOTD}");
    let sandbox =
        repository(&[("hosts", "[web]\nw1\n"), ("site.yml", &playbook), ("templates/motd.j2", "hello\n")]);
    adopt(&sandbox, &[], &["templates/motd.j2"]).prints("Found 70 faults");
}

#[test]
fn scenarios_are_taken_while_they_stay_quick_and_the_others_are_named() {
    let sandbox = repository(&[
        ("meta/main.yml", "galaxy_info: {author: me, role_name: motd}\n"),
        ("templates/motd.j2", "hello\n"),
    ]);
    sandbox.write(
        "first/tasks/main.yml",
        format!("{WRITES_MOTD}- debug:\n  loop: '{{{{ range(80) | list }}}}'\n"),
    );
    let platforms = Vec::from_iter((0..100).map(|number| format!("{{name: box{number}}}"))).join(", ");
    for name in ["a", "b", "c", "default"] {
        sandbox.write(format!("first/molecule/{name}/molecule.yml"), format!("platforms: [{platforms}]\n"));
        sandbox.write(format!("first/molecule/{name}/converge.yml"), "- {hosts: all, roles: [me.motd]}\n");
    }
    adopt(&sandbox, &[], &["templates/motd.j2"])
        .prints("molecule/b/molecule.yml, molecule/c/molecule.yml: more scenarios");
}

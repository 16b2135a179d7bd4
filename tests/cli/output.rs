//! The output directory: what it holds, and that nothing is lost or escapes.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::process::{Child, Stdio};

use pretty_assertions::assert_eq;

use crate::support::{BINARY, Outcome, Sandbox, repository, tree};

const RENDER: &str = "hosts --playbook site.yml -o out";

const TASKS: &str = r#"
    - copy: {dest: /etc/same, content: "same\n"}
    - copy: {dest: "/etc/v{{ version | default(1) }}/own", content: "{{ inventory_hostname }}\n"}
    - lineinfile: {path: /etc/edited, regexp: "^V=", line: "V={{ version | default(1) }}", create: true}
"#;

fn project(hosts: &str, tasks: &str) -> Sandbox {
    Sandbox::new(&[
        ("hosts", hosts),
        ("site.yml", &format!("- hosts: all\n  gather_facts: false\n  tasks:{tasks}")),
    ])
}

fn start(sandbox: &Sandbox, arguments: &str) -> Child {
    let mut command = sandbox.command(BINARY);
    command.args(arguments.split(' ')).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
}

fn in_shell(sandbox: &Sandbox, script: &str) -> Outcome {
    Outcome::of(sandbox.command("sh").env("NODERENDER", BINARY).args(["-c", script]))
}

fn names(sandbox: &Sandbox, dir: &str) -> Vec<String> {
    let entries = fs::read_dir(sandbox.path(dir)).unwrap();
    let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

fn mode(sandbox: &Sandbox, path: &str) -> u32 {
    sandbox.path(path).metadata().unwrap().mode() & 0o7777
}

/// The inode and modification time of each file.
fn stamps(sandbox: &Sandbox) -> BTreeMap<String, (u64, i64, i64)> {
    let stamp = |path: String| {
        let status = sandbox.path("out").join(&path).symlink_metadata().unwrap();
        assert_eq!(status.nlink(), 1, "{path} shares its inode");
        (path, (status.ino(), status.mtime(), status.mtime_nsec()))
    };
    tree(&sandbox.path("out")).into_keys().map(stamp).collect()
}

fn rendered(sandbox: &Sandbox, arguments: &str) -> BTreeMap<String, String> {
    sandbox.run(&format!("hosts --playbook site.yml -o reference {arguments}")).exits(0);
    let files = tree(&sandbox.path("reference"));
    fs::remove_dir_all(sandbox.path("reference")).unwrap();
    files
}

#[test]
fn the_committed_format_1_tree_is_still_read_and_updated() {
    let sandbox = Sandbox::new(&[]);
    sandbox.copy(&repository("tests/format-1"), ".");
    sandbox.copy(&repository("tests/format-1/out"), "old");
    sandbox.run("check hosts --playbook site.yml --golden out").exits(0);
    sandbox.run("hosts --playbook site.yml -o out --limit b -e port=81").exits(1).says("without --limit");
    assert_eq!(sandbox.read("out/b/etc/app.conf"), sandbox.read("old/b/etc/app.conf"));
    sandbox.run("hosts --playbook site.yml -o out -e port=81").exits(0);
    sandbox.run("diff old out").exits(1).prints("+port=81").prints("app");
    sandbox.write("collected/a/etc/app.conf", "port=80\n");
    sandbox.write("collected/a/etc/hosts", "127.0.0.1 localhost\n");
    sandbox.run("diff collected out").exits(1).prints("+192.0.2.1 registry");
}

#[test]
fn a_second_render_touches_nothing_and_a_change_touches_only_its_files() {
    let sandbox = project("h[1:2]\n", TASKS);
    sandbox.run(RENDER).exits(0);
    let first = stamps(&sandbox);
    sandbox.run(RENDER).exits(0);
    assert_eq!(stamps(&sandbox), first);
    sandbox.run(&format!("{RENDER} -e version=2")).exits(0);
    let second = stamps(&sandbox);
    assert_eq!(second["h1/etc/same"], first["h1/etc/same"]);
    assert_eq!(names(&sandbox, "out/h1/etc"), ["edited", "same", "v2"]);
    assert_eq!(names(&sandbox, "."), ["hosts", "out", "site.yml"]);
}

#[test]
fn a_render_repairs_whatever_was_done_to_the_tree() {
    let sandbox = project("h[1:6]\n", TASKS);
    let wanted = rendered(&sandbox, "");
    let damages = [
        "echo SAME > out/h1/etc/same",
        "rm out/h2/etc/same",
        "chmod 600 out/h1/etc/same",
        "touch out/h3/etc/stray",
        "mkdir -p out/gone/etc && touch out/gone/etc/x",
        "rm out/h4/etc/same && mkfifo out/h4/etc/same",
        "rm -r out/h5 out/.edits",
        "echo '<<<<<<<' >> out/manifest.json",
    ];
    sandbox.run(RENDER).exits(0);
    for damage in damages {
        in_shell(&sandbox, damage).exits(0);
        sandbox.run(RENDER).exits(0);
        assert_eq!(tree(&sandbox.path("out")), wanted, "after {damage}");
        assert_eq!(mode(&sandbox, "out/h1/etc/same"), 0o644);
    }
}

#[test]
fn nothing_depends_on_the_directory_the_umask_or_the_threads() {
    let sandbox = project("h[1:9]\n", &format!("{TASKS}    - template: {{src: t.j2, dest: /etc/t}}\n"));
    sandbox.write("templates/t.j2", "t\n");
    let script = r#"umask 077; top=$PWD; cd templates; "$NODERENDER" ../hosts --playbook "$top/site.yml" -o ../out --jobs 1"#;
    in_shell(&sandbox, script).exits(0);
    assert_eq!(tree(&sandbox.path("out")), rendered(&sandbox, "--jobs 4"));
    assert_eq!((mode(&sandbox, "out/h1/etc"), mode(&sandbox, "out/h1/etc/t")), (0o755, 0o644));
}

#[test]
fn a_limited_render_keeps_the_other_hosts_however_many() {
    for hosts in ["h[1:3]\n", "h[1:150]\n"] {
        let sandbox = project(hosts, TASKS);
        sandbox.run(RENDER).exits(0);
        let before = stamps(&sandbox);
        sandbox.run(&format!("{RENDER} --limit h2 -e version=2")).exits(0);
        assert_eq!(stamps(&sandbox)["h1/etc/edited"], before["h1/etc/edited"]);
        sandbox.write("host_vars/h2.yml", "version: 2\n");
        // Only the plan of the limited host differs: it takes nothing away.
        let without_plans = |mut files: BTreeMap<String, String>| {
            files.retain(|path, _| !path.starts_with(".plans/"));
            let manifest = files.get_mut("manifest.json").unwrap();
            *manifest = manifest.lines().filter(|line| !line.starts_with(r#""h2":"#)).collect();
            files
        };
        assert_eq!(without_plans(tree(&sandbox.path("out"))), without_plans(rendered(&sandbox, "")));
        assert_eq!(names(&sandbox, "out/.plans").len(), 2);
        fs::remove_dir_all(sandbox.path("host_vars")).unwrap();
        sandbox.run(RENDER).exits(0);
        assert_eq!(tree(&sandbox.path("out")), rendered(&sandbox, ""));
    }
}

#[test]
fn a_directory_that_is_not_ours_is_refused() {
    let sandbox = project("h1\n", TASKS);
    sandbox.write("web/manifest.json", r#"{"format": 1, "hosts": {}}"#);
    sandbox.write("hidden/.keep", "");
    sandbox.write("future/manifest.json", r#"{"format": 2, "generator": "noderender"}"#);
    let before = tree(&sandbox.path("."));
    for (dir, reason) in
        [("web", "not empty"), ("hidden", "not empty"), ("future", "format 2"), ("hosts", "not a directory")]
    {
        sandbox.run(&format!("hosts --playbook site.yml -o {dir}")).exits(1).says(reason);
    }
    assert_eq!(tree(&sandbox.path(".")), before);
}

#[test]
fn an_output_that_holds_the_preset_file_is_refused() {
    let sandbox = project("h1\n", " [copy: {dest: /etc/a, content: a}]");
    sandbox.run(RENDER).exits(0);
    sandbox.write("out/mine.yml", &sandbox.run("assume debian-12").exits(0).stdout);
    sandbox.run(&format!("{RENDER} --assume out/mine.yml")).exits(1).says("holds the input");
    assert!(sandbox.path("out/mine.yml").exists());
}

#[test]
fn the_project_is_refused_even_if_it_holds_a_manifest() {
    let sandbox = project("h1\n", TASKS);
    sandbox.run(RENDER).exits(0);
    sandbox.write("manifest.json", sandbox.read("out/manifest.json"));
    sandbox.write("out/notes/todo", "mine");
    let before = tree(&sandbox.path("."));
    sandbox.run("hosts --playbook site.yml -o .").exits(1).says("holds the input");
    in_shell(&sandbox, r#"cd out; "$NODERENDER" ../hosts --playbook ../site.yml -o ."#)
        .exits(1)
        .says("notes/");
    assert_eq!(tree(&sandbox.path(".")), before);
}

#[test]
fn the_working_directory_and_a_repository_in_it_stay_in_place() {
    let sandbox = project("h[1:2]\n", TASKS);
    let script = r#"mkdir out; cd out; render() { "$NODERENDER" ../hosts --playbook ../site.yml -o . "$@" >/dev/null; }
        render; mkdir .git; echo x > .git/HEAD; echo x > README; echo h1 > ../hosts; render -e version=2; ls -A . h1/etc"#;
    let listing = in_shell(&sandbox, script).exits(0).stdout;
    let expected =
        ".: .deploy .edits .git .plans .review README deploy.yml h1 manifest.json h1/etc: edited same v2";
    assert_eq!(listing.split_whitespace().collect::<Vec<_>>().join(" "), expected);
}

#[test]
fn host_names_that_could_escape_or_collide_are_refused() {
    for names in
        [&["../x"][..], &["a/b"], &[".."], &[".edits"], &["Manifest.JSON"], &["host_vars"], &["web", "WEB"]]
    {
        let sandbox = project("", TASKS);
        let hosts: BTreeMap<_, _> = names.iter().map(|name| (name, ())).collect();
        sandbox.write("hosts.json", serde_json::json!({"all": {"hosts": hosts}}).to_string());
        sandbox.run("hosts.json --playbook site.yml -o out").exits(1).says(names[0]);
        assert_eq!(self::names(&sandbox, "."), ["hosts", "hosts.json", "site.yml"]);
    }
    let sandbox = project("web\n", TASKS);
    sandbox.run(RENDER).exits(0);
    sandbox.write("hosts", "WEB\n");
    sandbox.run(&format!("{RENDER} --limit WEB")).exits(1).says("ignores case");
}

#[test]
fn paths_and_rendered_links_stay_inside_the_host() {
    let tasks = r#"
    - file: {path: /etc/absolute, src: "{{ outside }}", state: link, force: true}
    - file: {path: /etc/up, src: ../../../../outside, state: link, force: true}
    - copy: {dest: "{{ item }}", content: x}
      loop: [/etc/absolute/a, /etc/up/b, /etc/x/../../c, "{{ last | default('/d') }}"]
"#;
    let sandbox = project("h1\n", tasks);
    sandbox.write("outside/keep", "");
    let render = format!("{RENDER} -e outside={}", sandbox.path("outside").display());
    sandbox.run(&render).exits(0);
    assert_eq!(sandbox.read(&format!("out/h1{}/a", sandbox.path("outside").display())), "x");
    assert_eq!((sandbox.read("out/h1/outside/b"), sandbox.read("out/h1/c")), ("x".into(), "x".into()));
    sandbox.run(&format!("{render} -e last=/../../outside/e")).exits(1).says("climbs above");
    sandbox.run(&format!("{render} -e last=../outside/e")).exits(1).says("relative path");
    assert_eq!(names(&sandbox, "outside"), ["keep"]);
}

#[test]
fn links_planted_in_the_output_are_replaced_and_not_followed() {
    for limit in ["", "--limit h1"] {
        for planted in ["h1", "h1/etc", "h1/etc/edited", ".edits", "deploy.yml"] {
            let sandbox = project("h[1:120]\n", TASKS);
            sandbox.write("outside/edited", "mine");
            sandbox.run(RENDER).exits(0);
            in_shell(&sandbox, &format!("rm -r out/{planted}")).exits(0);
            let target = if planted.ends_with("edited") || planted.ends_with("yml") {
                "outside/edited"
            } else {
                "outside"
            };
            symlink(sandbox.path(target), sandbox.path("out").join(planted)).unwrap();
            sandbox.run(&format!("{RENDER} -e version=2 {limit}")).exits(0);
            assert_eq!(tree(&sandbox.path("outside")), [("edited".into(), "mine".into())].into());
            assert!(!sandbox.path("out").join(planted).is_symlink());
        }
    }
}

#[test]
fn secrets_make_files_private_and_stay_out_of_the_manifest() {
    let tasks = r#"
    - {name: "use {{ url }}", copy: {dest: /etc/whole, content: "a\n{{ url }}\n"}}
    - copy: {dest: /etc/stated, content: "{{ url }}", mode: "0640"}
    - template: {src: t.j2, dest: /etc/wide, output_encoding: utf-16}
    - lineinfile: {path: /etc/edited, line: "P={{ url }}"}
"#;
    let sandbox = project("h1 url=http://me:hunter2@proxy\n", tasks);
    sandbox.write("t.j2", "{{ url }}");
    sandbox.run(RENDER).exits(0).never_shows("hunter2");
    for private in ["h1/etc/whole", "h1/etc/wide", "h1/etc/edited", ".edits/edits.json", "manifest.json"] {
        assert_eq!(mode(&sandbox, &format!("out/{private}")), 0o600, "{private}");
    }
    assert_eq!(mode(&sandbox, "out/h1/etc/stated"), 0o640);
    assert!(!sandbox.read("out/manifest.json").contains("hunter2"));

    sandbox.run(&format!("{RENDER} --redact")).exits(0);
    assert_eq!(sandbox.read("out/h1/etc/whole"), "a\nhttp://me:<redacted>@proxy\n");
    assert!(tree(&sandbox.path("out")).values().all(|text| !text.replace('\0', "").contains("hunter2")));
}

#[test]
fn a_file_size_limit_leaves_the_old_tree() {
    let sandbox = project("h[1:3]\n", "\n    - copy: {dest: /etc/a, content: \"{{ 'x' * size | int }}\"}\n");
    sandbox.run(&format!("{RENDER} -e size=1")).exits(0);
    let before = tree(&sandbox.path("."));
    in_shell(&sandbox, &format!(r#"ulimit -f 200; "$NODERENDER" {RENDER} -e size=1000000"#))
        .exits(2)
        .says("too large");
    assert_eq!(tree(&sandbox.path(".")), before);
    assert_eq!(names(&sandbox, "."), ["hosts", "out", "site.yml"]);
}

/// Kills `child` once `path` exists. False if it finished first.
fn kill_at(mut child: Child, sandbox: &Sandbox, path: &str) -> bool {
    while !sandbox.path(path).exists() {
        if child.try_wait().unwrap().is_some() {
            return false;
        }
        std::thread::yield_now();
    }
    child.kill().unwrap();
    !child.wait().unwrap().success()
}

#[test]
fn a_killed_run_leaves_the_old_tree_or_the_new_and_the_next_cleans_up() {
    let sandbox = project("h[100:399]\n", TASKS);
    let (old, new) = (rendered(&sandbox, ""), rendered(&sandbox, "-e version=2"));
    let mut kills = 0;
    // The last of these is in the workshop only once the trees have been exchanged.
    for moment in ["", "journal/new/h101", "journal/new/h240/etc/v2", "journal/new/h399/etc/v1"] {
        sandbox.run(RENDER).exits(0);
        assert_eq!(names(&sandbox, "."), ["hosts", "out", "site.yml"]);
        let child = start(&sandbox, &format!("{RENDER} -e version=2"));
        kills += usize::from(kill_at(child, &sandbox, &format!(".out.noderender/{moment}")));
        let found = tree(&sandbox.path("out"));
        assert!(found == old || found == new, "a mixed tree after a kill at {moment:?}");
    }
    assert!(kills > 0);
}

#[test]
fn a_run_killed_while_swapping_hosts_is_flagged_and_then_finished() {
    let sandbox = project("h[100:499]\n", TASKS);
    sandbox.run(RENDER).exits(0);
    sandbox.write("out/.git/HEAD", "");
    let is_caught = |version: &u32| {
        let journal = "out/.noderender-incomplete";
        kill_at(start(&sandbox, &format!("{RENDER} -e version={version}")), &sandbox, journal)
            && sandbox.path(journal).exists()
    };
    let version = (2..60).find(is_caught).expect("no kill came while the journal was in place");
    sandbox.run("diff out out").exits(1).says("did not finish");
    sandbox.run(&format!("{RENDER} -e version={version} --limit h100")).exits(0);
    assert_eq!(sandbox.read("out/h499/etc/edited"), format!("V={version}\n"));
    sandbox.run(&format!("{RENDER} -e version={version}")).exits(0);
    fs::remove_dir_all(sandbox.path("out/.git")).unwrap();
    assert!(tree(&sandbox.path("out")) == rendered(&sandbox, &format!("-e version={version}")));
}

#[test]
fn racing_runs_take_turns() {
    let sandbox = project("h[1:40]\n", TASKS);
    let race = |runs: Vec<String>| {
        let children: Vec<_> =
            runs.iter().map(|arguments| start(&sandbox, &format!("{RENDER} {arguments}"))).collect();
        children.into_iter().for_each(|mut child| assert!(child.wait().unwrap().success()));
        tree(&sandbox.path("out"))
    };
    let winner = race((1..=4).map(|version| format!("-e version={version}")).collect());
    assert!((1..=4).any(|version| winner == rendered(&sandbox, &format!("-e version={version}"))));
    let merged = race((0..10).map(|digit| format!("-e version=9 --limit h*{digit}")).collect());
    assert!(merged == rendered(&sandbox, "-e version=9 --limit all"));
    assert_eq!(names(&sandbox, "."), ["hosts", "out", "site.yml"]);
}

#[test]
fn the_output_keeps_its_own_mode_and_may_be_a_link() {
    let sandbox = project("h1\n", TASKS);
    fs::create_dir(sandbox.path("real")).unwrap();
    fs::set_permissions(sandbox.path("real"), fs::Permissions::from_mode(0o700)).unwrap();
    symlink("real", sandbox.path("out")).unwrap();
    sandbox.run(RENDER).exits(0);
    assert_eq!((sandbox.read("real/h1/etc/same"), mode(&sandbox, "real")), ("same\n".into(), 0o700));
}

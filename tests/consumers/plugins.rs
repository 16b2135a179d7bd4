//! A project's own Python plugins, run on real installations of Ansible.

use std::collections::BTreeMap;
use std::{env, fs};

use pretty_assertions::assert_eq;

use crate::case::Case;
use crate::outcome::Outcome;
use crate::support::{Sandbox, repository, tree};

/// Runs the cases of a topic on the Python that `installation` names, and compares with what Ansible did.
fn agrees_with_ansible(topic: &str, installation: &str) {
    rustix::process::umask(rustix::fs::Mode::from_raw_mode(0o022));
    let topic = repository(&format!("tests/conformance/with-plugins/{topic}.yml"));
    let recorded: BTreeMap<String, serde_json::Map<_, _>> =
        serde_json::from_slice(&fs::read(topic.with_extension("json")).unwrap()).unwrap();
    let python = format!("{}/python", env::var(installation).expect("`. .ci/tools` sets it"));
    for mut case in Case::read_all(&topic).unwrap() {
        let mut recording = recorded[&case.name].clone();
        assert_eq!(recording.remove("digest").unwrap(), case.digest, "record {} again", case.name);
        case.args.extend(["--plugins".into(), "--python".into(), python.clone()]);
        match (serde_json::from_value(recording.into()).unwrap(), Outcome::of(&case, None)) {
            (Outcome::Error(_), Outcome::Error(message)) => {
                assert!(case.error_names.iter().all(|name| message.contains(name)), "{message}");
            }
            (expected, actual) => assert_eq!(expected.to_string(), actual.to_string(), "{}", case.name),
        }
    }
}

#[test]
fn plugins_give_what_they_give_in_ansible() {
    agrees_with_ansible("basics", "ANSIBLE_BIN");
    agrees_with_ansible("releases", "ANSIBLE_BIN");
}

#[test]
fn plugins_run_on_the_oldest_and_the_newest_ansible() {
    agrees_with_ansible("releases", "ANSIBLE_OLDEST_BIN");
    agrees_with_ansible("releases", "ANSIBLE_NEWEST_BIN");
}

const FILTERS: &str = r#"
import os, sys, time, jinja2
with open("starts", "a") as file:
    file.write("started\n")
def careless(value):
    try:
        return "text" if isinstance(value["key"], str) else "other"
    except BaseException:
        return "swallowed"
class FilterModule:
    def filters(self):
        return {
            "read": jinja2.pass_context(lambda context, name: context[name]),
            "chance": lambda _: __import__("uuid").uuid4().hex,
            "salted": jinja2.pass_context(lambda context, name: context[name] + os.urandom(8).hex()),
            "coin": lambda _: __import__("random").choice("HT"),
            "safe_coin": lambda _: __import__("secrets").choice("HT"),
            "process": lambda _: os.getpid(),
            "careless": careless,
            "keys_of": list,
            "backwards": lambda text: text[::-1],
            "same": lambda value: value,
            "chatty": lambda text: print("look at", text) or text,
            "picky": lambda text: int(text),
            "quits": sys.exit,
            "dies": os._exit,
            "hangs": time.sleep,
        }
"#;

/// Each of `templates` is rendered to `/etc/` and its number, after a command has registered `probe`.
fn project(hosts: &str, templates: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new(&[("hosts", hosts), ("filter_plugins/own.py", FILTERS)]);
    let mut playbook =
        "- hosts: all\n  gather_facts: false\n  tasks:\n    - {command: id, register: probe}\n".to_owned();
    for (number, template) in templates.iter().enumerate() {
        sandbox.write(format!("{number}.j2"), format!("first line\n{template}\n"));
        playbook += &format!("    - template: {{src: {number}.j2, dest: /etc/{number}}}\n");
    }
    sandbox.write("site.yml", playbook);
    sandbox
}

const RENDER: &str = "-i hosts site.yml -o out --plugins";

#[test]
fn plugins_are_loaded_once_for_parallel_hosts_and_none_gets_anothers_answer() {
    let sandbox = project("web[01:40]\n", &["{{ 'outer' | read }} {{ 0 | chance }}"]);
    sandbox.write(
        "group_vars/all.yml",
        "outer: \"{{ 'inner' | read }}\"\ninner: \"{{ 'inventory_hostname' | read }}\"\n",
    );
    sandbox.run(&format!("{RENDER} --jobs 8")).exits(0);
    let mut chances = std::collections::HashSet::new();
    for host in (1..=40).map(|number| format!("web{number:02}")) {
        let text = sandbox.read(&format!("out/{host}/etc/0"));
        let chance = text.strip_prefix(&format!("first line\n{host} ")).expect(&text);
        assert!(chances.insert(chance.to_owned()));
    }
    assert_eq!(sandbox.read("starts"), "started\n");
    assert!(!sandbox.path("filter_plugins/__pycache__").exists());
}

#[test]
fn a_coin_that_fell_the_same_way_twice_is_still_tossed_for_each_host() {
    let tosses = |coin: &str| format!("{{% for n in range(12) %}}{{{{ n | {coin} }}}}{{% endfor %}}");
    let sandbox = project("web[01:40]\n", &[&tosses("coin"), &tosses("safe_coin")]);
    sandbox.run(RENDER).exits(0);
    for (file, toss) in (0..2).flat_map(|file| (0..12).map(move |toss| (file, toss))) {
        let side = |host| {
            sandbox.read(&format!("out/web{host:02}/etc/{file}")).into_bytes()["first line\n".len() + toss]
        };
        assert!((2..=40).any(|host| side(host) != side(1)), "toss {toss} of file {file}");
    }
}

#[test]
fn what_a_filter_draws_at_random_does_not_fail_the_next_check() {
    let sandbox = project(
        "web[1:3]\n",
        &["{{ 0 | chance }}", "{{ 'ab' | backwards }}", "{{ 'inventory_hostname' | salted }}"],
    );
    let check = "check -i hosts site.yml --golden golden --plugins --allow-unknown";
    sandbox.run(&format!("{check} --update")).exits(0).prints("`chance` draws at random");
    assert_eq!(sandbox.read("golden/web1/etc/1"), "first line\nba\n");
    sandbox.run(check).exits(0);
}

/// Each `next` gives how often it has been called before, and keeps that in another place.
const COUNTERS: [&str; 9] = [
    "SEEN = []\ndef next(_):\n    SEEN.append(1)\n    return len(SEEN) - 1",
    "N = -1\ndef next(_):\n    global N\n    N += 1\n    return N",
    "def next(_, seen=[]):\n    seen.append(1)\n    return len(seen) - 1",
    "import itertools\nCOUNT = itertools.count()\nnext = lambda _: COUNT.__next__()",
    "def make():\n    n = -1\n    def next(_):\n        nonlocal n\n        n += 1\n        return n\n    return next\nnext = make()",
    "import os\ndef next(_):\n    os.environ['N'] = str(int(os.environ.get('N', -1)) + 1)\n    return os.environ['N']",
    "class Kept:\n    n = -1\ndef next(_):\n    Kept.n += 1\n    return Kept.n",
    "class Kept:\n    def next(self, _):\n        self.n = getattr(self, 'n', -1) + 1\n        return self.n\nnext = Kept().next",
    "import sys\nsys.path.append('lib')\ndef next(_):\n    import helper\n    helper.n += 1\n    return helper.n",
];

#[test]
fn what_a_plugin_keeps_lasts_for_one_task_on_one_host() {
    for counter in COUNTERS {
        let sandbox = project("web[1:3]\n", &["{{ 0 | next }} {{ 0 | next }}"; 2]);
        let class = "class FilterModule:\n    def filters(self):\n        return {'next': next}\n";
        sandbox.write("filter_plugins/own.py", format!("{counter}\n{class}"));
        sandbox.write("lib/helper.py", "n = -1\n");
        sandbox.run(&format!("{RENDER} --jobs 2")).exits(0);
        for path in ["web1/etc/0", "web1/etc/1", "web2/etc/0", "web3/etc/0", "web3/etc/1"] {
            assert_eq!(sandbox.read(&format!("out/{path}")), "first line\n0 1\n", "{path} with {counter}");
        }
    }
}

#[test]
fn a_plugin_that_keeps_nothing_costs_no_fork() {
    let sandbox = project("web[1:3]\n", &["{{ 0 | process }}"; 2]);
    sandbox.run(&format!("{RENDER} --jobs 1")).exits(0);
    assert_eq!(sandbox.read("out/web1/etc/0"), sandbox.read("out/web3/etc/1"));
}

#[test]
fn an_unknown_value_stays_unknown_whatever_the_plugin_catches() {
    let templates = [
        "{{ {'key': probe.stdout} | careless }}",
        "{{ probe.stdout | backwards }}",
        "{{ ('probe' | read).rc | default(0) }}",
        "{{ {'key': probe.stdout} | keys_of }} {{ ({'key': probe.stdout, 'other': 1} | same).other }}",
    ];
    let sandbox = project("web1\n", &templates);
    sandbox.run(&format!("{RENDER} --allow-unknown")).exits(0);
    assert_eq!(tree(&sandbox.path("out/web1")), [("etc/3".into(), "first line\n['key'] 1\n".into())].into());
}

#[test]
fn a_plugin_that_raises_prints_or_exits_is_shown_at_the_templates_line() {
    let templates = ["{{ 'this' | chatty }}", "{{ 'x' | picky }}"];
    let outcome = project("web1\n", &templates).run(RENDER).exits(1);
    let outcome = outcome.says("the filter plugin `chatty` printed: look at this").says("0.j2:2");
    outcome
        .says("the filter `picky` failed: ValueError")
        .says("1.j2:2")
        .says("raised at filter_plugins/own.py:");
    project("web1\n", &["{{ 3 | quits }}"])
        .run(RENDER)
        .exits(1)
        .says("`quits` called sys.exit(3)")
        .says("0.j2:2");
    let outcome = project("web1\n", &["{{ 4 | dies }}"]).run(RENDER).exits(1);
    outcome.says("`dies` ended the Python process (exit status: 4)").says("0.j2:2");
}

#[test]
fn a_plugin_that_hangs_is_stopped() {
    let outcome = project("web[1:3]\n", &["{{ 600 | hangs }}"]).run(RENDER).exits(1);
    outcome.says("`hangs` gave no answer in 30 seconds").says("0.j2:2");
}

#[test]
fn a_file_that_cannot_be_imported_is_named() {
    let sandbox = project("web1\n", &["{{ 1 | absent }}"]);
    sandbox.write("filter_plugins/broken.py", "import not_installed\n");
    sandbox.run(RENDER).exits(1).says("0.j2:2").says("broken.py").says("No module named 'not_installed'");
}

#[test]
fn an_action_that_needs_the_host_is_left_unrun() {
    let action = |body: &str| {
        let heading = "from ansible.plugins.action import ActionBase\nclass ActionModule(ActionBase):\n";
        format!("{heading}    def run(self, tmp=None, task_vars=None):\n{body}")
    };
    let copies = "        return self._execute_module(module_name='copy', module_args=self._task.args)\n";
    let sandbox = Sandbox::new(&[
        ("hosts", "web1\n"),
        ("action_plugins/other.py", &action("        open('ran', 'w')\n")),
        (
            "action_plugins/asks.py",
            &action(&format!("        self._low_level_execute_command('touch ran')\n{copies}")),
        ),
        ("site.yml", "- {hosts: all, gather_facts: false, tasks: [other: {}, asks: {dest: /etc/a}]}\n"),
    ]);
    let report = sandbox.run(&format!("{RENDER} --allow-unknown --format json")).exits(0).json();
    let not_run: Vec<_> =
        report["not_run"].as_array().unwrap().iter().map(|it| it["module"].clone()).collect();
    assert_eq!(not_run.len(), 2, "{not_run:?}");
    assert!(!sandbox.path("ran").exists() && !sandbox.path("out/web1/etc/a").exists());
}

const MERGE: &str = r#"
import tempfile, yaml
from ansible.plugins.action import ActionBase
from ansible.template import trust_as_template
class ActionModule(ActionBase):
    def run(self, tmp=None, task_vars=None):
        merged = {}
        for source in self._task.args["sources"]:
            with open(source) as file:
                merged.update(yaml.safe_load(self._templar.template(trust_as_template(file.read())) or "") or {})
        merged.update(self._task.args.get("overrides", {}))
        with tempfile.NamedTemporaryFile("w") as file:
            yaml.dump(merged, file)
            file.flush()
            args = {"src": file.name, "dest": self._task.args["dest"]}
            return self._execute_module(module_name="copy", module_args=args)
"#;

/// `args` are those of a task that merges some of `files` into `/etc/merged`.
fn merging(args: &str, files: &[(&str, &str)]) -> Sandbox {
    let sandbox = project("web1\n", &[]);
    sandbox.write(
        "site.yml",
        sandbox.read("site.yml") + &format!("    - merge: {{dest: /etc/merged, {args}}}\n"),
    );
    sandbox.write("action_plugins/merge.py", MERGE);
    files.iter().for_each(|(path, text)| sandbox.write(path, text));
    sandbox
}

#[test]
fn a_file_from_an_action_with_unknown_parts_is_a_draft() {
    let sandbox = merging(
        "sources: [a.j2, b.j2], overrides: {code: '{{ probe.rc }}'}",
        &[
            ("a.j2", "user: id-{{ probe.stdout }}\nport: {{ 80 + 1 }}\n"),
            ("b.j2", "{% if probe.rc %}\nport: 9\n{% endif %}\n"),
        ],
    );
    sandbox.run(&format!("{RENDER} --allow-unknown")).exits(0);
    assert!(!sandbox.path("out/web1/etc/merged").exists());
    assert_eq!(
        sandbox.read("out/.review/drafts/web1/etc/merged"),
        "code: «unknown: probe.rc»\nport: 81\nuser: id-«unknown: probe.stdout»\n\
         «merged with»\n«if probe.rc»\nport: 9\n«end if»\n«end of what is merged»\n"
    );
}

#[test]
fn an_undefined_variable_in_a_file_that_an_action_reads_is_shown_at_its_line() {
    let sandbox = merging("sources: [a.j2]", &[("a.j2", "one: 1\ntwo: {{ never_set }}\n")]);
    sandbox
        .run(&format!("{RENDER} --allow-unknown"))
        .exits(1)
        .says("`never_set` is undefined")
        .says("a.j2:2");
}

#[test]
fn what_a_plugin_makes_of_a_secret_is_secret_and_the_lines_beside_it_are_not() {
    let template = "public: readable\nplain: {{ hidden }}\nturned: {{ hidden | backwards }}\n";
    let sandbox = merging("sources: [a.j2]", &[("a.j2", template), ("password", "open\n")]);
    let vault =
        sandbox.run("template hosts --host web1 --expr \"'hidden: sesame42' | vault('open', salt='s')\"");
    sandbox.write("group_vars/all.yml", vault.exits(0).stdout.trim_end());
    let render = format!("{RENDER} --vault-id password --redact");
    sandbox.run(&render).exits(0);
    assert_eq!(
        sandbox.read("out/web1/etc/merged"),
        "plain: <redacted>\npublic: readable\nturned: <redacted>\n"
    );
    sandbox.write("a.j2", "{{ hidden | backwards | chatty | picky }}\n");
    sandbox.run(&render).exits(1).says("`picky` failed").never_shows("sesame42").never_shows("24emases");
}

#[test]
fn a_vars_plugins_values_are_secret_only_if_it_opens_a_vault() {
    let sandbox = project("web1 db_password=unrelated1\n", &["{{ given }}"]);
    let plugin = |source: &str| {
        let heading = "from ansible.plugins.vars import BaseVarsPlugin\nclass VarsModule(BaseVarsPlugin):\n";
        sandbox.write(
            "vars_plugins/more.py",
            format!("{heading}    def get_vars(self, loader, path, entities):\n        return {source}\n"),
        );
        sandbox.run(&format!("{RENDER} --vault-id password --redact")).exits(0);
        sandbox.read("out/web1/etc/0")
    };
    sandbox.write("password", "open\n");
    let vault =
        sandbox.run("template hosts --host web1 --expr \"'given: sesame42' | vault('open', salt='s')\"");
    sandbox.write("vault.yml", vault.exits(0).stdout.trim_end());
    assert_eq!(plugin("{'given': 'readable'}"), "first line\nreadable\n");
    assert_eq!(plugin("loader.load_from_file('vault.yml')"), "first line\n<redacted>\n");
}

#[test]
fn the_rust_api_runs_plugins_only_when_told_to() {
    let sandbox = project("web1\n", &["{{ 'ab' | backwards }}"]);
    sandbox.write("filter_plugins/own.py", FILTERS.replace("\"starts\"", "os.devnull"));
    let renderer = noderender::Renderer::new(sandbox.path("hosts")).playbook(sandbox.path("site.yml"));
    assert!(renderer.render().err().unwrap().to_string().contains("backwards"));
    assert_eq!(renderer.plugins(true).render().unwrap().read("web1", "/etc/0").unwrap(), b"first line\nba\n");
}

#[test]
fn the_openshift_profile_keeps_its_own_identity_provider_filter() {
    let providers = "[{'name': 'all', 'kind': 'AllowAllPasswordIdentityProvider'}]";
    let sandbox = project("[masters]\nm1\n", &[&format!("{{{{ {providers} | translate_idps('v1') }}}}")]);
    let broken = "class FilterModule:\n    def filters(self):\n        return {'translate_idps': int}\n";
    sandbox.write("filter_plugins/installer.py", broken);
    sandbox.run(RENDER).exits(1).says("the filter `translate_idps` failed");
    sandbox.run(&format!("{RENDER} --profile openshift -e deployment_type=origin")).exits(0);
    assert!(sandbox.read("out/m1/etc/0").contains("kind: AllowAllPasswordIdentityProvider"));
}

#[test]
fn the_old_side_of_a_diff_runs_the_old_plugin_on_the_old_files() {
    let sandbox = project("web1\n", &["{{ playbook_dir | word }}"]);
    let filter = "class FilterModule:\n    def filters(self):\n        \
                  return {'word': lambda dir: 'one ' + open(dir + '/word').read()}\n";
    sandbox.write("filter_plugins/own.py", filter);
    sandbox.write("word", "old");
    let commit =
        "git init -q && git add . && git -c user.name=a -c user.email=a@example.com commit -qm first";
    crate::support::Outcome::of(sandbox.command("sh").args(["-c", commit])).exits(0);
    sandbox.write("filter_plugins/own.py", filter.replace("one", "two"));
    sandbox.write("word", "new");
    sandbox.run("diff --git HEAD hosts site.yml --plugins").exits(1).prints("-one old\n+two new");
}

#[test]
fn what_sops_or_a_secret_store_gives_is_secret_and_sealed_vaults_ask_neither() {
    let sandbox = project("web1\n", &["{{ wifi }} {{ lookup('passwordstore', 'db') }}"]);
    sandbox.write(
        "collections/ansible_collections/community/sops/plugins/vars/sops.py",
        "from ansible.plugins.vars import BaseVarsPlugin\nclass VarsModule(BaseVarsPlugin):\n    \
         def get_vars(self, loader, path, entities):\n        return {'wifi': 'sesame'}\n",
    );
    sandbox.write(
        "lookup_plugins/passwordstore.py",
        "from ansible.plugins.lookup import LookupBase\nclass LookupModule(LookupBase):\n    \
         def run(self, terms, variables=None):\n        return ['sesame']\n",
    );
    sandbox.write("ansible.cfg", "[defaults]\nvars_plugins_enabled = host_group_vars,community.sops.sops\n");
    sandbox.write("group_vars/all.sops.yml", "wifi: ENC[one]\nsops: {version: 3.9.0}\n");
    let check = "check -i hosts site.yml --plugins --golden golden";
    sandbox.run(&format!("{check} --update")).exits(0).never_shows("sesame");
    assert_eq!(sandbox.read("golden/web1/etc/0"), "first line\n<redacted> <redacted>\n");
    sandbox.write("group_vars/all.sops.yml", "wifi: ENC[other]\nsops: {version: 3.9.0}\n");
    sandbox.run(check).exits(1).prints("group_vars/all.sops.yml");
    sandbox.run(&format!("{RENDER} --sealed-vaults --allow-unknown")).exits(0).prints("(sealed)");
    assert!(!sandbox.path("out/web1/etc/0").exists());
}

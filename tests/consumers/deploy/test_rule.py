"""A deploy has the effect of the playbook, or refuses before it touches a host."""

from __future__ import unicode_literals

import json
import os

from harness import Case

FILE = "{copy: {dest: /etc/a, content: x}%s}"
LOOK = "{stat: {path: /etc/key}, register: key}"
RESTART = "{name: h, systemd: {name: h, state: restarted}%s}"


class Refusals(Case):
    def assert_refuses(self, reason, tasks, arguments="", handlers=()):
        """The render succeeds, and says what the deploy will."""
        summary = self.render([FILE.replace("/a", "/first") % ""] + tasks, arguments, handlers=handlers)
        self.assertIn(reason, summary)
        for said in (summary, self.refused(reason, restart=True)["msg"]):
            self.assertIn("site.yml:", said)
            self.assertIn("--tags", said)

    def test_a_task_that_could_change_a_host_is_never_left_out(self):
        self.host_has({"old/table": "rows"})
        for module, before, after in [
            ("command", "command: cp -a /etc/old /etc/new", "file: {path: /etc/old, state: absent}"),
            ("command", "{copy: {dest: /etc/key, content: x}, no_log: true}", "command: shred -u /etc/key"),
            ("unarchive", "unarchive: {src: a, dest: /etc/2}", "file: {src: /etc/2, dest: /etc/current, state: link}"),
            ("get_url", "get_url: {dest: /etc/ca.pem, url: 'https://pki.example/ca.pem'}", FILE % ""),
            ("authorized_key", FILE % "", "authorized_key: {user: root, key: k, exclusive: true}"),
            ("service", FILE % "", "service: {name: app, state: started}"),
            ("wait_for", "wait_for: {port: 80}", FILE % ""),
            ("add_host", "add_host: {name: n2}", FILE % ""),
            ("my.own.module", "my.own.module: {}", FILE % ""),
        ]:
            self.assert_refuses("%s`, which a deploy does not run" % module, [before, after], "--allow-unknown")

    def test_tags_choose_the_files_of_a_mixed_playbook(self):
        self.deploy(["command: install", FILE % ", notify: app, tags: [config]"], "--tags config", restart=True)
        self.assertEqual((self.etc(), self.systemctl_calls()), ({"a": "x"}, ["restart app"]))

    def test_a_guard_that_only_a_host_can_decide(self):
        self.assert_refuses("is a guard", [LOOK, "assert: {that: key.stat.exists}"])
        self.assert_refuses("is a guard", [LOOK, "{fail: {}, when: key.stat.exists}"])
        self.assert_refuses("is a guard", ["setup: {}", "assert: {that: ansible_memtotal_mb > 1}"])
        self.assert_refuses("may fail", ["{stat: {path: /etc/key}, register: key, failed_when: key.stat.exists}"])
        self.assert_refuses("only a host can tell", ["slurp: {src: /etc/key}"])

    def test_a_step_that_rests_on_a_read_whether_unknown_or_supplied(self):
        self.host_has({"own": ""})
        self.write("write.yml", "- " + FILE % "")
        self.write("results.yml", "all: {key: {stat: {exists: false}}}")
        for tasks in [
            [FILE % ", when: not key.stat.exists"],
            ["{set_fact: {is_new: true}, when: not key.stat.exists}", FILE % ", when: is_new is defined"],
            ["{include_tasks: write.yml, when: not key.stat.exists}"],
            [FILE % ', loop: "{{ [] if key.stat.exists else [1] }}"'],
            ["{meta: end_host, when: key.stat.exists}", FILE % ""],
            ["copy: {dest: /etc/a, content: '{{ key.stat.exists }}'}", FILE % ""],
        ]:
            self.assert_refuses("only a host can tell", [LOOK] + tasks, "--allow-unknown")
            for arguments in ("--base root", "--results results.yml"):
                self.assert_refuses("may have changed", [LOOK] + tasks, arguments)

    def test_a_step_that_a_base_has_decided(self):
        self.host_has({"key": "x", "current": "-> one", "one/a": ""})
        for task in [
            "copy: {dest: /etc/key, content: new, force: false}",
            "copy: {dest: /etc/a, src: /etc/key, remote_src: true}",
            "copy: {dest: /etc/current/a, content: x}",
        ]:
            self.assert_refuses("--base", [task], "--base root")

    def test_a_keyword_that_a_deploy_does_not_follow(self):
        for keyword in ["run_once: true", "check_mode: false", "failed_when: false", "timeout: 5", "retries: 1"]:
            self.assert_refuses("has `%s`" % keyword.split(":")[0], [FILE % (", " + keyword)])
        for section in ("rescue", "always"):
            self.assert_refuses("in a block with", ["{block: [%s], %s: [debug: {}]}" % (FILE % "", section)])
        self.assert_refuses("registers a result", [FILE % ", ignore_errors: true, register: done"])
        self.assert_refuses("makes a link", ["{file: {path: /etc/b, src: a, state: link}, ignore_errors: true}"])
        for later in (LOOK.replace("key}", "a}", 1), "{copy: {dest: /etc/a, content: y, force: false}}"):
            self.assert_refuses("rests on an earlier task", [FILE % ", ignore_errors: true", later])
        self.assert_refuses("go on after a failure", ["meta: clear_host_errors"])
        self.assert_refuses("does not exist", [FILE % ", notify: nobody"])
        self.assert_refuses("no task on files", ["{debug: {}, changed_when: true, notify: app}"])

    def test_a_handler_that_a_deploy_cannot_carry_out(self):
        for reason, handler in [
            ("needs `command`", "{name: h, command: systemctl try-restart h}"),
            ("needs `shell`", "{name: test, shell: nginx -t, listen: h}"),
            ("needs `copy`", "{name: h, copy: {dest: /etc/b, content: x}}"),
            ("only a host can tell", RESTART % ", when: key.stat.exists"),
            ("has `run_once`", RESTART % ", run_once: true"),
            ("does not come after", RESTART % ", notify: app"),
        ]:
            self.assert_refuses(reason, [LOOK, FILE % ", notify: h"], "--allow-unknown", [handler])

    def test_a_limit_that_leaves_out_a_delegate(self):
        self.write("hosts", "n1\nn2\n")
        self.assert_refuses("this render leaves out", [FILE % ", delegate_to: n2"], "--limit n1")


class Accepted(Case):
    def plays(self):
        return json.loads(self.read("out/.deploy/plays.json"))["plays"]

    def test_what_changes_no_host_is_no_reason_to_refuse(self):
        self.write("facts/n1", '{"ansible_memtotal_mb": 2}')
        tasks = [LOOK, "{debug: {var: key}, when: key.stat.exists}", "setup: {}", "{command: x, when: false}"]
        tasks += ["assert: {that: ansible_memtotal_mb > 1}", FILE % ", register: unread"]
        self.render(tasks, "--facts facts", handlers=["{name: never notified, command: reboot}"])
        self.deploy()
        self.assertEqual(self.etc(), {"a": "x"})

    def test_a_base_that_has_gone_stale_changes_nothing(self):
        self.write("base/etc/a", "x")
        self.host_has({"keys": "revoked\n"})
        tasks = [FILE % ", notify: app", "lineinfile: {path: /etc/keys, line: revoked, state: absent}"]
        self.deploy(tasks, "--base base", restart=True)
        self.assertEqual((self.etc(), self.systemctl_calls()), ({"a": "x", "keys": ""}, ["restart app"]))

    def test_handlers_run_as_they_are_written(self):
        handlers = [
            "{name: store, systemd: {name: store, state: reloaded}, listen: all, notify: chained}",
            "{name: api, systemd: {name: '{{ item }}', state: restarted}, loop: [b, a], listen: all}",
            "{name: spare, systemd: {name: spare, state: restarted}, when: inventory_hostname != 'n1', listen: all}",
            "{name: own, systemd: {name: own, state: restarted, scope: user}, listen: all}",
            "{name: chained, systemd: {name: chained, state: reloaded}}",
        ]
        tasks = [FILE % ", notify: all", "{copy: {dest: /etc/b, content: x}, notify: app, changed_when: false}"]
        self.render(tasks, handlers=handlers)
        self.deploy(restart=True)
        calls = ["reload store", "restart b", "restart a", "restart own user", "reload chained"]
        self.assertEqual(self.systemctl_calls(), calls)

    def test_a_task_notifies_only_if_it_changes_something_and_once_for_each_flush(self):
        tasks = [FILE % ", notify: app", "meta: flush_handlers", "{file: {path: /etc/a, state: touch}, notify: app}"]
        self.deploy(tasks + [FILE % ", notify: other"], restart=True)
        self.assertEqual(self.systemctl_calls(), ["restart app"] * 2)
        self.deploy(restart=True)
        self.assertEqual(self.systemctl_calls(), ["restart app"])

    def test_forced_handlers_run_after_a_failure(self):
        self.render([FILE % ", notify: app", "lineinfile: {path: /etc/absent, line: x}"])
        self.stops("does not exist", {"a": "x"}, restart=True, force_handlers=True)
        self.assertEqual(self.systemctl_calls(), ["restart app"])

    def test_only_a_trial_makes_a_missing_directory(self):
        self.render(["copy: {dest: %s, content: x}" % self.path("live/a")])
        self.refused("does not exist", root="", record=self.path("record/deploys.json"))
        self.assertFalse(os.path.exists(self.path("live")))
        self.deploy()
        self.assertEqual(self.read("root" + self.path("live/a")), "x")

    def test_the_way_to_a_host_is_handed_on_unless_the_inventory_gives_it(self):
        self.write("hosts", "n1 ansible_host=192.0.2.1\n")
        self.write("plays/group_vars/all.yml", "ansible_user: ops")
        self.render([FILE % ", throttle: 2, vars: {ansible_port: 2222}"], playbook="plays/site.yml")
        keywords = self.plays()[0]["trips"][0]["keywords"]
        self.assertEqual(keywords, {"throttle": 2, "vars": {"ansible_port": 2222, "ansible_user": "ops"}})

    def test_the_built_in_playbook_takes_the_control_plane_first_and_one_at_a_time(self):
        groups = "[masters]\nm[1:2]\n[etcd]\ne1\n[nodes]\nm[1:2]\nn1\n"
        self.write("hosts", groups + "[all:vars]\nopenshift_deployment_type=origin\n")
        self.noderender("hosts -o out")
        first, second = self.plays()[:2]
        self.assertEqual((first["hosts"], first["settings"]["keywords"]), (["m1", "m2", "e1"], {"serial": 1}))
        self.assertEqual(second["hosts"], ["n1"])

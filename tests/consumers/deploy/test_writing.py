# -*- coding: utf-8 -*-
"""A host ends as the original playbook would have left it. `against_ansible.py` compares with Ansible itself."""

from __future__ import unicode_literals

import os
import pwd

from harness import Case, contents

SECRET_URL = "http://me:hunter2@proxy"


class Writing(Case):
    def test_a_check_changes_nothing_and_foresees_the_real_run_which_then_settles(self):
        self.host_has({"lines": "own\nA=0\n", "junk/deep": "x"})
        self.render([
            'copy: {dest: /etc/é ü/whole, content: "é\\n"}',
            'lineinfile: {path: /etc/lines, regexp: "^A=", line: A=1}',
            'file: {path: /etc/link, src: lines, state: link}',
            'file: {path: /etc/junk, state: absent}',
        ])  # fmt: skip
        before = contents(self.path("root"), True)
        foreseen = self.deploy(check=True)
        self.assertEqual(contents(self.path("root"), True), before)
        done = self.deploy()
        self.assertEqual((foreseen["paths"], foreseen["diff"]), (done["paths"], done["diff"]))
        self.assertEqual(self.etc(), {"é ü/whole": "é\n", "lines": "own\nA=1\n", "link": "-> lines"})
        after = contents(self.path("root"), True)
        self.assertFalse(self.deploy()["changed"])
        self.assertEqual(contents(self.path("root"), True), after)

    def test_a_file_keeps_its_mode_unless_a_task_states_one_even_if_it_holds_a_secret(self):
        for name in ("whole", "edited", "stated"):
            self.write("root/etc/" + name, "old\n", 0o664)
        result = self.deploy([
            "copy: {dest: /etc/whole, content: '%s'}" % SECRET_URL,
            "lineinfile: {path: /etc/edited, line: '%s'}" % SECRET_URL,
            "copy: {dest: /etc/stated, content: x, mode: 'g-w,u+x'}",
            "copy: {dest: /etc/new, content: '%s'}" % SECRET_URL,
        ])  # fmt: skip
        self.assertEqual([self.mode(it) for it in ("whole", "edited", "stated", "new")], [0o664, 0o664, 0o744, 0o644])
        self.assert_notes(result, "every user can read the secrets in: /etc/new")

    def test_follow_writes_through_the_hosts_links_and_stays_beneath_the_root(self):
        self.host_has({"a": "-> real/a", "b": "-> /etc/real/b", "c": "-> ../../../etc/real/c", "d": "-> real/d"})
        self.host_has({"real/a": "old", "real/b": "[s]\n", "real/c": "own\n", "real/d": "old"})
        self.deploy([
            "copy: {dest: /etc/a, content: new, follow: true}",
            "ini_file: {path: /etc/b, section: s, option: k, value: v, follow: true}",
            "lineinfile: {path: /etc/c, line: added}",
            "copy: {dest: /etc/d, content: new}",
        ])  # fmt: skip
        found = self.etc()
        self.assertEqual([found["real/" + it] for it in "abcd"], ["new", "[s]\nk = v\n", "own\nadded\n", "old"])
        self.assertEqual([found[it].startswith("-> ") for it in "abcd"], [True, True, True, False])

    def test_a_link_replaces_a_file_only_with_force(self):
        self.host_has({"app.conf": "hand-written"})
        tasks = ["copy: {dest: /etc/new, content: x}", "file: {path: /etc/app.conf, src: new, state: link%s}"]
        self.render([tasks[0], tasks[1] % ""])
        self.stops("refusing to convert", {"new": "x"})
        self.deploy([tasks[0], tasks[1] % ", force: true"])
        self.assertEqual((self.etc()["app.conf"], self.kept()), ("-> new", [("app.conf", "hand-written")]))

    def test_what_ansible_would_fail_on_stops_the_host_there(self):
        self.host_has({"file": "x", "directory/inner": "x"})
        for task, reason in [
            ("file: {path: /etc/link, src: nowhere, state: link}", "which this host lacks"),
            ("file: {path: /etc/file, state: directory}", "is a file on this host"),
            ("copy: {dest: /etc/directory, content: x}", "is a directory on this host"),
            ("copy: {dest: /etc/file/inner, content: x}", "is not a directory"),
            ("lineinfile: {path: /etc/directory, line: x}", "is not a regular file"),
            ("copy: {dest: /etc/a, content: x, owner: no-such-user}", "no user no-such-user"),
            ("lineinfile: {path: /etc/absent, line: x}", "does not exist"),
            ("blockinfile: {path: /etc/absent, state: absent}", "does not exist"),
            ("replace: {path: /etc/absent, regexp: x}", "does not exist"),
            ("file: {path: /etc/absent, state: file}", "does not exist"),
            ("file: {path: /etc/absent, mode: '0600'}", "does not exist"),
            ("file: {path: /etc/directory, state: file}", "wants a file"),
        ]:
            first = "{copy: {dest: /etc/first, content: x}, notify: app}"
            self.render([first, task, "copy: {dest: /etc/later, content: x}"])
            self.stops(reason, {"first": "x"}, restart=True)
            self.assertEqual(self.systemctl_calls(), [])
        self.render(["file: {path: /var, state: absent}"])
        self.refused("the deploy's own record")

    def test_validate_sees_the_candidate_after_earlier_files_and_stops_the_deploy(self):
        self.host_has({"conf": "own\n"})
        first = "copy: {dest: /etc/first, content: x}"
        self.deploy([first, "copy: {dest: /etc/old, content: x}"])
        self.render([first, "lineinfile: {path: /etc/conf, line: bad, validate: 'grep -q good %s'}"])
        self.refused("/etc/conf failed to validate")
        needs_second = "cmp %s " + self.path("root/etc/second")
        self.deploy([
            "copy: {dest: /etc/conf, content: good}",
            "copy: {dest: /etc/second, content: \"good\\nmore\\n\"}",
            "lineinfile: {path: /etc/conf, line: more, validate: '%s'}" % needs_second,
        ])  # fmt: skip
        self.assertEqual(self.etc(), {"conf": "good\nmore\n", "second": "good\nmore\n"})

    def test_a_validate_with_a_secret_in_it_runs_and_shows_nothing(self):
        self.render(["copy: {dest: /etc/a, content: broken, validate: 'ls %%s %s'}" % SECRET_URL])
        self.assert_never_shows(self.refused("failed to validate"), "hunter2")

    def test_a_validate_that_is_not_known_is_never_passed_over(self):
        tasks = [
            "{command: which visudo, register: found}",
            "copy: {dest: /etc/a, content: x, validate: '{{ found.stdout }} %s'}",
        ]
        self.render(tasks)
        self.refused("needs `command`")

    def test_become_user_owns_what_its_task_makes(self):
        self.host_has({"own": "x"})
        become = ", become: true, become_user: nobody}"
        self.render([
            "{copy: {dest: /etc/home/.pgpass, content: x, mode: '0600'}" + become,
            "{lineinfile: {path: /etc/lines, line: x, create: true}" + become,
            "{copy: {dest: /etc/by-variable, content: x}, vars: {ansible_become: true, ansible_become_user: nobody}}",
            "{copy: {dest: /etc/not-become, content: x}, become_user: nobody}",
        ])  # fmt: skip
        if os.geteuid() != 0:
            self.assertIn("not permitted", self.attempt()["msg"])
            return
        self.deploy()
        names = ["home", "home/.pgpass", "lines", "by-variable", "not-become"]
        nobody = pwd.getpwnam("nobody").pw_uid
        self.assertEqual([os.stat(self.path("root/etc/" + it)).st_uid for it in names], [nobody] * 4 + [0])

    def test_a_users_link_does_not_lead_a_task_of_that_user_to_the_files_of_others(self):
        self.host_has({"sudoers": "own\n", "home/.profile": "-> ../sudoers"})
        self.render(["{lineinfile: {path: /etc/home/.profile, line: x}, become: true, become_user: nobody}"])
        if os.geteuid() == 0:
            os.lchown(self.path("root/etc/home/.profile"), pwd.getpwnam("nobody").pw_uid, -1)
        self.refused("through a user's link")

    def test_two_writes_of_one_path_each_go_where_the_host_sends_them(self):
        # With one extension, the render takes each dest for a file. It refuses two names that do not fit.
        self.host_has({"d.x/own": "x"})
        for name in "ab":
            self.write("files/%s.x" % name, name)
        self.render(["copy: {src: a.x, dest: /etc/d.x}", "copy: {src: b.x, dest: /etc/d.x}"])
        self.deploy()
        self.write("root/etc/link.x", "-> d.x/own")
        tasks = ["copy: {src: a.x, dest: /etc/link.x, follow: true}", "copy: {src: b.x, dest: /etc/link.x}"]
        self.deploy(tasks, prune=False)
        self.assertEqual(self.etc(), {"d.x/own": "a", "d.x/a.x": "a", "d.x/b.x": "b", "link.x": "b"})

    def test_an_edit_goes_through_a_link_that_a_later_task_replaces(self):
        self.host_has({"a": "-> target", "target": "own\n"})
        self.deploy(["lineinfile: {path: /etc/a, line: added}", "copy: {dest: /etc/a, content: new}"])
        self.assertEqual(self.etc(), {"a": "new", "target": "own\nadded\n"})

    def test_a_replace_whose_anchor_is_missing_sets_no_mode(self):
        self.host_has({"found": "start x", "missed": "x"})
        replace = "replace: {path: /etc/%s, after: start, regexp: y, mode: '0600'}"
        self.deploy(["copy: {dest: /etc/whole, content: x}"] + [replace % it for it in ("found", "missed", "whole")])
        self.assertEqual([self.mode(it) for it in ("found", "missed", "whole")], [0o600, 0o644, 0o644])

    def test_a_file_that_two_tasks_build_changes_and_notifies_on_every_run_as_in_ansible(self):
        tasks = ["copy: {dest: /etc/a, content: ''}", "{lineinfile: {path: /etc/a, line: x}, notify: app}"]
        for _ in range(2):
            self.deploy(tasks, restart=True)
            self.assertEqual((self.etc(), self.systemctl_calls()), ({"a": "x\n"}, ["restart app"]))

    def test_a_loop_goes_on_after_an_item_that_fails_and_ignore_errors_after_the_task(self):
        self.host_has({"b": ""})
        task = "{lineinfile: {path: '/etc/{{ item }}', line: x}, loop: [a, b], notify: app%s}"
        self.render([task % "", "copy: {dest: /etc/later, content: x}"])
        self.stops("does not exist", {"b": "x\n"})
        result = self.deploy([task % ", ignore_errors: true", "copy: {dest: /etc/later, content: x}"], restart=True)
        self.assert_notes(result, "ignored a failure")
        self.assertEqual((sorted(self.etc()), self.systemctl_calls()), (["b", "later"], []))

    def test_large_files_are_sent_only_to_a_host_that_lacks_them(self):
        self.write("files/large", "x" * 300000)
        self.deploy(["copy: {src: large, dest: /etc/large}", "copy: {src: large, dest: /etc/twin}"])
        self.assertEqual([len(text) for text in self.etc().values()], [300000] * 2)
        self.assertFalse(self.deploy()["changed"])

    def test_backup_and_hard_links(self):
        self.host_has({"a": "old"})
        self.deploy(
            ["copy: {dest: /etc/a, content: new, backup: true}", "file: {path: /etc/b, src: /etc/a, state: hard}"]
        )
        self.assertEqual([text for name, text in self.etc().items() if name.endswith("~")], ["old"])
        self.assertTrue(os.path.samefile(self.path("root/etc/a"), self.path("root/etc/b")))
        self.assertFalse(self.deploy()["changed"])


class Secrets(Case):
    def test_no_diff_shows_a_secret_as_it_comes_stays_or_goes(self):
        self.host_has({"replaced": "pw CHANGEME\n", "lines": "own\n"})
        plain = "lineinfile: {path: /etc/lines, line: plain}"
        secret = [
            "copy: {dest: /etc/whole, content: '%s'}" % SECRET_URL,
            "replace: {path: /etc/replaced, regexp: CHANGEME, replace: '%s'}" % SECRET_URL,
            "lineinfile: {path: /etc/lines, line: '%s'}" % SECRET_URL,
            "{copy: {dest: /etc/quiet, content: hunter2}, diff: false}",
        ]
        for tasks in (secret, secret + [plain], [plain, "copy: {dest: /etc/whole, content: x}"], []):
            result = self.deploy(tasks)
            self.assertTrue(result["diff"])
            self.assert_never_shows(result, "hunter2")

    def test_a_file_that_a_later_task_removes_leaves_no_copy(self):
        self.deploy(["copy: {dest: /etc/key, content: hunter2}", "file: {path: /etc/key, state: absent}"])
        self.assert_never_shows(contents(self.path("root")), "hunter2")

    def test_a_diff_shows_other_text(self):
        self.host_has({"a": "old " + SECRET_URL})
        (diff,) = self.deploy(["copy: {dest: /etc/a, content: new}"])["diff"]
        self.assertEqual((diff["before"], diff["after"]), ("old http://me:<redacted>@proxy", "new"))

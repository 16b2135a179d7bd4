"""A deploy takes away only what this project brought, and keeps whatever else it displaces."""

from __future__ import unicode_literals

import os
import shutil

from harness import Case, contents

FILE = "copy: {dest: /etc/a, content: ours}"
LINE = "lineinfile: {path: /etc/lines, regexp: '^V=', line: 'V=%s'}"


class WhatTheHostHad(Case):
    def test_it_comes_back_or_stays(self):
        own = {
            "sshd_config": "from the package\n",
            "same": "ours",
            "hosts": "127.0.0.1 localhost\n",
            "lines": "first\nV=0\nno newline",
            "ini": "[s]\r\nk = old\r\n",
            "fstab": "/swap swap\n",
            "link": "-> same",
            "relinked": "-> same",
        }
        self.host_has(own)
        os.chmod(self.path("root/etc/sshd_config"), 0o640)
        before = contents(self.path("root/etc"), True)
        for version in (1, 2):
            self.deploy([
                "copy: {dest: /etc/sshd_config, content: 'v%d', mode: '0600'}" % version,
                "copy: {dest: '/etc/{{ item }}', content: ours}\n      loop: [same, new, link]",
                "file: {path: /etc/relinked, src: hosts, state: link}",
                "lineinfile: {path: /etc/hosts, line: 127.0.0.1 localhost}",
                LINE % version,
                "blockinfile: {path: /etc/lines, block: \"a\\nb%d\"}" % version,
                "ini_file: {path: /etc/ini, section: '{{ item }}', option: k, value: %d}\n      loop: [s, t]" % version,
                "replace: {path: /etc/fstab, regexp: '^(/swap)', replace: '#\\1'}",
                "lineinfile: {path: /etc/made, line: x, create: true}",
            ])  # fmt: skip
        self.assert_notes(self.deploy([]))
        self.assertEqual(contents(self.path("root/etc"), True), before)

    def test_a_line_that_changes_stays_in_its_place_while_another_goes(self):
        self.host_has({"lines": "own\n"})
        self.deploy([LINE % 1, "lineinfile: {path: /etc/lines, line: gone}"])
        self.write("root/etc/lines", self.read("root/etc/lines") + "Match User x\n")
        self.deploy([LINE % 2])
        self.assertEqual(self.etc()["lines"], "own\nV=2\nMatch User x\n")
        self.deploy(["lineinfile: {path: /etc/lines, line: V=2}"])
        self.assertEqual(self.etc()["lines"], "own\nV=2\nMatch User x\n")
        self.deploy([])
        self.assertEqual(self.etc()["lines"], "own\nMatch User x\n")

    def test_what_a_task_removed_does_not_return_when_the_task_goes(self):
        self.host_has({"keys": "good\nrevoked\n", "default-site": "x"})
        self.deploy(
            [
                "lineinfile: {path: /etc/keys, line: revoked, state: absent}",
                "file: {path: /etc/default-site, state: absent}",
            ]
        )
        self.deploy([])
        self.assertEqual(self.etc(), {"keys": "good\n"})

    def test_a_section_stays_for_the_options_that_others_put_in_it(self):
        option = "ini_file: {path: /etc/ini, section: s, option: %s, value: 1}"
        self.host_has({"ini": "[own]\n"})
        self.deploy([option % "a", option % "b"])
        self.deploy([option % "b"])
        self.assertEqual(self.etc()["ini"], "[own]\n[s]\nb = 1\n")
        self.write("root/etc/ini", "[own]\n[s]\nb = 1\ntheirs = 1\n")
        self.deploy([])
        self.assertEqual(self.etc()["ini"], "[own]\n[s]\ntheirs = 1\n")

    def test_a_path_may_change_its_kind(self):
        self.host_has({"lines": "own\n"})
        # The directory stays, and Ansible needs `force` to put a link in its place.
        link = "file: {path: /etc/a, src: lines, state: link, force: true}"
        for tasks, expected in [
            ([FILE, LINE % 1], {"a": "ours", "lines": "own\nV=1\n"}),
            (["copy: {dest: /etc/a/inner, content: x}", "copy: {dest: /etc/lines, content: whole}"], None),
            ([link, LINE % 1], {"a": "-> lines", "lines": "whole\nV=1\n"}),
        ]:
            self.deploy(tasks)
            self.assertEqual(self.etc(), expected or {"a/inner": "x", "lines": "whole"})
        # A task still names the link, so it is not taken away, and that task fails as it would in Ansible.
        self.render(["file: {path: /etc/a, state: directory}"])
        self.refused("is a file on this host")

    def test_what_is_displaced_is_kept_privately_and_our_own_is_not(self):
        self.host_has({"a": "theirs", "lines": "V=0\n", "junk/deep/file": "x"})
        self.deploy([FILE, LINE % 1, "file: {path: /etc/junk, state: absent}"])
        kept = [("a", "theirs"), ("junk/deep/file", "x"), ("lines", "V=0\n")]
        self.assertEqual(self.kept(), kept)
        self.deploy(["copy: {dest: /etc/a, content: newer}", LINE % 1])
        self.assertEqual(self.kept(), kept)
        self.write("root/etc/a", "by hand")
        self.deploy()
        self.assertIn(("a", "by hand"), self.kept())
        state = contents(self.path("root/var/lib"), True)
        modes = set(details[:4] for path, (_, details) in state.items() if "/junk" not in path)
        self.assertEqual(modes, set(["0600", "0700"]))


class WhereItCannotBeSure(Case):
    def test_a_hand_edit_stays_and_is_named(self):
        self.host_has({"lines": "own\n", "block": "", "beside": "own\n"})
        self.deploy(
            [FILE, LINE % 1, "blockinfile: {path: /etc/block, block: x}", "lineinfile: {path: /etc/beside, line: x}"]
        )
        changed = {"a": "mine", "lines": "own\nV=5\n", "block": self.etc()["block"].replace("x\n", "x\nmine\n")}
        self.host_has(dict(changed, beside="own\nx\nmine\n"))
        self.assert_notes(self.deploy([]), "left /etc/a,", "lines of /etc/block", "lines of /etc/lines")
        self.assertEqual(self.etc(), dict(changed, beside="own\nmine\n"))

    def test_tags_and_a_limit_put_it_off_until_a_full_render(self):
        self.host_has({"lines": "own\n"})
        self.deploy([FILE, LINE % 1])
        for tasks, arguments, reason in [([], "--skip-tags x", "tags"), ([], "--limit n1", "--limit")]:
            self.assertIn(reason, self.deploy(tasks, arguments)["notes"][0])
            self.assertEqual(self.etc(), {"a": "ours", "lines": "own\nV=1\n"})
        self.assert_notes(self.deploy([FILE, LINE % 2], "--limit n1"))
        self.deploy([])
        self.assertEqual(self.etc(), {"lines": "own\n"})

    def test_a_limit_leaves_what_other_hosts_delegated(self):
        self.write("hosts", "n1\nweb[1:2]\n")
        tasks = ["{copy: {dest: '/etc/{{ inventory_hostname }}', content: x}, delegate_to: n1}"]
        self.deploy(tasks)
        self.assert_notes(self.deploy(tasks, "--limit n1"), "left /etc/web1", "left /etc/web2")
        self.assertEqual(sorted(self.etc()), ["n1", "web1", "web2"])

    def test_a_task_that_the_inventory_skips_is_cleaned_up_beside_one_that_a_fact_skips(self):
        tasks = [
            "{copy: {dest: /etc/key, content: key}, when: ansible_hostname == 'a'}",
            "{%s, when: wanted == 'a'}" % FILE,
        ]
        for value in "ab":
            self.write("facts/n1", '{"ansible_hostname": "%s"}' % value)
            result = self.deploy(tasks, "--facts facts -e wanted=" + value)
        self.assert_notes(result, "left /etc/key")
        self.assertEqual(sorted(self.etc()), ["key"])

    def test_nothing_goes_unless_it_is_asked_for(self):
        self.host_has({"lines": "own\n"})
        self.deploy([FILE, LINE % 1], prune=None)
        result = self.deploy([], prune=None)
        self.assert_notes(result, "left /etc/a, which the render no longer has: -e noderender_prune", "/etc/lines")
        self.assertEqual((self.etc(), result["changed"]), ({"a": "ours", "lines": "own\nV=1\n"}, False))
        self.deploy()
        self.assertEqual(self.etc(), {"lines": "own\n"})

    def test_a_host_that_no_task_reached_keeps_all(self):
        self.write("hosts", "n1\nn2\n")
        self.deploy([FILE])
        for hosts, when in [("n2", "true"), ("all", "inventory_hostname == 'n2'")]:
            self.write("site.yml", '[{hosts: %s, tasks: [{%s, when: "%s"}]}]' % (hosts, FILE, when))
            self.noderender("hosts site.yml -o out")
            self.deploy()
            self.assertEqual(self.etc(), {"a": "ours"})

    def test_a_path_that_another_task_names_stays(self):
        for task in [
            "file: {path: /etc/a, mode: '0600'}",
            "file: {path: /etc/a, state: touch}",
            "file: {path: /etc/link, src: a, state: link}",
            "copy: {dest: /etc/a, content: other, force: false}",
        ]:
            self.deploy([FILE])
            self.deploy([task])
            self.assertEqual(self.etc()["a"], "ours", task)

    def test_what_goes_has_gone_before_its_handler_runs_in_an_early_flush(self):
        later = ["meta: flush_handlers", "copy: {dest: /etc/later, content: x}"]
        self.deploy(["{%s, notify: app}" % FILE] + later, restart=True)
        self.systemctl_calls()
        self.units["broken"] = ["app"]
        self.render(["{copy: {dest: /etc/b, content: x}, notify: app}"] + later)
        self.attempt(restart=True)
        self.assertEqual((sorted(self.etc()), self.systemctl_calls()), (["b", "later"], ["restart app"]))


class Neighbours(Case):
    def test_two_names_for_one_machine_leave_each_others_files_and_the_last_takes_a_shared_one(self):
        self.write("hosts", "web\ndb\n")
        own = "copy: {dest: '/etc/{{ inventory_hostname }}', content: x}"
        self.render([own, FILE])
        for host in ("web", "db"):
            self.deploy(host=host)
        self.assertEqual(sorted(self.etc()), ["a", "db", "web"])
        self.assert_notes(self.deploy([], host="web"), "site.yml as db deploys it too")
        self.assertEqual(sorted(self.etc()), ["a", "db"])
        self.deploy(host="db")
        self.assertEqual(self.etc(), {})

    def test_projects_are_told_apart_by_name_by_playbook_or_by_directory(self):
        other = "copy: {dest: /etc/b, content: x}"
        for first, second in [
            (("--name one", "site.yml"), ("--name two", "site.yml")),
            (("--name one", "web.yml"), ("--name one", "db.yml")),
            (("", "a/site.yml"), ("", "b/site.yml")),
        ]:
            shutil.rmtree(self.path("root"), True)
            for task, project in [(FILE, first), (other, second)]:
                self.render([task], *project)
                self.assert_notes(self.deploy())
            self.assertEqual(sorted(self.etc()), ["a", "b"])

    def test_a_project_without_a_name_is_unsure_of_what_came_from_another_directory(self):
        self.deploy([FILE])
        self.render([])
        os.rename(self.path("out"), self.path("elsewhere"))
        self.assert_notes(self.deploy(out="elsewhere"), "give each a `name`")
        self.assertEqual(sorted(self.etc()), ["a"])

    def test_a_project_keeps_its_record_when_it_gets_a_name_and_then_from_any_directory(self):
        self.deploy([FILE])
        self.write("noderender.yml", "name: shop\n")
        self.deploy([FILE])
        self.render([])
        os.rename(self.path("out"), self.path("elsewhere"))
        self.assert_notes(self.deploy(out="elsewhere"))
        self.assertEqual(self.etc(), {})

    def test_projects_may_share_a_record_that_is_named(self):
        self.deploy([FILE], "--name one", record="/srv/state.json")
        self.deploy([], "--name two", record="/srv/state.json")
        self.assertEqual((sorted(self.etc()), os.path.exists(self.path("root/var"))), (["a"], False))
        self.deploy([], "--name one", record="/srv/state.json")
        self.assertEqual(self.etc(), {})

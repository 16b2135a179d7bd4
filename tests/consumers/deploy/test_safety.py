"""Damaged trees, interrupted deploys, stored records, and services."""

from __future__ import unicode_literals

import itertools
import json
import os
import shutil

from harness import REPOSITORY, Case, contents, tree

TASKS = [
    '{copy: {dest: /etc/a, content: "a\\n"}, notify: app}',
    "lineinfile: {path: /etc/lines, line: x, create: true}",
    "file: {path: /etc/link, src: a, state: link}",
]
OPENSHIFT = "[masters]\nn1 openshift_ip=192.0.2.1\n[nodes]\nn1\n[all:vars]\nopenshift_deployment_type=origin\n"


class Trees(Case):
    def test_one_that_does_not_match_its_manifest_is_refused(self):
        def edit(path, old, new):
            return lambda: self.write(path, self.read(path).replace(old, new))

        def plan():
            return "out/.plans/" + os.listdir(self.path("out/.plans"))[0]

        for damage, fault in [
            (edit("out/n1/etc/a", "\n", "\r\n"), "n1/etc/a has changed"),
            (lambda: os.unlink(self.path("out/n1/etc/a")), "n1/etc/a is missing"),
            (lambda: os.unlink(self.path("out/n1/etc/link")), "is not the link"),
            (lambda: self.write("out/n1/etc/stray", ""), "n1/etc/stray is not listed"),
            (edit("out/.edits/edits.json", '"x"', '"y"'), "edits.json has changed"),
            (lambda: edit(plan(), "/etc/a", "/etc/b")(), "has changed"),
            (lambda: shutil.rmtree(self.path("out/.plans")), "is missing"),
            (edit("out/manifest.json", '\n  "/etc/a"', '\n<<<<<<< HEAD\n  "/etc/a"'), "damaged"),
            (edit("out/manifest.json", '"n1"', '"n2"'), "n1 is not listed"),
            (lambda: os.mkdir(self.path("out/.noderender-incomplete")), "did not finish"),
        ]:
            shutil.rmtree(self.path("out"), True)
            self.render(TASKS)
            damage()
            with self.assertRaises(tree.BadTree) as caught:
                self.attempt()
            self.assertIn(fault, caught.exception.args[0])

    def test_a_host_reads_little_of_a_large_manifest_and_finds_its_own_part(self):
        self.write("hosts", "h[1:400]\n")
        self.render(["lineinfile: {path: /etc/b, line: '{{ inventory_hostname }}'}"] + TASKS)
        self.assertEqual(len(os.listdir(self.path("out/.plans"))), 1)
        whole = json.loads(self.read("out/manifest.json"))["hosts"]
        for host in list(whole) + ["a", "h25x", "z"]:
            self.assertEqual(tree.Tree(self.path("out"), host).entry, whole.get(host))
        looks, real = [], tree.member_after
        self.addCleanup(setattr, tree, "member_after", real)
        tree.member_after = lambda *arguments: looks.append(1) or real(*arguments)
        self.assertIn("h77", [edit.get("line") for edit in tree.Tree(self.path("out"), "h77").job()["edits"].values()])
        self.assertLess(len(looks), 70)

    def test_a_host_that_a_limit_keeps_keeps_its_plan(self):
        self.write("hosts", "n1\nn2\n")
        self.render(TASKS)
        whole = self.read("out/deploy.yml")
        self.render(TASKS, "--limit n2")
        self.assertEqual(self.read("out/deploy.yml"), whole)
        self.render([], "--limit n2")
        self.deploy(restart=True)
        self.assertEqual((sorted(self.etc()), self.systemctl_calls()), (["a", "lines", "link"], ["restart app"]))

    def test_a_host_that_a_limit_keeps_from_a_refused_render_is_still_refused(self):
        self.write("hosts", "n1\nn2\n")
        self.render(TASKS + ["command: migrate"])
        self.render(TASKS, "--limit n2")
        self.assertRaises(tree.BadTree, self.attempt)

    def test_the_manifest_stays_private_for_a_secret_of_a_host_that_a_limit_keeps(self):
        self.write("hosts", "n1 text=http://me:hunter2@proxy\nn2 text='\"secret_lines\"'\n")
        for arguments, mode in [("--limit n2", 0o644), ("", 0o600), ("--limit n2", 0o600)]:
            self.render(
                ["{name: '\"secret_lines\"', copy: {dest: /etc/secret_lines, content: '{{ text }}'}}"], arguments
            )
            self.assertEqual(os.stat(self.path("out/manifest.json")).st_mode & 0o777, mode)


class Interruptions(Case):
    def test_the_next_deploy_finishes_one_that_was_killed_at_any_rename(self):
        own = {"a": "theirs", "lines": "own\n"}
        self.render(["copy: {dest: /etc/old, content: x}"], "--name p")
        os.rename(self.path("out"), self.path("first"))
        self.render([], "--name p")
        os.rename(self.path("out"), self.path("last"))
        self.render(TASKS, "--name p")
        for moment in itertools.count():
            shutil.rmtree(self.path("root"), True)
            self.host_has(own)
            self.deploy(out="first")
            if not self.deploy_and_kill(moment):
                break
            self.deploy(restart=True)
            self.assertEqual(self.etc(), {"a": "a\n", "lines": "own\nx\n", "link": "-> a"}, moment)
            self.assertEqual(set(self.systemctl_calls()), set(["restart app"]), moment)
            self.deploy(out="last")
            self.assertEqual(self.etc(), own, moment)
        self.assertGreater(moment, 6)

    def deploy_and_kill(self, moment):
        child = os.fork()
        if child == 0:
            count, rename = itertools.count(), os.rename
            os.rename = lambda *names: os._exit(9) if next(count) == moment else rename(*names)
            try:
                self.attempt(restart=True)
            finally:
                os._exit(0)
        return os.waitpid(child, 0)[1] != 0

    def test_a_damaged_record_stops_the_deploy(self):
        self.render(TASKS)
        self.write("root/var/lib/noderender/deploys.json", '{"format": 2, "depl')
        self.refused("is damaged")
        self.write("root/var/lib/noderender/deploys.json", '{"format": 4}')
        self.refused("a later noderender")


class StoredFormats(Case):
    def sample(self, path, to):
        shutil.copytree(os.path.join(REPOSITORY, "tests", path), self.path(to), symlinks=True)

    def test_a_record_of_release_0_1_0_is_read(self):
        self.sample("format-1-host/root", "root")
        before = self.etc()
        self.render(["copy: {dest: /etc/kept, content: newer}"])
        result = self.deploy(restart=True)
        self.assert_notes(result, "left /etc/secret,", "left /etc/sshd_config,", "left lines of /etc/hosts")
        self.assertEqual(self.etc(), dict(before, kept="newer"))
        self.assertEqual(self.systemctl_calls(), ["restart app"])
        self.assert_notes(self.deploy())
        self.assert_notes(self.deploy([]), "left /etc/kept,")

    def test_a_record_of_release_0_1_0_still_keeps_its_secrets_even_at_a_named_path(self):
        self.sample("format-1-host/root", "root")
        result = self.deploy(["copy: {dest: /etc/secret, content: plain}"], record="/var/lib/noderender/site.yml.json")
        self.assertEqual((result["paths"], result["due"]), (["/etc/secret"], ["app"]))
        self.assert_never_shows(result, "hunter2")

    def test_a_limit_into_a_tree_of_release_0_1_0_asks_for_a_full_render(self):
        self.sample("format-1", "project")
        os.rename(self.path("project/out"), self.path("out"))
        before, render = contents(self.path("out")), "project/hosts --playbook project/site.yml -o out"
        self.assertIn("without --limit", self.noderender(render + " --limit b", 1))
        self.assertEqual(contents(self.path("out")), before)
        self.noderender(render)

    def takes_the_sample_away(self, sample):
        shutil.rmtree(self.path("root"), True)
        self.sample(sample + "/root", "root")
        self.write("root/var/lib/noderender/deploys.json", self.read("root/var/lib/noderender/deploys.json").replace(
            '"gid": 0', '"gid": %d' % os.getegid()).replace('"uid": 0', '"uid": %d' % os.geteuid()))  # fmt: skip
        self.assert_notes(self.deploy([], "--name sample", restart=True))
        self.assertEqual(self.etc(), {"whole": "the host's own\n", "lines": "own\nV=0\n"})

    def test_a_plan_and_a_record_of_release_0_2_0_are_read(self):
        self.sample("deploy-format-2/out", "out")
        self.write("hosts", "n1\nn2\n")
        self.render([], "--limit n2")
        self.host_has({"whole": "the host's own\n", "lines": "own\nV=0\n"})
        self.deploy()
        self.assertEqual(self.etc(), contents(os.path.join(REPOSITORY, "tests/deploy-format-2/root/etc")))
        self.takes_the_sample_away("deploy-format-2")

    def test_the_stored_plays_plan_and_record_of_format_3_are_read(self):
        self.sample("deploy-format-3/out", "out")
        self.write("hosts", "n1\nn2\n")
        self.render([], "--limit n2")
        self.host_has({"whole": "the host's own\n", "lines": "own\nV=0\n"})
        self.deploy(restart=True)
        self.assertEqual(self.etc(), contents(os.path.join(REPOSITORY, "tests/deploy-format-3/root/etc")))
        self.assertEqual(self.systemctl_calls(), ["reload app"])
        self.takes_the_sample_away("deploy-format-3")
        self.assertEqual(self.systemctl_calls(), ["reload app"])


class Services(Case):
    UNIT = "{copy: {dest: /etc/systemd/system/other.service, content: x}, notify: other}"
    LAST = "{name: last, systemd: {name: last, state: reloaded}}"

    def test_only_those_of_changed_files_restart(self):
        self.deploy(TASKS + [self.UNIT], restart=True)
        self.assertEqual(self.systemctl_calls(), ["restart app", "restart other"])
        self.deploy(restart=True)
        self.assertEqual(self.systemctl_calls(), [])
        self.deploy([self.UNIT], restart=True)
        self.assertEqual(self.systemctl_calls(), ["restart app"])
        self.deploy([], restart=True)
        self.assertEqual(self.systemctl_calls(), ["daemon-reload", "restart other"])

    def test_a_check_and_a_run_without_restarts_only_list_them(self):
        self.render(TASKS)
        for settings in ({"check": True, "restart": True}, {"restart": False}):
            self.assertEqual((self.deploy(**settings)["due"], self.systemctl_calls()), (["app"], []))

    def test_a_handler_that_fails_stops_the_later_ones_and_both_stay_due(self):
        self.units["broken"] = ["other"]
        self.render([self.UNIT, "{copy: {dest: /etc/a, content: x}, notify: [app, last]}"], handlers=[self.LAST])
        self.assertIn("Job failed", self.attempt(restart=True)["msg"])
        self.assertEqual(self.systemctl_calls(), ["restart app", "restart other"])
        self.units["broken"] = []
        self.deploy(restart=True)
        self.assertEqual(self.systemctl_calls(), ["restart other", "reload last"])
        self.assertEqual(self.deploy(restart=True)["due"], [])

    def test_a_due_handler_that_the_playbook_has_lost_is_named_once_and_not_run(self):
        self.units["broken"] = ["app"]
        self.render(TASKS)
        self.attempt(restart=True)
        self.systemctl_calls()
        self.assert_notes(self.deploy(['copy: {dest: /etc/a, content: "a\\n"}'] + TASKS[1:], restart=True), "`app`")
        self.assert_notes(self.deploy(restart=True))
        self.assertEqual(self.systemctl_calls(), [])

    def test_the_built_in_playbook_passes_over_a_unit_that_the_host_lacks(self):
        self.write("hosts", OPENSHIFT)
        self.units["absent"] = ["docker"]
        self.noderender("hosts -o out")
        self.assertIn("lacks or has masked: docker", " ".join(self.deploy(restart=True)["notes"]))
        self.assertIn("restart origin-node", self.systemctl_calls())

    def test_every_example_deploys_and_settles(self):
        examples = os.path.join(REPOSITORY, "inventories")
        for example in os.listdir(examples):
            (inventory,) = [it for it in os.listdir(os.path.join(examples, example)) if it.startswith(("inv", "hosts"))]
            self.noderender("%s -o out" % os.path.join(examples, example, inventory))
            for host, entry in json.loads(self.read("out/manifest.json"))["hosts"].items():
                shutil.rmtree(self.path("root"), True)
                self.deploy(host=host, restart=True, prune=None)
                for path in (path for path, it in entry["paths"].items() if "digest" in it and "when" not in it):
                    self.assertEqual(self.read("root" + path), self.read("out/" + host + path), (example, host))
                self.assertFalse(self.deploy(host=host, restart=True, prune=None)["changed"], (example, host))

    def test_turning_the_proxy_off_cleans_the_host(self):
        self.write("hosts", OPENSHIFT)
        self.write("units.yml", "noderender_proxy_units: [kube-proxy]")
        self.host_has({"sysconfig/docker": "DOCKER_TMPDIR=/srv/tmp\n"})
        self.noderender("hosts -o out -e openshift_http_proxy=http://me:hunter2@proxy.example.com:3128 -e @units.yml")
        self.assert_never_shows(self.deploy(restart=True), "hunter2")
        self.assertIn("proxy.example.com", self.etc()["sysconfig/docker"])
        drop_in = "systemd/system/kube-proxy.service.d/http-proxy.conf"
        self.assertEqual((self.mode("sysconfig/docker"), self.mode(drop_in)), (0o644, 0o600))
        self.systemctl_calls()
        self.noderender("hosts -o out --limit n1")
        self.assert_never_shows(self.deploy(restart=True, prune=None), "hunter2")
        self.assertTrue(self.etc()["sysconfig/docker"].startswith("DOCKER_TMPDIR=/srv/tmp\n"))
        self.assertEqual([path for path, text in self.etc().items() if "proxy.example.com" in text], [])
        self.assertLessEqual(
            set(["daemon-reload", "restart docker", "restart kube-proxy"]), set(self.systemctl_calls())
        )

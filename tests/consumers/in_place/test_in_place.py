"""`noderender.files.tasks` beside `import_tasks`, on real Ansible. `NODERENDER` names the program."""

import json
import os
import pwd
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parents[1] / "bench"))

import sshd  # noqa: E402

PROGRAM = Path(os.environ["NODERENDER"]).absolute()
OURS, THEIRS = "noderender.files.tasks", "import_tasks"


class InPlace(unittest.TestCase):
    def setUp(self):
        self.top = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()
        self.top.chmod(0o755)
        self.use("ANSIBLE_BIN")
        subprocess.run([PROGRAM, "collection", self.top / "collections"], check=True, capture_output=True)
        for action in (OURS, THEIRS):
            main = shutil.copytree(HERE / "project", self.top / action / "project") / "roles/shop/tasks/main.yml"
            main.write_text(main.read_text().replace("TASKS", action))
            (self.top / action / "host").mkdir()
            (self.top / action / "host").chmod(0o777)

    def use(self, installation, python=None):
        self.bin_dir = Path(os.environ[installation])
        python = python or str(self.bin_dir / "python")
        self.reach = {"ansible_connection": "local", "ansible_python_interpreter": python}

    def ansible(self, *words, cwd=None):
        environment = {"PATH": f"{PROGRAM.parent}{os.pathsep}{os.environ['PATH']}", "HOME": str(self.top)}
        environment |= {"LC_ALL": "C.UTF-8", "ANSIBLE_PIPELINING": "1", "ANSIBLE_BECOME_ALLOW_SAME_USER": "1"}
        environment |= {"ANSIBLE_COLLECTIONS_PATH": str(self.top / "collections"), "ANSIBLE_REMOTE_TMP": "/tmp"}
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.run([self.bin_dir / words[0], *words[1:]], cwd=cwd, env=environment, umask=0o022, **streams)

    def play(self, action, *options):
        """Whether it succeeds, its handlers and the host's files; and its output."""
        host = self.top / action / "host"
        words = ["-i", "hosts", "site.yml", "--vault-password-file", "password", *options]
        words += ["-e", json.dumps(self.reach | {"root": str(host)})]
        done = self.ansible("ansible-playbook", *words, cwd=host.with_name("project"))
        files = {}
        for path in sorted(host.rglob("*")):
            content = path.read_text() if path.is_file() else None
            files[str(path.relative_to(host))] = (oct(path.stat().st_mode), path.stat().st_uid, content)
        return (done.returncode == 0, re.findall('"handler (.*)"', done.stdout), files), done.stdout

    def agree(self, *options):
        (expected, their_log), (actual, log) = self.play(THEIRS, *options), self.play(OURS, *options)
        self.assertEqual(actual, expected, f"\n{their_log}\n{log}")
        return *actual, log

    def fails_untouched(self, *options):
        outcome, log = self.play(OURS, *options)
        self.assertEqual(outcome, (False, [], {}), log)
        return log

    def test_files_handlers_tags_check_and_diff(self):
        self.assertEqual(self.agree("--tags", "sites", "-e", '{"sites": ["a"]}')[:2], (True, ["sites"]))
        _, handlers, files, log = self.agree("--diff", "-v", "-e", '{"sites": ["a"]}')
        self.assertEqual(handlers, ["shop", "inherited"])
        self.assertIn("hello WEB1! task fact {{ not_a_template }} s3cr3t-token", files["shop.conf"][2])
        self.assertIn("+PORT=81", log)
        self.assertIn('"name": "Write 81"', log)
        self.assertNotIn("hunter2", log)
        outcome, log = self.play(OURS, "--check", "--skip-tags", "sites", "-e", "port=82")
        self.assertEqual(outcome, (True, ["shop", "inherited"], files), log)

    def test_the_oldest_ansible_on_python_2_7(self):
        self.use("ANSIBLE_OLDEST_BIN", os.environ["PYTHON_2_7"])
        self.assertEqual(self.agree("--skip-tags", "sites")[:2], (True, ["shop", "inherited"]))

    def test_the_newest_ansible(self):
        self.use("ANSIBLE_NEWEST_BIN")
        succeeds, handlers, _, log = self.agree("--skip-tags", "sites")
        self.assertEqual((succeeds, handlers), (True, ["shop", "inherited"]))
        self.assertEqual(self.play(OURS, "--tags", "sites")[0][:2], (True, ["sites"]))

    def test_an_undefined_variable_stops_the_host_before_the_first_file(self):
        log = self.fails_untouched("-e", "file=undefined.yml")
        for words in ("`pod_range` is undefined", "defaults/main.yml:8", "undefined.yml:2"):
            self.assertIn(words, log)

    def test_each_task_that_it_cannot_do_is_named(self):
        log = self.fails_untouched("-e", "file=refused.yml")
        self.assertIn("move the task `Migrate`", log)
        self.assertEqual(set(re.findall(r"refused.yml:(\d):\d+ out of this file", log)), set("234567"), log)

    def test_a_failed_validation_ends_where_ansible_does(self):
        succeeds, _, files, _ = self.agree("-e", "file=invalid.yml")
        self.assertEqual((succeeds, list(files)), (False, ["first"]))

    def test_a_check_needs_nothing_that_earlier_tasks_would_have_made(self):
        self.assertEqual(self.agree("--check", "-e", "file=foreseen.yml")[:3], (True, ["inherited"], {}))

    def test_a_collection_of_another_version_says_so(self):
        manifest = self.top / "collections/ansible_collections/noderender/files/MANIFEST.json"
        manifest.write_text(re.sub(r'"version": "[^"]*"', '"version": "0.0.1"', manifest.read_text()))
        self.assertIn("has version 0.0.1, and", self.fails_untouched())

    def test_ansible_doc_shows_it(self):
        self.assertIn("file=NAME", self.ansible("ansible-doc", OURS).stdout)

    def test_over_ssh_with_sudo(self):
        self.reach = self.enterContext(sshd.serving(self.top / "sshd"))
        self.reach["ansible_python_interpreter"] = "/usr/bin/python3"
        self.agree("-e", "file=one_user.yml")
        succeeds, _, files, _ = self.agree("-e", "file=users.yml")
        nobody = pwd.getpwnam("nobody").pw_uid
        owners = {"login": os.getuid(), "root": 0, "nobody": nobody, "only": nobody}
        self.assertEqual((succeeds, {name: it[1] for name, it in files.items()}), (True, owners))

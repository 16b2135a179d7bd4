"""Renders a scratch project with the real program, and deploys it beneath a scratch root without Ansible.

These tests run on every Python that a host may have. `NODERENDER` names the program.
"""

from __future__ import unicode_literals

import io
import json
import os
import shutil
import stat
import subprocess
import sys
import tempfile
import unittest

REPOSITORY = os.path.abspath(os.path.join(os.path.dirname(__file__), "..", "..", ".."))
sys.path.insert(0, os.path.join(REPOSITORY, "src", "output", "deploy", "role", "module_utils"))

from noderender import deploy, disk, tree  # noqa: E402

SYSTEMCTL = os.path.join(REPOSITORY, "tests", "consumers", "deploy", "bin")
HANDLERS = """
  handlers:
    - {name: app, service: {name: app, state: restarted}}
    - {name: other, service: {name: other, state: restarted}}
"""


def contents(top, with_modes=False):
    """Each file's text and each link's target beneath `top`; `with_modes` adds directories, modes and owners."""
    found = {}
    top = top.encode("utf-8")
    for parent, directories, files in os.walk(top):
        for place in (os.path.join(parent, name) for name in directories + files):
            status = os.lstat(place)
            if os.path.islink(place):
                held = "-> " + os.readlink(place).decode("utf-8")
            elif os.path.isfile(place):
                with open(place, "rb") as stream:
                    held = stream.read().decode("utf-8", "replace")
            elif not with_modes:
                continue
            else:
                held = None
            details = "%04o %d:%d" % (stat.S_IMODE(status.st_mode), status.st_uid, status.st_gid)
            found[place[len(top) + 1 :].decode("utf-8")] = (held, details) if with_modes else held
    return found


def deploy_host(out, host, root, check=False, **settings):
    """Does what the action plugin does."""
    reader = tree.Tree(out, host)
    job = dict(reader.job(), root=root, record="", restart=False, become=False)
    job.update(settings)
    digests = reader.eager(job)
    while True:
        result = deploy.deploy(reader.parcel(job, digests), disk.Labels(), check, True)
        if not result.get("needed"):
            return result
        digests += result["needed"]


class Case(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        self.top = os.path.realpath(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.top)
        self.addCleanup(os.umask, os.umask(0o022))
        self.addCleanup(os.environ.update, PATH=os.environ["PATH"])
        os.environ.update(PATH=SYSTEMCTL + os.pathsep + os.environ["PATH"], SYSTEMCTL_STATE=self.top)
        self.write("hosts", "n1\n")

    def path(self, path):
        return os.path.join(self.top, path)

    def write(self, path, text, mode=None):
        place = self.path(path).encode("utf-8")
        if not os.path.isdir(os.path.dirname(place)):
            os.makedirs(os.path.dirname(place))
        if text.startswith("-> "):
            return os.symlink(text[3:], place)
        with open(place, "wb") as stream:
            stream.write(text.encode("utf-8"))
        if mode is not None:
            os.chmod(place, mode)

    def read(self, path):
        with io.open(self.path(path), encoding="utf-8", newline="") as stream:
            return stream.read()

    def mode(self, path):
        return stat.S_IMODE(os.lstat(self.path("root/etc/" + path)).st_mode)

    def host_has(self, files):
        for path, text in files.items():
            self.write("root/etc/" + path, text)

    def etc(self):
        return contents(self.path("root/etc"))

    def kept(self):
        """What deploys have kept, by its path beneath /etc."""
        found = contents(self.path("root/var/lib/noderender/deploys.kept"))
        return sorted((path.split("/files/etc/")[1], text) for path, text in found.items() if "/files/etc/" in path)

    def noderender(self, arguments, status=0):
        command = [os.environ["NODERENDER"]] + arguments.split()
        child = subprocess.Popen(command, cwd=self.top, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        output = child.communicate()[0].decode("utf-8")
        self.assertEqual(child.returncode, status, output)
        return output

    def render(self, tasks, arguments="", playbook="site.yml"):
        """`tasks` is a list of tasks, each one line of YAML."""
        listed = "".join("\n    - " + task for task in tasks) or " []"
        self.write(playbook, "- hosts: all\n  gather_facts: false%s  tasks:%s\n" % (HANDLERS, listed))
        self.noderender("hosts --playbook %s -o out %s" % (playbook, arguments))

    def attempt(self, host="n1", out="out", **settings):
        return deploy_host(self.path(out), host, self.path("root"), **settings)

    def deploy(self, tasks=None, arguments="", **settings):
        if tasks is not None:
            self.render(tasks, arguments)
        result = self.attempt(**settings)
        self.assertFalse(result.get("failed"), result)
        return result

    def refused(self, reason, **settings):
        """Asserts that the deploy fails and changes no file."""
        before = contents(self.path("root/etc"), True)
        result = self.attempt(**settings)
        self.assertIn(reason, result.get("msg", ""), result)
        self.assertEqual(contents(self.path("root/etc"), True), before)
        return result

    def assert_notes(self, result, *parts):
        """Each note holds the corresponding text."""
        self.assertEqual(len(result["notes"]), len(parts), result["notes"])
        for note, part in zip(result["notes"], parts):
            self.assertIn(part, note)

    def assert_never_shows(self, result, text):
        self.assertNotIn(text, json.dumps(result))

    def systemctl_calls(self):
        """Those since the last call of this, but for questions."""
        if not os.path.exists(self.path("systemctl.log")):
            return []
        calls = [call for call in self.read("systemctl.log").splitlines() if not call.startswith("show")]
        os.unlink(self.path("systemctl.log"))
        return calls

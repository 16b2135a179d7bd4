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

from noderender import compare, deploy, disk, lines, rollout, shelf, tree  # noqa: E402, F401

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


class Link(object):
    """Stands in for Ansible. It runs the module in this process, and only notes a handler's calls."""

    def __init__(self, is_check, units):
        self.is_check, self.units = is_check, units

    def send(self, parcel):
        return json.loads(json.dumps(deploy.deploy(parcel, disk.Labels(), self.is_check, True)))

    def call(self, module, arguments):
        name = arguments.get("name")
        self.units["calls"] += ["daemon-reload"] if arguments.get("daemon_reload") else []
        if name in self.units["absent"]:
            return {"failed": True} if "state" in arguments else {"status": {"LoadState": "not-found"}}
        if "state" not in arguments:
            return {}
        words = [arguments["state"][:-2], name] + [arguments[it] for it in ["scope"] if it in arguments]
        self.units["calls"].append(" ".join(words))
        return {"failed": True, "msg": "Job failed."} if name in self.units["broken"] else {"changed": True}


def deploy_host(out, name, root, units, check=False, **given):
    """Takes one host through the plays of `deploy.yml`, as the action plugin does with `--limit`."""
    settings = dict(root=root, record="", restart=False, prune=True, force_handlers=False, became=False, login=None)
    settings.update(given, is_check=check)
    if not os.path.exists(os.path.join(out, ".deploy")):
        with io.open(os.path.join(out, "deploy.yml"), encoding="utf-8") as stream:
            return {"failed": True, "msg": stream.read().split("msg: ")[1]}
    with io.open(os.path.join(out, ".deploy", "plays.json"), encoding="utf-8") as stream:
        plays = json.load(stream)["plays"]
    tree.Tree(out, name).verify()
    state, whole = rollout.first_state(), {"changed": False, "diff": []}
    for trip in (trip for play in plays if name in play["hosts"] for trip in play["trips"]):
        host = rollout.Host(tree.Tree(out, name), Link(check, units), settings, state)
        if trip["purpose"] == "delegated":
            host.files(trip["label"], host.tree, [it["by"] for it in host.plan["tasks"] if it.get("by", name) != name])
        elif trip["purpose"] == "files" and trip["delegate"]:
            host.files(trip["label"], tree.Tree(out, trip["delegate"]), [name])
        elif trip["purpose"] == "files":
            host.files(trip["label"], host.tree, [None])
        elif trip["purpose"] == "handler" or (trip["purpose"] == "finish" and not state["has_failed"]):
            getattr(host, trip["purpose"])(trip["label"])
        changed, diff = whole["changed"] or host.result["changed"], whole["diff"] + host.result.get("diff", [])
        whole.update(host.result, changed=changed, diff=diff)
    return dict(whole, notes=state["notes"], paths=state["paths"], due=sorted(set(state["due"].values())))


class Case(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        self.top = os.path.realpath(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.top)
        self.addCleanup(os.umask, os.umask(0o022))
        self.units = {"calls": [], "absent": [], "broken": []}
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

    def render(self, tasks, arguments="", playbook="site.yml", handlers=()):
        """Each task and handler is one line of YAML. Some task always reaches the host."""
        listed = "".join("\n    - " + task for task in tasks + ["debug: {}"])
        others = "".join("    - %s\n" % handler for handler in handlers)
        self.write(playbook, "- hosts: all\n  gather_facts: false%s%s  tasks:%s\n" % (HANDLERS, others, listed))
        return self.noderender("hosts --playbook %s -o out %s" % (playbook, arguments))

    def attempt(self, host="n1", out="out", **settings):
        return deploy_host(self.path(out), host, settings.pop("root", self.path("root")), self.units, **settings)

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

    def stops(self, reason, earlier, **settings):
        """Asserts that the deploy fails, having written only the `earlier` files."""
        expected = dict(self.etc(), **earlier)
        self.assertIn(reason, self.attempt(**settings).get("msg", ""))
        self.assertEqual(self.etc(), expected)

    def assert_notes(self, result, *parts):
        """Each note holds the corresponding text."""
        self.assertEqual(len(result["notes"]), len(parts), result["notes"])
        for note, part in zip(result["notes"], parts):
            self.assertIn(part, note)

    def assert_never_shows(self, result, text):
        self.assertNotIn(text, json.dumps(result))

    def systemctl_calls(self):
        """Those since the last call of this."""
        calls, self.units["calls"] = self.units["calls"], []
        return calls

"""On the controller: reads one host's part of an output directory, and checks it against the manifest.

The manifest and the edits grow with the fleet, so only the wanted members of them are read.
This file is loaded by itself, and may import none of its neighbours.
"""

from __future__ import unicode_literals

import base64
import hashlib
import json
import os
import re
import zlib

MYPY = False
if MYPY:
    from collections.abc import Iterable
    from typing import Any, BinaryIO

    Json = dict[str, Any]

PLAN_FORMAT = 2
# Files up to this size in all travel with the plan. The host asks for the others if it lacks them.
EAGER_BYTES = 256 * 1024
KEY = re.compile(b'("(?:[^"\\\\]|\\\\.)*"): ')
MANIFEST_OPENING = b'{\n"format": 1,\n"generator": "noderender",\n'


class BadTree(Exception):
    pass


def mismatch(path, fault):
    # type: (str, str) -> BadTree
    return BadTree(
        "The tree does not match its manifest: %s %s. Render it again. "
        "If it came through git, turn off core.autocrlf and see what .gitignore drops." % (path, fault)
    )


def member_after(stream, offset):
    # type: (BinaryIO, int) -> tuple[str | None, bytes]
    """The name and first line of the first member that starts after `offset`."""
    stream.seek(offset)
    stream.readline()
    for line in iter(stream.readline, b""):
        key = KEY.match(line)
        if key:
            return json.loads(key.group(1).decode("utf-8")), line[key.end() :]
    return None, b""


def find_member(stream, start, name):
    # type: (BinaryIO, int, str) -> bytes | None
    """Bisects an object whose members are sorted, each starting a line. It leaves the stream after that line."""
    low, high = start, os.fstat(stream.fileno()).st_size
    while low < high:
        middle = (low + high) // 2
        found, _ = member_after(stream, middle)
        if found is not None and found.encode("utf-8") < name.encode("utf-8"):
            low = middle + 1
        else:
            high = middle
    found, line = member_after(stream, low)
    return line if found == name else None


class Tree(object):
    """One host of an output directory. `entry` is None if the manifest lacks the host."""

    def __init__(self, directory, host):
        # type: (str, str) -> None
        self.directory = directory
        self.host = host
        self.sources = {}  # type: dict[str, str]  # by digest
        self.passing = {}  # type: dict[str, str]  # contents that the plan holds, since the tree does not
        self.decoded = None  # type: Json | None
        self.tasks = []  # type: list[Json]  # those of the job
        if os.path.lexists(self.place(".noderender-incomplete")):
            raise BadTree("A render into this directory did not finish. Render it again.")
        try:
            self.entry = self.read_entry()
        except (ValueError, KeyError, EnvironmentError):
            raise mismatch("manifest.json", "is missing or damaged")
        if self.entry is None and os.path.isdir(self.place(host)):
            raise mismatch(host, "is not listed")

    def place(self, path):
        # type: (str) -> bytes
        return ("%s/%s" % (self.directory, path)).encode("utf-8")

    def read(self, path):
        # type: (str) -> bytes
        if os.path.islink(self.place(path)) or not os.path.isfile(self.place(path)):
            raise mismatch(path, "is missing")
        with open(self.place(path), "rb") as stream:
            return stream.read()

    def read_entry(self):
        # type: () -> Json | None
        with open(self.place("manifest.json"), "rb") as stream:
            head = stream.read(4096)
            hosts = head.find(b'\n"hosts": {\n')
            if not head.startswith(MANIFEST_OPENING) or hosts < 0:
                # A formatter has been at it.
                everyone = json.loads((head + stream.read()).decode("utf-8"))["hosts"]  # type: dict[str, Json]
                return everyone.get(self.host)
            first = find_member(stream, hosts + 1, self.host)
            if first is None:
                return None
            lines = [first]
            while lines[-1] and not lines[-1].startswith(b"}}"):
                lines.append(stream.readline())
            entry = json.loads(b"".join(lines).rstrip(b",\n").decode("utf-8"))  # type: Json
            return entry

    def content(self, name, digest):
        # type: (str, str) -> bytes
        data = self.read(name)
        if "sha256:" + hashlib.sha256(data).hexdigest() != digest:
            raise mismatch(name, "has changed")
        return data

    def verify(self):
        # type: () -> None
        """Checks all that a deploy of this host will read."""
        self.job()
        self.check_files()
        for trip, name in self.plan().get("delegates", []):
            delegate = Tree(self.directory, name)
            tasks = delegate.job()["tasks"] if delegate.entry else []
            if not any(task["trip"] == trip and task.get("by") == self.host for task in tasks):
                raise BadTree("The tree lacks what this host delegates to %s. Render both together." % name)
            delegate.check_files()

    def check_files(self):
        # type: () -> None
        assert self.entry is not None
        listed = set()
        for path, item in self.entry["paths"].items():
            name = self.host + path
            if "digest" in item:
                self.content(name, item["digest"])
            elif "target" in item:
                link = self.place(name)
                if not os.path.islink(link) or os.readlink(link) != item["target"].encode("utf-8"):
                    raise mismatch(name, "is not the link that was rendered")
            else:
                continue
            listed.add(self.place(name))
        for parent, directories, files in os.walk(self.place(self.host)):
            for found in (os.path.join(parent, each) for each in directories + files):
                if found not in listed and (os.path.islink(found) or not os.path.isdir(found)):
                    raise mismatch(found[len(self.place("")) :].decode("utf-8", "replace"), "is not listed")

    def read_edits(self, names):
        # type: (set[str]) -> Json
        edits = {}  # type: Json
        path = ".edits/edits.json"
        if names and not os.path.isfile(self.place(path)):
            raise mismatch(path, "is missing")
        for name in names:
            with open(self.place(path), "rb") as stream:
                edits[name] = checked(name, (find_member(stream, 0, name) or b"").rstrip(b",\r\n"), path)
        return edits

    def plan(self):
        # type: () -> Json
        assert self.entry is not None
        if self.decoded is None:
            if "plan" not in self.entry:
                raise BadTree("The render of this host could not be deployed. Render it again.")
            path = ".plans/%s.json" % self.entry["plan"]
            plan = checked(self.entry["plan"], self.read(path), path)
            if plan["format"] > PLAN_FORMAT:
                raise BadTree("The plan of this host is of a later release. Render it again.")
            self.decoded = plan if plan["format"] == PLAN_FORMAT else migrated(plan, self.entry["paths"])
            for handler in self.decoded["handlers"]:
                what = json.dumps(in_record(handler), sort_keys=True).encode("ascii")
                handler["id"] = hashlib.sha256(what).hexdigest()[:16]
        return self.decoded

    def handlers_at(self, positions):
        # type: (Iterable[int]) -> Json
        """By their digests."""
        handlers = (self.plan()["handlers"][at] for at in positions)
        return dict((handler["id"], in_record(handler)) for handler in handlers)

    def job(self):
        # type: () -> Json
        """The plan, with all that its steps refer to but the files' contents."""
        assert self.entry is not None
        plan, edits = self.plan(), set()  # type: Json, set[str]
        tasks = []  # type: list[Json]
        for task in plan["tasks"]:
            items = [[self.resolved(step) for step in item] for item in task["items"]]
            edits.update(step["edit"] for item in items for step in item if "edit" in step)
            tasks.append(dict(task, items=items, notify=sorted(self.handlers_at(task.get("notify", [])))))
        self.tasks = tasks
        job = dict(plan, tasks=tasks, edits=self.read_edits(edits), host=self.host, playbook=self.entry["playbook"])
        return dict(
            job, handlers=self.handlers_at(range(len(plan["handlers"]))), origin=os.path.realpath(self.directory)
        )

    def resolved(self, step):
        # type: (Json) -> Json
        assert self.entry is not None
        step, item = dict(step), self.entry["paths"].get(step["path"], {})
        if "passing_content" in step:
            text = step.pop("passing_content")
            step["digest"] = "sha256:" + hashlib.sha256(text.encode("latin-1")).hexdigest()
            self.passing[step["digest"]] = text
        elif step["do"] == "write":
            if "digest" not in item:
                raise mismatch(self.host + step["path"], "is not listed")
            step["digest"], self.sources[item["digest"]] = item["digest"], self.host + step["path"]
        if "edit" in step:
            if step["edit"] >= len(item.get("edits", [])):
                raise mismatch("an edit of " + self.host + step["path"], "is not listed")
            step["edit"] = item["edits"][step["edit"]]
        return step

    def eager(self, turn):
        # type: (Iterable[int]) -> list[str]
        """Of the contents that these tasks of the job write, the ones to send unasked."""
        steps = (step for at in turn for item in self.tasks[at]["items"] for step in item)
        digests = set(step["digest"] for step in steps if "digest" in step)
        chosen, total = [each for each in digests if each in self.passing], 0
        for size, digest in sorted((os.path.getsize(self.place(self.sources[it])), it) for it in digests - set(chosen)):
            total += size
            if total <= EAGER_BYTES:
                chosen.append(digest)
        return chosen

    def parcel(self, job, digests):
        # type: (Json, Iterable[str]) -> str
        contents = dict((each, self.passing[each]) for each in digests if each in self.passing)
        for each in set(digests) - set(contents):
            contents[each] = self.content(self.sources[each], each).decode("latin-1")
        return parcel(job, contents)


def parcel(job, contents):
    # type: (Json, dict[str, str]) -> str
    """One opaque string, which no version of Ansible takes for a template or a list, or writes to a log.

    `contents` has the bytes of files as Latin-1, by their digests.
    """
    text = json.dumps({"job": job, "contents": contents}, ensure_ascii=False)
    return base64.b64encode(zlib.compress(text.encode("utf-8"), 1)).decode("ascii")


def in_record(handler):
    # type: (Json) -> Json
    return dict((name, handler[name]) for name in ("name", "module", "calls", "is_personal") if name in handler)


def migrated(plan, items):
    # type: (Json, Json) -> Json
    """A plan of format 1 is one list of steps, and leaves it to the manifest to name the units to restart."""
    if any("unknown" in step for step in plan["steps"]) or any(it["kind"] == "undecided" for it in items.values()):
        raise BadTree("The plan of this host rests on values that were not known. Render it again.")
    units = sorted(set(unit for item in items.values() for unit in item.get("restart", [])))
    calls = [("daemon-reload", {"daemon_reload": True})] + [(it, {"name": it, "state": "restarted"}) for it in units]
    handlers = [dict(trip="restarts", name=name, module="systemd", calls=[call], lenient=True) for name, call in calls]
    tasks, writes = [], {}  # type: list[Json], Json
    for step in plan["steps"]:
        path = step["path"]
        if step["do"] == "edit" and "edit" not in step and "passing_edit" not in step:
            # The edit is part of the file that was written.
            writes.get(path, {}).update((it, step[it]) for it in ("validate", "backup", "no_diff") if it in step)
            continue
        writes.update({path: step} if step["do"] == "write" else {})
        notify = [0][: "/systemd/" in path] + [1 + units.index(it) for it in items.get(path, {}).get("restart", [])]
        task = {"trip": "files", "name": path, "items": [[step]], "notify": notify, "lenient": True}
        task.update(become_user=step.get("become_user"), as_login=step.get("become") is False)
        tasks.append(task)
    return dict(plan, tasks=tasks, handlers=handlers, last="files", finish=["finish"], prunes=plan.get("private"))


def checked(name, text, path):
    # type: (str, bytes, str) -> Json
    """Plans and edits are named after their digests."""
    if not hashlib.sha256(text).hexdigest().startswith(name.split("-")[1]):
        raise mismatch(path, "has changed")
    decoded = json.loads(text.decode("utf-8"))  # type: Json
    return decoded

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

PLAN_FORMAT = 1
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
        self.sources = {}  # type: dict[str, str]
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

    def check_files(self, items):
        # type: (Json) -> None
        listed = set()
        for path, item in items.items():
            name = self.host + path
            if "digest" in item:
                if "sha256:" + hashlib.sha256(self.read(name)).hexdigest() != item["digest"]:
                    raise mismatch(name, "has changed")
                self.sources[item["digest"]] = name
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

    def job(self):
        # type: () -> Json
        """The plan, with all that its steps refer to but the files' contents."""
        assert self.entry is not None
        if self.entry.get("assumed"):
            raise BadTree("This host was rendered with --assume. Render it with its real facts.")
        if "plan" not in self.entry:
            raise BadTree("This host has no plan. Render it again.")
        items = self.entry["paths"]
        self.check_files(items)
        path = ".plans/%s.json" % self.entry["plan"]
        job = checked(self.entry["plan"], self.read(path), path)
        if job["format"] != PLAN_FORMAT:
            raise BadTree("The plan of this host is of another release. Render it again.")
        for step in job["steps"]:
            item = items.get(step["path"], {})
            step["restart"] = item.get("restart", [])
            step["once"] = item.get("when") == "missing"
            if step["do"] in ("write", "hard-link"):
                if "digest" not in item:
                    raise mismatch(self.host + step["path"], "is not listed")
                step["digest"] = item["digest"]
            if "edit" in step:
                if step["edit"] >= len(item.get("edits", [])):
                    raise mismatch("an edit of " + self.host + step["path"], "is not listed")
                step["edit"] = item["edits"][step["edit"]]
        job["edits"] = self.read_edits(set(step["edit"] for step in job["steps"] if "edit" in step))
        job["undecided"] = sorted(path for path, item in items.items() if item["kind"] == "undecided")
        job.update(host=self.host, playbook=self.entry["playbook"], origin=os.path.realpath(self.directory))
        return job

    def eager(self, job):
        # type: (Json) -> list[str]
        digests = set(step["digest"] for step in job["steps"] if "digest" in step)
        chosen, total = [], 0
        for size, digest in sorted((os.path.getsize(self.place(self.sources[each])), each) for each in digests):
            total += size
            if total <= EAGER_BYTES:
                chosen.append(digest)
        return chosen

    def parcel(self, job, digests):
        # type: (Json, Iterable[str]) -> str
        """One opaque string, which no version of Ansible takes for a template or a list, or writes to a log."""
        contents = dict((each, self.read(self.sources[each]).decode("latin-1")) for each in digests)
        text = json.dumps({"job": job, "contents": contents}, ensure_ascii=False)
        return base64.b64encode(zlib.compress(text.encode("utf-8"), 1)).decode("ascii")


def checked(name, text, path):
    # type: (str, bytes, str) -> Json
    """Plans and edits are named after their digests."""
    if not hashlib.sha256(text).hexdigest().startswith(name.split("-")[1]):
        raise mismatch(path, "has changed")
    decoded = json.loads(text.decode("utf-8"))  # type: Json
    return decoded

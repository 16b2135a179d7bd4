"""What deploys have brought to this machine. One private file holds a part for each project and inventory name.

A part has `paths`, the `pending` handlers, and while files are being changed what is `coming`. A path's entry has:

    origin     the directory on the controller that it was last deployed from
    handlers   those to run if it is taken away, by their digests
    secret     whether it may hold a secret
    by_handler whether a handler wrote it, as one could in release 0.2.0
    made       whether it is a directory that we made
    whole      if we replaced it: the `state` that we left, and what stood there `before`
    lines      if we edited it: see `lines.py`; and in `unedited` the file before our first edit
    edits      the edits that the plan asks for
    inherited  the edits that release 0.1.0 made, if it had the path; it did not note what stood there before
"""

from __future__ import unicode_literals

import fcntl
import json
import os

from .common import Refusal, digest_of, make_directory, open_private, packed, read, shown, unpacked
from .files import Node
from .shelf import Shelf

MYPY = False
if MYPY:
    from .common import Json
    from .files import Files

FORMAT = 3
DIRECTORY = "/var/lib/noderender"
# For a deploy that does not run as root.
OWN_DIRECTORY = "~/.local/state/noderender"
RELOAD = {"daemon-reload": {"name": "daemon-reload", "module": "systemd", "calls": [{"daemon_reload": True}]}}


def write_privately(place, data):
    # type: (bytes, bytes) -> None
    """Whole or not at all, even if the power fails."""
    with open_private(place + b".new", os.O_TRUNC) as new:
        new.write(data)
        new.flush()
        os.fsync(new.fileno())
    os.rename(place + b".new", place)
    directory = os.open(os.path.dirname(place), os.O_RDONLY)
    os.fsync(directory)
    os.close(directory)


def restarts(units):
    # type: (list[str]) -> Json
    """Older records name units, not handlers."""
    calls = dict((unit, [{"name": unit, "state": "restarted"}]) for unit in units)
    named = dict((unit, RELOAD.get(unit, {"name": unit, "module": "systemd", "calls": calls[unit]})) for unit in units)
    return dict((unit, dict(handler, is_owed=True)) for unit, handler in named.items())


class Record(object):
    """Unless it is only to be read, it is locked until `close`: two inventory names may be one machine."""

    def __init__(self, job, files, is_check):
        # type: (Json, Files, bool) -> None
        self.job = job
        is_shared = files.root or os.geteuid() == 0 or os.access(DIRECTORY, os.W_OK)
        default = (DIRECTORY if is_shared else os.path.expanduser(OWN_DIRECTORY)) + "/deploys.json"
        self.place = files.root + files.resolve((job["record"] or default).encode("utf-8"), True)
        self.kept = os.path.splitext(self.place)[0] + b".kept"
        self.shelf = Shelf(files.root, self.kept)
        self.lock = None  # type: int | None
        # A host that has no task and no record is left without one.
        if not is_check and (job["tasks"] or os.path.exists(self.place)):
            make_directory(os.path.dirname(self.place), 0o700, 0o777)
            self.lock = os.open(os.path.dirname(self.place), os.O_RDONLY)
            fcntl.flock(self.lock, fcntl.LOCK_EX)
        self.originals = {}  # type: dict[str, bytes]
        self.saved = None  # type: bytes | None

    def close(self):
        # type: () -> None
        if self.lock is not None:
            os.close(self.lock)

    def load(self, files):
        # type: (Files) -> None
        self.whole = {"format": FORMAT, "deploys": []}  # type: Json
        if os.path.exists(self.place):
            self.saved, found = read(self.place), parse(self.place)
            self.whole = migrated(found) if "deploys" in found else dict(self.whole, inherited=found)
        name = self.job.get("name")
        key = {"name": name, "playbook": self.job["playbook" if name else "source"], "host": self.job["host"]}
        self.part = self.find(key) or self.start(key, files)
        self.paths = self.part["paths"]  # type: Json
        for part in self.whole["deploys"]:
            settle(part, files)

    def find(self, key):
        # type: (Json) -> Json | None
        return next((part for part in self.whole["deploys"] if all(part[name] == key[name] for name in key)), None)

    def start(self, key, files):
        # type: (Json, Files) -> Json
        part = dict(key, paths={}, pending={})  # type: Json
        unnamed = self.find(dict(key, name=None, playbook=self.job["source"]))
        self.whole["deploys"].append(part)
        if unnamed:
            # The project has just been given its name.
            settle(unnamed, files)
            steps = (step for task in self.job["tasks"] for item in task["items"] for step in item)
            planned = set(packed(files.resolve(step["path"].encode("utf-8"), False)) for step in steps)
            for path, entry in list(unnamed["paths"].items()):
                if entry.get("origin") == self.job["origin"] or path in planned:
                    part["paths"][path] = unnamed["paths"].pop(path)
            part["pending"], unnamed["pending"] = unnamed["pending"], {}
            if part["paths"]:
                return part
        old = self.whole.get("inherited")
        place = files.root + files.resolve(("%s/%s.json" % (DIRECTORY, self.job["playbook"])).encode("utf-8"), True)
        if not self.job["record"] and os.access(place, os.R_OK):
            old = parse(place)
        if old:
            inherit(part, old, files)
        return part

    def others_with(self, path):
        # type: (bytes) -> list[tuple[str, Json]]
        """The other projects and inventory names that have an entry for `path`, and those entries."""
        parts = (part for part in self.whole["deploys"] if part is not self.part and packed(path) in part["paths"])
        return [("%s as %s" % (it["name"] or it["playbook"], it["host"]), it["paths"][packed(path)]) for it in parts]

    def is_secret(self, path):
        # type: (bytes) -> bool
        return any(part["paths"].get(packed(path), {}).get("secret") for part in self.whole["deploys"])

    def remember(self, node):
        # type: (Node) -> Json
        """What `recall` needs to bring a path back. Its bytes are stored by the next `save`."""
        before = {"kind": node.kind}  # type: Json
        if node.kind != "absent":
            before.update(mode=node.mode, uid=node.uid, gid=node.gid)
        if node.kind in ("file", "link"):
            if not self.shelf.reserve(len(node.data())):
                return {"kind": "unknown"}
            before["original"] = digest_of(node.data()).split(":")[1]
            self.originals[before["original"]] = node.data()
        return before

    def recall(self, before):
        # type: (Json) -> Node | None
        if before["kind"] in ("absent", "directory"):
            return Node(before["kind"], before.get("mode", 0), before.get("uid", 0), before.get("gid", 0))
        place = os.path.join(self.kept, b"originals", unpacked(before.get("original", "-")))
        if not os.path.isfile(place):
            return None
        return Node(before["kind"], before["mode"], before["uid"], before["gid"]).holding(read(place))

    def save(self):
        # type: () -> None
        text = json.dumps(self.whole, indent=1, sort_keys=True, separators=(",", ": ")).encode("ascii") + b"\n"
        if text == self.saved or self.lock is None:
            return
        directory = os.path.join(self.kept, b"originals")
        for name, data in self.originals.items():
            make_directory(self.kept, 0o700)
            make_directory(directory, 0o700)
            write_privately(os.path.join(directory, unpacked(name)), data)
        self.originals = {}
        write_privately(self.place, text)
        self.saved = text
        for each in os.listdir(directory) if os.path.isdir(directory) else []:
            if each not in text:
                os.unlink(os.path.join(directory, each))


def parse(place):
    # type: (bytes) -> Json
    try:
        found = json.loads(read(place).decode("utf-8"))  # type: Json
        if found["format"] > FORMAT:
            raise Refusal("%s was written by a later noderender." % shown(place))
        parts = found["deploys"] if found["format"] > 1 else [found]
        if all(isinstance(part["paths"], dict) and isinstance(part["pending"], (list, dict)) for part in parts):
            return found
    except (ValueError, KeyError, TypeError):
        pass
    raise Refusal(
        "The record %s is damaged. Restore it, or move it away; then nothing deployed so far is ever taken away."
        % shown(place)
    )


def migrated(whole):
    # type: (Json) -> Json
    """Format 2 named the units to restart."""
    for part in whole["deploys"] if whole["format"] == 2 else []:
        coming = list(part.get("coming", {}).values())
        part["pending"] = restarts(part["pending"] + [unit for change in coming for unit in change.pop("restart")])
        for change in coming:
            change["state"] = change["state"].rsplit(" ", 2)[0]
        for entry in list(part["paths"].values()) + [change["entry"] for change in coming if change["entry"]]:
            entry.update({"handlers": restarts(entry.pop("restart"))} if "restart" in entry else {})
    return dict(whole, format=FORMAT)


def settle(part, files):
    # type: (Json, Files) -> None
    """Of the changes that were coming, takes note of those that reached the disk."""
    for path, change in part.pop("coming", {}).items():
        if files.on_disk(unpacked(path)).state() == change["state"]:
            part["paths"].pop(path, None)
            part["paths"].update({path: change["entry"]} if change["entry"] else {})


def inherit(part, old, files):
    # type: (Json, Json, Files) -> None
    """Takes over a record of format 1."""
    part["pending"].update(restarts(old["pending"]))
    for path, known in old["paths"].items():
        is_whole = known["kind"] in ("file", "link") and known["when"] == "always"
        if is_whole or known["edits"] or known["secret"]:
            real = files.resolve(path.encode("utf-8"), not is_whole)
            entry = {"handlers": restarts(known["restart"]), "secret": known["secret"], "inherited": known["edits"]}
            if is_whole:
                entry["whole"] = {"state": files.on_disk(real).state(), "before": {"kind": "unknown"}}
            part["paths"][packed(real)] = entry

"""One host's deploy, from the parcel that the controller sent to the result that Ansible shows."""

from __future__ import unicode_literals

import base64
import json
import os
import re
import zlib

from .common import Refusal, is_within, packed, shown, unpacked
from .disk import TEMPORARY, Disk, clear
from .files import ABSENT, Files
from .record import Record, exact_state, settle
from .services import RELOAD, Services
from .steps import Steps
from .undo import Undo

MYPY = False
if MYPY:
    from .common import Json
    from .disk import Labels

# Ansible's own limit on the files that `--diff` shows.
DIFF_BYTES = 104448
MOST_NAMED = 20
# The host's own text carries no marks, but such a password gives itself away.
URL_PASSWORD = re.compile(r"(://[^\s/:@]*:)[^\s/]+@")


def deploy(parcel, labels, is_check, wants_diff):
    # type: (str, Labels, bool, bool) -> Json
    opened = json.loads(zlib.decompress(base64.b64decode(parcel)).decode("utf-8"))
    contents = dict((digest, unpacked(text)) for digest, text in opened["contents"].items())
    run = Deploy(opened["job"], contents, labels, is_check)
    try:
        run.carry_out(wants_diff)
    except Refusal as refusal:
        run.result.update(failed=True, msg=refusal.reason)
    except EnvironmentError as error:
        name = error.filename or b""
        named = shown(name) if isinstance(name, bytes) else name
        run.result.update(failed=True, msg="%s: %s" % (named or "Cannot write", error.strerror))
    return run.result


def listed(paths):
    # type: (list[str]) -> str
    more = " and %d more" % (len(paths) - MOST_NAMED) if len(paths) > MOST_NAMED else ""
    return ", ".join(paths[:MOST_NAMED]) + more


class Deploy(object):
    def __init__(self, job, contents, labels, is_check):
        # type: (Json, dict[str, bytes], Labels, bool) -> None
        self.job, self.contents, self.labels, self.is_check = job, contents, labels, is_check
        self.root = job["root"].encode("utf-8")
        self.files = Files(self.root)
        self.result = {"changed": False, "paths": [], "due": [], "notes": []}  # type: Json

    def carry_out(self, wants_diff):
        # type: (bool) -> None
        self.record = Record(self.job, self.files, self.is_check)
        try:
            self.record.load(self.files)
            self.disk = Disk(self.files, self.record.kept, self.labels)
            self.undo = Undo(self.job, self.record, self.files, Steps(self.job, {}, Files(self.root), True).run())
            self.undo.run()
            undone = set(self.files.staged)
            self.steps = Steps(self.job, self.contents, self.files, False).run()
            if self.steps.needed:
                self.result["needed"] = sorted(self.steps.needed)
                return
            changes = self.changes(undone)
            entries = self.entries()
            self.result["notes"] = self.notes(changes)
            if wants_diff:
                self.result["diff"] = [self.diff(path) for path in changes]
            if self.is_check:
                self.foresee(changes)
            else:
                self.change_files(changes, entries)
                self.restart()
        finally:
            self.record.close()

    def changes(self, undone):
        # type: (set[bytes]) -> list[bytes]
        """What is taken away goes last, so that a failed `validate` does not leave the host with neither file."""
        uses = self.steps.uses
        paths = [path for path in self.files.staged if self.disk.differs(path)]
        for path in paths:
            node = self.files.get(path)
            if is_within(self.record.place, self.files.root + path) and node.kind != "directory":
                raise Refusal("%s holds the deploy's own record, and a task would remove it." % shown(path))
            if path in undone and path in uses and node.kind == "file" and not node.checks:
                node.checks = tuple((command, node.data()) for command in sorted(set(uses[path].validators)))
        is_directory = set(path for path in paths if self.files.get(path).kind == "directory")
        return sorted(paths, key=lambda path: path in undone and path not in uses and path not in is_directory)

    def entries(self):
        # type: () -> dict[bytes, Json | None]
        uses = self.steps.uses
        for key, entry in self.record.paths.items():
            if "inherited" in entry and "whole" not in entry and unpacked(key) not in uses:
                self.undo.still_inherited(unpacked(key), entry["inherited"], None)
        paths = set(unpacked(key) for key in self.record.paths) | set(uses) | set(self.files.staged)
        # A path that only `recurse` reaches is not one that the plan asks for.
        asked = self.undo.survey.uses
        is_asked = set(path for path, use in uses.items() if path in asked or use.is_whole or use.edits)
        return dict((path, self.undo.entry_after(path, uses[path] if path in is_asked else None)) for path in paths)

    def notes(self, changes):
        # type: (list[bytes]) -> list[str]
        def is_exposed(path):
            # type: (bytes) -> bool
            node, is_new = self.files.get(path), self.files.on_disk(path).kind == "absent"
            holds_secret = path in self.steps.uses and self.steps.uses[path].holds_secret
            return is_new and holds_secret and node.kind == "file" and node.mode & 0o004 != 0

        lists = [
            ("did not deploy what only a live host could decide", self.job["undecided"]),
            ("did not remove what tasks that a deploy does not run may fill again", self.job.get("spared", [])),
            ("did not change what the host lacks", sorted(shown(path) for path in self.steps.missing)),
            ("every user can read the secrets in", [shown(path) for path in changes if is_exposed(path)]),
        ]
        return sorted(self.undo.left) + ["%s: %s" % (words, listed(paths)) for words, paths in lists if paths]

    def is_secret(self, path):
        # type: (bytes) -> bool
        return self.record.is_secret(path) or (path in self.steps.uses and self.steps.uses[path].is_secret)

    def due_for(self, path):
        # type: (bytes) -> list[str]
        due = set(self.steps.uses[path].restart if path in self.steps.uses else [])
        entry = self.record.paths.get(packed(path), {})
        if path not in self.undo.survey.uses or "lines" in entry or self.files.get(path).kind == "absent":
            due.update(entry.get("restart", []))
        return sorted(due.union([RELOAD] if b"/systemd/" in path else []))

    def diff(self, path):
        # type: (bytes) -> Json
        old, new = self.files.on_disk(path), self.files.get(path)
        texts = [old.described(), new.described()]
        if texts[0] == texts[1]:
            texts = ["", ""]
        if not new.has_content_of(old) and "file" in (old.kind, new.kind):
            # Nobody has said of the host's own text whether it may be shown, so text that only goes is not.
            data = [node.data() if node.kind == "file" else b"" for node in (old, new)]
            if self.is_secret(path):
                texts[1] += "(the content is not shown, since it may hold a secret)\n"
            elif new.kind != "file" or not (new.lines or new.rendered_as):
                texts[1] += "(what the host had before comes back)\n" if new.kind == "file" and new.data() else ""
            elif any(len(each) > DIFF_BYTES or b"\0" in each for each in data):
                texts[1] += "(the content is not shown, since it is large or not text)\n"
            else:
                texts = [text + URL_PASSWORD.sub(r"\1<redacted>@", shown(each)) for text, each in zip(texts, data)]
        return {"before_header": shown(path), "after_header": shown(path), "before": texts[0], "after": texts[1]}

    def extras(self):
        # type: () -> list[tuple[bytes, Json]]
        merged = []
        for path, use in sorted(self.steps.uses.items(), key=lambda pair: pair[0]):
            if use.extras and self.files.get(path).kind != "absent":
                merged.append((path, dict(pair for extras in use.extras for pair in extras.items())))
        return merged

    def foresee(self, changes):
        # type: (list[bytes]) -> None
        others = ((path, extras) for path, extras in self.extras() if path not in changes)
        changes = changes + [path for path, extras in others if self.labels.set(self.files.root + path, extras)]
        due = set(self.record.part["pending"]).union(unit for path in changes for unit in self.due_for(path))
        self.result.update(changed=bool(changes), paths=[shown(path) for path in changes], due=sorted(due))

    def change_files(self, changes, entries):
        # type: (list[bytes], dict[bytes, Json | None]) -> None
        """The record says what is coming before it comes, so the next deploy can finish one that was cut short."""
        record, part = self.record, self.record.part
        due = dict((path, self.due_for(path)) for path in changes + [path for path, _ in self.extras()])
        ours = set(path for path in changes if self.wrote(path))
        secret = set(path for path in changes if self.is_secret(path))
        coming = {}
        for path in changes:
            state = exact_state(self.files.get(path), self.disk.replaces(path))
            restart = due[path] if self.job["restart"] else []
            coming[packed(path)] = {"state": state, "entry": entries.pop(path), "restart": restart}
        for path, entry in entries.items():
            if self.files.get(path).kind == "absent" and self.files.on_disk(path).kind != "absent":
                # It goes with its directory.
                coming[packed(path)] = {"state": exact_state(ABSENT, False), "entry": None, "restart": []}
                continue
            record.paths.pop(packed(path), None)
            record.paths.update({packed(path): entry} if entry else {})
        if coming:
            part["coming"] = coming
        record.save()
        changed = []
        try:
            for directory in set(os.path.dirname(path) for path in changes):
                if self.files.on_disk(directory).kind == "directory":
                    clear(os.path.join(self.files.root + directory, TEMPORARY))
            for path in changes:
                self.unlock(path)
                self.disk.change(path, path in ours, path in secret)
                changed.append(path)
            for path, extras in self.extras():
                if self.labels.set(self.files.root + path, extras) and path not in changes:
                    changed.append(path)
                    part["pending"] = sorted(set(part["pending"] + (due[path] if self.job["restart"] else [])))
        finally:
            self.result.update(changed=bool(changed), paths=[shown(path) for path in changed])
            self.result["due"] = sorted(set(part["pending"]).union(unit for path in changed for unit in due[path]))
            if self.disk.shelf and os.path.isdir(self.disk.shelf + b"/files"):
                self.result["kept"] = shown(self.disk.shelf)
            settle(part, Files(self.root))
            record.save()

    def wrote(self, path):
        # type: (bytes) -> bool
        whole = self.record.paths.get(packed(path), {}).get("whole")
        return bool(
            whole and whole["before"]["kind"] != "unknown" and whole["state"] == self.files.on_disk(path).state()
        )

    def unlock(self, path):
        # type: (bytes) -> None
        """A playbook writes an immutable file between a task with `attributes: -i` and one with `+i`."""
        if path in self.steps.uses and self.files.on_disk(path).kind != "absent":
            for extras in self.steps.uses[path].extras:
                if extras.get("attributes", "").startswith("-"):
                    self.labels.set(self.files.root + path, {"attributes": extras["attributes"]})

    def restart(self):
        # type: () -> None
        part, services = self.record.part, Services()
        if not self.job["restart"] or not part["pending"]:
            return
        services.carry_out(part["pending"])
        part["pending"] = services.failed
        self.record.save()
        self.result.update(changed=self.result["changed"] or bool(services.done), restarted=services.done)
        if services.absent:
            self.result["notes"].append("did not restart what the host lacks or has masked: " + listed(services.absent))
        if services.faults:
            raise Refusal("\n".join(services.faults))

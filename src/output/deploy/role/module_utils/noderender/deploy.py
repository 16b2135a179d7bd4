"""One trip of a deploy to a host: its tasks, and around them the record of what was brought and what is due."""

from __future__ import unicode_literals

import os

from .common import Refusal, is_within, opened, packed, reason_for, shown, unpacked
from .disk import TEMPORARY, Disk, clear
from .files import Files
from .record import RELOAD, Record, settle
from .steps import Steps
from .tasks import Tasks
from .undo import Undo

MYPY = False
if MYPY:
    from .common import Json
    from .disk import Labels
    from .files import Change

MOST_NAMED = 20


def deploy(parcel, labels, is_check, wants_diff):
    # type: (str, Labels, bool, bool) -> Json
    job, contents = opened(parcel)
    result = {"tasks": [], "paths": [], "diff": [], "due": {}, "notes": []}  # type: Json
    try:
        record = Record(job, Files(job["root"].encode("utf-8")), is_check)
        try:
            Trip(job, contents, record, result).carry_out(labels, is_check, wants_diff)
        finally:
            record.close()
    except (Refusal, EnvironmentError) as error:
        result["failure"] = reason_for(error)
    return result


def listed(paths):
    # type: (list[str]) -> str
    more = " and %d more" % (len(paths) - MOST_NAMED) if len(paths) > MOST_NAMED else ""
    return ", ".join(paths[:MOST_NAMED]) + more


def has_stopped(tasks, outcomes):
    # type: (list[Json], list[Json]) -> bool
    return any("failure" in outcome and not task.get("ignore_errors") for task, outcome in zip(tasks, outcomes))


class Trip(object):
    """The job has all the host's tasks, and `turn` gives the positions of those for this trip."""

    def __init__(self, job, contents, record, result):
        # type: (Json, dict[str, bytes], Record, Json) -> None
        self.job, self.contents, self.record, self.result = job, contents, record, result
        self.root = job["root"].encode("utf-8")
        self.tasks = [job["tasks"][at] for at in job["turn"]]
        self.removals = []  # type: list[Change]

    def carry_out(self, labels, is_check, wants_diff):
        # type: (Labels, bool, bool) -> None
        job, record = self.job, self.record
        record.load(Files(self.root))
        self.pending = record.part["pending"]  # type: Json
        for handler in job["done"]:
            self.pending.pop(handler, None)
        self.result["due"] = dict(self.pending)
        if not (job["turn"] or job["is_last"]):
            return None if is_check else record.save()

        self.foresee(is_check)
        if self.steps.needed:
            self.result["needed"] = sorted(self.steps.needed)
            return
        secret = set(path for path in self.files.staged if self.is_secret(path))
        entries = self.entries()
        real = Steps(job, self.contents, self.picture(is_check))
        tasks = Tasks(real, Disk(real.files.root, labels, record.shelf), is_check, wants_diff, secret)
        if not is_check:
            self.announce(entries)
        try:
            self.run(tasks)
        finally:
            if not is_check:
                record.part["pending"] = self.result["due"] if job["notes_due"] else self.pending
                settle(record.part, Files(self.root))
                record.save()
        self.result["notes"] = self.notes()
        if record.shelf.dated and os.path.isdir(record.shelf.dated + b"/files"):
            self.result["kept"] = shown(record.shelf.dated)

    def picture(self, is_check):
        # type: (bool) -> Files
        """The host as this trip finds it. In a check, the earlier trips have changed nothing on disk."""
        files = Files(self.root)
        if is_check and self.job["turn"]:
            Tasks(Steps(self.job, self.contents, files)).run(self.job["tasks"][: self.job["turn"][0]])
        return files

    def foresee(self, is_check):
        # type: (bool) -> None
        """Does the trip to a picture, so that the record can say what is coming before it comes."""
        job = self.job
        self.survey, self.own = (Steps(job, {}, Files(self.root), True) for _ in range(2))
        Tasks(self.survey).run(job["tasks"])
        Tasks(self.own).run(self.tasks)
        self.files = self.picture(is_check)
        self.undo = Undo(job, self.record, self.files, self.survey)
        self.concerned = set(
            unpacked(key) for key, entry in self.record.paths.items() if self.concerns(unpacked(key), entry)
        )
        self.undo.run(self.concerned)
        self.removals = self.files.take_changes()
        self.steps = Steps(job, self.contents, self.files)
        self.steps.tracks_lines = True
        self.foreseen = Tasks(self.steps).run(self.tasks)
        for path, node in self.files.staged.items():
            if is_within(self.record.place, self.files.root + path) and node.kind != "directory":
                raise Refusal("%s holds the deploy's own record, and a task would remove it." % shown(path))
        self.exposed = [shown(path) for path in self.files.staged if self.is_exposed(path)]

    def concerns(self, path, entry):
        # type: (bytes, Json) -> bool
        """What the render lacks goes in the first trip that it could hinder or whose handlers read it."""
        if path in self.survey.uses:
            return path in self.own.uses
        shares_handler = any(it in task.get("notify", []) for task in self.tasks for it in entry.get("handlers", []))
        return bool(self.job["is_last"]) or shares_handler or self.is_in_the_way(path)

    def is_in_the_way(self, path):
        # type: (bytes) -> bool
        paths = (step["path"].encode("utf-8") for task in self.tasks for item in task["items"] for step in item)
        return path in self.own.uses or any(is_within(it, path) or is_within(path, it) for it in paths)

    def run(self, tasks):
        # type: (Tasks) -> None
        """What is taken away goes last if it can, so that a failed `validate` leaves the host with the old file."""
        result = self.result
        self.take_away([it for it in self.removals if self.is_in_the_way(it.path)], tasks)
        result["tasks"] = tasks.run(self.tasks)
        for outcome in result["tasks"]:
            result["paths"] += outcome.pop("paths")
            result["diff"] += outcome.pop("diff")
        result["due"].update(self.notified(result["tasks"]))
        if not has_stopped(self.tasks, result["tasks"]):
            self.take_away([it for it in self.removals if not self.is_in_the_way(it.path)], tasks)

    def take_away(self, removals, tasks):
        # type: (list[Change], Tasks) -> None
        for change in removals:
            node = change.new.copy()
            if node.kind == "file" and change.path in self.survey.uses:
                node.checks = sorted(set(self.survey.uses[change.path].validators))
            tasks.files.put(change.path, node)
            tasks.commit(self.result)
            self.result["due"].update(self.owed[change.path])

    def notified(self, outcomes):
        # type: (list[Json]) -> Json
        changed = (task for task, it in zip(self.tasks, outcomes) if it["changed"] and "failure" not in it)
        return dict((name, self.job["handlers"][name]) for task in changed for name in task.get("notify", []))

    def entries(self):
        # type: () -> dict[bytes, Json | None]
        uses, asked = self.steps.uses, self.survey.uses
        self.owed = dict((change.path, self.owed_for(change.path)) for change in self.removals)
        for path in self.concerned - set(uses):
            entry = self.record.paths[packed(path)]
            if "inherited" in entry and "whole" not in entry and path not in asked:
                self.undo.still_inherited(path, entry["inherited"], None)
        # A path that only `recurse` reaches is not one that the plan asks for.
        wanted = dict((path, use) for path, use in uses.items() if use.is_whole or use.edits)
        wanted.update((path, use) for path, use in asked.items() if use.is_whole or use.edits or path not in wanted)
        paths = (self.concerned - set(asked)) | set(uses) | set(self.files.staged)
        return dict((path, self.undo.entry_after(path, wanted.get(path))) for path in paths)

    def owed_for(self, path):
        # type: (bytes) -> Json
        """The handlers that taking the path away sets off, whether or not the playbook still has them."""
        owed = dict(self.record.paths.get(packed(path), {}).get("handlers", {}))
        owed.update(RELOAD if b"/systemd/" in path else {})
        return dict((name, dict(handler, is_owed=True)) for name, handler in owed.items())

    def announce(self, entries):
        # type: (dict[bytes, Json | None]) -> None
        """The record says what is coming before it comes, so the next deploy can finish one that was cut short."""
        record, files, coming = self.record, self.files, {}
        for path, entry in entries.items():
            old, new = files.on_disk(path), files.get(path)
            if old.kind != "absent" and self.wrote(path):
                record.shelf.passed.add(path)
            if not new.has_content_of(old):
                coming[packed(path)] = {"state": new.state(), "entry": entry}
                if files.on_disk(os.path.dirname(path)).kind == "directory":
                    clear(os.path.join(files.root + os.path.dirname(path), TEMPORARY))
            else:
                record.paths.pop(packed(path), None)
                record.paths.update({packed(path): entry} if entry else {})
        if coming:
            record.part["coming"] = coming
        if self.job["notes_due"]:
            record.part["pending"] = dict(self.pending)
            for due in [self.notified(self.foreseen)] + list(self.owed.values()):
                record.part["pending"].update(due)
        record.save()

    def wrote(self, path):
        # type: (bytes) -> bool
        whole = self.record.paths.get(packed(path), {}).get("whole")
        return bool(
            whole and whole["before"]["kind"] != "unknown" and whole["state"] == self.files.on_disk(path).state()
        )

    def is_secret(self, path):
        # type: (bytes) -> bool
        uses = (steps.uses[path] for steps in (self.survey, self.steps) if path in steps.uses)
        return self.record.is_secret(path) or any(use.is_secret for use in uses)

    def is_exposed(self, path):
        # type: (bytes) -> bool
        node, is_new = self.files.get(path), self.files.on_disk(path).kind == "absent"
        holds_secret = path in self.steps.uses and self.steps.uses[path].holds_secret
        return is_new and holds_secret and node.kind == "file" and node.mode & 0o004 != 0

    def notes(self):
        # type: () -> list[str]
        lists = [
            ("did not change what the host lacks", sorted(shown(path) for path in self.steps.missing)),
            ("every user can read the secrets in", self.exposed),
            ("kept no copy, for lack of room, of", self.record.shelf.not_kept),
        ]
        return sorted(self.undo.left) + ["%s: %s" % (words, listed(paths)) for words, paths in lists if paths]

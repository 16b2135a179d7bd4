"""Does file tasks one after another, as Ansible would. It keeps no record, and removes only what a task removes.

A task has `items`, one for each turn of its loop, and an item is a list of the steps in `steps.py`.
"""

from __future__ import unicode_literals

import errno
import re

from . import users
from .common import Refusal, opened, reason_for, shown
from .disk import Disk
from .files import Files
from .steps import Steps

MYPY = False
if MYPY:
    from collections.abc import Container

    from .common import Json
    from .disk import Labels
    from .files import Change

# Ansible's own limit on the files that `--diff` shows.
DIFF_BYTES = 104448
NO_BECOME = ". The task has no `become`. If you run it with --become, render with -e ansible_become=true."
# The host's own text carries no marks, but such a password gives itself away.
URL_PASSWORD = re.compile(r"(://[^\s/:@]*:)[^\s/]+@")


def apply(parcel, labels, is_check, wants_diff):
    # type: (str, Labels, bool, bool) -> Json
    """Gives an outcome for each task that began, or else the digests of the contents that are still `needed`."""
    job, contents = opened(parcel)
    root = job.get("root", "").encode("utf-8")
    trial = Steps(job, contents, Files(root))
    Tasks(trial).run(job["tasks"])
    if trial.needed:
        return {"needed": sorted(trial.needed)}
    steps = Steps(job, contents, Files(root))
    secret = set(path for path, use in trial.uses.items() if use.is_secret)
    tasks = Tasks(steps, Disk(steps.files.root, labels), is_check, wants_diff, secret)
    return {"tasks": tasks.run(job["tasks"])}


class Tasks(object):
    """Without a `disk`, or in a check, only the picture changes."""

    def __init__(self, steps, disk=None, is_check=False, wants_diff=False, secret=()):
        # type: (Steps, Disk | None, bool, bool, Container[bytes]) -> None
        self.steps, self.files, self.disk = steps, steps.files, disk
        self.is_check, self.wants_diff, self.secret = is_check, wants_diff, secret

    def run(self, tasks):
        # type: (list[Json]) -> list[Json]
        """An outcome has `changed`, `paths`, `diff`, and `failure` if the task failed."""
        outcomes = []
        for task in tasks:
            outcome = {"changed": False, "paths": [], "diff": []}  # type: Json
            outcomes.append(outcome)
            # As in Ansible, a loop goes on after an item that fails.
            for item in task["items"]:
                try:
                    self.run_item(task, item, outcome)
                except (Refusal, EnvironmentError) as error:
                    is_denied = getattr(error, "errno", None) in (errno.EACCES, errno.EPERM)
                    hint = NO_BECOME if is_denied and task.get("as_login") else ""
                    outcome.setdefault("failure", reason_for(error) + hint)
            outcome["changed"] = task.get("changed", outcome["changed"])
            if "failure" in outcome and not task.get("ignore_errors") and not self.steps.is_survey:
                break
        return outcomes

    def run_item(self, task, item, outcome):
        # type: (Json, list[Json], Json) -> None
        user = users.of_task(task, self.steps.job)
        # A scratch root lacks the owners that the real directories have.
        with users.acting_as(None if self.files.root else user):
            try:
                self.steps.run(task, user, item)
            finally:
                # Ansible does not count the directory that an edit makes on its way.
                self.commit(outcome, not self.steps.is_edit)

    def commit(self, outcome, counts_directories=True):
        # type: (Json, bool) -> None
        """Writes what the picture has gained since the last call."""
        changes, is_real = self.files.take_changes(), not self.is_check
        try:
            for change in changes:
                diff = [diff_of(change, change.path in self.secret)] if self.wants_diff else []
                if self.disk and is_real:
                    self.disk.change(change, change.path in self.secret)
                outcome["paths"].append(shown(change.path))
                outcome["diff"] += diff
                if counts_directories or change.new.kind != "directory":
                    outcome["changed"] = True
            for path, extras in self.steps.extras:
                # A check has no new file to ask.
                is_there = is_real or self.files.on_disk(path).kind != "absent"
                if self.disk and is_there and self.disk.set_extras(path, extras, self.is_check):
                    outcome["paths"].append(shown(path))
                    outcome["changed"] = True
        finally:
            self.steps.extras = []
            if self.disk and is_real:
                self.files.look_afresh()


def diff_of(change, is_secret):
    # type: (Change, bool) -> Json
    old, new = change.old, change.new
    texts = [old.described(), new.described()]
    if texts[0] == texts[1]:
        texts = ["", ""]
    if change.replaces and "file" in (old.kind, new.kind):
        # Nobody has said of the host's own text whether it may be shown, so text that only goes is not.
        if is_secret:
            texts[1] += "(the content is not shown, since it may hold a secret)\n"
        elif new.kind != "file" or not (new.lines or new.is_written):
            texts[1] += "(what the host had before comes back)\n" if new.kind == "file" and new.data() else ""
        else:
            data = [node.data() if node.kind == "file" else b"" for node in (old, new)]
            if any(len(each) > DIFF_BYTES or b"\0" in each for each in data):
                texts[1] += "(the content is not shown, since it is large or not text)\n"
            else:
                texts = [text + URL_PASSWORD.sub(r"\1<redacted>@", shown(each)) for text, each in zip(texts, data)]
    name = shown(change.path)
    return {"before_header": name, "after_header": name, "before": texts[0], "after": texts[1]}

"""Takes away what this project once brought and no longer asks for, and notes what it brings now."""

from __future__ import unicode_literals

import os
import re

from . import edits
from .common import is_within, packed, shown, unpacked
from .files import ABSENT
from .lines import Lines, bare

MYPY = False
if MYPY:
    from .common import Json
    from .files import Files, Node
    from .record import Record
    from .steps import Steps, Use

BY_HAND = "it was changed on the host after the last deploy"
FORMER = "noderender 0.1.0 deployed it, and did not note what the host had before"


class Undo(object):
    def __init__(self, job, record, files, survey):
        # type: (Json, Record, Files, Steps) -> None
        self.job, self.record, self.files, self.survey = job, record, files, survey
        self.left = []  # type: list[str]
        self.held = set()  # type: set[bytes]  # a later deploy may still take these away
        skipped = [path.encode("utf-8") for path in job.get("skipped", [])]
        self.skipped = [files.resolve(path, follow) for path in skipped for follow in (False, True)]

    def run(self, paths):
        # type: (set[bytes]) -> None
        # What lies in a directory goes before the directory does, and a link returns once its target is as it was.
        entries = sorted(((packed(path), self.record.paths[packed(path)]) for path in paths), reverse=True)
        for key, entry in sorted(entries, key=lambda pair: pair[1].get("unedited", {}).get("kind") == "link"):
            path = unpacked(key)
            node, use = self.files.get(path), self.survey.uses.get(path)
            if node.kind == "absent" or self.survey.files.get(path).kind == "absent" or (use and use.is_whole):
                continue
            if node.kind == "directory":
                self.clear_the_way(path, entry)
            elif use or "whole" not in entry or not self.take_whole(path, node, entry):
                self.take_lines(path, node, entry, use)

    def leave(self, path, what, reason):
        # type: (bytes, str, str) -> None
        self.left.append("left %s%s, which the render no longer has: %s" % (what, shown(path), reason))

    def is_held(self, path, what, entry):
        # type: (bytes, str, Json) -> bool
        reason = self.job.get("unsure")
        if any(is_within(path, each) for each in self.skipped):
            reason = "its task was skipped because of a fact"
        if entry.get("by_handler"):
            reason = "a handler wrote it, and a handler runs only after a change"
        if not self.job.get("name") and entry.get("origin", self.job["origin"]) != self.job["origin"]:
            reason = "it was deployed from %s, which may be another project; give each a `name`" % entry["origin"]
        if reason:
            self.held.add(path)
            self.leave(path, what, reason)
        return bool(reason)

    def clear_the_way(self, path, entry):
        # type: (bytes, Json) -> None
        """A directory stays, unless we made it, it is empty, and a file or link is now to take its place."""
        steps = (step for task in self.job["tasks"] for item in task["items"] for step in item)
        wanted = (step["path"].encode("utf-8") for step in steps if step["do"] in ("write", "link", "hard-link"))
        if entry.get("made") and not self.job.get("unsure") and path in wanted and not self.files.children(path):
            self.files.put(path, ABSENT)

    def take_whole(self, path, node, entry):
        # type: (bytes, Node, Json) -> bool
        """False if only our lines can be taken out, since the file has changed around them."""
        whole, others = entry["whole"], self.record.others_with(path)
        if node.state() != whole["state"] and entry.get("lines"):
            return False
        if self.is_held(path, "", entry):
            return True
        before = self.record.recall(whole["before"])
        if others:
            self.leave(path, "", "%s deploys it too" % others[0][0])
            # The last one to want the file is the one to take it away.
            heir = others[0][1]  # type: Json
            if "edits" not in heir and ("whole" in heir or node.state() == whole["state"]):
                heir.setdefault("whole", whole)
                theirs = heir["whole"]
                if "sha256:%s" % theirs["before"].get("original") in whole["state"]:
                    theirs["before"] = whole["before"]
        elif node.state() != whole["state"]:
            self.leave(path, "", BY_HAND)
        elif before is None:
            self.leave(path, "", FORMER if "inherited" in entry else "what the host had before is no longer at hand")
        else:
            self.files.put(path, before)
        return True

    def take_lines(self, path, node, entry, use):
        # type: (bytes, Node, Json, Use | None) -> None
        if node.kind != "file" or "unedited" not in entry:
            return
        current = use.edits if use else []
        lines = Lines.recall(entry.get("lines"), node.data())
        stale = lines.bringers() - set(name for name, _ in current)
        shared = set(name for _, theirs in self.record.others_with(path) for name in theirs.get("edits", [])) & stale
        if stale:
            try:
                fewer, some_stay = lines.disowned(lines.places_of(shared)).withdrawn(
                    stale, current, "inherited" not in entry
                )
            except (re.error, ValueError, LookupError):
                # A current edit cannot be made, and its step is about to say so.
                return
            if not ((shared or some_stay or fewer.data() != lines.data()) and self.is_held(path, "lines of ", entry)):
                lines = fewer
                if shared:
                    self.leave(path, "lines of ", "%s deploys them too" % self.record.others_with(path)[0][0])
                if some_stay:
                    self.leave(path, "lines of ", FORMER if "inherited" in entry else BY_HAND)
        self.files.put(path, self.without_lines(path, lines, entry, use))

    def without_lines(self, path, lines, entry, use):
        # type: (bytes, Lines, Json, Use | None) -> Node
        """Once no edit is left, the path may return to just what it was."""
        new = self.files.on_disk(path).holding(lines.data())
        new.lines = lines
        unedited = None if use or lines.bringers() else self.record.recall(entry["unedited"])
        if unedited is None or self.job.get("unsure") and new.has_content_of(self.files.on_disk(path)):
            return new
        if unedited.kind == "absent":
            return new if new.content.strip() else ABSENT
        if unedited.kind == "link":
            target = self.files.get(self.files.resolve(os.path.join(os.path.dirname(path), unedited.content), True))
            return unedited if have_same_lines(target, new) else new
        # An edit also ends the last line, and `ini_file` changes every ending.
        new.content = unedited.data() if have_same_lines(unedited, new) else new.content
        return new

    def entry_after(self, path, use):
        # type: (bytes, Use | None) -> Json | None
        """The path's entry, once the picture is on disk."""
        old = self.record.paths.get(packed(path), {})  # type: Json
        found, node = self.files.on_disk(path), self.files.get(path)
        if node.kind == "directory":
            return {"made": True} if old.get("made") or found.kind != "directory" else None
        if node.kind == "absent" or use is None:
            return old if path in self.held and node.kind != "absent" else None
        if not (old or use.is_whole or use.edits or use.is_secret):
            return None
        is_held = path in self.held
        entry = {
            "origin": old.get("origin") if is_held else self.job["origin"],
            "handlers": dict(old.get("handlers", {}) if is_held else {}),
            "secret": use.is_secret or (old.get("secret", False) and not use.is_whole),
        }  # type: Json
        entry["handlers"].update((name, self.job["handlers"][name]) for name in use.handlers)
        if is_held and old.get("by_handler"):
            entry["by_handler"] = True
        if "inherited" in old:
            entry["inherited"] = self.still_inherited(path, old["inherited"], use)
        if "whole" in old and not use.is_seeded:
            is_ours = use.is_whole or found.state() == old["whole"]["state"]
            entry["whole"] = dict(old["whole"], state=node.state()) if is_ours else old["whole"]
        elif use.is_whole and (not node.has_content_of(found) or "unedited" in old):
            before = {"kind": "unknown"} if "inherited" in old else self.record.remember(self.hosts_own(path, old))
            entry["whole"] = {"state": node.state(), "before": before}
        if use.edits and not use.is_whole:
            entry["edits"] = sorted(set(name for name, _ in use.edits))
        if node.lines and not use.is_whole and ("unedited" in old or not node.has_content_of(found)):
            entry["unedited"] = old.get("unedited") or self.record.remember(found)
            entry["lines"] = node.lines.settled(set(entry.get("edits", []))).memory()
        return entry

    def hosts_own(self, path, entry):
        # type: (bytes, Json) -> Node
        """What is on disk, without what we brought. A directory that was not empty was removed by a task."""
        node = self.files.on_disk(path)
        if node.kind == "directory" and (entry.get("made") or self.files.children_on_disk(path)):
            return ABSENT
        if node.kind != "file" or "unedited" not in entry:
            return node
        lines = Lines.recall(entry.get("lines"), node.data())
        lines = lines.settled(lines.bringers())
        return self.without_lines(path, lines.reverted(lines.places_of(lines.bringers())), entry, None)

    def still_inherited(self, path, inherited, use):
        # type: (bytes, list[Json], Use | None) -> list[Json]
        """Names a file that still shows an edit of 0.1.0's which is no longer asked for."""
        current = [edit for _, edit in use.edits] if use else []
        gone = [edit for edit in inherited if edit not in current and edit.get("state") == "present"]
        node = self.files.get(path)
        if node.kind == "file" and not (use and use.is_whole) and any(shows(edit, node.data()) for edit in gone):
            self.leave(path, "lines of ", FORMER)
        return [edit for edit in inherited if edit in current]


def shows(edit, data):
    # type: (Json, bytes) -> bool
    try:
        return edits.apply(edit, data) == data
    except (re.error, ValueError, LookupError):
        return False


def have_same_lines(first, second):
    # type: (Node, Node) -> bool
    texts = [[bare(line) for line in edits.split_lines(node.data().rstrip(b"\r\n"))] for node in (first, second)]
    return first.kind in ("file", "absent") and texts[0] == texts[1]

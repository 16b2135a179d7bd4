"""Does the steps of a task to the picture of the host, each as the task's module would."""

from __future__ import unicode_literals

import collections
import os
import re

from . import attributes, edits
from .common import Refusal, digest_of, shown
from .files import ABSENT
from .lines import Lines

MYPY = False
if MYPY:
    from .common import Json
    from .files import Files, Node
    from .users import User

# Only Ansible's own code sets these, once the file is on disk.
EXTRAS = ("seuser", "serole", "setype", "selevel", "attributes")


class Use(object):
    """What the tasks do with one real path."""

    def __init__(self):
        # type: () -> None
        self.is_whole = False  # they give the whole file or link
        self.is_seeded = False  # they only write the file if it is missing
        self.edits = []  # type: list[tuple[str, Json]]
        self.validators = []  # type: list[str]
        self.handlers = set()  # type: set[str]
        self.holds_secret = False
        self.is_secret = False  # or else a task asks not to show it


class Steps(object):
    """A survey only learns which paths the tasks use, and edits nothing."""

    def __init__(self, job, contents, files, is_survey=False):
        # type: (Json, dict[str, bytes], Files, bool) -> None
        self.job, self.contents, self.files, self.is_survey = job, contents, files, is_survey
        self.uses = collections.defaultdict(Use)  # type: dict[bytes, Use]
        self.needed = set()  # type: set[str]  # the digests of files that were not sent, and that the host lacks
        self.missing = set()  # type: set[bytes]  # what a `lenient` task passed over
        self.extras = []  # type: list[tuple[bytes, Json]]  # what is left for the disk to set
        self.tracks_lines = False  # the record is to know which edit brought which line
        self.found_no_part = False  # the last edit was a `replace` whose `after` or `before` found nothing

    def run(self, task, user, steps):
        # type: (Json, User | None, list[Json]) -> None
        self.task, self.user, self.found_no_part = task, user, False
        self.is_edit = any(step["do"] == "edit" for step in steps)
        for step in steps:
            self.step = step
            self.files.crossed_users_link = False
            path = step["path"].encode("utf-8")
            try:
                getattr(self, step["do"].replace("-", "_"))(path)
            except Refusal:
                if not self.is_survey:
                    raise
                # A task that fails still names its path.
                self.uses[self.files.resolve(path, False)].is_whole |= step["do"] in ("write", "link", "hard-link")

    def use(self, path):
        # type: (bytes) -> Use
        if self.files.crossed_users_link and self.user and self.user.uid != os.geteuid():
            self.require_access(path)
        use = self.uses[path]
        use.handlers.update(self.task.get("notify", []))
        use.holds_secret = use.holds_secret or self.step.get("secret", False)
        use.is_secret = use.is_secret or any(self.step.get(it) for it in ("secret", "secret_check", "no_diff"))
        return use

    def require_access(self, path):
        # type: (bytes) -> None
        """Beneath a scratch root, root does the task's work. A user's link must not lead it to others' files."""
        nearest = path
        while self.files.on_disk(nearest).kind == "absent" and nearest != b"/":
            nearest = os.path.dirname(nearest)
        if self.creator()[0] != self.files.on_disk(nearest).uid:
            raise self.refuse(path, "is reached through a user's link, and does not belong to the task's user")

    def refuse(self, path, fault):
        # type: (bytes, str) -> Refusal
        return Refusal("%s %s." % (shown(path), fault))

    def lacks(self, path):
        # type: (bytes) -> None
        if not self.task.get("lenient"):
            raise self.refuse(path, "does not exist on this host")
        self.missing.add(path)

    def creator(self):
        # type: () -> tuple[int, int]
        return (self.user.uid, self.user.gid) if self.user else (os.geteuid(), os.getegid())

    def fresh(self, kind, path):
        # type: (str, bytes) -> Node
        parent = os.path.dirname(path)
        if self.files.get(parent).kind == "absent":
            is_lenient = self.task.get("lenient") or self.job.get("is_amid_check") or self.is_survey
            if not (kind == "directory" or self.files.root or is_lenient):
                raise Refusal("The directory %s does not exist on this host." % shown(parent))
            self.files.put(parent, self.fresh("directory", parent))
        node = self.files.fresh(kind, path, self.creator())
        if kind == "file" and self.job.get("private") and self.step.get("secret"):
            node.mode &= 0o700
        return node

    def stated(self, path, node):
        # type: (bytes, Node) -> Node
        wanted = self.step.get("set", {})
        try:
            new = attributes.given(node, wanted)
        except Refusal:
            # An earlier task of the play would have made the user or the group, were it not a check.
            if not self.job.get("is_amid_check"):
                raise
            new = node.copy()
            new.uid = new.gid = -1
        self.use(path)
        extras = dict((name, wanted[name]) for name in EXTRAS if name in wanted)
        self.extras += [(path, extras)] if extras else []
        return new

    def rewritten(self, node, data):
        # type: (Node, bytes) -> Node
        """`node` with other bytes, which must pass the task's `validate`."""
        new = node.holding(data)
        new.checks = [self.step["validate"]] if "validate" in self.step else []
        new.backup, new.unsafe_writes = self.step.get("backup", False), self.step.get("unsafe_writes", False)
        uid, gid = self.creator()
        if uid not in (0, new.uid) and data != node.data():
            # Only root can give the new file to the owner of the old one.
            new.uid, new.gid = uid, gid
        return new

    def rendered(self, path):
        # type: (bytes) -> bytes
        digest = self.step["digest"]
        if digest not in self.contents and not self.is_survey:
            held = self.files.on_disk(path)
            if held.kind == "file" and digest_of(held.data()) == digest:
                self.contents[digest] = held.data()
            else:
                self.needed.add(digest)
        return self.contents.get(digest, b"")

    def write(self, given):
        # type: (bytes) -> None
        files, follow, force = self.files, self.step.get("follow", False), self.step.get("force", False)
        if files.get(files.resolve(given, True)).kind == "directory":
            if "name" not in self.step:
                raise self.refuse(given, "is a directory on this host; to copy into it, end `dest` with a slash")
            given = os.path.join(given, self.step["name"].encode("utf-8"))
        path, target = files.resolve(given, False), files.resolve(given, True)
        if follow and files.get(target).kind != "absent":
            path = target
        old = files.get(path)
        if not force and old.kind != "absent" and not (follow and old.kind == "link"):
            self.use(path).is_seeded = not self.use(path).is_whole
            return
        if old.kind in ("directory", "special"):
            raise self.refuse(path, "is not a regular file on this host")
        if "like" in self.step:
            old = files.get(files.resolve(self.step["like"].encode("utf-8"), True))
        node = self.rewritten(old if old.kind == "file" else self.fresh("file", path), self.rendered(path))
        node.lines, node.is_written = None, True
        files.put(path, self.stated(path, node))
        use = self.use(path)
        use.is_seeded, use.is_whole, use.edits = not force, force, []

    def edit(self, given):
        # type: (bytes) -> None
        files, edit = self.files, self.step.get("passing_edit") or self.job["edits"][self.step["edit"]]
        real = files.resolve(given, True)
        old = files.get(real)
        if edit["module"] == "touch":
            return self.touch(given)
        if old.kind == "absent" and not edit.get("create"):
            is_content = edit["module"] == "lineinfile" and edit["state"] == "absent"
            return None if is_content else self.lacks(given)
        if old.kind not in ("absent", "file"):
            raise self.refuse(real, "is not a regular file on this host, and a task would edit it")
        if old.kind == "absent" and edit["module"] == "lineinfile" and edit["state"] == "absent":
            return None
        name = "%s %s" % (edit["module"], self.step.get("edit", "in passing"))
        if old.kind == "absent" and files.get(os.path.dirname(real)).kind == "absent":
            # Even an edit that then leaves the file unmade makes its directory.
            files.put(os.path.dirname(real), self.fresh("directory", os.path.dirname(real)))
        data = old.data() if self.is_survey else self.edited(real, old.data(), edit)
        # `ini_file` reads through a link, and puts a file in the link's place if it changes anything.
        replaces_link = edit["module"] == "ini_file" and not self.step.get("follow") and data != old.data()
        path = files.resolve(given, False) if replaces_link else real
        use = self.use(path)
        use.edits.append((name, edit))
        use.validators += [self.step["validate"]] if "validate" in self.step else []
        is_made_anyway = edit["module"] == "blockinfile" and edit["state"] == "present"
        if data != old.data() or (old.kind == "absent" and (is_made_anyway or self.is_survey)):
            node = self.rewritten(old if old.kind == "file" else self.fresh("file", path), data)
            node.is_written = True
            if self.tracks_lines:
                node.lines = (old.lines or Lines.recall(None, old.data())).edited(name, edit)
            files.put(path, node)

    def edited(self, path, data, edit):
        # type: (bytes, bytes, Json) -> bytes
        try:
            if edit["module"] == "replace":
                self.found_no_part = edits.part_to_replace(edit, edits.decoded(edit, data)[0]) is None
            return edits.apply(edit, data)
        except (re.error, ValueError, LookupError) as error:
            detail = type(error).__name__ if self.step.get("secret") or isinstance(error, UnicodeError) else error
            raise self.refuse(path, "cannot be edited by %s on this host: %s" % (edit["module"], detail))

    def touch(self, given):
        # type: (bytes) -> None
        path = self.files.resolve(given, True)
        self.use(path)
        if self.files.get(path).kind == "absent":
            if path != self.files.resolve(given, False):
                raise self.refuse(given, "is a link that leads nowhere on this host")
            node = self.fresh("file", path)
            node.is_made_in_place = node.has_default_mode = True
            self.files.put(path, node)

    def times(self, given):
        # type: (bytes) -> None
        self.extras.append((self.files.resolve(given, True), {"now": self.step["now"]}))

    def require(self, given):
        # type: (bytes) -> None
        path = self.files.resolve(given, self.step.get("follow", False))
        kind = self.files.get(path).kind
        if kind == "absent":
            return self.lacks(given)
        if self.step.get("as_file") and kind in ("directory", "link"):
            raise self.refuse(path, "is a %s on this host, and the task wants a file" % kind)
        self.use(path)

    def attributes(self, given):
        # type: (bytes) -> None
        path = self.files.resolve(given, self.step.get("follow", False))
        # An edit that leaves no file gives no owner to a link that leads nowhere.
        is_there = self.files.get(self.files.resolve(given, True) if self.is_edit else path).kind != "absent"
        if is_there and not (self.step.get("of_replace") and self.found_no_part):
            self.files.put(path, self.stated(path, self.files.get(path)))

    def directory(self, given):
        # type: (bytes) -> None
        """It gives the stated attributes to each directory that it makes, and to no other."""
        path = self.files.resolve(given, self.step.get("follow", False))
        kind = self.files.get(path).kind
        if kind not in ("absent", "directory"):
            raise self.refuse(path, "is a %s on this host, and the task would make a directory there" % kind)
        self.use(path)
        absent = []
        while self.files.get(path).kind == "absent":
            absent.append(path)
            path = os.path.dirname(path)
        for path in reversed(absent):
            self.files.put(path, self.stated(path, self.fresh("directory", path)))

    def recurse(self, given):
        # type: (bytes) -> None
        pending = [self.files.resolve(given, True)]
        seen = set()  # type: set[bytes]
        while pending and not self.is_survey:
            for path in self.files.children(pending.pop()):
                for each in set([path, self.files.resolve(path, self.step.get("follow", False))]) - seen:
                    seen.add(each)
                    node = self.files.get(each)
                    if node.kind != "absent":
                        new = self.stated(each, node)
                        if not new.has_attributes_of(node):
                            self.files.put(each, new)
                    pending += [each] if node.kind == "directory" else []

    def link(self, given):
        # type: (bytes) -> None
        files, target = self.files, self.step["target"].encode("utf-8")
        path = files.resolve(given, False)
        old = files.get(path)
        if old.kind not in ("absent", "link") and not self.step.get("force"):
            raise self.refuse(path, "is a %s on this host; refusing to convert it to a link without `force`" % old.kind)
        if old.kind == "directory" and files.children(path):
            raise self.refuse(path, "is a directory that is not empty; refusing to convert it to a link")
        source = os.path.join(os.path.dirname(path), target)
        if self.step.get("needs_target") and files.get(files.resolve(source, True)).kind == "absent":
            raise self.refuse(path, "would be a link to %s, which this host lacks" % shown(target))
        if old.kind != "link" or old.content != target:
            files.put(path, self.fresh("link", path).holding(target))
        self.use(path).is_whole = True
        # A task still names it, so it is not to be taken away.
        self.uses.setdefault(files.resolve(source, False), Use())

    def hard_link(self, given):
        # type: (bytes) -> None
        files = self.files
        path, source = files.resolve(given, False), files.resolve(self.step["like"].encode("utf-8"), False)
        if files.get(source).kind != "file":
            raise self.refuse(source, "is not a file on this host, and a task would make a hard link to it")
        if not files.are_one_file(path, source):
            if files.get(path).kind == "directory" or (files.get(path).kind != "absent" and not self.step.get("force")):
                raise self.refuse(path, "exists on this host; refusing to convert it to a hard link")
            # For its directory.
            self.fresh("file", path)
            node = files.get(source).holding(files.get(source).data())
            node.same_as, node.checks, node.backup = source, [], False
            files.put(path, node)
        self.use(path).is_whole = True

    def remove(self, given):
        # type: (bytes) -> None
        path = self.files.resolve(given, False)
        self.use(path)
        if self.files.get(path).kind != "absent":
            self.files.put(path, ABSENT)

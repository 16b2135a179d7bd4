"""Does a plan's steps to the picture of the host, each as the task that it came from would."""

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

# Only Ansible's own code sets these, once the file is on disk.
EXTRAS = ("seuser", "serole", "setype", "selevel", "attributes")


class Use(object):
    """What the plan does with one real path."""

    def __init__(self):
        # type: () -> None
        self.is_whole = False  # it gives the whole file or link
        self.is_seeded = False  # it only writes the file if that is missing
        self.edits = []  # type: list[tuple[str, Json]]
        self.validators = []  # type: list[str]
        self.restart = set()  # type: set[str]
        self.holds_secret = False
        self.is_secret = False  # or else a task asks not to show it
        self.by_handler = False
        self.extras = []  # type: list[Json]


class Steps(object):
    """A survey only learns which paths the plan uses. It edits nothing, and passes over the steps that fail."""

    def __init__(self, job, contents, files, is_survey):
        # type: (Json, dict[str, bytes], Files, bool) -> None
        self.job, self.contents, self.files, self.is_survey = job, contents, files, is_survey
        self.uses = collections.defaultdict(Use)  # type: dict[bytes, Use]
        self.needed = set()  # type: set[str]  # the digests of files that were not sent, and that the host lacks
        self.missing = set()  # type: set[bytes]
        self.step = {}  # type: Json
        self.landed = {}  # type: dict[str, bytes]  # where each rendered file was written
        self.found_no_part = False  # the last edit was a `replace` whose `after` or `before` found nothing

    def run(self):
        # type: () -> Steps
        for step in self.job["steps"]:
            self.step = step
            self.files.crossed_users_link = False
            self.found_no_part = self.found_no_part and self.step["do"] == "attributes"
            try:
                getattr(self, self.step["do"].replace("-", "_"))(self.step["path"].encode("utf-8"))
            except Refusal:
                if not self.is_survey:
                    raise
        return self

    def use(self, path):
        # type: (bytes) -> Use
        if self.files.crossed_users_link:
            self.require_access(path)
        use = self.uses[path]
        use.restart.update(self.step["restart"])
        use.holds_secret = use.holds_secret or self.step.get("secret", False)
        use.is_secret = use.is_secret or any(self.step.get(it) for it in ("secret", "secret_check", "no_diff"))
        use.by_handler = use.by_handler or self.step.get("handler", False)
        return use

    def require_access(self, path):
        # type: (bytes) -> None
        """The task ran as a user, and the deploy runs as root. That user's link must not lead it to others' files."""
        uid, nearest = self.creator()[0], path
        while self.files.on_disk(nearest).kind == "absent" and nearest != b"/":
            nearest = os.path.dirname(nearest)
        if uid not in (0, os.geteuid(), self.files.on_disk(nearest).uid):
            raise self.refuse(path, "is reached through a user's link, and does not belong to the task's `become_user`")

    def refuse(self, path, fault):
        # type: (bytes, str) -> Refusal
        return Refusal("%s %s." % (shown(path), fault))

    def creator(self):
        # type: () -> tuple[int, int]
        """Whom the task ran as."""
        name = self.step.get("become_user")
        if self.step.get("become") is False:
            name = os.environ.get("SUDO_USER") if self.job["become"] else None
        elif not self.step.get("become", self.job["become"]):
            name = None
        return attributes.account(name) if name else (os.geteuid(), os.getegid())

    def fresh(self, kind, path):
        # type: (str, bytes) -> Node
        if self.step.get("unknown") == "become_user" and not self.is_survey:
            raise self.refuse(path, "would belong to a `become_user` that the render could not work out")
        node = self.files.fresh(kind, path, self.creator())
        if kind == "file" and self.job.get("private") and self.step.get("secret"):
            node.mode &= 0o700
        return node

    def stated(self, path, node):
        # type: (bytes, Node) -> Node
        wanted = self.step.get("set", {})
        extras = dict((name, wanted[name]) for name in EXTRAS if name in wanted)
        self.use(path).extras += [extras] if extras else []
        return attributes.given(node, wanted)

    def rewritten(self, path, node, data):
        # type: (bytes, Node, bytes) -> Node
        """`node` with other bytes, which must pass the task's `validate`."""
        if self.step.get("unknown") == "validate" and not self.is_survey and data != self.files.on_disk(path).data():
            raise self.refuse(path, "has a `validate` command that the render could not work out")
        new = node.holding(data)
        if "validate" in self.step:
            new.checks += ((self.step["validate"], data),)
        new.backup = new.backup or self.step.get("backup", False)
        new.unsafe_writes = new.unsafe_writes or self.step.get("unsafe_writes", False)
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
                return held.data()
            self.needed.add(digest)
        return self.contents.get(digest, b"")

    def write(self, given):
        # type: (bytes) -> None
        files, follow = self.files, self.step.get("follow", False)
        if files.get(files.resolve(given, True)).kind == "directory":
            if "name" not in self.step:
                raise self.refuse(given, "is a directory on this host; to copy into it, end `dest` with a slash")
            given = os.path.join(given, self.step["name"].encode("utf-8"))
        path, target = files.resolve(given, False), files.resolve(given, True)
        if follow and files.get(target).kind != "absent":
            path = target
        old = files.get(path)
        if not self.step.get("force") and old.kind != "absent" and not (follow and old.kind == "link"):
            self.use(path).is_seeded = self.step["once"]
            return
        if old.kind in ("directory", "special"):
            raise self.refuse(path, "is not a regular file on this host")
        earlier = self.landed.setdefault(self.step["path"], path)
        if earlier != path and files.get(earlier).rendered_as == self.step["path"]:
            fault = "is a link on this host, so its tasks write several files, and the render has only one"
            raise self.refuse(self.step["path"].encode("utf-8"), fault + "; render with --base")
        if "like" in self.step:
            old = files.get(files.resolve(self.step["like"].encode("utf-8"), True))
        node = old.copy() if old.kind == "file" else self.fresh("file", path)
        node.checks, node.lines, node.rendered_as = (), None, self.step["path"]
        files.put(path, self.stated(path, self.rewritten(path, node, self.rendered(path))))
        use = self.use(path)
        use.is_seeded, use.is_whole, use.edits = self.step["once"], not self.step["once"], []

    def edit(self, given):
        # type: (bytes) -> None
        files, edit = self.files, self.step.get("passing_edit") or self.job["edits"].get(self.step.get("edit"))
        real = files.resolve(given, True)
        old = files.get(real)
        if old.rendered_as == self.step["path"]:
            # The rendered file has been through this edit already.
            files.put(real, self.rewritten(real, old, old.data()))
            files.staged[real] = files.staged.pop(real)
            self.use(real)
            return
        if edit is None:
            return
        if old.kind == "absent" and not edit.get("create"):
            self.missing.update([given] if edit.get("state") != "absent" else [])
            return
        if old.kind not in ("absent", "file"):
            raise self.refuse(real, "is not a regular file on this host, and a task would edit it")
        if edit["module"] == "touch":
            return self.touch(given)
        name = "%s %s" % (edit["module"], self.step.get("edit", "in passing"))
        if old.kind == "absent" and files.get(os.path.dirname(real)).kind == "absent":
            # Even an edit that then leaves the file unmade makes its directory.
            files.put(os.path.dirname(real), self.fresh("directory", os.path.dirname(real)))
        before = old.lines or Lines.recall(None, old.data())
        after = before if self.is_survey else self.edited(real, before, name, edit)
        # `ini_file` reads through a link, and puts a file in the link's place if it changes anything.
        replaces_link = edit["module"] == "ini_file" and not self.step.get("follow") and after is not before
        path = files.resolve(given, False) if replaces_link else real
        use = self.use(path)
        use.edits.append((name, edit))
        use.validators += [self.step["validate"]] if "validate" in self.step else []
        is_made_anyway = edit["module"] == "blockinfile" and edit["state"] == "present"
        if after is not before or (old.kind == "absent" and (is_made_anyway or self.is_survey)):
            node = self.rewritten(path, old if old.kind == "file" else self.fresh("file", path), after.data())
            node.lines = after
            files.put(path, node)

    def edited(self, path, lines, name, edit):
        # type: (bytes, Lines, str, Json) -> Lines
        try:
            if edit["module"] == "replace":
                self.found_no_part = edits.part_to_replace(edit, edits.decoded(edit, lines.data())[0]) is None
            return lines.edited(name, edit)
        except (re.error, ValueError, LookupError) as error:
            detail = type(error).__name__ if self.step.get("secret") or isinstance(error, UnicodeError) else error
            raise self.refuse(path, "cannot be edited by %s on this host: %s" % (edit["module"], detail))

    def touch(self, given):
        # type: (bytes) -> None
        path = self.files.resolve(given, True)
        self.use(path)
        if self.files.get(path).kind == "absent":
            self.files.put(path, self.fresh("file", path))

    def attributes(self, given):
        # type: (bytes) -> None
        path = self.files.resolve(given, self.step.get("follow", False))
        if self.step.get("of_replace") and self.found_no_part:
            return
        if self.files.get(path).kind != "absent":
            self.files.put(path, self.stated(path, self.files.get(path)))
        else:
            self.missing.add(given)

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

    def hard_link(self, given):
        # type: (bytes) -> None
        files = self.files
        path, source = files.resolve(given, False), files.resolve(self.step["like"].encode("utf-8"), False)
        old, data = files.get(path), self.rendered(path)
        if old.kind != "absent" and not self.step.get("force") and old.state() != "file " + self.step["digest"]:
            raise self.refuse(path, "exists on this host; refusing to convert it to a hard link without `force`")
        self.step = dict(self.step, force=True, follow=False)
        self.write(given)
        if files.get(source).kind == "file" and files.get(source).data() == data:
            files.get(path).same_as = source

    def remove(self, given):
        # type: (bytes) -> None
        path = self.files.resolve(given, False)
        self.use(path)
        if self.files.get(path).kind != "absent":
            self.files.put(path, ABSENT)

"""A picture of the host's files, in which changes are made before any is made on disk."""

from __future__ import unicode_literals

import collections
import copy
import errno
import os
import stat

from .attributes import umask
from .common import Refusal, digest_of, is_within, read, shown

MYPY = False
if MYPY:
    from .lines import Lines

LINK_HOPS = 40
KINDS = {stat.S_IFREG: "file", stat.S_IFDIR: "directory", stat.S_IFLNK: "link"}


class Node(object):
    """What a path holds. It is copied rather than changed once it is in the picture."""

    def __init__(self, kind, mode=0, uid=0, gid=0):
        # type: (str, int, int, int) -> None
        self.kind = kind  # absent, file, directory, link or special
        self.mode, self.uid, self.gid = mode, uid, gid
        self.content = b""  # a file's bytes, or a link's target
        self.unread = None  # type: bytes | None  # where on disk the bytes still are
        self.is_written = False  # a task gave it these bytes
        self.has_default_mode = False  # the kernel decides it, which may go by a default ACL
        self.is_made_in_place = False
        self.lines = None  # type: Lines | None
        self.same_as = None  # type: bytes | None  # the other name of a hard link
        self.checks = []  # type: list[str]  # `validate` commands
        self.backup = False
        self.unsafe_writes = False

    def copy(self):
        # type: () -> Node
        return copy.copy(self)

    def data(self):
        # type: () -> bytes
        if self.unread is not None:
            self.content, self.unread = read(self.unread), None
        return self.content

    def holding(self, data):
        # type: (bytes) -> Node
        new = self.copy()
        new.content, new.unread, new.same_as = data, None, None
        new.has_default_mode = new.is_made_in_place = False
        return new

    def has_content_of(self, other):
        # type: (Node) -> bool
        is_same_file = self.unread is not None and self.unread == other.unread
        return self.kind == other.kind and (is_same_file or self.data() == other.data())

    def has_attributes_of(self, other):
        # type: (Node) -> bool
        return (self.uid, self.gid) == (other.uid, other.gid) and (self.kind == "link" or self.mode == other.mode)

    def state(self):
        # type: () -> str
        """Tells whether the content is still the same, without holding it."""
        return "%s %s" % (self.kind, digest_of(self.data())) if self.kind in ("file", "link") else self.kind

    def described(self):
        # type: () -> str
        what = "link to " + shown(self.content) if self.kind == "link" else "%s, mode %04o" % (self.kind, self.mode)
        return "" if self.kind == "absent" else "(%s, owner %d:%d)\n" % (what, self.uid, self.gid)


ABSENT = Node("absent")
# `replaces` is false if only the mode or the owner changes.
Change = collections.namedtuple("Change", "path old new replaces")


class Files(object):
    """Its methods take resolved paths. No link leads out of the root."""

    def __init__(self, root):
        # type: (bytes) -> None
        self.given_root = os.path.abspath(root or b"/").rstrip(b"/")
        self.root = os.path.realpath(root or b"/").rstrip(b"/")
        self.look_afresh()
        self.crossed_users_link = False  # `resolve` has followed a link that is not root's

    def look_afresh(self):
        # type: () -> None
        self.staged = {}  # type: dict[bytes, Node]
        self.found = {}  # type: dict[bytes, Node]
        self.ever_staged = collections.defaultdict(set)  # type: dict[bytes, set[bytes]]  # by directory
        self.displaced = collections.OrderedDict()  # type: collections.OrderedDict[bytes, Node]

    def take_changes(self):
        # type: () -> list[Change]
        """Those since the last call, in their order."""
        changes = []
        for path, old in self.displaced.items():
            new = self.get(path)
            replaces = not new.has_content_of(old) or new.same_as not in (None, old.same_as)
            if replaces or (new.kind != "absent" and not new.has_attributes_of(old)):
                changes.append(Change(path, old, new, replaces))
        self.displaced.clear()
        return changes

    def are_one_file(self, path, source):
        # type: (bytes, bytes) -> bool
        if self.get(path).same_as == source:
            return True
        are_on_disk = all(
            self.get(it).kind == "file" and self.get(it).has_content_of(self.on_disk(it)) for it in (path, source)
        )
        return are_on_disk and os.path.samefile(self.root + path, self.root + source)

    def on_disk(self, path):
        # type: (bytes) -> Node
        if path not in self.found:
            is_reachable = path == b"/" or self.on_disk(os.path.dirname(path)).kind == "directory"
            self.found[path] = look_at(self.root + path) if is_reachable else ABSENT
        return self.found[path]

    def get(self, path):
        # type: (bytes) -> Node
        if path in self.staged:
            return self.staged[path]
        if path == b"/":
            # A scratch root need not exist yet.
            top = self.on_disk(path)
            return Node("directory", 0o755, os.geteuid(), os.getegid()) if top.kind == "absent" else top
        return self.on_disk(path) if self.get(os.path.dirname(path)).kind == "directory" else ABSENT

    def resolve(self, path, follow):
        # type: (bytes, bool) -> bytes
        """The path through no link, but for its last name unless `follow` is set."""
        pending, resolved, hops = names_in(path), b"/", 0
        while pending:
            name = pending.pop(0)
            inner = os.path.dirname(resolved) if name == b".." else os.path.join(resolved, name)
            node = self.get(inner)
            if node.kind != "link" or not (follow or pending):
                resolved = inner
                continue
            hops += 1
            self.crossed_users_link = self.crossed_users_link or node.uid != 0
            if hops > LINK_HOPS:
                raise Refusal("%s has too many levels of symbolic links." % shown(path))
            target = node.content
            for root in (self.root, self.given_root):
                if root and is_within(target, root):
                    target = target[len(root) :] or b"/"
                    break
            resolved = b"/" if target.startswith(b"/") else resolved
            pending = names_in(target) + pending
        return resolved

    def children(self, directory):
        # type: (bytes) -> list[bytes]
        paths = self.ever_staged[directory].union(self.children_on_disk(directory)) - set([b"/"])
        return sorted(path for path in paths if self.get(path).kind != "absent")

    def children_on_disk(self, directory):
        # type: (bytes) -> list[bytes]
        names = os.listdir(self.root + directory) if self.on_disk(directory).kind == "directory" else []
        return [os.path.join(directory, name) for name in names]

    def put(self, path, node):
        # type: (bytes, Node) -> None
        old = self.get(path)
        self.displaced.setdefault(path, old)
        self.ever_staged[os.path.dirname(path)].add(path)
        if old.kind == "directory" and node.kind != "directory":
            for inner in [each for each in self.staged if is_within(each, path)]:
                del self.staged[inner]
        if node.kind == "directory" and old.kind != "directory":
            self.staged.update((inner, ABSENT) for inner in self.children_on_disk(path))
        self.staged[path] = node

    def fresh(self, kind, path, creator):
        # type: (str, bytes, tuple[int, int]) -> Node
        """What `creator` would get by making `path`."""
        parent = os.path.dirname(path)
        above = self.get(parent)
        if above.kind != "directory":
            raise Refusal("%s is not a directory on this host." % shown(parent))
        inherited = above.mode & stat.S_ISGID
        mode = 0o777 & ~umask() | inherited if kind == "directory" else 0o666 & ~umask()
        node = Node(kind, mode, creator[0], above.gid if inherited else creator[1])
        node.has_default_mode = kind == "directory"
        return node


def names_in(path):
    # type: (bytes) -> list[bytes]
    return [name for name in path.split(b"/") if name not in (b"", b".")]


def look_at(place):
    # type: (bytes) -> Node
    try:
        status = os.lstat(place)
    except OSError as error:
        if error.errno in (errno.ENOENT, errno.ENOTDIR):
            return ABSENT
        raise
    kind = KINDS.get(stat.S_IFMT(status.st_mode), "special")
    node = Node(kind, stat.S_IMODE(status.st_mode), status.st_uid, status.st_gid)
    if kind == "link":
        node.content = os.readlink(place)
    elif kind == "file":
        node.unread = place
    return node

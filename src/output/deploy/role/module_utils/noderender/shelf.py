"""Keeps what a deploy displaces, for as long as the disk has room to spare."""

from __future__ import unicode_literals

import os
import shutil
import time

from .common import Refusal, make_directory, open_private, run, shown

MYPY = False
if MYPY:
    from .files import Node

MOST_BYTES = 256 * 1024 * 1024
# Of the file system: the most that kept copies take, and the least that they leave free.
MOST_SHARE, LEAST_FREE = 0.05, 0.1
# A tenth of a large disk is more than anything needs.
ENOUGH_FREE = 1 << 30
BLOCK = 4096


def size_of(place, most):
    # type: (bytes, float) -> int
    """The bytes that a copy would take. It stops counting past `most`."""
    total, pending = 0, [place] if os.path.lexists(place) else []
    while pending and total <= most:
        each = pending.pop()
        total += BLOCK + os.lstat(each).st_size
        if os.path.isdir(each) and not os.path.islink(each):
            pending += [os.path.join(each, name) for name in os.listdir(each)]
    return total


class Shelf(object):
    def __init__(self, root, top):
        # type: (bytes, bytes) -> None
        self.root, self.top = root, top
        self.dated = None  # type: bytes | None  # this deploy's directory, once it has kept something
        self.passed = set()  # type: set[bytes]  # the paths that are dealt with, or hold what a deploy wrote
        self.not_kept = []  # type: list[str]
        self.spare = None  # type: float | None

    def room(self):
        # type: () -> float
        if self.spare is None:
            place = self.top
            while not os.path.isdir(place):
                place = os.path.dirname(place)
            disk = os.statvfs(place)
            size, free = disk.f_blocks * disk.f_frsize, disk.f_bavail * disk.f_frsize
            most = min(MOST_BYTES, size * MOST_SHARE)
            self.spare = min(most - size_of(self.top, most), free - min(size * LEAST_FREE, ENOUGH_FREE))
        return self.spare

    def reserve(self, size):
        # type: (int) -> bool
        fits = size + BLOCK <= self.room()
        self.spare = self.room() - (size + BLOCK if fits else 0)
        return fits

    def keep(self, path, node, fate):
        # type: (bytes, Node, str) -> None
        """A file is copied, so that its path is never empty. A directory is moved."""
        place = self.root + path
        if path in self.passed:
            return
        self.passed.add(path)
        if not self.reserve(size_of(place, self.room())):
            self.not_kept.append(shown(path))
            return
        if node.kind == "directory" and self.dated and os.path.lexists(self.dated + b"/files" + path):
            # An earlier task had something of it kept.
            self.dated = None
        copy = self.open() + b"/files" + path
        make_directory(os.path.dirname(copy), 0o700)
        if node.kind == "file":
            with open(place, "rb") as source, open_private(copy, os.O_EXCL) as stream:
                shutil.copyfileobj(source, stream)
                stream.flush()
                os.fsync(stream.fileno())
        elif node.kind == "link":
            os.symlink(node.content, copy)
        else:
            # Unlike Python's own, it moves anything to another file system, with its owners.
            status, output = run([b"mv", place, copy])
            if status:
                raise Refusal("%s cannot be removed: %s" % (shown(path), output))
        self.note(path, node, fate)

    def note(self, path, node, fate):
        # type: (bytes, Node, str) -> None
        line = "%04o %d:%d %s (%s)\n" % (node.mode, node.uid, node.gid, shown(path), fate)
        if self.dated or self.reserve(BLOCK):
            with open_private(self.open() + b"/log", os.O_APPEND) as log:
                log.write(line.encode("utf-8"))

    def open(self):
        # type: () -> bytes
        if self.dated is None:
            make_directory(self.top, 0o700)
            stamp = time.strftime(str("%Y%m%dT%H%M%SZ"), time.gmtime())
            count = sum(name.startswith(stamp.encode("ascii")) for name in os.listdir(self.top))
            self.dated = os.path.join(self.top, ("%s-%d" % (stamp, count) if count else stamp).encode("ascii"))
            os.mkdir(self.dated, 0o700)
        return self.dated

"""Brings the disk in line with the picture, one path at a time, and keeps what that displaces."""

from __future__ import unicode_literals

import errno
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import time

from .common import Refusal, shown
from .files import look_at
from .record import make_directory, open_private

MYPY = False
if MYPY:
    from .common import Json
    from .files import Files, Node

# One name, so that the next deploy clears away what a killed one left. The record's lock guards it.
TEMPORARY = b".noderender-new"


class Labels(object):
    """SELinux contexts and `chattr` flags. The module leaves these to Ansible's own code."""

    def inherit(self, new, place):
        # type: (bytes, bytes) -> None
        """Gives `new` the context of the file at `place`, or the one that a file there would get."""

    def set(self, place, extras):
        # type: (bytes, Json) -> bool
        """Whether that changes the file."""
        return False


def run(words):
    # type: (list[bytes]) -> tuple[int, str]
    """The exit status and output of a program."""
    try:
        with open(os.devnull) as nothing:
            child = subprocess.Popen(
                words, stdin=nothing, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, close_fds=True
            )
    except OSError as error:
        return 127, "cannot run %s: %s" % (shown(words[0]), error.strerror)
    output = child.communicate()[0]
    return child.returncode, shown(output).strip()


def words_of(command):
    # type: (str) -> list[bytes]
    if sys.version_info[0] == 2:
        words = shlex.split(command.encode("utf-8"))
    else:
        words = [word.encode("utf-8") for word in shlex.split(command)]
    return [os.path.expanduser(os.path.expandvars(word)) for word in words]


def set_attributes(place, node):
    # type: (bytes, Node) -> None
    found = look_at(place)
    if (found.uid, found.gid) != (node.uid, node.gid):
        os.lchown(place, node.uid, node.gid)
    if node.kind != "link":
        os.chmod(place, node.mode)


def clear(place):
    # type: (bytes) -> None
    if os.path.lexists(place):
        os.unlink(place)


class Disk(object):
    def __init__(self, files, kept, labels):
        # type: (Files, bytes, Labels) -> None
        self.files, self.kept, self.labels = files, kept, labels
        self.shelf = None  # type: bytes | None  # where this deploy keeps things, once it has kept one

    def differs(self, path):
        # type: (bytes) -> bool
        old, new = self.files.on_disk(path), self.files.get(path)
        return self.replaces(path) or (new.kind != "absent" and not new.has_attributes_of(old))

    def replaces(self, path):
        # type: (bytes) -> bool
        old, new = self.files.on_disk(path), self.files.get(path)
        if not new.has_content_of(old):
            return True
        other = new.same_as
        return other is not None and (
            not self.files.get(other).has_content_of(self.files.on_disk(other))
            or not os.path.samefile(self.files.root + path, self.files.root + other)
        )

    def change(self, path, is_ours, is_secret):
        # type: (bytes, bool, bool) -> None
        """What the path holds is kept, unless it `is_ours`."""
        place, new = self.files.root + path, self.files.get(path)
        if not self.replaces(path):
            self.note(path, look_at(place), "attributes changed")
            return set_attributes(place, new)
        # What lay in a directory that has been replaced went with it.
        if self.files.get(os.path.dirname(path)).kind != "directory":
            return
        for command, data in new.checks:
            self.validate(path, new.holding(data), command, is_secret)
        old = look_at(place)
        if old.kind != "absent" and not is_ours:
            self.keep(path, old, "removed" if new.kind == "absent" else "replaced")
        if old.kind == "file" and new.backup:
            backup = place + (".%d.%s" % (os.getpid(), time.strftime(str("%Y-%m-%d@%H:%M:%S~")))).encode("ascii")
            self.create(backup, old, place)
        if new.kind in ("absent", "directory"):
            clear(place)
        if new.kind == "directory":
            os.mkdir(place, new.mode & 0o700)
            set_attributes(place, new)
        elif new.kind != "absent":
            self.replace(place, new)

    def create(self, place, node, like):
        # type: (bytes, Node, bytes) -> None
        """Nobody else can read it before it has its owner and mode."""
        with open_private(place, os.O_EXCL) as stream:
            if look_at(like).kind == "file":
                copy_extended_attributes(like, place)
            set_attributes(place, node)
            stream.write(node.data())
            stream.flush()
            os.fsync(stream.fileno())
        # Writing takes the set-user-ID bit from a file of anyone but root.
        os.chmod(place, node.mode)
        self.labels.inherit(place, like)

    def replace(self, place, node):
        # type: (bytes, Node) -> None
        temporary = os.path.join(os.path.dirname(place), TEMPORARY)
        try:
            clear(temporary)
            if node.kind == "link":
                os.symlink(node.content, temporary)
                set_attributes(temporary, node)
            elif node.same_as and look_at(self.files.root + node.same_as).has_content_of(node):
                os.link(self.files.root + node.same_as, temporary)
                set_attributes(temporary, node)
            else:
                self.create(temporary, node, place)
            os.rename(temporary, place)
        except EnvironmentError as error:
            if not node.unsafe_writes or error.errno not in (errno.EBUSY, errno.EACCES, errno.EPERM, errno.EROFS):
                raise
            with open(place, "wb") as stream:
                stream.write(node.data())
            set_attributes(place, node)
        finally:
            clear(temporary)

    def validate(self, path, node, command, is_secret):
        # type: (bytes, Node, str, bool) -> None
        """The candidate lies elsewhere, since the program may read every file of the real directory."""
        directory = tempfile.mkdtemp()
        try:
            candidate = os.path.join(directory, "candidate" + suffix_of(path))
            self.create(candidate.encode("utf-8"), node, b"")
            status, output = run(words_of(command.replace("%s", candidate).replace("%%", "%")))
        finally:
            shutil.rmtree(directory)
        if status:
            said = "Its output may hold a secret, and is not shown." if is_secret else output
            raise Refusal("%s failed to validate, with exit status %d. %s" % (shown(path), status, said))

    def keep(self, path, node, fate):
        # type: (bytes, Node, str) -> None
        """A file is copied, so that its path is never empty. Anything else is moved."""
        place, copy = self.files.root + path, self.open_shelf() + b"/files" + path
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
        with open_private(self.open_shelf() + b"/log", os.O_APPEND) as log:
            log.write(line.encode("utf-8"))

    def open_shelf(self):
        # type: () -> bytes
        if self.shelf is None:
            make_directory(self.kept, 0o700)
            stamp = time.strftime(str("%Y%m%dT%H%M%SZ"), time.gmtime())
            count = sum(name.startswith(stamp.encode("ascii")) for name in os.listdir(self.kept))
            self.shelf = os.path.join(self.kept, ("%s-%d" % (stamp, count) if count else stamp).encode("ascii"))
            os.mkdir(self.shelf, 0o700)
        return self.shelf


def suffix_of(path):
    # type: (bytes) -> str
    """Some validators go by a file's extension."""
    suffix = shown(os.path.splitext(path)[1])
    return suffix if re.match(r"[.A-Za-z0-9_-]*\Z", suffix) else ""


def copy_extended_attributes(source, copy):
    # type: (bytes, bytes) -> None
    """Access control lists are among them. Python 2 cannot, and nor can Ansible there."""
    try:
        for name in os.listxattr(source) if hasattr(os, "listxattr") else []:
            os.setxattr(copy, name, os.getxattr(source, name))
    except OSError as error:
        if error.errno not in (errno.EPERM, errno.ENOTSUP, errno.ENODATA, errno.EINVAL, errno.EACCES):
            raise

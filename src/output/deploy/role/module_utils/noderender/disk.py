"""Makes the changes of the picture on disk, one path at a time."""

from __future__ import unicode_literals

import errno
import os
import pwd
import re
import shlex
import shutil
import sys
import tempfile
import time

from . import users
from .common import Refusal, open_private, run, shown
from .files import look_at

MYPY = False
if MYPY:
    from .common import Json
    from .files import Change, Node
    from .shelf import Shelf

TEMPORARY = b".noderender-new"
ACL, CAPABILITIES = "system.posix_acl_access", "security.capability"
NOT_ALLOWED = (errno.EPERM, errno.ENOTSUP, errno.ENODATA, errno.EINVAL, errno.EACCES)


class Labels(object):
    """What the module leaves to Ansible's own code, such as SELinux contexts and `chattr` flags."""

    def inherit(self, new, place):
        # type: (bytes, bytes) -> None
        """Gives `new` the context of the file at `place`, or the one that a file there would get."""

    def set(self, place, extras):
        # type: (bytes, Json) -> bool
        """Whether that changes the file."""
        return False

    def workshop(self):
        # type: () -> str
        """The directory in which Ansible makes a file before it moves it to its place."""
        return tempfile.gettempdir()


def words_of(command):
    # type: (str) -> list[bytes]
    if sys.version_info[0] == 2:
        words = shlex.split(command.encode("utf-8"))
    else:
        words = [word.encode("utf-8") for word in shlex.split(command)]
    return [os.path.expanduser(os.path.expandvars(word)) for word in words]


def set_owner(place, node):
    # type: (bytes, Node) -> None
    found = look_at(place)
    if (found.uid, found.gid) != (node.uid, node.gid):
        os.lchown(place, node.uid, node.gid)


def set_attributes(place, node):
    # type: (bytes, Node) -> None
    set_owner(place, node)
    if node.kind != "link" and not node.has_default_mode:
        os.chmod(place, node.mode)


def clear(place):
    # type: (bytes) -> None
    if look_at(place).kind == "directory":
        shutil.rmtree(place)
    elif os.path.lexists(place):
        os.unlink(place)


class Disk(object):
    """A `shelf` keeps what is displaced. It comes with the record's lock."""

    def __init__(self, root, labels, shelf=None):
        # type: (bytes, Labels, Shelf | None) -> None
        self.root, self.labels, self.shelf = root, labels, shelf
        # Under the lock one name will do, so the next deploy clears away what a killed one left.
        self.temporary = TEMPORARY + (b"" if shelf else (".%d" % os.getpid()).encode("ascii"))

    def change(self, change, is_secret):
        # type: (Change, bool) -> None
        path, old, new = change.path, change.old, change.new
        place = self.root + path
        if self.root and not os.path.isdir(self.root):
            os.makedirs(self.root)
        if not change.replaces:
            set_attributes(place, new)
            if self.shelf:
                with users.as_module():
                    self.shelf.note(path, old, "attributes changed")
            return
        for command in new.checks:
            self.validate(path, new, command, is_secret)
        if self.shelf and old.kind != "absent":
            # The shelf is root's, and must not move away what the task's user could not.
            if old.kind in ("file", "link") or os.geteuid() == os.getuid():
                with users.as_module():
                    self.shelf.keep(path, old, "removed" if new.kind == "absent" else "replaced")
        if self.shelf:
            # What a task writes, such as a key, must not outlive the later task that removes it.
            self.shelf.passed.add(path)
        if old.kind == "file" and new.backup:
            backup = place + (".%d.%s" % (os.getpid(), time.strftime(str("%Y-%m-%d@%H:%M:%S~")))).encode("ascii")
            self.create(backup, look_at(place), place)
        if new.kind in ("absent", "directory") or old.kind == "directory":
            clear(place)
        if new.kind == "directory":
            os.mkdir(place, 0o777 if new.has_default_mode else new.mode & 0o700)
            set_attributes(place, new)
        elif new.kind == "file" and new.is_made_in_place:
            os.close(os.open(place, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o666))
            set_attributes(place, new)
        elif new.kind != "absent":
            self.replace(place, new)

    def set_extras(self, path, extras, is_check):
        # type: (bytes, Json, bool) -> bool
        """Whether that changes the path."""
        place = self.root + path
        if "now" not in extras:
            return self.labels.set(place, extras)
        if not is_check and os.path.exists(place):
            found, now = os.stat(place), time.time()
            kept = (found.st_atime if "access" not in extras["now"] else now,
                    found.st_mtime if "modification" not in extras["now"] else now)  # fmt: skip
            os.utime(place, None if len(extras["now"]) == 2 else kept)
        return True

    def create(self, place, node, like):
        # type: (bytes, Node, bytes) -> None
        """Nobody else can read it before it has its owner and mode."""
        with open_private(place, os.O_EXCL) as stream:
            stream.write(node.data())
            stream.flush()
            # A write and a new owner each take away capabilities and the set-user-ID bit, so those come last.
            set_owner(place, node)
            self.drop_inherited_acl(place)
            old = look_at(like)
            if old.kind == "file":
                copy_extended_attributes(like, place, (old.uid, old.gid) == (node.uid, node.gid))
            os.fchmod(stream.fileno(), node.mode)
            os.fsync(stream.fileno())
        self.labels.inherit(place, like)

    def drop_inherited_acl(self, place):
        # type: (bytes) -> None
        """Ansible's file gets the directory's default ACL only if it has to be copied from another file system."""
        if not has_acl(place):
            return
        with users.as_module():
            is_renamed = os.stat(self.labels.workshop()).st_dev == os.stat(place).st_dev
        if is_renamed and call_libc("removexattr", place, ACL.encode("ascii")):
            raise Refusal("%s cannot be rid of its directory's default ACL." % shown(place))

    def replace(self, place, node):
        # type: (bytes, Node) -> None
        temporary = os.path.join(os.path.dirname(place), self.temporary)
        try:
            clear(temporary)
            if node.kind == "link":
                os.symlink(node.content, temporary)
                set_attributes(temporary, node)
            elif node.same_as:
                os.link(self.root + node.same_as, temporary)
                set_attributes(temporary, node)
            else:
                self.create(temporary, node, place)
            os.rename(temporary, place)
        except EnvironmentError as error:
            if not node.unsafe_writes or error.errno not in (errno.EBUSY, errno.EACCES, errno.EPERM, errno.EROFS):
                error.filename = place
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
            environment = dict(os.environ)
            if os.geteuid() != os.getuid():
                user = pwd.getpwuid(os.geteuid())
                environment.update(HOME=user.pw_dir, USER=user.pw_name, LOGNAME=user.pw_name)
            words = words_of(command.replace("%s", candidate).replace("%%", "%"))
            status, output = run(words, environment, users.stay_this_user)
        finally:
            shutil.rmtree(directory)
        if status:
            said = "Its output may hold a secret, and is not shown." if is_secret else output
            raise Refusal("%s failed to validate, with exit status %d. %s" % (shown(path), status, said))


def suffix_of(path):
    # type: (bytes) -> str
    """Some validators go by a file's extension."""
    suffix = shown(os.path.splitext(path)[1])
    return suffix if re.match(r"[.A-Za-z0-9_-]*\Z", suffix) else ""


def call_libc(name, *arguments):
    # type: (str, object) -> int
    """Python 2 has no calls for extended attributes. Elsewhere than on Linux, the call fails."""
    import ctypes

    is_linux = sys.platform.startswith("linux")
    return int(getattr(ctypes.CDLL(None), name)(*arguments)) if is_linux else -1


def has_acl(place):
    # type: (bytes) -> bool
    if not hasattr(os, "getxattr"):
        return call_libc("getxattr", place, ACL.encode("ascii"), None, 0) > 0
    try:
        return bool(os.getxattr(place, ACL))
    except OSError:
        return False


def copy_extended_attributes(source, copy, keeps_owner):
    # type: (bytes, bytes, bool) -> None
    """Access control lists are among them. Python 2 cannot, and nor can Ansible there."""
    try:
        names = os.listxattr(source) if hasattr(os, "listxattr") else []
    except OSError:
        return
    for name in names:
        try:
            if keeps_owner or name != CAPABILITIES:
                os.setxattr(copy, name, os.getxattr(source, name))
        except OSError as error:
            if error.errno not in NOT_ALLOWED:
                raise

"""Whom a task runs as. The module runs as root if any task needs that, and takes on each task's user in turn."""

from __future__ import unicode_literals

import collections
import contextlib
import grp
import os
import pwd

from .common import Refusal

MYPY = False
if MYPY:
    from collections.abc import Iterator

    from .common import Json

User = collections.namedtuple("User", "uid gid name home")


def account(name):
    # type: (str) -> User
    try:
        entry = pwd.getpwuid(int(name.lstrip("#"))) if name.lstrip("#").isdigit() else pwd.getpwnam(name)
    except KeyError:
        raise Refusal("The host has no user %s." % name)
    return User(entry.pw_uid, entry.pw_gid, entry.pw_name, entry.pw_dir)


def of_task(task, job):
    # type: (Json, Json) -> User | None
    """None for the user that the module runs as."""
    name = task.get("become_user")
    if task.get("as_login") and job["became"]:
        name = os.environ.get("SUDO_USER") or os.environ.get("DOAS_USER") or job["login"]
        if not name:
            raise Refusal("The task has no `become`, and the login user is not known. Set `ansible_user`.")
    user = account(name) if name else None
    return user if user and user.uid != os.geteuid() else None


@contextlib.contextmanager
def acting_as(user):
    # type: (User | None) -> Iterator[None]
    """So the kernel denies what it would deny to the task."""
    if user is None:
        yield
        return
    groups, gid = os.getgroups(), os.getegid()
    if hasattr(os, "getgrouplist"):
        os.setgroups(os.getgrouplist(user.name, user.gid))
    else:
        os.setgroups([user.gid] + [group.gr_gid for group in grp.getgrall() if user.name in group.gr_mem])
    os.setegid(user.gid)
    os.seteuid(user.uid)
    try:
        yield
    finally:
        os.seteuid(os.getuid())
        os.setegid(gid)
        os.setgroups(groups)


@contextlib.contextmanager
def as_module():
    # type: () -> Iterator[None]
    """Within `acting_as`, for the deploy's own files."""
    uid = os.geteuid()
    os.seteuid(os.getuid())
    try:
        yield
    finally:
        os.seteuid(uid)


def stay_this_user():
    # type: () -> None
    """For a child process, which must not be able to go back to root."""
    os.setregid(os.getegid(), os.getegid())
    os.setreuid(os.geteuid(), os.geteuid())

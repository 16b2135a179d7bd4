"""Modes and owners, as Ansible's `mode`, `owner` and `group` set them."""

from __future__ import unicode_literals

import grp
import os
import re
import stat

from .common import Refusal
from .users import account

MYPY = False
if MYPY:
    from .common import Json
    from .files import Node

SHIFTS = {"u": 6, "g": 3, "o": 0}


def umask():
    # type: () -> int
    mask = os.umask(0)
    os.umask(mask)
    return mask


def mode_after(mode, bits, is_directory):
    # type: (str, int, bool) -> int
    """`mode` is octal, or clauses such as `u=rw,g+X`."""
    if mode.isdigit():
        return int(mode, 8)
    for clause in mode.split(","):
        who = re.split("[-+=]", clause)[0]
        allowed = 0o777 if who else ~umask()
        for operator, letters in re.findall("([-+=])([^-+=]*)", clause):
            for shift in (SHIFTS[each] for each in ("ugo" if who in ("", "a") else who)):
                special = 0o1000 << shift // 3
                meanings = {"s": special & 0o6000, "t": special & 0o1000}
                meanings["X"] = int(is_directory or bits & 0o111 != 0) << shift
                meanings.update((letter, bit << shift & allowed) for letter, bit in zip("rwx", (4, 2, 1)))
                meanings.update((other, (bits >> at & 7) << shift) for other, at in SHIFTS.items())
                given = sum(bit for bit in (1 << n for n in range(12)) if any(meanings[it] & bit for it in letters))
                kept = bits & ~(7 << shift | special) if operator == "=" else bits
                bits = kept & ~given if operator == "-" else kept | given
    return bits


def group_id(name):
    # type: (str) -> int
    try:
        return int(name) if name.isdigit() else grp.getgrnam(name).gr_gid
    except KeyError:
        raise Refusal("The host has no group %s." % name)


def given(node, wanted):
    # type: (Node, Json) -> Node
    """A copy of `node` with the mode and owner that a task states."""
    new = node.copy()
    if "owner" in wanted:
        new.uid = int(wanted["owner"]) if wanted["owner"].isdigit() else account(wanted["owner"]).uid
    if "group" in wanted:
        new.gid = group_id(wanted["group"])
    if new.kind == "file" and (new.uid, new.gid) != (node.uid, node.gid):
        # So does the kernel when a file changes hands.
        new.mode &= ~(stat.S_ISUID | (stat.S_ISGID if new.mode & stat.S_IXGRP else 0))
    if "mode" in wanted and new.kind != "link":
        new.mode = mode_after(wanted["mode"], new.mode, new.kind == "directory")
        new.has_default_mode = False
    return new

"""`lineinfile`, `blockinfile` and `replace` as functions of a file's bytes. They agree with `src/hostfs/edit`."""

from __future__ import unicode_literals

import re

from . import ini

MYPY = False
if MYPY:
    from collections.abc import Callable

    from .common import Json


def apply(edit, text):
    # type: (Json, bytes) -> bytes
    modules = {"lineinfile": line, "blockinfile": block, "replace": replace, "ini_file": ini.apply}
    return modules[edit["module"]](edit, text)


def split_lines(text):
    # type: (bytes) -> list[bytes]
    """With their endings. A carriage return ends no line."""
    return re.findall(b"[^\n]*\n|[^\n]+", text)


def argument(edit, name):
    # type: (Json, str) -> bytes | None
    return edit[name].encode("utf-8") if name in edit else None


def ended(text):
    # type: (bytes) -> bytes
    return text + b"\n" if text and not text.endswith(b"\n") else text


def line(edit, text):
    # type: (Json, bytes) -> bytes
    lines = split_lines(text)
    wanted = argument(edit, "line") or b""
    needle, after, before = [argument(edit, name) for name in ("search_string", "insertafter", "insertbefore")]
    regexp = re.compile(edit["regexp"].encode("utf-8")) if "regexp" in edit else None

    def is_wanted(each):
        # type: (bytes) -> bool
        return each.rstrip(b"\r\n") == wanted

    def is_selected(each):
        # type: (bytes) -> bool
        return bool(regexp.search(each)) if regexp else needle is not None and needle in each

    def pick(test, among, first):
        # type: (Callable[[bytes], object], int, bool) -> int | None
        return next((at for at in (range(among) if first else range(among - 1, -1, -1)) if test(lines[at])), None)

    def replaced(at, new):
        # type: (int, bytes) -> bytes
        return b"".join(lines[:at] + [ended(new) or b"\n"] + lines[at + 1 :])

    if edit["state"] == "absent":
        is_unwanted = is_wanted if regexp is None and needle is None else is_selected
        return b"".join(each for each in lines if not is_unwanted(each))

    first = edit.get("firstmatch", False)
    at = pick(is_selected, len(lines), first)
    if at is not None:
        match = regexp.search(lines[at]) if regexp and edit.get("backrefs") else None
        return replaced(at, match.expand(wanted) if match else wanted)
    pattern = after if after not in (None, b"BOF", b"EOF") else before if before != b"BOF" else None
    anchor = None
    if pattern:
        search = re.compile(pattern).search
        anchor = pick(lambda each: not is_wanted(each) and search(each), len(lines), first)
    # With `firstmatch`, Ansible does not see a copy of the line that lies beyond the anchor.
    at = pick(is_wanted, anchor if first and anchor is not None else len(lines), False)
    if at is not None:
        return replaced(at, wanted)
    if edit.get("backrefs"):
        return text
    if b"BOF" in (after, before):
        return wanted + b"\n" + text
    if anchor is None:
        return (text if text.endswith(b"\r") else ended(text)) + wanted + b"\n"
    at = anchor if after is None else anchor + 1
    if after is not None and at < len(lines) and is_wanted(lines[at]):
        return text
    return b"".join(lines[:at] + [wanted, b"\n"] + lines[at:])


def block(edit, text):
    # type: (Json, bytes) -> bytes
    lines = text.splitlines(True)
    marker = edit["marker"].encode("utf-8")
    begin, end = [
        re.sub(b"[{]mark[}]", edit[mark].encode("utf-8"), marker) + b"\n" for mark in ("marker_begin", "marker_end")
    ]
    if begin in lines and end in lines:
        first, last = sorted(len(lines) - 1 - lines[::-1].index(mark) for mark in (begin, end))
        head, tail = lines[:first], lines[last + 1 :]
    else:
        at = insertion_point(edit, text, lines)
        head, tail = lines[:at], lines[at:]
    middle = b""
    if edit["state"] == "present":
        if edit.get("prepend_newline") and head and head[-1] != b"\n":
            middle += b"\n"
        if edit["block"]:
            middle += begin + ended(edit["block"].encode("utf-8")) + end
        if edit.get("append_newline") and tail and tail[0] != b"\n":
            middle += b"\n"
    return ended(b"".join(head)) + middle + b"".join(tail)


def insertion_point(edit, text, lines):
    # type: (Json, bytes, list[bytes]) -> int
    after, before = argument(edit, "insertafter"), argument(edit, "insertbefore")
    pattern = after if after not in (None, b"EOF") else before if before != b"BOF" else None
    if pattern is None:
        return len(lines) if before is None else 0
    anchor = re.compile(pattern)
    if anchor.flags & re.MULTILINE:
        match = anchor.search(text)
        found = [text.count(b"\n", 0, match.start() if after is None else match.end())] if match else []
    else:
        found = [at for at, each in enumerate(lines) if anchor.search(each)]
    return found[-1] + (after is not None) if found else len(lines)


def decoded(edit, data):
    # type: (Json, bytes) -> tuple[str, str]
    """The text for `replace`, and the way to encode it again."""
    try:
        return data.decode(edit.get("encoding", "utf-8")), "strict"
    except UnicodeDecodeError:
        return data.decode(edit.get("encoding", "utf-8"), "surrogateescape"), "surrogateescape"


def part_to_replace(edit, text):
    # type: (Json, str) -> tuple[int, int] | None
    after, before = edit.get("after", ""), edit.get("before", "")
    part = re.search("%s(?P<subsection>%s)%s" % (after, ".*?" if after and before else ".*", before), text, re.S)
    return part.span("subsection") if part else None


def replace(edit, data):
    # type: (Json, bytes) -> bytes
    text, errors = decoded(edit, data)
    part = part_to_replace(edit, text)
    if part is None:
        return data
    old = text[part[0] : part[1]]
    new = re.compile(edit["regexp"], re.MULTILINE).sub(edit["replace"], old)  # type: str
    return (
        data if new == old else (text[: part[0]] + new + text[part[1] :]).encode(edit.get("encoding", "utf-8"), errors)
    )

"""`ini_file` as a function of a file's bytes. It agrees with `src/hostfs/edit/ini.rs`."""

from __future__ import unicode_literals

import re

MYPY = False
if MYPY:
    from .common import Json


def apply(edit, data):
    # type: (Json, bytes) -> bytes
    text = re.sub("\r\n?", "\n", data.decode("utf-8-sig"))
    # The lines before the first section get a heading too, so that all sections are alike.
    before = ["["] + (text[:-1] if text.endswith("\n") else text).split("\n")
    lines = list(before)
    span = find_section(edit, lines)
    if span:
        section = lines[span[0] : span[1]]
        lines[span[0] : span[1]] = with_option(edit, section) if edit["state"] == "present" else without(edit, section)
    elif edit["state"] == "present":
        lines += new_section(edit)
    if lines == before and (not text or text.endswith("\n")):
        return data
    return "".join(line + "\n" for line in lines[1:]).encode("utf-8")


def setting(line, option):
    # type: (str, str) -> tuple[bool, str] | None
    """Whether a line that sets `option` is commented out, and its value."""
    match = re.match("[ \t]*([#;]?)[ \t]*%s[ \t]*(?:=[ \t]*(.*))?$" % re.escape(option), line)
    return (bool(match.group(1)), match.group(2) or "") if match else None


def assignment(edit, option, value):
    # type: (Json, str, str | None) -> str
    return option if value is None else option + ("=" if edit["no_extra_spaces"] else " = ") + value


def find_section(edit, lines):
    # type: (Json, list[str]) -> tuple[int, int] | None
    def meets(section, need):
        # type: (list[str], Json) -> bool
        settings = (setting(line, need["option"]) for line in section)
        return any(found and (not need["values"] or found[1] in need["values"]) for found in settings)

    heading = re.compile(r"\[\s*%s\s*\]" % re.escape(edit["section"].strip()), re.UNICODE)
    starts = [at for at, line in enumerate(lines) if line.startswith("[")]
    for start, end in zip(starts, starts[1:] + [len(lines)]):
        is_named = heading.match(lines[start]) if edit["section"] else start == 0
        if is_named and all(meets(lines[start:end], need) for need in edit["section_has_values"]):
            return start, end
    return None


def with_option(edit, section):
    # type: (Json, list[str]) -> list[str]
    """Lines that have a wanted value keep it, other lines of the option take the rest, and then lines are added."""
    option, allows_bare = edit["option"], edit["allow_no_value"]
    if not option:
        return section

    def rewrite(at, value):
        # type: (int, str | None) -> None
        new = assignment(edit, option, value)
        if not (edit["ignore_spaces"] and setting(section[at], option) == setting(new, option)):
            section[at] = new

    pending, spare, has_bare_line = list(edit["values"]), [], False
    for at, line in enumerate(section):
        found = setting(line, option)
        if not found or (found[0] and not edit["modify_inactive_option"]):
            continue
        if found[1] in pending:
            pending.remove(found[1])
            is_bare = allows_bare and not found[1]
            has_bare_line = has_bare_line or is_bare
            rewrite(at, None if is_bare else found[1])
        elif allows_bare and not pending:
            has_bare_line = True
            rewrite(at, None)
            break
        else:
            spare.append(at)
    if edit["exclusive"] and not allows_bare:
        while spare and pending:
            rewrite(spare.pop(0), pending.pop(0))
        section = [line for at, line in enumerate(section) if at not in spare]
    added = [assignment(edit, option, value) for value in pending]
    if not added and allows_bare and not has_bare_line:
        added = [option]
    end = 1 + max(at for at, line in enumerate(section) if not re.match("[ \t]*([#;]|$)", line))
    return section[:end] + added + section[end:]


def without(edit, section):
    # type: (Json, list[str]) -> list[str]
    def is_unwanted(line):
        # type: (str) -> bool
        found = setting(line, edit["option"])
        return bool(found and not found[0] and (edit["exclusive"] or found[1] in edit["values"]))

    return [line for line in section if not is_unwanted(line)] if edit["option"] else []


def new_section(edit):
    # type: (Json) -> list[str]
    def assignments(option, values):
        # type: (str, list[str]) -> list[str]
        return [assignment(edit, option, value) for value in values] or ([option] if edit["allow_no_value"] else [])

    lines, values = ["[%s]" % edit["section"]], list(edit["values"])
    for need in edit["section_has_values"]:
        if need["option"] != edit["option"]:
            lines += assignments(need["option"], need["values"])
        elif not edit["exclusive"]:
            values += [value for value in need["values"] if value not in values]
    return lines + assignments(edit["option"], values) if edit["option"] else lines

"""Gives noderender the variables of this run, one at a time and with their templates unexpanded."""

from __future__ import annotations

import base64
import datetime
import json
import re
from collections.abc import Iterable, Mapping, Set
from typing import Any

try:
    from ansible._internal._datatag._tags import Origin
    from ansible.parsing.vault import EncryptedString, VaultHelper
    from ansible.template import is_trusted_as_template

    def ciphertext_of(value: Any) -> str | None:
        return VaultHelper.get_ciphertext(value, with_tags=False) if isinstance(value, EncryptedString) else None

    def origin_of(value: Any) -> tuple[str | None, int]:
        origin = Origin.get_tag(value)
        return (origin.path, origin.line_num or 0) if origin else (None, 0)

except ImportError:
    # Before 2.19, all text is a template unless it is marked.
    def is_trusted_as_template(value: Any) -> bool:
        return not hasattr(value, "__UNSAFE__")

    def ciphertext_of(value: Any) -> str | None:
        return value._ciphertext.decode() if hasattr(value, "__ENCRYPTED__") else None

    def origin_of(value: Any) -> tuple[str | None, int]:
        path, line, _ = getattr(value, "ansible_pos", (None, 0, 0))
        return path, line or 0


# JSON leaves these as they are, and YAML takes them for line breaks or refuses them.
NOT_PRINTABLE = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff\ud800-\udfff]")


class Variables:
    def __init__(self, task: Any, task_vars: Mapping[str, Any]) -> None:
        self.task, self.own = task, task_vars
        self.of_hosts: dict[str | None, Mapping[str, Any]] = {None: task_vars}

    def answer(self, ask: str, host: str | None = None, name: str = "") -> Any:
        hostvars = self.own["hostvars"]
        if ask == "hosts":
            inventory = self.task._variable_manager._inventory
            return [it.name for it in inventory.get_hosts(name, True, True)] if name else list(hostvars)
        if ask == "has_host":
            return name in hostvars
        if ask == "rank":
            return self.rank(name)
        if host not in self.of_hosts:
            self.of_hosts[host] = hostvars.raw_get(host)
        variables = self.of_hosts[host]
        if ask == "names":
            return [str(each) for each in variables]
        return self.as_yaml(variables[name]) if name in variables and name != "omit" else None

    def rank(self, name: str) -> str:
        """Where the definition of `name` stands beside the variables of a task and of an include."""
        manager, probe, mark = self.task._variable_manager, self.task.copy(), "noderender's probe"
        if name in manager.extra_vars:
            return "above_includes"
        probe.vars = {**probe.vars, name: mark}
        host = manager._inventory.get_host(self.own["inventory_hostname"])
        winner = manager.get_vars(play=self.task._parent._play, host=host, task=probe).get(name)
        return "below_tasks" if winner == mark else "above_tasks"

    def as_yaml(self, value: Any) -> dict[str, Any]:
        """Each template stands on the line where it was written, so that a message can name that."""
        document = Document(self.own.get("omit"))
        try:
            document.add(value)
        except TypeError as error:
            return {"foreign": str(error)}
        return {"yaml": "".join(document.parts), "file": document.file}


class Document:
    def __init__(self, omit: Any) -> None:
        self.parts: list[str] = []
        self.omit, self.line = omit, 1
        self.file: str | None = None

    def add(self, value: Any) -> None:
        ciphertext = ciphertext_of(value)
        if ciphertext:
            self.parts += ["!vault ", quoted(ciphertext)]
        elif isinstance(value, str):
            self.add_text(value)
        elif isinstance(value, Mapping):
            self.add_all("{}", value.items())
        elif isinstance(value, (list, tuple, Set)):
            self.add_all("[]", value)
        else:
            self.parts.append(scalar(value))

    def add_text(self, text: str) -> None:
        file, line = origin_of(text)
        self.file = self.file or file
        if text == self.omit:
            self.parts.append('"{{ omit }}"')
            return
        if file and file == self.file and line > self.line:
            self.parts.append("\n" * (line - self.line))
            self.line = line
        is_guarded = ("{" in text or text.startswith("#jinja2:")) and not is_trusted_as_template(text)
        self.parts += ["!unsafe " if is_guarded else "", quoted(text)]

    def add_all(self, brackets: str, items: Iterable[Any]) -> None:
        self.parts.append(brackets[0])
        for at, item in enumerate(items):
            self.parts.append(", " if at else "")
            if brackets == "{}":
                key, item = item
                self.parts += ["? ", quoted(key) if isinstance(key, str) else scalar(key), " : "]
            self.add(item)
        self.parts.append(brackets[1])


def quoted(text: str) -> str:
    return NOT_PRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(text, ensure_ascii=False))


def scalar(value: Any) -> str:
    if value is None or isinstance(value, (bool, int)):
        return json.dumps(value)
    if isinstance(value, float):
        text = float.__repr__(value).replace("inf", ".inf").replace("nan", ".nan")
        return text if "." in text else text.replace("e", ".0e")
    if isinstance(value, datetime.date):
        return "!!timestamp " + quoted(value.isoformat())
    if isinstance(value, bytes):
        return "!!binary " + quoted(base64.b64encode(value).decode())
    raise TypeError(type(value).__name__)

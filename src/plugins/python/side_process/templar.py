"""Stand-ins for Ansible's variables, Jinja environment and templar. noderender evaluates whatever they are asked."""

from __future__ import annotations

import contextlib
import copy
import os
from collections.abc import Iterator, Mapping, MutableMapping
from typing import Any

import jinja2
from ansible import template as ansible_template
from ansible.errors import AnsibleUndefinedVariable

from . import channel, values
from .channel import Call

SYNTAX_OPTIONS = (
    "block_start_string block_end_string variable_start_string variable_end_string comment_start_string "
    "comment_end_string trim_blocks lstrip_blocks newline_sequence"
).split()


class Variables(MutableMapping[str, Any]):
    """The host's variables, each evaluated when it is first read, under those that the plugin has set."""

    def __init__(self, call: Call, *, fails_on_reading: bool = False) -> None:
        self.call = call
        # Ansible gives lookups and actions their variables as written, so a faulty one fails only when it is used.
        self.fails_on_reading = fails_on_reading
        self.own: dict[str, Any] = {}
        self.deleted: set[str] = set()
        self.known: dict[str, list[Any]] = {"omit": [values.OMIT]}

    def __getitem__(self, name: str) -> Any:
        if name in self.own:
            return self.own[name]
        if name not in self:
            raise KeyError(name)
        [value] = list.__iter__(self.known[name])
        return values.usable(value) if self.fails_on_reading else value

    def __contains__(self, name: object) -> bool:
        if name in self.own or name in self.deleted or not isinstance(name, str):
            return name in self.own
        if name not in self.known:
            self.known[name] = self.call.ask("variable", name)
        for value in list.__iter__(self.known[name]):
            if type(value) is values.Marker and not value.is_certain():
                value.trip()
        return bool(self.known[name])

    def __setitem__(self, name: str, value: Any) -> None:
        self.own[name] = value

    def __delitem__(self, name: str) -> None:
        self.own.pop(name, None)
        self.deleted.add(name)

    def __iter__(self) -> Iterator[str]:
        names = [name for name in self.call.ask("names") if name not in self.deleted]
        return iter(dict.fromkeys([*names, *self.own]))

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __bool__(self) -> bool:
        return True

    def copy(self) -> Variables:
        clone = Variables(self.call, fails_on_reading=self.fails_on_reading)
        clone.own, clone.deleted, clone.known = dict(self.own), set(self.deleted), self.known
        return clone

    __copy__ = copy

    def __deepcopy__(self, _: Any) -> Variables:
        clone = self.copy()
        clone.known = {"omit": [values.OMIT]}
        return clone

    def __or__(self, other: Mapping[str, Any]) -> Variables:
        clone = self.copy()
        clone.update(other.own if isinstance(other, Variables) else other)
        return clone

    def __ror__(self, other: Mapping[str, Any]) -> Variables:
        return self | {name: value for name, value in other.items() if name not in self}


def given_by_plugin(variables: Mapping[str, Any] | None) -> tuple[Mapping[str, Any], bool]:
    """What the plugin has set, and whether the host's own variables lie under it."""
    if isinstance(variables, Variables):
        return variables.own, True
    return variables or {}, False


class Functions(dict[str, Any]):
    """Every filter, or every test."""

    def __init__(self, call: Call, kind: str) -> None:
        super().__init__()
        self.call, self.kind = call, kind

    def __missing__(self, name: str) -> Any:
        return lambda *arguments, **keywords: self.call.ask_value(self.kind, name, list(arguments), keywords)

    def get(self, name: str, _: Any = None) -> Any:
        return self[name]


class Environment(jinja2.Environment):
    def __init__(self, call: Call) -> None:
        super().__init__(trim_blocks=True, undefined=jinja2.StrictUndefined, loader=jinja2.FileSystemLoader([]))
        self.filters, self.tests = Functions(call, "filter"), Functions(call, "test")


class Templar:
    """The public methods that Ansible's templar has had from 2.14 on."""

    def __init__(self, call: Call, loader: Any, variables: Mapping[str, Any]) -> None:
        self._call, self._loader = call, loader
        self.available_variables = variables
        self.environment = Environment(call)

    @property
    def _available_variables(self) -> Mapping[str, Any]:
        return self.available_variables

    @_available_variables.setter
    def _available_variables(self, variables: Mapping[str, Any]) -> None:
        self.available_variables = variables

    @property
    def basedir(self) -> str:
        return str(self._loader.get_basedir())

    def copy_with_new_env(self, searchpath: Any = None, available_variables: Any = None, **options: Any) -> Templar:
        clone = copy.copy(self)
        clone.environment = copy.copy(self.environment)
        if available_variables is not None:
            clone.available_variables = available_variables
        loader: Any = copy.copy(self.environment.loader)
        if searchpath is not None:
            loader.searchpath = [searchpath] if isinstance(searchpath, (str, os.PathLike)) else searchpath
        clone.environment.loader = loader
        for name in SYNTAX_OPTIONS:
            if options.get(name) is not None:
                setattr(clone.environment, name, options[name])
        return clone

    @contextlib.contextmanager
    def set_temporary_context(self, **options: Any) -> Iterator[None]:
        before = dict(vars(self))
        vars(self).update(vars(self.copy_with_new_env(**options)))
        try:
            yield
        finally:
            vars(self).update(before)

    def is_possibly_template(self, data: Any, overrides: Any = None) -> bool:
        starts = [value for name, value in self._syntax(overrides).items() if name.endswith("_start_string")]
        return isinstance(data, str) and (data.startswith("#jinja2:") or any(start in data for start in starts))

    def is_template(self, data: Any) -> bool:
        if isinstance(data, (list, tuple, dict)):
            return any(map(self.is_template, data.values() if isinstance(data, dict) else data))
        return self.is_possibly_template(data) and is_trusted(data, self._call)

    def template(
        self,
        variable: Any,
        convert_bare: bool = False,
        preserve_trailing_newlines: bool = True,
        escape_backslashes: bool = True,
        fail_on_undefined: bool | None = True,
        overrides: Any = None,
        convert_data: bool = True,
        **_: Any,
    ) -> Any:
        def walk(data: Any) -> Any:
            if type(data) is values.Marker and fail_on_undefined is not False:
                data.trip()
            if type(data) is values.Facts:
                return data
            if isinstance(data, dict):
                return {key: walk(item) for key, item in data.items()}
            if isinstance(data, (list, tuple)):
                return [walk(item) for item in data]
            if not (self.is_possibly_template(data, overrides) and is_trusted(data, self._call)):
                return data
            try:
                result = self._evaluate("inline" if escape_backslashes and convert_data else "file", data, overrides)
            except AnsibleUndefinedVariable:
                if fail_on_undefined is False:
                    return data
                raise
            drops_newline = not preserve_trailing_newlines and data.endswith("\n") and isinstance(result, str)
            return result.removesuffix("\n") if drops_newline else result

        if convert_bare and isinstance(variable, str) and not self.is_possibly_template(variable):
            if variable.split("|")[0].split(".")[0].split("[")[0] in self.available_variables:
                return self.evaluate_expression(variable)
        return walk(variable)

    def do_template(self, data: Any, **options: Any) -> Any:
        return self.template(data, **options)

    def evaluate_expression(self, expression: str, local_variables: Any = None, **_: Any) -> Any:
        return self._evaluate("expression", expression, None, local_variables)

    resolve_variable_expression = evaluate_expression

    def evaluate_conditional(self, conditional: Any) -> bool:
        return conditional if isinstance(conditional, bool) else bool(self.evaluate_expression(conditional))

    def _syntax(self, overrides: Any) -> dict[str, Any]:
        syntax = {name: getattr(self.environment, name) for name in SYNTAX_OPTIONS}
        return syntax | {name: value for name, value in (overrides or {}).items() if value is not None}

    def _evaluate(self, form: str, text: str, overrides: Any, local_variables: Any = None) -> Any:
        given, sees_host = given_by_plugin(self.available_variables)
        searchpath = getattr(self.environment.loader, "searchpath", [])
        request = {
            "form": form,
            "text": text,
            # The text is most likely that of the file last read, and then a fault can be shown at its line.
            "file": self._call.read[-1] if self._call.read else None,
            "syntax": self._syntax(overrides),
            "variables": {**given, **(local_variables or {})},
            "sees_host": sees_host,
            "searchpath": [os.fspath(it) for it in searchpath if isinstance(it, (str, os.PathLike))],
        }
        return self._call.ask_value("template", request)


def is_trusted(text: str, call: Call) -> bool:
    """Whether Ansible would template this text."""
    if text in call.decoder.literals:
        return False
    is_marked = getattr(ansible_template, "is_trusted_as_template", None)
    if is_marked is None or call.trusts_everything:
        return not hasattr(text, "__UNSAFE__")
    return bool(is_marked(text))


def replace_ansibles_templar() -> None:
    """A plugin that makes a templar of its own gets ours too, unless there is no host to evaluate for."""

    def create(kind: Any, loader: Any = None, variables: Any = None, **_: Any) -> Any:
        call = channel.current()
        if not call.has_host:
            return object.__new__(kind)
        return Templar(call, loader, {} if variables is None else variables)

    ansible_template.Templar.__new__ = create

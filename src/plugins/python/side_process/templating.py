"""Calls filters, tests and lookups."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

import jinja2.runtime
from ansible.plugins import loader as plugin_loaders

from . import loading, values
from .channel import Call
from .templar import Environment, Templar, Variables


def call_filter(call: Call, arguments: list[Any], keywords: dict[str, Any]) -> Any:
    return _apply(call, loading.get("filter", call.plugin), arguments, keywords)


def call_test(call: Call, arguments: list[Any], keywords: dict[str, Any]) -> Any:
    return bool(_apply(call, loading.get("test", call.plugin), arguments, keywords))


def _apply(call: Call, plugin: Any, arguments: list[Any], keywords: dict[str, Any]) -> Any:
    function = plugin.j2_function
    arguments, keywords = _checked(call, plugin, arguments, keywords)
    wanted = getattr(getattr(function, "jinja_pass_arg", None), "name", None)
    if wanted:
        environment = Environment(call)
        variables: Any = Variables(call, fails_on_reading=True)
        context = jinja2.runtime.Context(environment, variables, None, {})
        arguments.insert(0, {"context": context, "eval_context": context.eval_ctx, "environment": environment}[wanted])
    result = function(*arguments, **keywords)
    return list(result) if isinstance(result, Iterator) else result


def call_lookup(call: Call, terms: list[Any], keywords: dict[str, Any]) -> list[Any]:
    kind = loading.get("lookup", call.plugin)
    terms, keywords = _checked(call, kind, terms, keywords)
    variables = Variables(call)
    loader = loading.data_loader(variables["playbook_dir"])
    lookup = plugin_loaders.lookup_loader.get(call.plugin, loader=loader, templar=Templar(call, loader, variables))
    lookup._subdir = keywords.pop("_subdir", None)
    found = lookup.run(terms, variables=variables, **keywords)
    if isinstance(found, Iterable) and not isinstance(found, (str, bytes, dict)):
        return found if isinstance(found, list) else list(found)
    if call.trusts_everything:
        return [] if found is None else [found]
    raise TypeError(f"a lookup must return a list, not {type(found).__name__}")


def _checked(call: Call, plugin: Any, arguments: list[Any], keywords: dict[str, Any]) -> tuple[list[Any], Any]:
    """Only a plugin that is written for undefined arguments gets them. For any other, the fault is the result."""
    arguments, keywords = list(list.__iter__(arguments)), dict(dict.items(keywords))
    accepts_markers = getattr(plugin, "accept_args_markers", False) is True
    for value in [*arguments, *keywords.values()]:
        if type(value) is values.Marker and not (
            accepts_markers or (call.trusts_everything and value.cause == "undefined")
        ):
            value.trip()
    return arguments, keywords

"""Runs the vars plugins other than `host_group_vars`, whose work noderender does itself."""

from __future__ import annotations

import contextlib
import io
from typing import Any

from . import loading, values
from .channel import Call
from .templar import is_trusted


def call_all(call: Call, directories: list[str], path: str, groups: list[Any], hosts: list[Any]) -> list[Any]:
    """For each group and host that is asked for: what the inventory stage gives, and what the task stage gives
    before and after `host_group_vars`."""
    from ansible.inventory.group import Group
    from ansible.inventory.host import Host
    from ansible.plugins.loader import vars_loader
    from ansible.vars import plugins

    loading.add_directories(directories)
    with contextlib.redirect_stdout(io.StringIO()):
        list(vars_loader.all(class_only=True))
        getattr(plugins, "_prime_vars_loader", lambda: None)()
    loading.raise_if_skipped("vars")

    by_name = {name: Group(name) for name, *_ in groups}
    asked = []
    for name, is_asked, variables, parents in groups:
        by_name[name].vars = variables
        for parent in parents:
            by_name[parent].add_child_group(by_name[name])
        asked += [by_name[name]] * is_asked
    for name, is_asked, variables, parents in hosts:
        host = Host(name)
        host.vars = variables
        for parent in parents:
            by_name[parent].add_host(host)
        asked += [host] * is_asked

    loader, run_plugin = loading.data_loader(path), plugins.get_plugin_vars

    def at_stage(entity: Any, stage: str) -> list[dict[str, Any]]:
        found: list[dict[str, Any]] = [{}]

        def record(loader: Any, plugin: Any, path: str, entities: list[Any]) -> dict[str, Any]:
            if plugin.ansible_name.endswith("host_group_vars") and "/ansible/plugins/vars/" in plugin._original_path:
                found.append({})
            else:
                found[-1] = plugins.combine_vars(found[-1], run_plugin(loader, plugin, path, entities) or {})
            return {}

        plugins.get_plugin_vars = record
        try:
            plugins.get_vars_from_path(loader, path, [entity], stage)
        finally:
            plugins.get_plugin_vars = run_plugin
        return [_with_templates(each, call) for each in [*found, {}][:2]]

    return [[*at_stage(entity, "inventory"), *at_stage(entity, "task")] for entity in asked]


def _with_templates(data: Any, call: Call) -> Any:
    if isinstance(data, dict):
        return {key: _with_templates(item, call) for key, item in data.items()}
    if isinstance(data, list):
        return [_with_templates(item, call) for item in data]
    is_template = isinstance(data, str) and "{" in data and is_trusted(data, call)
    return values.Template(data) if is_template else data

"""Runs the vars plugins other than `host_group_vars`, whose work noderender does itself."""

from __future__ import annotations

from typing import Any

from . import loading, values
from .channel import Call
from .templar import is_trusted

# What `host_group_vars` gives in place of the variables in the files.
FILES = {"group_vars and host_vars": None}


def call_all(call: Call, path: str, groups: list[Any], hosts: list[Any]) -> list[Any]:
    """For each group and host that is asked for: what the inventory stage gives, and what the task stage gives
    before and after `host_group_vars`."""
    from ansible.inventory.group import Group
    from ansible.inventory.host import Host
    from ansible.plugins.loader import vars_loader
    from ansible.vars import plugins

    with loading.importing():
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

    loader, combine = loading.data_loader(path), plugins.combine_vars
    for name in ("host_group_vars", "ansible.builtin.host_group_vars"):
        builtin = vars_loader.get(name)
        type(builtin).get_vars = lambda *_, **__: FILES

    def at_stage(entity: Any, stage: str) -> list[dict[str, Any]]:
        found: list[dict[str, Any]] = [{}]

        def record(_: Any, given: dict[str, Any]) -> dict[str, Any]:
            if given is FILES:
                found.append({})
            else:
                found[-1] = combine(found[-1], given)
            return {}

        # Ansible chooses the plugins and their order, and combines what each gives with this function.
        plugins.combine_vars = record
        try:
            plugins.get_vars_from_path(loader, path, [entity], stage)
        finally:
            plugins.combine_vars = combine
        return [_with_templates(each, call) for each in [*found, {}][:2]]

    return [[*at_stage(entity, "inventory"), *at_stage(entity, "task")] for entity in asked]


def _with_templates(data: Any, call: Call) -> Any:
    if isinstance(data, dict):
        return {key: _with_templates(item, call) for key, item in data.items()}
    if isinstance(data, list):
        return [_with_templates(item, call) for item in data]
    is_template = isinstance(data, str) and "{" in data and is_trusted(data, call)
    return values.Template(data) if is_template else data

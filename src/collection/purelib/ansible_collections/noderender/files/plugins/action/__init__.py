"""Lets `--tags` reach the tasks inside our task. Ansible imports this file while it loads the playbook."""

from __future__ import annotations

from typing import Any

from ansible.playbook.block import Block
from ansible.playbook.helpers import load_list_of_tasks
from ansible.playbook.task import Task

NAME = "noderender.files.tasks"
_evaluate_tags = Task.evaluate_tags


def evaluate_tags(task: Any, only_tags: Any, skip_tags: Any, all_vars: Any) -> bool:
    """Ansible would skip our task for its own tags, where `import_tasks` would run some of those in the file."""
    is_chosen = bool(_evaluate_tags(task, only_tags, skip_tags, all_vars))
    if is_chosen or task.action != NAME:
        return is_chosen
    file = task.args.get("_raw_params") or task.args.get("file")
    imported = load_list_of_tasks(
        [{"import_tasks": {"file": file}, "tags": list(task.tags), "vars": task.vars}],
        task._parent._play,
        block=task._parent,
        role=task._role,
        variable_manager=task._variable_manager,
        loader=task._loader,
    )
    return any(isinstance(it, Block) and it.filter_tagged_tasks(all_vars).has_tasks() for it in imported)


Task.evaluate_tags = evaluate_tags

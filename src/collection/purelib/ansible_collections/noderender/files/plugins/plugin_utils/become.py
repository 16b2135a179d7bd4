"""Makes one connection serve tasks that run as different users."""

from __future__ import annotations

import getpass
from typing import Any

from ansible import constants
from ansible.plugins.loader import become_loader

from .program import Failure


def arrange(action: Any, tasks: list[dict[str, Any]], task_vars: Any) -> dict[str, Any]:
    """Each task names its `user`, or none for the login user. Gives what the module must know of the connection."""
    connection = action._connection
    users = {task["user"] for task in tasks if any(task["items"])}
    login = getpass.getuser() if connection.transport == "local" else action._get_remote_user()
    if len(users) > 1:
        # The module runs as root, and takes on each task's user in turn.
        for task in tasks:
            task.update(become_user=task["user"], as_login=task["user"] is None)
    user = users.pop() if len(users) == 1 else "root"
    if user != (connection.become and connection.become.get_option("become_user")):
        switch(action, user, task_vars)
    is_same_user = login == user and not constants.BECOME_ALLOW_SAME_USER
    return {"became": user is not None and not is_same_user, "login": login and str(login)}


def switch(action: Any, user: str | None, task_vars: Any) -> None:
    """What Ansible does before a task that has `become` and `become_user`."""
    context, expand = action._play_context, action._templar.template
    if user is None:
        action._connection.set_become_plugin(None)
        return
    method = expand(task_vars.get("ansible_become_method") or action._task.become_method)
    plugin = become_loader.get(method)
    if plugin is None:
        raise Failure(f"There is no become method {method}.")
    names = constants.config.get_plugin_vars("become", plugin._load_name)
    keywords = {"become_flags": action._task.become_flags, "become_exe": action._task.become_exe}
    keywords["become_pass"] = context.become_pass
    plugin.set_options(
        task_keys={name: value for name, value in keywords.items() if value},
        var_options={name: expand(task_vars[name]) for name in names if name in task_vars},
        direct={"become_user": user},
    )
    action._connection.set_become_plugin(plugin)
    context.set_become_plugin(plugin.name)
    context.become_user, context.prompt = user, plugin.prompt

"""Runs an action plugin with a connection that reaches no host.

What the plugin hands to `copy`, `template` or another file module goes to noderender, which applies it to the
host's tree. Anything else that needs the host ends the call, and the task counts as not run.
"""

from __future__ import annotations

import copy
import functools
import os
import shutil
import tempfile
from types import SimpleNamespace
from typing import Any, NoReturn

from ansible import constants
from ansible.plugins import loader as plugin_loaders

from . import channel, loading
from .channel import Call
from .templar import Templar, Variables, given_by_plugin


def needs_host(*_: Any, **__: Any) -> NoReturn:
    raise channel.current().abort("needs-host")


class Task(SimpleNamespace):
    def copy(self, *_: Any, **__: Any) -> Task:
        return Task(**{**vars(self), "args": copy.deepcopy(self.args)})

    def get_search_path(self) -> list[str]:
        return list(self.search_path)

    def get_name(self, *_: Any, **__: Any) -> str:
        return str(self.action)


class Connection:
    """Its temporary directories are on this machine."""

    become = None
    transport = "noderender"
    exec_command = fetch_file = put_file = reset = needs_host

    def __init__(self) -> None:
        self._shell = SimpleNamespace(
            tmpdir=None,
            join_path=os.path.join,
            path_has_trailing_slash=lambda path: path.endswith("/"),
            SHELL_FAMILY="sh",
            _IS_WINDOWS=False,
        )

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        needs_host()


def call_action(call: Call, args: dict[str, Any], check_mode: bool) -> Any:
    loading.get("action", call.plugin)
    _disconnect_actions()
    variables = Variables(call)
    role_path = variables.get("role_path")
    task = Task(
        action=call.plugin,
        resolved_action=call.plugin,
        args=args,
        check_mode=check_mode,
        search_path=variables.get("ansible_search_path") or [],
        _role=role_path and SimpleNamespace(_role_path=role_path, get_name=lambda *_, **__: variables["role_name"]),
        **dict.fromkeys(["async_val", "diff", "no_log", "delegate_to", "collections", "environment", "_parent"]),
    )
    loader = loading.data_loader(variables["playbook_dir"])
    play_context = SimpleNamespace(check_mode=check_mode, diff=False, no_log=False, remote_user=None, verbosity=0)
    action = plugin_loaders.action_loader.get(
        call.plugin,
        task=task,
        connection=Connection(),
        play_context=play_context,
        loader=loader,
        templar=Templar(call, loader, variables),
        shared_loader_obj=plugin_loaders,
    )
    return action.run(task_vars=variables)


def _hand_over(module: str, args: dict[str, Any], variables: Any, is_made: bool) -> dict[str, Any]:
    """`is_made` says that `src` is a file of the plugin's making, which is gone once the plugin returns."""
    given = {name: value for name, value in dict.items(args) if not name.startswith("_ansible_")}
    if is_made:
        src = given.pop("src")
        if given.get("mode") == "preserve":
            given["mode"] = f"0{os.stat(src).st_mode & 0o7777:o}"
        if module == "template":
            # noderender reads each path once, and the plugin may use this one again for another host.
            given["src"] = shutil.copy(src, tempfile.mkdtemp())
        else:
            with open(src, "rb") as file:
                given["content"] = file.read()
            given.setdefault("_original_basename", os.path.basename(src))
    answer = channel.current().ask_value("module", module, given, given_by_plugin(variables)[0], is_made)
    if answer is None:
        needs_host()
    return {**dict(dict.items(answer)), "invocation": {"module_args": {}}}


def _is_made(args: dict[str, Any]) -> bool:
    src = args.get("src")
    if not isinstance(src, str) or not os.path.isfile(src):
        return False
    return src in channel.current().written or src.startswith(constants.DEFAULT_LOCAL_TMP)


def _run_builtin(action: Any, tmp: Any = None, task_vars: Any = None, *, module: str) -> dict[str, Any]:
    return _hand_over(module, action._task.args, task_vars, _is_made(action._task.args))


def _execute_module(
    action: Any, module_name: Any = None, module_args: Any = None, tmp: Any = None, task_vars: Any = None, **_: Any
) -> dict[str, Any]:
    module = (module_name or action._task.action).removeprefix("ansible.legacy.").removeprefix("ansible.builtin.")
    args = action._task.args if module_args is None else module_args
    is_made = module == "copy" and _is_made(args)
    if module == "copy":
        # Unlike the action, the module reads `src` on the host.
        args = {name: value for name, value in dict.items(args) if name != "remote_src"}
        args.update({} if is_made else {"remote_src": True})
    return _hand_over(module, args, None, is_made)


def _make_tmp_path(action: Any, *_: Any, **__: Any) -> str:
    path = tempfile.mkdtemp() + "/"
    action._connection._shell.tmpdir = path
    return path


def _in_tmp_path(path: str) -> str:
    return path if path.startswith(constants.DEFAULT_LOCAL_TMP) else needs_host()


def _transfer_data(_: Any, remote_path: str, data: str | bytes) -> str:
    with open(_in_tmp_path(remote_path), "wb") as file:
        file.write(data.encode() if isinstance(data, str) else data)
    return remote_path


@functools.cache
def _disconnect_actions() -> None:
    """Replaces all in Ansible's actions that would reach a host. It is a slow import, so it waits until now."""
    from ansible.plugins.action import ActionBase
    from ansible.plugins.action import copy as copy_action
    from ansible.plugins.action import template as template_action

    ActionBase._execute_module = _execute_module
    ActionBase._low_level_execute_command = needs_host
    ActionBase._make_tmp_path = _make_tmp_path
    ActionBase._early_needs_tmp_path = lambda action: action.TRANSFERS_FILES
    ActionBase._transfer_data = _transfer_data
    ActionBase._transfer_file = lambda _, local_path, remote_path: shutil.copy(local_path, _in_tmp_path(remote_path))
    ActionBase._remove_tmp_path = ActionBase._fixup_perms2 = ActionBase._get_remote_user = lambda *_, **__: None
    # The file module that gets the path expands it.
    ActionBase._remote_expand_user = lambda _, path, *__, **___: path
    for name, module in (("copy", copy_action), ("template", template_action)):
        # Ansible loads the file once for each spelling of the name.
        for kind in (module.ActionModule, loading.get("action", f"ansible.builtin.{name}")):
            kind.run = functools.partialmethod(_run_builtin, module=name)

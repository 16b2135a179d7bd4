"""An Ansible callback plugin that tells `noderender record` what a run learns of its hosts.

It sends one JSON object a line through a Unix socket, so that nothing reaches the disk before noderender has taken the
secrets out. It works from ansible-core 2.14 on, and changes nothing about the run.
"""

from __future__ import annotations

import contextlib
import json
import math
import os
import socket
from collections.abc import Mapping
from typing import Any

from ansible import context
from ansible.plugins.callback import CallbackBase
from ansible.release import __version__

DOCUMENTATION = """
name: noderender_record
type: aggregate
short_description: Reports a run to noderender
description: [Loaded by `noderender record`, and idle without it.]
"""

SOCKET_VARIABLE = "NODERENDER_RECORD_SOCKET"
# noderender evaluates these itself.
NEVER_ASKED = {
    "add_host",
    "assert",
    "debug",
    "fail",
    "group_by",
    "include_role",
    "include_tasks",
    "include_vars",
    "set_fact",
}
# What stands for a value that JSON cannot carry.
WITHHELD = {"noderender-withheld": "binary"}


def plain(value: object) -> object:
    """Return the value as JSON holds it, without Ansible's own types."""
    if value is None or isinstance(value, (bool, int)):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else WITHHELD
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, (list, tuple, set)):
        return [plain(item) for item in value]
    try:
        return value.decode() if isinstance(value, bytes) else str(value).encode().decode()
    except UnicodeError:
        return WITHHELD


def listed(option: str) -> list[str]:
    value = context.CLIARGS.get(option) or []
    return [value] if isinstance(value, str) else [str(each) for each in value]


class CallbackModule(CallbackBase):  # type: ignore[misc]
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "aggregate"
    CALLBACK_NAME = "noderender_record"
    CALLBACK_NEEDS_ENABLED = False

    def __init__(self) -> None:
        super().__init__()
        self._socket: socket.socket | None = None
        self._has_started = False
        self._variable_manager: Any = None
        # Taken out of the environment, so that a playbook which a task runs is not recorded too.
        path = os.environ.pop(SOCKET_VARIABLE, None)
        if path:
            self._socket = socket.socket(socket.AF_UNIX)
            self._socket.connect(path)

    def _send(self, kind: str, **fields: object) -> None:
        if self._socket is None:
            return
        try:
            self._socket.sendall(json.dumps({kind: plain(fields)}).encode() + b"\n")
        except OSError:
            # noderender was killed, which is no reason to disturb the run.
            self._socket = None

    def v2_playbook_on_start(self, playbook: Any) -> None:
        if self._has_started:
            return
        self._has_started = True
        options = context.CLIARGS
        self._send(
            "start",
            version=__version__,
            directory=os.getcwd(),
            environment={name: text for name, text in os.environ.items() if plain(name + text) is not WITHHELD},
            playbooks=listed("args"),
            inventories=listed("inventory"),
            extra_vars=listed("extra_vars"),
            limit=options.get("subset"),
            tags=[tag for tag in listed("tags") if tag != "all" or len(listed("tags")) > 1],
            skip_tags=listed("skip_tags"),
            user=options.get("remote_user"),
            connection=options.get("connection"),
            becomes=bool(options.get("become")),
            become_user=options.get("become_user"),
            is_check=bool(options.get("check")),
            skips_tasks=bool(options.get("start_at_task") or options.get("step")),
            vault_passwords=[secret.bytes.hex() for _, secret in playbook.get_loader()._vault.secrets or []],
        )

    def v2_playbook_on_play_start(self, play: Any) -> None:
        self._variable_manager = play.get_variable_manager()

    def v2_playbook_on_stats(self, stats: Any) -> None:
        """Send the facts that a play may have had from the fact cache, without gathering them."""
        manager = self._variable_manager
        if manager is not None and manager._fact_cache is not None:
            for host in manager._inventory.hosts:
                with contextlib.suppress(KeyError):
                    facts = manager._fact_cache.get(host)
                    if facts and facts.get("module_setup"):
                        self._send("cached_facts", host=host, facts=facts)
        self._send("end")

    def v2_runner_on_ok(self, result: Any) -> None:
        self._report_unless_loop(result, failed=False)

    def v2_runner_on_failed(self, result: Any, ignore_errors: bool = False) -> None:
        self._report_unless_loop(result, failed=True)

    def v2_runner_item_on_ok(self, result: Any) -> None:
        self._report(result, failed=False)

    def v2_runner_item_on_failed(self, result: Any) -> None:
        self._report(result, failed=True)

    def _report_unless_loop(self, result: Any, failed: bool) -> None:
        if result._task.loop is None and not result._task.loop_with:
            self._report(result, failed)

    def _report(self, result: Any, failed: bool) -> None:
        task, returned = result._task, result._result
        module = task.action.rpartition(".")[2]
        # The arguments of a `no_log` task arrive in clear.
        if module in NEVER_ASKED or task.no_log or returned.get("_ansible_no_log") or "censored" in returned:
            return
        path, _, line = task.get_path().rpartition(":")
        self._send(
            "result",
            host=result._host.get_name(),
            path=os.path.realpath(path),
            line=int(line) if line.isdigit() else 0,
            module=module,
            arguments={name: value for name, value in task.args.items() if not str(name).startswith("_ansible_")},
            delegate=task.delegate_to,
            delegates_facts=bool(task.delegate_facts),
            is_predicted=bool(context.CLIARGS.get("check") and task.check_mode),
            has_changed_when=bool(task.changed_when),
            failed=failed,
            result={key: value for key, value in returned.items() if not str(key).startswith("_ansible_")},
        )

"""Written by noderender. On the controller, reads a host's plan and sends it to the module of the same name."""

from __future__ import annotations

import os
import runpy
from typing import Any

from ansible.plugins.action import ActionBase
from ansible.utils.display import Display

ROLE = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
# Ansible lets only modules import from a role's module_utils.
READER = runpy.run_path(os.path.join(ROLE, "module_utils", "noderender", "tree.py"))
MOST_PATHS = 200


class ActionModule(ActionBase):
    _VALID_ARGS = frozenset(["only_verify", "root", "record", "restart"])

    def run(self, tmp: None = None, task_vars: Any = None) -> dict[str, Any]:
        super().run(tmp, task_vars)
        host, arguments = str(task_vars["inventory_hostname"]), self._task.args
        try:
            tree = READER["Tree"](os.path.dirname(ROLE), host)
            if tree.entry is None:
                return {"skipped": True, "msg": "This host was not rendered."}
            job = tree.job()
        except READER["BadTree"] as fault:
            return {"failed": True, "msg": str(fault)}
        if arguments.get("only_verify"):
            return {"changed": False}

        job.update(root=str(arguments["root"]), record=str(arguments["record"]), restart=bool(arguments["restart"]))
        job["become"] = self._connection.become is not None
        digests = tree.eager(job)
        while True:
            parcel = {"parcel": tree.parcel(job, digests)}
            result: dict[str, Any] = self._execute_module("noderender_deploy", parcel, task_vars=task_vars)
            if not result.get("needed"):
                break
            digests += result["needed"]
        for note in result.get("notes", []):
            Display().warning(f"{host}: {note}")
        result["summary"] = summary(result)
        return result


def summary(result: dict[str, Any]) -> list[str]:
    paths = result.get("paths", [])
    lines = [f"Changed: {path}" for path in paths[:MOST_PATHS]]
    lines += [f"Changed: {len(paths) - MOST_PATHS} more"] if len(paths) > MOST_PATHS else []
    lines += [f"Kept in {result['kept']}"] if "kept" in result else []
    return lines + ([f"Due: {', '.join(result['due'])}"] if result.get("due") else [])

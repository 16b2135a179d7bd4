"""On the controller, has noderender evaluate a file of tasks, and sends the result to the module of the same name."""

from __future__ import annotations

import json
import os
import sys
from typing import Any

from ansible import constants
from ansible.playbook.handler import Handler
from ansible.playbook.role_include import IncludeRole
from ansible.playbook.task_include import TaskInclude
from ansible.plugins import loader as plugin_loaders
from ansible.plugins.action import ActionBase
from ansible.release import __version__ as ansible_version
from ansible.utils.collection_loader import AnsibleCollectionConfig
from ansible.utils.display import Display

from ..module_utils.noderender.common import digest_of, unpacked
from ..module_utils.noderender.tree import EAGER_BYTES, parcel
from ..plugin_utils import become, program
from ..plugin_utils.variables import Variables
from . import NAME

HIDDEN = "The task has `no_log`, so the reason is not shown."


class ActionModule(ActionBase):
    _VALID_ARGS = frozenset(["file", "_raw_params"])
    supports_raw_params = True

    def run(self, tmp: None = None, task_vars: Any = None) -> dict[str, Any]:
        super().run(tmp, task_vars)
        inherited, self._task.notify = self._task.notify, None
        file = self._task.args.get("_raw_params") or self._task.args.get("file")
        if not file:
            return {"failed": True, "msg": f"{NAME} needs the name of a file of tasks."}
        variables = Variables(self._task, task_vars)
        try:
            plan = program.evaluate(self.request(str(file), inherited, variables, task_vars), variables.answer)
            for warning in plan["warnings"]:
                Display().warning(warning)
            answer = self.apply(plan, task_vars) if any(any(it["items"]) for it in plan["tasks"]) else {"tasks": []}
        except program.Failure as failure:
            return {"failed": True, "changed": False, "msg": str(failure)}
        finally:
            self._remove_tmp_path(self._connection._shell.tmpdir)
        # Without `tasks`, it is what Ansible says of a module that it could not run.
        return self.result(plan["tasks"], answer["tasks"]) if "tasks" in answer else answer

    def request(self, file: str, notify: Any, variables: Variables, task_vars: Any) -> dict[str, Any]:
        includes: list[str] = []
        task, parent = self._task, self._task._parent
        while parent is not None and not isinstance(parent, IncludeRole):
            if isinstance(parent, TaskInclude):
                includes.insert(0, os.path.dirname(self._templar.template(parent.args["_raw_params"])))
            parent = parent._parent
        roles = {it._role_path: it for it in [*(task.get_dep_chain() or []), task._role] if it}
        path, _, line = task.get_path().rpartition(":")
        defaults = {name: it for each in task.module_defaults or [] for name, it in each.items() if "/" not in name}
        loaders = [
            getattr(plugin_loaders, f"{kind}_loader") for kind in ("filter", "test", "lookup", "action", "module")
        ]
        is_handler = isinstance(task, Handler)
        return {
            "file": file,
            "place": [path, int(line or 0)],
            "playbook_dir": os.path.abspath(self._loader.get_basedir()),
            "roles": [
                {"dir": at, "name": it._role_name, "collection": it._role_collection} for at, it in roles.items()
            ],
            "includes": includes,
            "is_handler": is_handler,
            "tags": [str(tag) for tag in task.tags],
            "only_tags": [] if is_handler else list(task_vars["ansible_run_tags"]),
            "skip_tags": [] if is_handler else list(task_vars["ansible_skip_tags"]),
            "notify": [str(name) for name in notify or []],
            "module_defaults": variables.as_yaml(defaults),
            "is_check": bool(task.check_mode),
            "becomes": bool(task.become),
            "become_user": task.become_user,
            "ansible_version": ".".join(ansible_version.split(".")[:2]),
            "config_file": constants.CONFIG_FILE,
            "python": sys.executable,
            "plugin_dirs": list(dict.fromkeys(os.path.dirname(it) for each in loaders for it in each._extra_dirs)),
            "collection_dirs": AnsibleCollectionConfig.collection_paths,
            "vault_passwords": [secret.bytes.hex() for _, secret in self._loader._vault.secrets or []],
        }

    def apply(self, plan: dict[str, Any], task_vars: Any) -> dict[str, Any]:
        job = dict(
            become.arrange(self, plan["tasks"], task_vars), tasks=plan["tasks"], is_amid_check=self._task.check_mode
        )
        for task in plan["tasks"]:
            # As from `import_tasks`, the tasks inherit it.
            task["ignore_errors"] = task["ignore_errors"] or bool(self._task.ignore_errors)
        contents = {}
        for step in (step for task in plan["tasks"] for item in task["items"] for step in item):
            if "passing_content" in step:
                step["digest"] = digest_of(unpacked(step["passing_content"]))
                contents[step["digest"]] = step.pop("passing_content")
        # A host that has a large file already is spared the transfer.
        sent, total = [], 0
        for digest in sorted(contents, key=lambda it: len(contents[it])):
            total += len(contents[digest])
            sent += [digest] if total <= EAGER_BYTES else []
        while True:
            arguments = {"parcel": parcel(job, {digest: contents[digest] for digest in sent})}
            result = self._execute_module(NAME, arguments, task_vars=task_vars)
            answer: dict[str, Any] = json.loads(bytes.fromhex(result["answer"])) if "answer" in result else result
            if "needed" not in answer:
                self.discovered = result.get("ansible_facts")
                return answer
            sent += answer["needed"]

    def result(self, tasks: list[dict[str, Any]], outcomes: list[dict[str, Any]]) -> dict[str, Any]:
        """There is no outcome for the tasks after one that failed, nor for any if all are skipped."""
        result: dict[str, Any] = {"changed": False, "tasks": [], "diff": []}
        notify: list[str] = []
        for task, outcome in zip(tasks, outcomes or [{"changed": False, "paths": [], "diff": []}] * len(tasks)):
            entry = {"name": task["name"], "changed": outcome["changed"], "skipped": not task["items"]}
            entry["paths"] = [] if task["no_log"] else list(dict.fromkeys(outcome["paths"]))
            result["tasks"].append(entry)
            result["changed"] |= outcome["changed"]
            result["diff"] += [] if task["no_log"] or task["no_diff"] else outcome["diff"]
            if "failure" not in outcome:
                notify += task["notify"] if outcome["changed"] else []
                continue
            entry.update(failed=True, msg=HIDDEN if task["no_log"] else outcome["failure"])
            if not task["ignore_errors"]:
                # Ansible takes no notification from a task that failed.
                lost = f" These handlers are not notified: {', '.join(dict.fromkeys(notify))}." if notify else ""
                result.update(failed=True, msg=f"{task['place']}: {task['name']}: {entry['msg']}{lost}")
        self._task.notify = list(dict.fromkeys(notify)) or None
        if outcomes and self.discovered:
            # The host's Python, so that later tasks need not look for it again.
            result["ansible_facts"] = self.discovered
        return result

"""Written by noderender. On the controller, does one task of `deploy.yml` for one host."""

from __future__ import annotations

import getpass
import json
import os
import runpy
from typing import Any

from ansible import constants, context
from ansible.errors import AnsibleConnectionFailure
from ansible.module_utils.parsing.convert_bool import boolean
from ansible.plugins.action import ActionBase
from ansible.utils.display import Display

ROLE = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
# Ansible lets only modules import from a role's module_utils.
READER, ROLLOUT = (
    runpy.run_path(os.path.join(ROLE, "module_utils", "noderender", name)) for name in ("tree.py", "rollout.py")
)
BadTree = READER["BadTree"]


class Stop(Exception):
    """Ansible could not run our module. It holds what Ansible said."""


def state_of(variables: Any) -> Any:
    text = variables.get("noderender_result", {}).get("state")
    return text and json.loads(bytes.fromhex(str(text)))


class ActionModule(ActionBase):
    _VALID_ARGS = frozenset(["do", "trip", "delegate", "force_handlers", "tags", "skip_tags", "forced_under_limit"])

    def run(self, tmp: None = None, task_vars: Any = None) -> dict[str, Any]:
        super().run(tmp, task_vars)
        self.variables, action = task_vars, self._task.args["do"]
        state = ROLLOUT["first_state"]() if action == "verify" else state_of(task_vars)
        if state is None:
            return {"failed": True, "msg": "The deploy has to begin with its first task, which checks the tree."}
        try:
            tree = self.tree(task_vars["inventory_hostname"])
            result = {"changed": False} if tree.entry is None else self.act(action, tree, state)
        except BadTree as fault:
            result = {"failed": True, "msg": str(fault)}
        except AnsibleConnectionFailure as fault:
            result = {"unreachable": True, "msg": str(fault)}
        except Stop as stop:
            result = stop.args[0]
        state["has_failed"] = state["has_failed"] or bool(result.get("failed"))
        # No version of Ansible takes this for a template.
        return dict(result, state=json.dumps(state).encode().hex())

    def tree(self, host: str) -> Any:
        # Of two trees in one run, Ansible loads the plugin of only one.
        return READER["Tree"](str(self.variables["playbook_dir"]), str(host))

    def act(self, action: str, tree: Any, state: dict[str, Any]) -> dict[str, Any]:
        arguments = self._task.args
        host, trip = ROLLOUT["Host"](tree, self, self.settings(), state), arguments.get("trip")
        if action == "verify":
            self.verify(tree)
        elif action == "reach":
            answer = self._execute_module("ansible.legacy.ping", {}, task_vars=self.variables)
            host.result.update(answer if answer.get("failed") else {})
        elif action == "files" and "delegate" in arguments:
            host.files(trip, self.tree(arguments["delegate"]), [tree.host])
        elif action == "files":
            host.files(trip, tree, [None])
        elif action == "delegated":
            everyone = self.variables["hostvars"]
            senders = {task["by"] for task in host.plan["tasks"] if "by" in task}
            host.files(trip, tree, [it for it in senders if it in everyone and not state_of(everyone[it])])
        else:
            getattr(host, action)(trip)
        for note in host.result.pop("notes"):
            Display().warning(f"{tree.host}: {note}")
        return dict(host.result, summary=host.summary())

    def verify(self, tree: Any) -> None:
        arguments, given = self._task.args, context.CLIARGS
        tree.verify()
        for name, usual in (("tags", {"all"}), ("skip_tags", set())):
            if set(given.get(name) or usual) not in (usual, set(arguments[name])):
                raise BadTree("Tasks are chosen when a tree is rendered. Give these tags to noderender.")
        if any(given.get("force_handlers") if it is None else it for it in arguments["forced_under_limit"]):
            raise BadTree("A deploy cannot follow `force_handlers` in a play that has a failure limit.")

    def settings(self) -> dict[str, Any]:
        def variable(name: str) -> Any:
            # A delegate's files and record lie where its own variables say.
            delegate, everyone = self._task.args.get("delegate"), self.variables["hostvars"]
            if name in ("root", "record") and delegate and delegate in everyone:
                theirs = everyone[delegate].get("noderender_" + name)
                if theirs:
                    return theirs
            return self._templar.template(self.variables.get("noderender_" + name))

        root, restart, prune = str(variable("root") or ""), variable("restart"), variable("prune")
        is_trial = root.strip("/") != ""
        is_local = self._connection.transport == "local"
        login = getpass.getuser() if is_local else self._get_remote_user()
        is_same_user = login == "root" and not constants.BECOME_ALLOW_SAME_USER
        return {
            "root": root if is_trial else "",
            "record": str(variable("record") or ""),
            "restart": not is_trial if restart is None else boolean(restart),
            "prune": None if prune is None else boolean(prune),
            "is_check": bool(self._task.check_mode),
            "is_delegated": bool(self._task.delegate_to),
            "force_handlers": self._task.args.get("force_handlers", context.CLIARGS.get("force_handlers")),
            "became": self._connection.become is not None and not is_same_user,
            "login": login and str(login),
        }

    def send(self, parcel: str) -> dict[str, Any]:
        result = self._execute_module("noderender_deploy", {"parcel": parcel}, task_vars=self.variables)
        if "answer" not in result:
            raise Stop(result)
        answer: dict[str, Any] = json.loads(bytes.fromhex(str(result["answer"])))
        return answer

    def call(self, module: str, arguments: dict[str, Any]) -> dict[str, Any]:
        task = self._task.copy()
        task.action, task.args = "ansible.legacy." + module, dict(arguments)
        plugin = task.action if module == "service" else "ansible.legacy.normal"
        loader = self._shared_loader_obj
        action = loader.action_loader.get(
            plugin, task, self._connection, self._play_context, self._loader, self._templar, loader
        )
        result: dict[str, Any] = action.run(task_vars=self.variables)
        return result

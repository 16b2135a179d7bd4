"""On the controller: what each task of `deploy.yml` does for one host.

Between tasks, all that it knows is in `state`, which Ansible registers. A handler is known there by a digest.
This file is loaded by itself, and may import none of its neighbours.
"""

from __future__ import unicode_literals

MYPY = False
if MYPY:
    from typing import Any

    Json = dict[str, Any]

MOST_PATHS = 200


def first_state():
    # type: () -> Json
    return {"due": {}, "done": [], "paths": [], "kept": [], "notes": [], "ran": [], "has_failed": False}


class Host(object):
    """`link` reaches the machine: `link.send(parcel)` runs our module there, and `link.call(module, args)` Ansible's.

    `settings` has `root`, `record`, `restart`, `prune`, `is_check`, `force_handlers`, `became` and `login`.
    """

    def __init__(self, tree, link, settings, state):
        # type: (Any, Any, Json, Json) -> None
        self.tree, self.link, self.settings, self.state = tree, link, settings, state
        self.plan = tree.plan()
        self.result = {"changed": False, "notes": []}  # type: Json

    def files(self, trip, tree, by):
        # type: (str, Any, list[str | None]) -> None
        """Does the tasks of `trip` in the `tree` of this host or of its delegate, if they came from a host in `by`."""
        plan, is_own = tree.plan(), tree is self.tree
        turn = [at for at, task in enumerate(plan["tasks"]) if task["trip"] == trip and task.get("by") in by]
        is_last = is_own and plan["last"] == trip
        if not (turn or is_last) or self.state["has_failed"]:
            return
        answer = self.send(tree, turn, is_last)
        due = dict(answer["due"]) if is_own else {}
        failure = answer.get("failure")
        for task, outcome in zip((plan["tasks"][at] for at in turn), answer["tasks"]):
            self.result["changed"] = self.result["changed"] or outcome["changed"]
            if "failure" in outcome:
                message = "%s: %s" % (task["name"], outcome["failure"])
                self.note(["ignored a failure of " + message] if task.get("ignore_errors") else [])
                failure = failure or (None if task.get("ignore_errors") else message)
            elif outcome["changed"] and not is_own:
                due.update(self.tree.handlers_at(task.get("notify_there", [])))
        self.state["due"].update((name, handler["name"]) for name, handler in due.items())
        self.state["paths"] = (self.state["paths"] + answer["paths"])[: MOST_PATHS + 1]
        self.state["kept"] += [answer["kept"]] if "kept" in answer else []
        self.result.update(changed=self.result["changed"] or bool(answer["paths"]), diff=answer["diff"])
        self.note(answer["notes"])
        if failure:
            self.fail(failure)

    def send(self, tree, turn, is_last):
        # type: (Any, list[int], bool) -> Json
        settings, is_own = self.settings, tree is self.tree
        job = dict(tree.job(), turn=turn, is_last=is_last, done=self.state["done"] if is_own else [])
        job.update((name, settings[name]) for name in ("root", "record", "became", "login"))
        job["notes_due"] = settings["restart"] and is_own
        if not (job.get("prunes") if settings["prune"] is None else settings["prune"]):
            job.setdefault("unsure", "-e noderender_prune=true takes it away")
        # A check has to picture the earlier trips too.
        digests = tree.eager(range(turn[-1] + 1) if turn and settings["is_check"] else turn)
        while True:
            answer = self.link.send(tree.parcel(job, digests))  # type: Json
            if not answer.get("needed"):
                break
            digests += answer["needed"]
        if is_own and "failure" not in answer:
            self.state["done"] = []
        return answer

    def handler(self, trip):
        # type: (str) -> None
        if self.state["has_failed"] and not self.settings["force_handlers"]:
            return
        for handler in self.plan["handlers"]:
            if handler["trip"] == trip and handler["id"] in self.state["due"] and self.runs_handlers():
                if self.call(handler["id"], handler):
                    self.state["due"].update(
                        (name, it["name"]) for name, it in self.tree.handlers_at(handler.get("notify", [])).items()
                    )

    def runs_handlers(self):
        # type: () -> bool
        return bool(self.settings["restart"] and not self.settings["is_check"])

    def call(self, name, handler):
        # type: (str, Json) -> bool
        """Runs a handler with Ansible's own module, and tells whether it succeeded with a change."""
        answers = [self.answer(handler, arguments) for arguments in handler["calls"]]
        failures = ["%s: %s" % (handler["name"], it.get("msg")) for it in answers if it.get("failed")]
        is_changed = any(it.get("changed") for it in answers)
        self.result["changed"] = self.result["changed"] or is_changed
        if not failures or handler.get("ignore_errors") or handler.get("is_owed"):
            del self.state["due"][name]
            self.state["done"].append(name)
            self.state["ran"].append(handler["name"])
        if failures and handler.get("ignore_errors"):
            self.note(["ignored a failure of " + failures[0]])
        elif failures:
            # So that the next deploy does not repeat the handlers that did run.
            if self.state["done"] and not self.settings.get("is_delegated"):
                self.send(self.tree, [], False)
            self.fail(failures[0])
        return is_changed and not failures

    def answer(self, handler, arguments):
        # type: (Json, Json) -> Json
        answer = self.link.call(handler["module"], arguments)  # type: Json
        if answer.get("failed") and handler.get("lenient") and "name" in arguments:
            status = self.link.call("systemd", {"name": arguments["name"], "daemon_reload": False}).get("status", {})
            if status.get("LoadState") in ("not-found", "masked"):
                self.note(["did not restart what the host lacks or has masked: " + arguments["name"]])
                return {}
        return answer

    def finish(self, trip):
        # type: (str) -> None
        """Tells the record what has run. After the host's last play, it also deals with what is still due."""
        state = self.state
        if trip not in self.plan["finish"] or not self.runs_handlers():
            return
        is_last = trip == self.plan["finish"][-1]
        if not (state["done"] or (is_last and state["due"])):
            return
        answer = self.send(self.tree, [], False)
        left = answer["due"] if is_last else {}
        # systemd has to read its units anew before any is restarted.
        for name, handler in sorted(left.items(), key=lambda it: ("name" in it[1]["calls"][0], it[1]["name"])):
            state["due"][name] = handler["name"]
            if handler.get("is_owed") and not handler.get("is_personal"):
                self.call(name, dict(handler, lenient=True))
                if state["has_failed"]:
                    return
            else:
                self.note(["did not run the handler `%s`, which is due but not in this render" % handler["name"]])
                state["done"] += [] if self.plan.get("unsure") else [name]
        answer = self.send(self.tree, [], False) if state["done"] else answer
        if "failure" in answer:
            self.fail(answer["failure"])

    def note(self, notes):
        # type: (list[str]) -> None
        fresh = [note for note in notes if note not in self.state["notes"]]
        self.state["notes"] += fresh
        self.result["notes"] += fresh

    def fail(self, message):
        # type: (str) -> None
        self.state["has_failed"] = True
        self.result.update(failed=True, msg=message)

    def summary(self):
        # type: () -> list[str]
        state = self.state
        paths = sorted(set(state["paths"][:MOST_PATHS]), key=state["paths"].index)
        lines = ["Changed: " + path for path in paths + ["and more"][: len(state["paths"]) - MOST_PATHS > 0]]
        lines += ["Kept in " + place for place in state["kept"]]
        lines += ["Ran: " + ", ".join(state["ran"])] if state["ran"] else []
        return lines + (["Due: " + ", ".join(sorted(set(state["due"].values())))] if state["due"] else [])

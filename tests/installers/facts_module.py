"""Runs openshift-ansible's own `openshift_facts` module on made-up hosts, so that our facts are not their own judge.

The module gets stand-ins for Ansible, commands, its saved facts and the cloud's metadata. It reaches no host.
"""

import builtins
import configparser
import copy
import json
import os
import re
import urllib.parse
import warnings
from pathlib import Path
from types import SimpleNamespace
from typing import Any

Facts = dict[str, Any]


class LooseVersion(list[int]):
    def __init__(self, text: object) -> None:
        super().__init__(int(part) for part in re.findall(r"\d+", str(text)))
        self.version = list(self)


def library() -> SimpleNamespace:
    """All that the module imports from Ansible, distutils, D-Bus and Python 2."""
    return SimpleNamespace(
        iteritems=lambda mapping: list(mapping.items()),
        itervalues=lambda mapping: list(mapping.values()),
        string_types=(str,),
        text_type=str,
        to_native=str,
        configparser=configparser,
        json=json,
        os=os,
        re=re,
        urlparse=urllib.parse.urlparse,
        urlunparse=urllib.parse.urlunparse,
        strtobool=lambda text: text.lower() in ("y", "yes", "t", "true", "on", "1"),
        LooseVersion=LooseVersion,
        **dict.fromkeys(["AnsibleModule", "fetch_url", "SystemBus", "Interface", "DBusException"]),
    )


def import_stand_ins(name: str, *args: Any) -> object:
    is_absent = name.split(".")[0] in ("ansible", "distutils", "dbus", "six", "ConfigParser")
    return library() if is_absent else builtins.__import__(name, *args)


class FactsModule:
    def __init__(self, checkout: Path, release: str) -> None:
        path = checkout / "roles/openshift_facts/library/openshift_facts.py"
        source = re.sub(r"\.iter(items|values)\(\)", r".\1()", path.read_text())
        # Python 2's views are lists, which the module changes while it reads them.
        source = re.sub(r"\bin ([\w.]+\.(?:items|keys)\(\)):", r"in list(\1):", source)
        self.names: Facts = {"__builtins__": vars(builtins) | {"__import__": import_stand_ins}, "__name__": "facts"}
        with warnings.catch_warnings(action="ignore"):
            exec(compile(source, path, "exec"), self.names)
        self.names.update(
            basestring=str,
            unicode=str,
            urlparse=urllib.parse,
            get_openshift_version=lambda *_: f"{release}.0",
            get_docker_version_info=lambda: None,
            get_current_config=lambda _: {},
        )
        self.names["OpenShiftFacts"].init_provider_facts = lambda _: {}

    def answers(self, gathered: Facts, calls: list[Facts]) -> list[Facts]:
        """The `openshift` variable after each of one host's calls."""
        saved: Facts = {}
        host_names = {"hostname -f": gathered["ansible_fqdn"], "hostname": gathered["ansible_nodename"]}
        self.names.update(
            module=SimpleNamespace(
                check_mode=False,
                from_json=json.loads,
                run_command=lambda words, **_: (0, host_names.get(" ".join(words), ""), ""),
            ),
            ansible_facts=lambda *_: dict(gathered),
            get_local_facts_from_file=lambda _: copy.deepcopy(saved),
            save_local_facts=lambda _, facts: saved.update(copy.deepcopy(facts)),
        )
        facts_class = self.names["OpenShiftFacts"]
        code = facts_class.__init__.__code__
        answers = []
        for call in calls:
            # The Ansible of that time printed None as nothing.
            given = {name: "" if value is None else value for name, value in call["local_facts"].items()}
            arguments = {"role": "common", "filename": "", **call, "system_facts": gathered}
            arguments["local_facts"] = copy.deepcopy(given)
            lists = ("additive_facts_to_overwrite", "openshift_env_structures", "protected_facts_to_overwrite")
            arguments = {name: [] for name in lists} | {"openshift_env": {}} | arguments
            wanted = {name: arguments[name] for name in code.co_varnames[1 : code.co_argcount]}
            answers.append(json.loads(json.dumps(facts_class(**wanted).facts["openshift"], default=str)))
        return answers

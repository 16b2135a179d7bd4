"""The two sides of the comparison: what an installer's tasks write for a case, and what the built-in playbook does."""

import json
import re
import subprocess
import tarfile
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from facts_module import Facts, FactsModule
from prune import Pruner, Task, load, names_in

# A file's text, by its host and path.
Files = dict[tuple[str, str], str]

# What a command that was pruned away is taken to have found: nothing, as on a first install.
FOUND_NOTHING: dict[str, Any] = {"rc": 1, "stdout": "", "stdout_lines": [], "changed": False, "results": []}
FOUND_NOTHING["stat"] = {"exists": False, "writeable": True}


class RenderError(Exception):
    pass


@dataclass
class Case:
    name: str
    groups: dict[str, list[str]]
    vars: dict[str, Any] = field(default_factory=dict)
    host_vars: dict[str, dict[str, Any]] = field(default_factory=dict)
    facts: dict[str, Any] = field(default_factory=dict)
    # A pattern of the releases that accept these variables.
    releases: str = ".*"

    def hosts(self) -> list[str]:
        return sorted({host for hosts in self.groups.values() for host in hosts})

    def gathered(self, host: str) -> Facts:
        address = {"address": f"192.0.2.{sum(host.encode()) % 200 + 1}", "mtu": 9000}
        facts = {
            "ansible_fqdn": f"{host}.example.com",
            "ansible_nodename": f"{host}.example.com",
            "ansible_hostname": host,
            "ansible_default_ipv4": address,
            "ansible_default_ipv6": {"address": f"2001:db8::{sum(host.encode())}"},
            "ansible_eth0": {"ipv4": address, "mtu": 9000},
            "ansible_selinux": {"status": "enabled"},
            "ansible_distribution": "CentOS",
            "ansible_distribution_version": "7.9",
            "ansible_distribution_major_version": "7",
            "ansible_os_family": "RedHat",
            "ansible_architecture": "x86_64",
            "ansible_pkg_mgr": "yum",
            "ansible_service_mgr": "systemd",
            "ansible_gather_subset": ["all"],
        }
        return facts | dict(json.loads(json.dumps(self.facts).replace("HOST", host)))


def render(binary: Path, case: Case, variables: dict[str, Any], *args: object) -> Files:
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch)
        groups = {
            group: {"hosts": {host: case.host_vars.get(host) for host in hosts}} for group, hosts in case.groups.items()
        }
        variables = {name: value for name, value in (variables | case.vars).items() if value is not None}
        variables = json.loads(json.dumps(variables).replace("WORK", scratch))
        inputs = {"inventory.json": json.dumps(groups), "group_vars/all.json": json.dumps(variables), "ca.crt": "a CA"}
        inputs |= {f"facts/{host}": json.dumps(case.gathered(host)) for host in case.hosts()}
        packaged = ["docker", "docker-network", "origin-node", "atomic-openshift-node", "okd-node", "openshift-node"]
        inputs |= {f"base/etc/sysconfig/{name}": "" for name in packaged}
        inputs |= {f"base/etc/{base}/node/node-config.yaml": "" for base in ("origin", "openshift")}
        units = ["containerd", "crio", "docker", "dnsmasq", "haproxy", "origin-node"]
        folders = ["kubernetes", "origin/master", *(f"systemd/system/{unit}.service.d" for unit in units)]
        inputs |= {f"base/etc/{folder}/.keep": "" for folder in folders}
        for name, text in inputs.items():
            (work / name).parent.mkdir(parents=True, exist_ok=True)
            (work / name).write_text(text)
        command = [binary, "inventory.json", "-o", "out", "-j1", "--facts", "facts", "--base", "base", *args]
        done = subprocess.run(list(map(str, command)), cwd=work, env={"HOME": scratch}, capture_output=True, text=True)
        if done.returncode:
            raise RenderError(done.stderr[max(done.stderr.find("error["), 0) :][:1500])
        paths = [path.relative_to(work / "out") for path in (work / "out").glob("[!.]*/**/*") if path.is_file()]
        return {(path.parts[0], "/" + "/".join(path.parts[1:])): (work / "out" / path).read_text() for path in paths}


def unpack(repository: Path, revision: str, folder: Path) -> None:
    command = ["git", "-C", str(repository), "archive", revision, "roles", "playbooks", ":!*/examples/*"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as git, tarfile.open(fileobj=git.stdout, mode="r|") as tar:
        tar.extractall(folder)
    (folder / "playbooks/roles").unlink(missing_ok=True)
    (folder / "playbooks/roles").symlink_to("../roles")


def keep_only(templates: list[Path], pattern: str) -> None:
    """For a long template of which the built-in playbook writes a part."""
    for path in templates:
        part = re.search(pattern, path.read_text(), re.MULTILINE | re.DOTALL)
        path.write_text(part[0] if part else "")


def write_entry(root: Path, playbooks: list[Path], last_tasks: list[Task]) -> Path:
    plays: list[Task] = [{"import_playbook": str(path)} for path in playbooks]
    plays.append({"hosts": "all", "gather_facts": False, "tasks": last_tasks})
    (root / "entry.yml").write_text(json.dumps(plays))
    return root / "entry.yml"


class Kubespray:
    WANTED = re.compile(r"http-proxy\.conf|/kubeadm-config\.yaml")

    def __init__(self, root: Path, release: str, evaluator: Path) -> None:
        self.evaluator = evaluator
        self.variables: dict[str, Any] = {"noderender_controller_manager": True}
        templates = list(root.glob("roles/kubernetes/control-plane/templates/kubeadm-config.*"))
        keep_only(templates, r"^controllerManager:.*?(?=^scheduler:|^\{% if[^\n]*(\n\{% if[^\n]*)*\n  extraVolumes)")
        playbooks = [root / "playbooks/cluster.yml"]
        self.pruner = Pruner(root, lambda path: bool(self.WANTED.search(path)), lambda _: None, [])
        self.pruner.run(playbooks)
        self.entry = write_entry(root, playbooks, [])

    def variables_read(self) -> set[str]:
        return self.pruner.closure(self.pruner.read_by_wanted | {"deploy_container_engine"})

    def files(self, case: Case) -> Files:
        results = dict.fromkeys(self.pruner.registers & self.pruner.needed, FOUND_NOTHING)
        return render(self.evaluator, case, results, "--playbook", self.entry, "--legacy")


class OpenShift:
    WANTED = re.compile(
        r"/etc/sysconfig/(docker|docker-network|crio-network|.*-(node|master|master-api|master-controllers))$"
        r"|master\.env|docker_systemd_dir.*custom\.conf|service\.d/(override|limits)\.conf"
        r"|node_config_file|/node/node-config\.yaml"
    )
    # These playbooks only put pods on the finished cluster.
    ADD_ONS = re.compile(r"hosted|components|metrics|logging|service.catalog|prometheus|management|glusterfs")
    # Of the module's other roles, none bears on our files.
    FACT_ROLES = re.compile(r"common|master|node|docker|loadbalancer|cloudprovider|build|item")
    UNRELATED_FACTS = re.compile(r"dns_ip|frontends|backends|labels|annotations|schedulable|kubelet_args|\w+_secrets")
    # The module builds NO_PROXY and the URLs from these.
    DERIVED_FROM = ("hostname", "ip", "generate_no_proxy_hosts", "cluster_hostname", "deployment_type")
    # Older installers ask the host's packages for these.
    VERSIONS = ("openshift_version", "openshift_image_tag", "openshift_pkg_version")

    def __init__(self, root: Path, release: str, evaluator: Path) -> None:
        self.evaluator, self.module = evaluator, FactsModule(root, release)
        self.variables: dict[str, Any] = {"openshift_release": f"v{release}", "openshift_node_group_name": "compute"}
        self.variables |= dict.fromkeys(["deployment_type", "openshift_deployment_type"], "origin")
        self.variables |= zip(self.VERSIONS, [f"{release}.1", f"v{release}.1", f"-{release}.1"], strict=True)
        sources = [path.read_text() for kind in ("yml", "j2") for path in root.rglob(f"*.{kind}") if path.is_file()]
        text = re.sub(r"'(\w+)' in (openshift\.\w+)", r"\2.\1", "\n".join(sources))
        self.facts_read = set(re.findall(r"\bopenshift\.(\w+)\.(\w+)", text))
        for path in root.glob("playbooks/**/*.yml"):
            if self.ADD_ONS.search(str(path.relative_to(root))) and path.name != "vars.yml":
                path.write_text("")
        for path in root.glob("roles/docker/tasks/*.yml"):
            # The Ansible of that time printed None as nothing.
            path.write_text(path.read_text().replace("default(None, true)", "default('', true)"))
        self.fact_reads: dict[str, set[str]] = {}
        keep_only(list(root.glob("roles/openshift_node/templates/node.yaml.v1.j2")), r"^[^\n]*\nnodeIP.*?endif %\}\n")
        keep_only(list(root.glob("roles/openshift_node_group/templates/node-config.yaml.j2")), "$^")
        playbooks = [root / "playbooks/prerequisites.yml", root / "playbooks/deploy_cluster.yml"]
        playbooks = playbooks if playbooks[1].exists() else [root / "playbooks/byo/config.yml"]
        given = [*self.VERSIONS, "item", "key"]
        self.pruner = Pruner(root, lambda path: bool(self.WANTED.search(path)), self.record_call, given)
        self.pruner.run(playbooks)
        report = {"copy": {"dest": "/calls", "content": "{{ facts_calls | to_json }}"}}
        self.entry = write_entry(root, playbooks, [report])
        # The evaluator's profile would otherwise put our idea of these in the place of the installer's.
        defaults = next(map(load, root.glob("roles/openshift_facts/defaults/main.yml")), None) or {}
        ours = {"openshift_service_type", "openshift_portal_net", "openshift_cluster_network_cidr"} & defaults.keys()
        ours |= names_in([defaults[name] for name in ours]) & defaults.keys()
        self.defaults = {name: defaults[name] for name in ours}

    def record_call(self, task: Task) -> Task | None:
        """In place of `openshift_facts`: notes the arguments, and takes the module's answer of the round before."""
        args = {name: value for name, value in (task.get("openshift_facts") or {}).items() if name != "system_facts"}
        if "local_facts" not in args or not self.FACT_ROLES.search(args.get("role", "common")):
            return None
        args.pop("openshift_env", None)
        for call in [args, *(task["with_items"] if isinstance(task.get("with_items"), list) else [])]:
            facts = call.get("local_facts") if isinstance(call, dict) else None
            for name, value in list(facts.items()) if isinstance(facts, dict) else ():
                self.fact_reads.setdefault(name, set()).update(names_in(value))
                if self.UNRELATED_FACTS.fullmatch(name):
                    del call["local_facts"][name]
        self.pruner.needed |= names_in(args)
        facts = {
            "facts_calls": "{{ facts_calls + [facts_call] }}",
            "openshift": "{{ facts_answers[inventory_hostname][:facts_calls | length + 1] | last }}",
        }
        keywords = {name: value for name, value in task.items() if name != "openshift_facts"}
        return keywords | {"set_fact": facts, "vars": task.get("vars", {}) | {"facts_call": args}}

    def only_read(self, facts: Facts) -> Facts:
        """Those of the facts that some task or template of the installer names."""
        read = {
            role: {key: facts[role][key] for key in facts[role] if (role, key) in self.facts_read} for role in facts
        }
        return {role: entries for role, entries in read.items() if entries}

    def variables_read(self) -> set[str]:
        names = self.pruner.closure(self.pruner.read_by_wanted) | set(self.DERIVED_FROM)
        return self.pruner.closure(names.union(*(self.fact_reads.get(name, ()) for name in names)))

    def files(self, case: Case) -> Files:
        """The module's arguments depend on its earlier answers, so the playbook is run until they settle."""
        known_roles = self.module.names["OpenShiftFacts"].known_roles
        roles = [role for role in ("master", "node", "docker", "loadbalancer") if role in known_roles]
        common = {"deployment_type": "origin", "deployment_subtype": "basic", "is_containerized": False}
        some = {"ha": False, "cluster_method": "native"}
        first: list[Facts] = [{"local_facts": common}, *({"role": role, "local_facts": some} for role in roles)]
        answers = {host: self.module.answers(case.gathered(host), first)[-1:] for host in case.hosts()}
        results = dict.fromkeys(self.pruner.registers & self.pruner.needed, FOUND_NOTHING)
        calls_before = None
        for _ in range(10):
            variables = results | self.defaults | self.variables | {"facts_calls": [], "facts_answers": answers}
            files = render(self.evaluator, case, variables, "--playbook", self.entry, "--profile", "openshift")
            calls = {host: json.loads(files.pop((host, "/calls"))) for host in case.hosts()}
            if calls == calls_before:
                return files | {(host, "/facts"): json.dumps(answers[host][-1]) for host in case.hosts()}
            answers = {host: self.module.answers(case.gathered(host), calls[host]) or answers[host] for host in calls}
            calls_before = calls
        raise RenderError("the installer's facts do not settle")

"""Lets a Python that has already imported Ansible find the role's module, which it would look for in the payload."""

import importlib
import sys
from pathlib import Path
from types import ModuleType

import ansible.module_utils

ROLE = Path(__file__).parents[3] / "src/output/deploy/role"

ansible.module_utils.__path__.append(str(ROLE / "module_utils"))
sys.modules["ansible.legacy"] = ModuleType("ansible.legacy")
sys.modules["ansible.legacy"].__path__ = [str(ROLE / "library")]
importlib.import_module("ansible.module_utils.noderender.deploy")

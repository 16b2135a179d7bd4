"""Lets a Python that has already imported Ansible's `module_utils` find the role's there."""

from pathlib import Path

import ansible.module_utils

ansible.module_utils.__path__.append(str(Path(__file__).parents[3] / "src/output/deploy/role/module_utils"))

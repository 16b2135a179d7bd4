#!/usr/bin/python
"""On the host, does the steps that the action of the same name sends."""

DOCUMENTATION = """
module: tasks
short_description: Apply a file of template, copy and edit tasks in one trip to the host
description:
  - Stands in for M(ansible.builtin.import_tasks), and leaves the same files.
  - noderender evaluates the whole file on the controller, with the variables, facts and results of this run.
    So an undefined variable fails the host before anything is written.
  - The file may hold C(template), C(copy), C(file), C(lineinfile), C(blockinfile), C(replace), C(ini_file),
    C(assemble), C(assert) and C(fail), in blocks, imports and includes.
    Any other task is refused before anything is written, and the message names it.
  - Each task in the file notifies its handlers if it changed something.
options:
  file:
    description:
      - The file of tasks, which is found as M(ansible.builtin.import_tasks) finds it.
      - Since ansible-core 2.19 the name may stand alone. Before that, write C(file=NAME).
    type: str
    required: true
requirements:
  - The program noderender on the controller, of the same version as this collection
  - Python 2.7, or 3.6 or later, on the host
notes:
  - Check mode, diff mode, tags and C(no_log) work.
author: noderender
"""

EXAMPLES = """
- ansible.builtin.package:
    name: nginx

- noderender.files.tasks: config.yml

- name: The same, in every release of Ansible
  noderender.files.tasks:
    file: config.yml
"""

RETURN = """
tasks:
  description: The tasks of the file, in their order.
  returned: unless the file is refused
  type: list
  elements: dict
  contains:
    name:
      description: Its name, or else its module.
      type: str
    changed:
      description: Whether it changed something.
      type: bool
    skipped:
      description: Whether its condition was false, or its loop empty.
      type: bool
    paths:
      description: What it changed. Empty under C(no_log).
      type: list
      elements: str
    failed:
      description: Whether it failed. C(msg) then says why.
      returned: on failure
      type: bool
"""

from ansible.module_utils.basic import AnsibleModule  # noqa: E402

from ..module_utils.noderender.labels import serve  # noqa: E402
from ..module_utils.noderender.tasks import apply  # noqa: E402

if __name__ == "__main__":
    serve(AnsibleModule, apply)

#!/usr/bin/python
"""Written by noderender. The module that carries out a host's plan; its action plugin gives it the parcel."""

import os

from ansible.module_utils.basic import AnsibleModule
from ansible.module_utils.noderender.deploy import deploy
from ansible.module_utils.noderender.disk import Labels

MYPY = False
if MYPY:
    from ansible.module_utils.noderender.common import Json


class AnsibleLabels(Labels):
    def __init__(self, module):
        # type: (AnsibleModule) -> None
        self.module = module

    def inherit(self, new, place):
        # type: (bytes, bytes) -> None
        if place and self.module.selinux_enabled():
            context_of = self.module.selinux_context if os.path.exists(place) else self.module.selinux_default_context
            self.module.set_context_if_different(new, context_of(place), False)

    def set(self, place, extras):
        # type: (bytes, Json) -> bool
        arguments = self.module.load_file_common_arguments(extras, path=place)
        return bool(self.module.set_fs_attributes_if_different(arguments, False, expand=False))


def main():
    # type: () -> None
    module = AnsibleModule({"parcel": {"type": "str", "required": True, "no_log": True}}, supports_check_mode=True)
    result = deploy(module.params["parcel"], AnsibleLabels(module), module.check_mode, module._diff)
    if result.pop("failed", False):
        module.fail_json(**result)
    module.exit_json(**result)


if __name__ == "__main__":
    main()

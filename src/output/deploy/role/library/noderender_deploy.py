#!/usr/bin/python
"""Written by noderender. The module that carries out a host's plan; its action plugin gives it the parcel."""

import binascii
import json

from ansible.module_utils.basic import AnsibleModule
from ansible.module_utils.noderender.deploy import deploy
from ansible.module_utils.noderender.labels import AnsibleLabels


def main():
    # type: () -> None
    module = AnsibleModule({"parcel": {"type": "str", "required": True, "no_log": True}}, supports_check_mode=True)
    answer = deploy(module.params["parcel"], AnsibleLabels(module), module.check_mode, module._diff)
    # Opaque as the parcel is, so that nothing in it is taken for a template or reaches a log.
    module.exit_json(answer=binascii.hexlify(json.dumps(answer).encode("ascii")).decode("ascii"))


if __name__ == "__main__":
    main()

"""What needs an `AnsibleModule`: the way in, SELinux contexts, `chattr` flags and the temporary directory."""

import binascii
import json
import os

from .disk import Labels

MYPY = False
if MYPY:
    from collections.abc import Callable
    from typing import Any

    from .common import Json


def serve(module_class, work):
    # type: (Any, Callable[[str, Labels, bool, bool], Json]) -> None
    module = module_class({"parcel": {"type": "str", "required": True, "no_log": True}}, supports_check_mode=True)
    answer = work(module.params["parcel"], AnsibleLabels(module), module.check_mode, module._diff)
    # Opaque as the parcel is, so that nothing in it is taken for a template or reaches a log.
    module.exit_json(answer=binascii.hexlify(json.dumps(answer).encode("ascii")).decode("ascii"))


class AnsibleLabels(Labels):
    def __init__(self, module):
        # type: (Any) -> None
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

    def workshop(self):
        # type: () -> str
        return str(self.module.tmpdir)

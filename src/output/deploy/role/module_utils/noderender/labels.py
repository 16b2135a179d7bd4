"""SELinux contexts, `chattr` flags and the temporary directory, as an `AnsibleModule` has them."""

import os

from .disk import Labels

MYPY = False
if MYPY:
    from typing import Any

    from .common import Json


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

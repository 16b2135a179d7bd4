"""Finds plugins with Ansible's own loader, so that its rules of precedence and its redirects hold."""

from __future__ import annotations

import contextlib
import io
import sys
import tempfile
from collections.abc import Iterator
from typing import Any

from ansible import constants
from ansible.parsing import vault
from ansible.parsing.dataloader import DataLoader
from ansible.plugins import loader as plugin_loaders
from ansible.utils.collection_loader import AnsibleCollectionConfig
from ansible.utils.display import Display

from . import channel, state
from .channel import Call

_warnings: list[str] = []
_found: dict[tuple[str, str], Any] = {}


def start(playbook_dirs: list[str]) -> None:
    # Until 2.15, importing the loader was enough.
    getattr(plugin_loaders, "init_plugin_loader", lambda: None)()
    AnsibleCollectionConfig.playbook_paths = playbook_dirs
    # The loader passes over a file that it cannot import, and says why only in a warning.
    Display.warning = lambda _, msg, *__, **___: _warnings.append(str(msg))
    vault.VaultLib.decrypt_and_get_vault_id = _decrypt
    if hasattr(vault, "VaultSecretsContext"):
        vault.VaultSecretsContext.initialize(vault.VaultSecretsContext([]))
    tempfile.tempdir = constants.DEFAULT_LOCAL_TMP
    # Leave no __pycache__ in the project.
    sys.dont_write_bytecode = True


def _decrypt(_: Any, ciphertext: Any, *__: Any, **___: Any) -> tuple[bytes, None, None]:
    """The passwords stay in noderender, which also learns that the call has seen a secret."""
    text = ciphertext.decode() if isinstance(ciphertext, bytes) else str(ciphertext)
    return channel.current().ask_value("decrypt", text), None, None


def add_directories(directories: list[str]) -> None:
    """Each is a playbook's or a role's, and may hold `filter_plugins` and its like."""
    for directory in directories:
        plugin_loaders.add_all_plugin_dirs(directory)
        _found.clear()


def find(_: Call, kind: str, name: str) -> tuple[bool, list[str]]:
    """Whether there is such a plugin outside Ansible itself, and why files could not be loaded."""
    try:
        plugin = get(kind, name)
    except KeyError:
        plugin = None
    path = getattr(plugin, "_original_path", None) or ""
    is_ansibles = path.startswith(plugin_loaders.__file__.removesuffix("loader.py"))
    return plugin is not None and not is_ansibles, [it for it in dict.fromkeys(_warnings) if "Skipping" in it]


def get(kind: str, name: str) -> Any:
    """A filter or a test, or the class of a lookup or an action."""
    if _found.get((kind, name)) is None:
        options = {"class_only": True} if kind in ("lookup", "action") else {}
        with importing():
            _found[kind, name] = getattr(plugin_loaders, f"{kind}_loader").get(name, **options)
    return _found[kind, name]


@contextlib.contextmanager
def importing() -> Iterator[None]:
    """What a file prints as it loads is dropped."""
    with state.loading(_found), contextlib.redirect_stdout(io.StringIO()):
        yield


def data_loader(basedir: str) -> DataLoader:
    """A new one for each call, since it caches files and a plugin may change what it gives."""
    loader = DataLoader()
    loader.set_basedir(basedir)
    return loader


def raise_if_skipped(kind: str) -> None:
    """For plugins that nothing names. Ansible would warn and go on without their variables."""
    for warning in _warnings:
        if "Skipping" in warning and f"{kind}_plugins/" in warning:
            raise ImportError(warning)

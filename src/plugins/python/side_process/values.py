"""Values as they cross the boundary. JSON has only some of them, so each of the rest is an object with one key.

An undefined, failed or unknown value arrives as a marker, and `hostvars` and its like as a view. Both stay in
noderender, and are named by a number that holds for one call.
"""

from __future__ import annotations

import copy
import datetime
import json
from collections.abc import Iterable, Iterator, Mapping, MappingView, Sequence, Set
from typing import TYPE_CHECKING, Any, NoReturn

from ansible.errors import AnsibleError, AnsibleUndefinedVariable
from jinja2 import StrictUndefined, UndefinedError

if TYPE_CHECKING:
    from .channel import Call

# Plugins know `omit` by this prefix.
OMIT = "__omit_place_holder__0000000000000000000000000000000000000000"
VAULT_TYPES = {"EncryptedString", "AnsibleVaultEncryptedUnicode"}


class MarkerUsed(AnsibleError):  # type: ignore[misc]
    """If the plugin lets it pass, the marker is its result, and noderender reports the original fault."""

    marker: Marker


class UndefinedUsed(MarkerUsed, AnsibleUndefinedVariable, UndefinedError):  # type: ignore[misc]
    pass


class Marker(StrictUndefined):
    """Any use of it fails."""

    __slots__ = ("call", "number", "cause", "message")

    def __init__(self, call: Call, number: int, cause: str, message: str) -> None:
        super().__init__(hint=message)
        self.call, self.number, self.cause, self.message = call, number, cause, message

    def is_certain(self) -> bool:
        """Whether Ansible would have met the same fault, so that the plugin may handle it."""
        return self.cause in ("undefined", "failed")

    def trip(self, *_: Any, **__: Any) -> NoReturn:
        if not self.is_certain():
            raise self.call.abort("value", self)
        error = (UndefinedUsed if self.cause == "undefined" else MarkerUsed)(self.message)
        error.marker = self
        raise error

    def __deepcopy__(self, _: Any) -> Marker:
        return self


for _name in (
    "_fail_with_undefined_error __str__ __repr__ __format__ __bool__ __len__ __iter__ __contains__ __hash__ __call__ "
    "__getitem__ __eq__ __ne__ __lt__ __le__ __gt__ __ge__ __int__ __float__ __index__ __fspath__ __neg__ __pos__ "
    "__add__ __radd__ __sub__ __rsub__ __mul__ __rmul__ __truediv__ __rtruediv__ __floordiv__ __rfloordiv__ "
    "__mod__ __rmod__ __pow__ __rpow__ __reduce_ex__"
).split():
    setattr(Marker, _name, Marker.trip)


def usable(value: Any) -> Any:
    return value.trip() if type(value) is Marker else value


class GuardedList(list[Any]):
    """A list with a marker in it, which fails when it is taken out. Passing the list on is harmless."""

    def __getitem__(self, index: Any) -> Any:
        found = super().__getitem__(index)
        return GuardedList(found) if isinstance(index, slice) else usable(found)

    def __iter__(self) -> Iterator[Any]:
        return map(usable, super().__iter__())

    def __reversed__(self) -> Iterator[Any]:
        return map(usable, super().__reversed__())

    def __add__(self, other: Any) -> Any:
        return GuardedList(super().__add__(other))

    def __radd__(self, other: Any) -> Any:
        return GuardedList(list.__add__(other, self))

    def pop(self, index: Any = -1) -> Any:
        return usable(super().pop(index))

    def copy(self) -> GuardedList:
        return GuardedList(super().__iter__())

    def __deepcopy__(self, memo: Any) -> GuardedList:
        return GuardedList(copy.deepcopy(item, memo) for item in list.__iter__(self))


class GuardedDict(dict[Any, Any]):
    """The same for a dict."""

    def __getitem__(self, key: Any) -> Any:
        return usable(super().__getitem__(key))

    def __iter__(self) -> Iterator[Any]:
        # Defining it makes `dict(x)` and `update(x)` go through `__getitem__`.
        return super().__iter__()

    def get(self, key: Any, default: Any = None) -> Any:
        return usable(super().get(key, default))

    def pop(self, *arguments: Any) -> Any:
        return usable(super().pop(*arguments))

    def setdefault(self, key: Any, default: Any = None) -> Any:
        return usable(super().setdefault(key, default))

    def items(self) -> Any:
        return [(key, self[key]) for key in self]

    def values(self) -> Any:
        return [self[key] for key in self]

    def copy(self) -> GuardedDict:
        return GuardedDict(super().items())

    def __deepcopy__(self, memo: Any) -> GuardedDict:
        return GuardedDict((key, copy.deepcopy(item, memo)) for key, item in dict.items(self))


class View(Mapping[Any, Any]):
    """`hostvars`, a host in it, or `ansible_facts`. Each entry is evaluated when it is read."""

    def __init__(self, call: Call, number: int, type_name: str) -> None:
        self.call, self.number, self.type_name = call, number, type_name

    def __getitem__(self, key: Any) -> Any:
        for found in self.call.ask("item", self, key):
            return found
        if self.type_name == "HostVars":
            return StrictUndefined(name=f"hostvars[{key!r}]")
        raise KeyError(key)

    def __contains__(self, key: Any) -> bool:
        return bool(self.call.ask_value("contains", self, key))

    def __iter__(self) -> Iterator[Any]:
        return iter(list(self.call.ask_value("keys", self)))

    def __len__(self) -> int:
        return len(self.call.ask_value("keys", self))

    def __repr__(self) -> str:
        return repr(dict(self))

    def __deepcopy__(self, _: Any) -> View:
        return self


class Facts(dict[Any, Any]):
    """`ansible_facts`, which plugins take for a dict, while some of its keys are not known."""

    def __init__(self, view: View) -> None:
        # Python's C code takes a dict with no entries for empty without asking it.
        super().__init__({"": None})
        self.view = view

    def copy(self) -> Facts:
        return self

    def __deepcopy__(self, _: Any) -> Facts:
        return self


for _name in "__getitem__ __contains__ __iter__ __len__ __repr__ __eq__ get keys items values".split():
    setattr(Facts, _name, lambda self, *arguments, _name=_name: getattr(self.view, _name)(*arguments))


class Template(str):
    """Text that a vars plugin leaves for noderender to template."""


class Decoder:
    def __init__(self, call: Call) -> None:
        self.call = call
        # Text that was evaluated already and only looks like a template.
        self.literals: set[str] = set()
        self.decode_text = json.JSONDecoder(object_pairs_hook=self._tagged).decode

    def decode(self, message: bytes) -> Any:
        return self.decode_text(message.decode())

    def _tagged(self, pairs: list[tuple[str, Any]]) -> Any:
        [(tag, body)] = pairs
        if tag == "dict":
            return dict(body)
        if tag == "literal":
            self.literals.add(body)
            return body
        if tag == "marker":
            return Marker(self.call, *body)
        if tag == "view":
            view = View(self.call, *body)
            return Facts(view) if view.type_name == "dict" else view
        return _CONSTRUCTORS[tag](body)


_CONSTRUCTORS: dict[str, Any] = {
    "guarded-dict": GuardedDict,
    "guarded-list": GuardedList,
    "tuple": tuple,
    "int": int,
    "float": float,
    "bytes": bytes.fromhex,
    "date": datetime.date.fromisoformat,
    "datetime": datetime.datetime.fromisoformat,
    "timedelta": lambda parts: datetime.timedelta(*parts),
}


def encode(value: Any, call: Call) -> Any:
    """What `json` can write. Iterators and sets become lists, as they do in Ansible."""
    kind = type(value)
    if kind is Marker or kind is View:
        if value.call is not call:
            raise RuntimeError("variables were kept from an earlier call, and may be another host's")
        return {"kept": value.number}
    if kind is Facts:
        return encode(value.view, call)
    if kind is Template:
        return {"template": str(value)}
    if isinstance(value, str):
        return value
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, int):
        return int(value) if abs(value) < 2**63 else {"int": str(int(value))}
    if isinstance(value, float):
        return {"float": repr(float(value))}
    if isinstance(value, Mapping):
        entries = dict.items(value) if isinstance(value, GuardedDict) else value.items()
        return {"dict": [[encode(key, call), encode(item, call)] for key, item in entries]}
    if isinstance(value, (bytes, bytearray)):
        return {"bytes": value.hex()}
    if isinstance(value, tuple):
        return {"tuple": [encode(item, call) for item in value]}
    if kind.__name__ in VAULT_TYPES:
        return str(value)
    if isinstance(value, StrictUndefined):
        value._fail_with_undefined_error()
    if isinstance(value, (Sequence, Set, Iterator, MappingView)):
        items: Iterable[Any] = list.__iter__(value) if isinstance(value, GuardedList) else value  # type: ignore[assignment]
        return [encode(item, call) for item in items]
    if isinstance(value, datetime.date):
        return {"datetime" if isinstance(value, datetime.datetime) else "date": value.isoformat()}
    if isinstance(value, datetime.timedelta):
        return {"timedelta": [value.days, value.seconds, value.microseconds]}
    raise call.abort("unsupported", f"a value of type '{kind.__name__}'")

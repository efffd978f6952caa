"""The cells of a value that LangGraph has packed. It is read as data: nothing that it names is imported or called."""

from collections.abc import Callable
from typing import Any, NamedTuple

import msgpack

from forgetdb.datamap.rows import FieldPath
from forgetdb.tables.attached.cells import Cell

_OBJECTS, _SNAPSHOT = range(6), 7
"""LangGraph's extension types. An object is its module, its class and its arguments; a snapshot is a plain value."""
_MESSAGE = b"langchain_core.messages"
_EPOCHS = {"date": (1970, 1, 1), "datetime": "1970-01-01T00:00:00+00:00"}
_MESSAGE_AT: FieldPath = ("message",)
FAULTS = (ValueError, TypeError, LookupError, RecursionError)
"""What bytes that are no such value raise."""

Change = Callable[[Cell], str | None]


class Packed(NamedTuple):
    """An object that is still in its bytes."""

    code: int
    data: bytes


def _unpacked(blob: bytes) -> Any:
    return msgpack.unpackb(blob, ext_hook=Packed, use_list=False, strict_map_key=False)


def _packed(value: Any) -> bytes:
    def plain(each: Any) -> Any:
        return msgpack.ExtType(*each) if isinstance(each, Packed) else list(each)

    return bytes(msgpack.packb(value, default=plain, strict_types=True))


class Rewriting:
    """Offers each cell to `change`, and each of LangChain's messages, unopened, to `change_message`.

    Every checkpoint repeats the messages before it, and those can so be recognised without being read.
    """

    def __init__(self, change: Change, change_message: Callable[[Packed], Packed] | None = None) -> None:
        self._change, self._change_message = change, change_message

    def of_blob(self, blob: bytes, at: FieldPath) -> bytes:
        old = _unpacked(blob)
        return blob if (new := self._value(old, at)) == old else _packed(new)

    def of_message(self, message: Packed) -> Packed:
        return self._object(message, _MESSAGE_AT) or message

    def _value(self, value: Any, path: FieldPath) -> Any:
        if isinstance(value, Packed):
            is_message = self._change_message and _is_message(value)
            return self._change_message(value) if is_message and self._change_message else self._object(value, path)
        if isinstance(value, tuple):
            if self._change_message and all(map(_is_message, value)):
                return tuple(map(self._change_message, value))
            return tuple(self._value(each, (*path, str(number))) for number, each in enumerate(value))
        if isinstance(value, dict):
            return {self._key(key, path): self._value(each, (*path, str(key))) for key, each in value.items()}
        if isinstance(value, bytes):
            return self.of_bytes(value, path)
        if isinstance(value, str):
            return self._change(Cell(path, value, "string"))
        return value if value is None or isinstance(value, bool) else self._whole(value, value, path)

    def of_bytes(self, value: bytes, path: FieldPath) -> bytes:
        """Bytes are searched as UTF-8. If they hold a mention and are no text, they lose more than that."""
        text = value.decode(errors="replace")
        return value if (new := self._change(Cell(path, text, "string"))) == text else (new or "").encode()

    def _key(self, key: Any, path: FieldPath) -> Any:
        return self._change(Cell((*path, key), key, "key")) if isinstance(key, str) else key

    def _whole(self, value: Any, shown: Any, path: FieldPath) -> Any:
        """A number or an enum's member cannot be cut, and so stays or becomes null."""
        return value if self._change(Cell(path, str(shown), "number")) == str(shown) else None

    def _object(self, packed: Packed, path: FieldPath) -> Packed | None:
        if packed.code == _SNAPSHOT:
            return Packed(_SNAPSHOT, self.of_blob(packed.data, path))
        if packed.code not in _OBJECTS:
            return packed
        module, name, old, *rest = _unpacked(packed.data)
        if module == "datetime" or not isinstance(old, tuple | dict):
            if self._whole(packed, old, path):
                return packed
            epoch = _EPOCHS.get(name) if module == "datetime" else None
            return Packed(packed.code, _packed((module, name, epoch, *rest))) if epoch else None
        new = self._value(old, path)
        return packed if new == old else Packed(packed.code, _packed((module, name, new, *rest)))


def _is_message(value: Any) -> bool:
    return isinstance(value, Packed) and value.code != _SNAPSHOT and value.data.find(_MESSAGE, 0, 3 + len(_MESSAGE)) > 0

"""Turns keys into the 64-bit values that a filter holds, and tells their type."""

from __future__ import annotations

import struct
import sys
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest as xxh3

# The codes of a filter's header. A composite type is a 1, and then a bit for each part.
NONE, INTEGER, BYTES, MIXED = range(4)

SINGLE_KEYS = (str, bytes, bytearray, int, np.integer, tuple, type(None))

_RECORDED_PARTS = 6
_PAIR = struct.Struct("<QQ")

# A chunk's temporary arrays stay in the processor's cache.
_CHUNK = 1 << 14


class Values(NamedTuple):
    """Some keys. The value of a missing one means nothing."""

    values: NDArray[np.uint64]
    types: set[int]
    missing: NDArray[np.bool_] | None = None


def describe(key_type: int) -> str:
    """Names a type of key as Python does."""
    if key_type <= MIXED:
        return "int" if key_type == INTEGER else "str or bytes"
    return f"({', '.join(describe(INTEGER + int(bit)) for bit in f'{key_type:b}'[1:])})"


def of_one(key: object) -> tuple[int, int]:
    """Returns a key's value and type. None, or a tuple that has it, is of the type NONE."""
    if isinstance(key, str):
        return xxh3(key.encode(errors="replace")), BYTES
    if isinstance(key, (int, np.integer)) and not isinstance(key, (bool, np.timedelta64)):
        if not -(1 << 63) <= int(key) < 1 << 63:
            raise ValueError(f"the key {key} does not fit a signed 64-bit integer")
        return int(key) % (1 << 64), INTEGER
    if isinstance(key, (bytes, bytearray)):
        return xxh3(key), BYTES
    if key is None:
        return 0, NONE
    if isinstance(key, tuple) and key and not any(isinstance(part, tuple) for part in key):
        values, types = zip(*map(of_one, key))
        value = values[0]
        for part in values[1:]:
            value = xxh3(_PAIR.pack(value, part))
        return value, _composite(list(types))
    raise _refusal(type(key).__name__)


def of_each(keys: Any) -> Iterator[Values]:
    """Converts an array, a list or a table of columns, a chunk at a time."""
    if _is(keys, "pandas", "DataFrame"):
        return _of_columns([column for _, column in keys.items()])
    if _is(keys, "pyarrow", "Table", "RecordBatch"):
        return _of_columns(keys.columns)
    if _is(keys, "pandas", "Series", "Index"):
        keys = keys.to_list() if _is(keys, "pandas", "MultiIndex") else keys.array
    if getattr(getattr(keys, "dtype", None), "storage", None) == "pyarrow":
        keys = keys.__arrow_array__()

    if _is(keys, "pyarrow", "Array", "ChunkedArray"):
        convert = _of_arrow
    elif _is(keys, "pandas.api.extensions", "ExtensionArray"):
        convert = _of_pandas
    elif isinstance(keys, np.ndarray) and keys.ndim == 1:
        convert = _of_numpy
    elif isinstance(keys, (list, range)):
        convert = _of_list
    else:
        raise TypeError(
            "keys must be a list, or a NumPy, pandas or Arrow array of one dimension,"
            f" but are a {type(keys).__name__}"
        )
    return (convert(keys[start : start + _CHUNK]) for start in range(0, len(keys), _CHUNK))


def _is(value: object, module: str, *classes: str) -> bool:
    """Tests for a class of an optional library. Whoever has such a value has imported it."""
    library = sys.modules.get(module)
    return library is not None and isinstance(value, tuple(getattr(library, c) for c in classes))


def _of_list(keys: Any) -> Values:
    kinds = set(map(type, keys))
    if kinds <= {bytes} or kinds == {str}:
        texts = [key.encode(errors="replace") for key in keys] if str in kinds else keys
        return Values(
            np.fromiter(map(xxh3, texts), np.uint64, len(keys)), {BYTES} if kinds else set()
        )
    values, types = zip(*map(of_one, keys))
    return Values(np.array(values, np.uint64), set(types) - {NONE}, np.array(types) == NONE)


def _of_numpy(keys: Any) -> Values:
    if isinstance(keys, np.ma.MaskedArray):
        return _spread(_of_numpy(keys.compressed()), np.ma.getmaskarray(keys))
    if keys.dtype.kind in "OSUT":
        return _of_list(keys.tolist())
    if keys.dtype.kind not in "iu":
        raise _refusal(keys.dtype)
    if keys.dtype.kind == "u":
        of_one(keys.max(initial=0))
    return Values(keys.astype(np.int64, copy=False).view(np.uint64), {INTEGER})


def _of_pandas(keys: Any) -> Values:
    missing = np.asarray(keys.isna())
    return _spread(_of_numpy(np.asarray(keys[~missing] if missing.any() else keys)), missing)


def _of_arrow(keys: Any) -> Values:
    arrow = sys.modules["pyarrow"]
    if arrow.types.is_dictionary(keys.type):
        keys = keys.cast(keys.type.value_type)
    if arrow.types.is_struct(keys.type):
        return next(_of_columns(keys.flatten()))
    if str(keys.type) in ("string", "large_string", "string_view", "binary_view"):
        keys = keys.cast(arrow.large_binary())
    return _spread(_of_numpy(np.asarray(keys.drop_null())), np.asarray(keys.is_null()))


def _spread(present: Values, missing: NDArray[np.bool_]) -> Values:
    """Puts the values of the keys that are not missing back in their places."""
    if not missing.any():
        return present
    values = np.zeros(len(missing), np.uint64)
    values[~missing] = present.values
    absent = missing.copy()
    absent[~missing] = False if present.missing is None else present.missing
    return Values(values, present.types, absent)


def _of_columns(columns: list[Any]) -> Iterator[Values]:
    if not columns:
        raise ValueError("a key needs at least one column")
    for parts in zip(*map(of_each, columns)):
        if any(len(part.types) > 1 or part.types - {INTEGER, BYTES} for part in parts):
            raise TypeError("each column of a key must hold only int, or only str or bytes")
        values = parts[0].values
        for part in parts[1:]:
            pairs = np.stack([values, part.values], axis=1).astype("<u8").view("V16")
            values = _of_list(pairs.ravel().tolist()).values
        key_type = _composite([max(part.types, default=NONE) for part in parts])
        missing = [part.missing for part in parts if part.missing is not None]
        yield Values(values, {key_type} - {NONE}, np.any(missing, axis=0) if missing else None)


def _composite(types: list[int]) -> int:
    if NONE in types or len(types) == 1:
        return min(types)
    return int("1" + "".join(str(part - INTEGER) for part in types[:_RECORDED_PARTS]), 2)


def _refusal(found: object) -> TypeError:
    return TypeError(f"a key must be an int, a str, bytes or a tuple of them, but is a {found}")

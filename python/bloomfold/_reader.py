"""Filters in this process, with no Java and no PySpark."""

from __future__ import annotations

import mmap
import os
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bloomfold import _keys
from bloomfold._errors import BloomfoldError
from bloomfold._format import Data, Records
from bloomfold._tables import KINDS, read_tables


class LocalFilter:
    """A read-only filter, which threads may share. Get one from :func:`read_filter`.

    A pickle holds the filter's bytes, so it works where the file is not.

    Attributes:
        kind: plain, counting, scalable, concurrent or bitmap.
        fpp: The rate of false positives that it promises.
        size_in_bytes: The size of its file.
    """

    def __init__(self, data: Data) -> None:
        records = Records(data)
        header = records.header()
        self._tables = read_tables(records, header)
        records.require_end()
        self._data = data
        self._key_type = header.key_type
        self.kind = KINDS[header.kind]
        self.fpp = header.fpp
        self.size_in_bytes = len(data)

    def __contains__(self, key: object) -> bool:
        """Returns false if a key is None or certainly absent. A tuple is a composite key.

        Raises:
            TypeError: The filter holds another type of key, so this one would never match.
        """
        value, key_type = _keys.of_one(key)
        if key_type != self._key_type:
            if key_type == _keys.NONE:
                return False
            self._require_type(key_type)
        for table in self._tables:  # noqa: SIM110 (a generator is slower)
            if table.has(value):
                return True
        return False

    def might_contain(self, keys: Any) -> NDArray[np.bool_] | np.bool_:
        """Returns an array that is false where a key is missing or certainly absent.

        Args:
            keys: A list, or a NumPy, pandas or Arrow array. The columns of a DataFrame, an Arrow
                table or an array of structs form a composite key. A single key gives one answer.

        Raises:
            TypeError: The filter holds another type of key, so these would never match.
        """
        if isinstance(keys, _keys.SINGLE_KEYS):
            return np.bool_(keys in self)
        answers = [np.empty(0, np.bool_)]
        for chunk in _keys.of_each(keys):
            for key_type in chunk.types:
                self._require_type(key_type)
            found = self._tables[0].has_each(chunk.values)
            for table in self._tables[1:]:
                found |= table.has_each(chunk.values)
            answers.append(found if chunk.missing is None else found & ~chunk.missing)
        return np.concatenate(answers)

    def _require_type(self, key_type: int) -> None:
        if self._key_type not in (key_type, _keys.NONE, _keys.MIXED):
            raise TypeError(
                f"the filter holds keys of {_keys.describe(self._key_type)}, so keys of"
                f" {_keys.describe(key_type)} would never match; convert them to the filter's type"
            )

    def __reduce__(self) -> tuple[type[LocalFilter], tuple[bytes]]:
        return LocalFilter, (self._data[:],)

    def __repr__(self) -> str:
        return f"<{self.kind} Bloomfold filter of {self.size_in_bytes} bytes>"


def read_filter(path: str | os.PathLike[str]) -> LocalFilter:
    """Maps a local filter file of any kind, and verifies its checksums.

    Replace such a file by a rename, as Bloomfold does. A filter that is open keeps the old bytes.

    Raises:
        BloomfoldError: The file is damaged, or is no filter.
        OSError: It cannot be opened.
    """
    with open(path, "rb") as file:
        # An empty file cannot be mapped, and nor can a pipe.
        is_empty = os.fstat(file.fileno()).st_size == 0
        data = file.read() if is_empty else mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    try:
        return LocalFilter(data)
    except BloomfoldError as refusal:
        raise BloomfoldError(f"{path}: {refusal}") from None

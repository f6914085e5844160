"""Reads and checks the stored bytes of a filter, as docs/format.md describes them."""

from __future__ import annotations

import mmap
import struct
from collections.abc import Iterator
from typing import NamedTuple, Union

import google_crc32c

from bloomfold._errors import BloomfoldError

Data = Union[bytes, mmap.mmap]

BLOCK_BYTES = 32
SLICE_BYTES = 1 << 18

_MAGIC = b"\x89BLOOM\r\n"
_HEADER = struct.Struct("<8xHBBBBHQQqdqII")
_FRAME = struct.Struct("<QIIIQI")


class Header(NamedTuple):
    """The fields that open a filter. Each kind of filter checks their values."""

    kind: int
    key_type: int
    rounds: int
    seed: int
    blocks: int
    expected_keys: int
    fpp: float
    parameter: int
    options: int


class Frame(NamedTuple):
    """Where the payload of one slice lies."""

    slice: int
    encoding: int
    offset: int
    length: int


def damaged(cause: str) -> BloomfoldError:
    """Returns the error for bytes that no version writes."""
    return BloomfoldError(f"damaged filter: {cause}")


def require_known(field: str, value: int, *known: int) -> None:
    """Refuses a value that only a later version could have written."""
    if value not in known:
        raise BloomfoldError(f"unknown {field} {value}; read this filter with a newer Bloomfold")


class Records:
    """A position in the stored bytes. Headers and their frames are read from it in turn."""

    def __init__(self, data: Data) -> None:
        self.data = data
        self._at = 0
        self._chain = 0

    def header(self) -> Header:
        """Reads the header of a filter, or of a scalable one's stage."""
        if not _MAGIC.startswith(self.data[self._at : self._at + len(_MAGIC)]):
            raise BloomfoldError("not a Bloomfold filter: it does not start with the magic")
        record = self._record(_HEADER.size, "the header")
        version, kind, hash_, key_type, rounds, flags, *rest = _HEADER.unpack(record)
        require_known("format version", version, 1)
        require_known("hash", hash_, 1)
        require_known("flags", flags, 0)
        require_known("key type", key_type, *range(128))
        self._chain = google_crc32c.value(record[:-4])
        return Header(kind, key_type, rounds, *rest[:-1])

    def frames(self) -> Iterator[Frame]:
        """Reads the frames after a header, and their end mark."""
        count, last = 0, -1
        while True:
            name = f"frame {count}"
            record = self._record(_FRAME.size, name)
            index, encoding, length, checksum, flags, _ = _FRAME.unpack(record)
            require_known("frame flags", flags, 0)
            if encoding == 0:
                if (index, length, checksum) != (count, 0, self._chain):
                    raise damaged(f"the end mark does not match the {count} frames before it")
                return
            if index <= last or not 0 < length <= SLICE_BYTES:
                raise damaged(f"{name} has index {index} and length {length}")
            frame = Frame(index, encoding, self._at, length)
            if google_crc32c.value(self._take(length + -length % BLOCK_BYTES, name)) != checksum:
                raise damaged(f"the checksum of {name}'s data is wrong")
            self._chain = google_crc32c.extend(self._chain, record[:-4])
            count, last = count + 1, index
            yield frame

    def require_end(self) -> None:
        """Refuses a file that holds more than its filter."""
        if self._at != len(self.data):
            raise damaged("there are bytes after its end mark")

    def _record(self, size: int, name: str) -> bytes:
        record = self._take(size, name)
        if google_crc32c.value(record[:-4]) != int.from_bytes(record[-4:], "little"):
            raise damaged(f"the checksum of {name} is wrong")
        return record

    def _take(self, size: int, name: str) -> bytes:
        taken = self.data[self._at : self._at + size]
        if len(taken) < size:
            raise BloomfoldError(f"truncated filter: it ends inside {name}")
        self._at += size
        return taken

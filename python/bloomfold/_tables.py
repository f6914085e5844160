"""Where each kind of filter keeps the bits of a key's 64-bit value."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from bloomfold._blocks import Blocks
from bloomfold._errors import BloomfoldError
from bloomfold._format import Header, Records, damaged, require_known

KINDS = {1: "plain", 2: "counting", 3: "scalable", 4: "concurrent", 5: "bitmap"}

_STAGE = 6
_MOST_BLOCKS = 1 << 40
_SKETCH_BLOCKS = 512
_U32 = (1 << 32) - 1
_U64 = (1 << 64) - 1
_GOLDEN = 0x9E3779B97F4A7C15
_MULTIPLIER = 0xD6E8FEB86659FD93
_SALTS = (
    0x47B6137B,
    0x44974D91,
    0x8824AD5B,
    0xA2B7289D,
    0x705495C7,
    0x2DF1424B,
    0x9EFC4947,
    0x5C6BFB31,
)


class BloomTable:
    """A plain filter, a stage, or the counters of a counting one as planes of bits."""

    def __init__(self, records: Records, header: Header, planes: int = 1) -> None:
        if not (
            1 <= header.blocks <= _MOST_BLOCKS
            and 1 <= header.rounds <= 16
            and header.expected_keys >= 0
            and 0 < header.fpp <= 1
        ):
            raise damaged(f"it cannot have the {header}")
        if header.blocks > _U32:
            raise BloomfoldError("Python reads no filter of 128 GiB or more")
        self._count = header.blocks
        self._rounds = header.rounds
        self._planes = planes
        self._offset = _mix_one(header.seed + _GOLDEN)
        self._blocks = Blocks(records, header.blocks * planes)

    def has(self, value: int) -> bool:
        """Tests one value, without the cost of making arrays."""
        first = _mix_one(value + self._offset)
        for round_ in range(self._rounds):
            hash_ = _mix_one(first + round_ * _GOLDEN) if round_ else first
            block = ((hash_ & ~1) * self._count >> 64) * self._planes
            bits = self._blocks.one(block)
            for plane in range(1, self._planes):
                bits |= self._blocks.one(block + plane)
            low = hash_ & _U32
            for salt in _SALTS:
                if not bits >> (low * salt >> 27 & 31) & 1:
                    return False
                bits >>= 32
        return True

    def has_each(self, values: NDArray[np.uint64]) -> NDArray[np.bool_]:
        """Tests an array of values. A later round tests only those that are left."""
        first = _mix(values + np.uint64(self._offset))
        found = self._has_bits(first)
        for round_ in range(1, self._rounds):
            left = np.flatnonzero(found)
            found[left] = self._has_bits(_mix(first[left] + np.uint64(round_ * _GOLDEN & _U64)))
        return found

    def _has_bits(self, hashes: NDArray[np.uint64]) -> NDArray[np.bool_]:
        # NumPy has no 128-bit product, so its high half is made of two that fit 64 bits.
        carry = (hashes & (_U32 - 1)) * self._count >> 32
        blocks = ((hashes >> 32) * self._count + carry >> 32).view(np.int64) * self._planes
        rows = self._blocks.many(blocks)
        for plane in range(1, self._planes):
            rows |= self._blocks.many(blocks + plane)
        low = hashes.astype(np.uint32)
        found = np.ones(len(hashes), np.uint32)
        for lane, salt in zip(rows.T.copy(), _SALTS):
            lane >>= low * np.uint32(salt) >> 27
            found &= lane
        return found.astype(np.bool_)


class BitmapTable:
    """An exact set, in which a value is the position of its own bit."""

    def __init__(self, records: Records, header: Header) -> None:
        if header[1:] != (1, 0, 0, 0, 0, 0, 0, 0):
            raise damaged(f"a bitmap cannot have the {header}")
        self._blocks = Blocks(records, 1 << 56)

    def has(self, value: int) -> bool:
        """Tests one value."""
        return bool(self._blocks.one(value >> 8) >> (value & 255) & 1)

    def has_each(self, values: NDArray[np.uint64]) -> NDArray[np.bool_]:
        """Tests an array of values."""
        rows = self._blocks.many((values >> 8).view(np.int64))
        lanes = rows[np.arange(len(values)), (values >> 5 & 7).astype(np.intp)]
        return (lanes >> (values & 31) & 1).astype(np.bool_)


def read_tables(records: Records, header: Header) -> list[BloomTable | BitmapTable]:
    """Reads what follows a header. A key may be present if any of the tables has it."""
    require_known("kind of filter", header.kind, *KINDS)
    kind = KINDS[header.kind]
    if kind == "bitmap":
        return [BitmapTable(records, header)]
    if kind == "scalable":
        require_known("rounds", header.rounds, 0)
        if header.blocks < 1 or not 0 < header.fpp < 1:
            raise damaged(f"it cannot have the {header}")
        Blocks(records, _SKETCH_BLOCKS)
        return [_stage(records, header.seed) for _ in range(header.blocks)]
    if kind == "counting":
        require_known("counter width", header.options, 4, 8, 16)
        require_known("overflow policy", header.parameter, 0, 1)
        return [BloomTable(records, header, planes=header.options)]
    require_known("parameter", header.parameter, 0)
    require_known("options", header.options, 0)
    return [BloomTable(records, header)]


def _stage(records: Records, seed: int) -> BloomTable:
    header = records.header()
    fixed = (header.kind, header.key_type, header.seed, header.options)
    if fixed != (_STAGE, 0, seed, 0) or not 0 <= header.parameter <= header.expected_keys:
        raise damaged(f"a stage cannot have the {header}")
    return BloomTable(records, header)


def _mix_one(value: int) -> int:
    value &= _U64
    value = (value ^ value >> 32) * _MULTIPLIER & _U64
    return (value ^ value >> 32) * _MULTIPLIER & _U64


def _mix(values: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """Mixes an array in its place."""
    for _ in range(2):
        values ^= values >> 32
        values *= np.uint64(_MULTIPLIER)
    return values

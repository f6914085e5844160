"""A stored array of 32-byte blocks, read where it lies."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from bloomfold._format import BLOCK_BYTES, SLICE_BYTES, Frame, Records, damaged, require_known

LANES = 8

_WORDS, _POSITIONS = 1, 2
_SLICE_BLOCKS = SLICE_BYTES // BLOCK_BYTES
_SLICE_SHIFT = _SLICE_BLOCKS.bit_length() - 1


class Blocks:
    """The blocks of one header.

    A slice that is stored as its bytes stays in the file. Of one that is stored as the positions of
    its bits, only the blocks with a bit are kept, so memory follows the file and not its header.
    """

    def __init__(self, records: Records, count: int) -> None:
        self._data = records.data
        self._first_rows: dict[int, int] = {}
        positions = [np.empty(0, np.uint64)]
        for frame in records.frames():
            require_known("slice encoding", frame.encoding, _WORDS, _POSITIONS)
            size = min(_SLICE_BLOCKS, count - frame.slice * _SLICE_BLOCKS) * BLOCK_BYTES
            if frame.encoding == _POSITIONS:
                positions.append(self._positions(frame, size))
            elif frame.length == size:
                self._first_rows[frame.slice] = frame.offset // BLOCK_BYTES
            else:
                raise _misfit(frame)

        rows = len(self._data) // BLOCK_BYTES
        words = np.frombuffer(self._data, "<u4", rows * LANES)
        self._file: NDArray[np.uint32] = words.reshape(rows, LANES)
        self._is_whole = len(self._first_rows) * _SLICE_BLOCKS >= count
        self._slices = np.fromiter(self._first_rows, np.int64)
        self._starts = np.fromiter(self._first_rows.values(), np.int64)

        bits = np.concatenate(positions)
        self._sparse_ids, at = np.unique((bits >> 8).view(np.int64), return_inverse=True)
        self._sparse = np.zeros((len(self._sparse_ids), LANES), "<u4")
        masks = np.uint32(1) << (bits & 31).astype(np.uint32)
        np.bitwise_or.at(self._sparse, (at, (bits >> 5 & 7).astype(np.intp)), masks)

    def one(self, block: int) -> int:
        """Returns a block's 256 bits."""
        first = self._first_rows.get(block >> _SLICE_SHIFT)
        if first is not None:
            offset = (first + block % _SLICE_BLOCKS) * BLOCK_BYTES
            return int.from_bytes(self._data[offset : offset + BLOCK_BYTES], "little")
        at = self._sparse_ids.searchsorted(block)
        is_kept = at < len(self._sparse_ids) and self._sparse_ids[at] == block
        return int.from_bytes(self._sparse[at].tobytes(), "little") if is_kept else 0

    def many(self, blocks: NDArray[np.int64]) -> NDArray[np.uint32]:
        """Returns a row of eight lanes for each block."""
        if self._is_whole:
            # The record of a frame, between two slices, is as long as a block.
            places: NDArray[np.int64] = blocks + (blocks >> _SLICE_SHIFT) + self._starts[0]
            return self._file.take(places, axis=0)
        rows = np.zeros((len(blocks), LANES), np.uint32)
        hit, at = _find(self._slices, blocks >> _SLICE_SHIFT)
        rows[hit] = self._file[self._starts[at] + blocks[hit] % _SLICE_BLOCKS]
        hit, at = _find(self._sparse_ids, blocks)
        rows[hit] = self._sparse[at]
        return rows

    def _positions(self, frame: Frame, size: int) -> NDArray[np.uint64]:
        own = np.frombuffer(self._data, "<u4", frame.length // 4, frame.offset)
        if frame.length % 4 or int(own[-1]) >= 8 * size or (own[1:] <= own[:-1]).any():
            raise _misfit(frame)
        return own.astype(np.uint64) + np.uint64(frame.slice * 8 * SLICE_BYTES)


def _misfit(frame: Frame) -> Exception:
    return damaged(f"slice {frame.slice} does not fit the size in the header")


def _find(
    known: NDArray[np.int64], wanted: NDArray[np.int64]
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Returns the places of the values that a sorted array has: among the wanted, and in it."""
    at = known.searchsorted(wanted)
    hit = np.flatnonzero(at < len(known))
    hit = hit[known[at[hit]] == wanted[hit]]
    return hit, at[hit]

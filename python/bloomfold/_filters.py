"""Filters, which stay in the driver's JVM."""

from __future__ import annotations

import json
import os
from dataclasses import dataclass, field
from typing import Any, Literal

from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F

from bloomfold._calls import call
from bloomfold._columns import ColumnOrName, Columns, column, flatten


@dataclass(frozen=True)
class Filter:
    """A set of keys that may give false positives, and never a false negative.

    Get one from :func:`build_filter` or :func:`load_filter`. It never changes, and takes the
    driver's memory until it is closed or its session ends. A ``with`` block closes it.

    Attributes:
        kind: plain, counting, scalable, bitmap or concurrent.
        size_in_bytes: The memory that it takes.
        approximate_count: About how many distinct keys it holds.
        fpp: The rate of false positives that it promises, for one key.
        expected_fpp: The rate that its bits give now. Above ``fpp``, the filter is overfilled.
        counter_bits: The width of its counters, if it has any.
        on_overflow: What a full counter does: stick or throw.
        stuck_counters: How many counters have overflowed, and so no longer count.
    """

    _spark: SparkSession = field(repr=False)
    _name: str = field(repr=False)
    kind: str
    size_in_bytes: int
    approximate_count: int
    fpp: float
    expected_fpp: float
    counter_bits: int | None
    on_overflow: str | None
    stuck_counters: int

    def might_contain(self, *key: Columns) -> Column:
        """Returns a column that is false where the key is null or certainly absent."""
        parts = [column(part) for part in flatten(*key)]
        if not parts:
            raise ValueError("a key needs at least one column")
        whole = parts[0] if len(parts) == 1 else F.struct(*parts)
        return F.call_function("bloomfold_might_contain", F.lit(self._name), whole)

    def count_contained(self, keys: ColumnOrName) -> Column:
        """Returns a column with the number of an array's elements that may be present."""
        return F.call_function("bloomfold_count_contained", F.lit(self._name), column(keys))

    def add(self, df: DataFrame, *key: Columns) -> Filter:
        """Returns this filter with more keys. A scalable one grows as it needs to.

        Raises:
            ValueError: The filter holds another type of key.
            BloomfoldError: A counter is full, and ``on_overflow`` is throw.
        """
        return _make(_keys(df, key), "add", filter=self._name)

    def merge(self, *others: Filter) -> Filter:
        """Returns a filter of the keys of all. Build them with one kind, size and rate."""
        names = [other._name for other in others]
        return _make(self._spark.range(0), "merge", filter=self._name, others=names)

    def remove(self, df: DataFrame, *key: Columns, skip_absent: bool = False) -> Filter:
        """Returns this counting filter with one count less for each row, which it must hold.

        Args:
            df: The rows.
            key: The key's columns.
            skip_absent: Go on although some keys are certainly absent. Each false positive among
                the rest can then erase other keys.

        Raises:
            ValueError: A key is certainly absent.
        """
        return _make(_keys(df, key), "remove", filter=self._name, skip_absent=skip_absent)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a filter file, on any file system that the driver can reach, or replaces it."""
        call(self._spark.range(0), "save", filter=self._name, path=path)

    def close(self) -> None:
        """Frees the filter. Queries that are made with it afterwards fail."""
        call(self._spark.range(0), "close", filter=self._name)

    def __enter__(self) -> Filter:
        return self

    def __exit__(self, *failure: object) -> None:
        self.close()


def build_filter(
    df: DataFrame,
    *key: Columns,
    kind: Literal["plain", "counting", "scalable", "bitmap", "concurrent"] = "plain",
    fpp: float = 0.01,
    expected_keys: int | None = None,
    counter_bits: int = 4,
    on_overflow: Literal["stick", "throw"] = "stick",
    parts: int = 1,
    keys_per_row: int | None = None,
) -> Filter:
    """Builds a filter in parallel, from one read of the rows.

    Args:
        df: The rows. One whose key is null, or has a null part, is skipped.
        key: Columns of integers, strings or binary values. With none, all are the key.
            One array gives each of its elements as a key.
        kind: A counting filter can remove keys, a scalable one grows, and a bitmap is exact but
            takes only integers.
        fpp: The rate of false positives.
        expected_keys: The size to build for. By default it fits the distinct keys.
        counter_bits: The width of a counting filter's counters.
        on_overflow: Whether a full counter sticks for good, or fails the call.
        parts: How many scalable filters like this one may be merged within the rate.
        keys_per_row: The most keys that a row is probed with. ``fpp`` is then the rate at which
            any of a row's keys is a false positive.
    """
    sizes = {"fpp": fpp, "expected_keys": expected_keys, "keys_per_row": keys_per_row}
    counters = {"counter_bits": counter_bits, "on_overflow": on_overflow}
    return _make(_keys(df, key), "build", kind=kind, parts=parts, **sizes, **counters)


def load_filter(spark: SparkSession, path: str | os.PathLike[str]) -> Filter:
    """Reads a filter file of any kind. A damaged one raises :class:`BloomfoldError`."""
    return _make(spark.range(0), "load", path=path)


def _keys(df: DataFrame, key: tuple[Columns, ...]) -> DataFrame:
    names = df.columns
    return df.select([column(part, names) for part in flatten(*key) or names])


def _make(rows: DataFrame, name: str, **arguments: Any) -> Filter:
    made = call(rows, name, **arguments)
    return Filter(rows.sparkSession, made["name"], **json.loads(made["info"]))

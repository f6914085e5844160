"""Dedup from run to run."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timezone
from typing import Any

from pyspark.sql import DataFrame, SparkSession

from bloomfold._calls import call
from bloomfold._columns import flatten
from bloomfold._urls import UrlRules


@dataclass(frozen=True)
class DedupRun:
    """One finished run on a :class:`DedupState`.

    Attributes:
        id: Counted from 1, and never used again.
        time: When it committed.
        output: Where its rows were published.
        finished_earlier: Whether it had finished before this call, which then changed nothing.
        rows_in: The rows of its batch.
        new_rows: The rows that it output for keys not seen before.
        seen_before: How many of its distinct keys an earlier run had output.
        duplicates: The rows whose key an earlier row of the same batch had.
        keyless_rows: The rows whose key was null or empty. They were all output too.
        unparsed_urls: The rows whose URL could not be parsed, and was compared as it is.
        expected_lost: How many new keys it is likely to have dropped: 0 in an exact state.
    """

    id: int
    time: datetime
    output: str
    finished_earlier: bool
    rows_in: int
    new_rows: int
    seen_before: int
    duplicates: int
    keyless_rows: int
    unparsed_urls: int
    expected_lost: float


class DedupState:
    """A directory that remembers keys, so that each is output once, ever.

    A run publishes its output and records its keys together or not at all, so after any failure
    the same call can be made again. The first run fixes the mode, the key type and the URL rules.

    Args:
        spark: The session.
        directory: A path on any file system that the driver and the executors can reach.
        approximate: Keep only a filter, which is far smaller but drops a few new keys.
        fpp: The chance that it drops one; giving it implies ``approximate``. By default the
            state's own, or 1e-6 for a new state.
        url_rules: Compares URLs by their normal form. Rows are still output as they came.
    """

    def __init__(
        self,
        spark: SparkSession,
        directory: str | os.PathLike[str],
        *,
        approximate: bool = False,
        fpp: float | None = None,
        url_rules: UrlRules | None = None,
    ) -> None:
        self._spark = spark
        self._settings = {
            "directory": directory,
            "approximate": approximate,
            "fpp": fpp,
            "url_rules": url_rules and url_rules._name("standard"),
        }

    def write_new_rows(
        self,
        batch: DataFrame,
        output: str | os.PathLike[str],
        *key: str | Sequence[str],
        format: str = "parquet",
        options: Mapping[str, str | bool | int] | None = None,
        partition_by: str | Sequence[str] = (),
        replace: bool = False,
    ) -> DedupRun:
        """Publishes one row for each key that no earlier run has seen, and all rows without a key.

        If the same batch was already published there, this returns that run and does nothing.

        Args:
            batch: The rows.
            output: A directory that does not exist yet.
            key: Names of columns of integers, strings or binary values. With none, all.
            format: One of Spark's file formats.
            options: The options of Spark's writer.
            partition_by: The columns that partition the output.
            replace: Replace an output that has no subdirectory, unless it is that of a run here.

        Raises:
            BloomfoldError: The output exists, the state is damaged or has other settings, or
                another run came first.
        """
        names = flatten(*key)
        if not all(isinstance(name, str) for name in names):
            raise TypeError("a state's key is given by names; add a computed key with withColumn")
        writer = {"format": format, "options": dict(options or {}), "replace": replace}
        columns = {"key": names, "partition_by": flatten(partition_by)}
        request = {**self._settings, **writer, **columns}
        return _run(call(batch, "write_new_rows", output=output, **request))

    def runs(self) -> list[DedupRun]:
        """Returns the runs that have not been forgotten, oldest first."""
        return [_run(run) for run in self._call("runs")]

    def size_in_bytes(self) -> int:
        """Returns the size of the stored filter and keys."""
        return int(self._call("size_in_bytes"))

    def forget(self, run: int) -> None:
        """Lets the keys that one run of an exact state output count as new again."""
        self._call("forget", run=run)

    def compact(self) -> None:
        """Merges the runs' files, and frees what forgotten runs took."""
        self._call("compact")

    def rebuild(self) -> None:
        """Replaces an exact state's damaged filter with one made from its keys."""
        self._call("rebuild")

    def _call(self, name: str, **arguments: Any) -> Any:
        return call(self._spark.range(0), name, **self._settings, **arguments)


def _run(fields: dict[str, Any]) -> DedupRun:
    time = datetime.fromtimestamp(fields.pop("time") / 1000, timezone.utc)
    return DedupRun(time=time, **fields)

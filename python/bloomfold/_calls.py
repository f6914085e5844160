"""Calls the JVM by a hint on a DataFrame, which works alike on classic PySpark and Connect."""

from __future__ import annotations

import json
import os
from typing import Any
from weakref import WeakSet

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from bloomfold._errors import BloomfoldError
from bloomfold._session import EXTENSION

_CALL = "bloomfold_call"
_ready: WeakSet[SparkSession] = WeakSet()


def require_extension(spark: SparkSession) -> None:
    """Fails if the session lacks the extension, since Spark would ignore the hints."""
    if spark not in _ready:
        if _reply(spark.range(0), "{}").columns != ["bloomfold_reply"]:
            raise BloomfoldError(
                "this session lacks Bloomfold's extension. Create the first session of the program"
                " with bloomfold.configure(builder).getOrCreate(). Start a Connect server or a"
                f" notebook's cluster with spark.sql.extensions={EXTENSION} and the jar that"
                " 'python -m bloomfold' names"
            )
        _ready.add(spark)


def call(rows: DataFrame, name: str, **arguments: Any) -> Any:
    """Runs a call on some rows, and returns its value."""
    require_extension(rows.sparkSession)
    request = json.dumps({"call": name, **arguments}, default=_plain, allow_nan=False)
    reply = json.loads(_reply(rows, request).collect()[0][0])
    if "invalid" in reply:
        raise ValueError(reply["invalid"])
    if "failed" in reply:
        raise BloomfoldError(reply["failed"])
    return reply["value"]


def _plain(value: Any) -> Any:
    """Returns the text of a path, or the number in a NumPy scalar."""
    return value.item() if hasattr(value, "item") else os.fspath(value)


def _reply(rows: DataFrame, request: str) -> DataFrame:
    # SQL text cannot give a column metadata, and so cannot make a call.
    marked = F.lit(0).alias(_CALL, metadata={_CALL: request})
    return rows.select("*", marked).hint(_CALL)

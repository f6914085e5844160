"""Takes columns as PySpark's own functions do."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Union

from pyspark.sql import Column
from pyspark.sql import functions as F

ColumnOrName = Union[Column, str]
Columns = Union[ColumnOrName, Sequence[ColumnOrName]]


def flatten(*given: Columns | None) -> list[ColumnOrName]:
    """Returns the columns of arguments that are each one column, a list of them, or None."""
    lists = [
        one if isinstance(one, Sequence) and not isinstance(one, str) else [one] for one in given
    ]
    return [column for some in lists for column in some if column is not None]


def column(given: ColumnOrName, whole_names: Sequence[str] = ()) -> Column:
    """Returns a column. A dot names a nested field, unless it is in one of the whole names."""
    if not isinstance(given, str):
        return given
    return F.col("`" + given.replace("`", "``") + "`" if given in whole_names else given)

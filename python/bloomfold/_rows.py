"""Dedup and joins. Each is Spark's own operation, with a hint that asks for a filter."""

from __future__ import annotations

from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F

from bloomfold._calls import require_extension
from bloomfold._columns import Columns, column, flatten
from bloomfold._urls import UrlRules

_PLACE = "_bloomfold_place"


def distinct(
    df: DataFrame,
    *key: Columns,
    order_by: Columns | None = None,
    url_rules: UrlRules | None = None,
) -> DataFrame:
    """Returns the rows of ``df.dropDuplicates(key)``, and shuffles only keys that may repeat.

    Args:
        df: The rows. Nothing is read until an action runs.
        key: Columns or their names. With none, the whole row is the key.
        order_by: Keeps each key's first row by this ordering, such as ``col("fetched").desc()``.
        url_rules: Compares a key of one column by its normal form. Rows come out as they were.
    """
    keyed, names, added = _with_key(df, key, url_rules)
    return _first(keyed, names, order_by).drop(*added)


def new_rows(
    batch: DataFrame,
    history: DataFrame,
    *key: Columns,
    order_by: Columns | None = None,
    url_rules: UrlRules | None = None,
) -> DataFrame:
    """Returns one row of the batch for each key that the history lacks.

    These are the rows of :func:`distinct` and a ``left_anti`` join, so a null key matches nothing.
    The key and the URL rules apply to both sides.
    """
    key = key if flatten(*key) else tuple(batch.columns)
    keyed, names, added = _with_key(batch, key, url_rules)
    parts = _key(history, key, url_rules)
    # New names keep the sides apart, even when both come from one table.
    known = history.select([part.alias(f"_bloomfold_seen_{i}") for i, part in enumerate(parts)])
    equal = [column(name, names) == F.col(f"_bloomfold_seen_{i}") for i, name in enumerate(names)]
    return join(_first(keyed, names, order_by), known, equal, "left_anti").drop(*added)


def join(
    left: DataFrame,
    right: DataFrame,
    on: str | list[str] | Column | list[Column] | None = None,
    how: str = "inner",
) -> DataFrame:
    """Returns ``left.join(right, on, how)``, in which rows that cannot match skip the shuffle."""
    return _filtered(left.join(right, on, how))


def _filtered(df: DataFrame) -> DataFrame:
    require_extension(df.sparkSession)
    return df.hint("bloomfold")


def _key(df: DataFrame, key: tuple[Columns, ...], rules: UrlRules | None) -> list[Column]:
    names = df.columns
    parts = [column(part, names) for part in flatten(*key) or names]
    if rules is not None and len(parts) != 1:
        raise ValueError(f"URL rules need a key of one column, but it has {len(parts)}")
    return parts if rules is None else [rules.normalize(parts[0])]


def _with_key(
    df: DataFrame, key: tuple[Columns, ...], rules: UrlRules | None
) -> tuple[DataFrame, list[str], list[str]]:
    """Returns rows in which the key is whole columns, their names, and those that were added."""
    require_extension(df.sparkSession)
    given = flatten(*key) or df.columns
    names = [part for part in given if isinstance(part, str) and part in df.columns]
    if rules is None and len(names) == len(given):
        return df, names, []
    added = {f"_bloomfold_key_{i}": part for i, part in enumerate(_key(df, key, rules))}
    return df.withColumns(added), list(added), list(added)


def _first(df: DataFrame, key: list[str], order_by: Columns | None) -> DataFrame:
    order = [column(term, df.columns) for term in flatten(order_by)]
    if not order:
        return _filtered(df.dropDuplicates(key))
    window = Window.partitionBy(*(column(name, key) for name in key)).orderBy(*order)
    numbered = df.withColumn(_PLACE, F.row_number().over(window))
    return _filtered(numbered.where(F.col(_PLACE) == 1)).drop(_PLACE)

"""Compares a result with Spark's own."""

import contextlib
import io

from pyspark.sql import Window
from pyspark.sql import functions as F


def explain(df):
    with contextlib.redirect_stdout(io.StringIO()) as text:
        df.explain()
    return text.getvalue()


def assert_same(ours, plain, operator):
    assert ours.schema == plain.schema
    assert operator in explain(ours)
    rows = sorted(map(repr, ours.collect()))
    assert rows and rows == sorted(map(repr, plain.collect()))
    assert "after a trial" not in explain(ours)


def latest(df, key="url"):
    place = F.row_number().over(Window.partitionBy(key).orderBy(F.col("fetched").desc()))
    return df.withColumn("place", place).where("place = 1").drop("place")

"""Dedup on Iceberg, Delta and Hive tables."""

from checks import assert_same, latest
from pyspark.sql import functions as F

import bloomfold


def test_a_write_after_the_call_changes_what_it_does_for_spark(spark, fetches, table):
    prefix, layout = table
    name = prefix + "fetches"
    fetches.createOrReplaceTempView("given")
    spark.sql(f"CREATE TABLE {name} {layout} AS SELECT * FROM given WHERE fetched % 2 = 0")
    rows = spark.table(name)
    history = rows.where("fetched % 3 = 0")
    ours = bloomfold.distinct(rows, "url", order_by=F.desc("fetched"))
    fresh = bloomfold.new_rows(rows, history, "url").select("url")
    plain = latest(rows)
    plain_fresh = rows.select("url").distinct().join(history, "url", "left_anti")

    spark.sql(f"INSERT INTO {name} SELECT * FROM given WHERE fetched % 2 = 1")

    assert_same(ours, plain, "BloomfoldDistinct")
    assert_same(fresh, plain_fresh, "BloomfoldNewRows")


def test_deleted_rows_stay_deleted_and_new_ones_can_be_appended(spark, fetches, lakehouse_table):
    prefix, layout = lakehouse_table
    name = prefix + "seen"
    masks = "'write.delete.mode' = 'merge-on-read', 'delta.enableDeletionVectors' = 'true'"
    fetches.createOrReplaceTempView("given")
    spark.sql(f"CREATE TABLE {name} {layout} TBLPROPERTIES ({masks}) AS SELECT * FROM given")
    spark.sql(f"DELETE FROM {name} WHERE fetched % 5 = 0")
    rows = spark.table(name)
    ours = bloomfold.distinct(rows, "url", order_by=F.desc("fetched"))
    assert_same(ours, latest(rows), "BloomfoldDistinct")
    assert ours.where("fetched % 5 = 0").count() == 0

    bloomfold.new_rows(fetches, rows, "url").writeTo(name).append()
    assert fetches.join(spark.table(name), "url", "left_anti").count() == 0

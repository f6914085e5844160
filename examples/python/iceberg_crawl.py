"""Appends each day's new pages to an Iceberg table. docs/python.md has the command."""

import tempfile

from pyspark.sql import SparkSession
from pyspark.sql.functions import col

import bloomfold

with tempfile.TemporaryDirectory() as warehouse:
    spark = (
        bloomfold.configure(SparkSession.builder)
        .config("spark.sql.catalog.lake", "org.apache.iceberg.spark.SparkCatalog")
        .config("spark.sql.catalog.lake.type", "hadoop")
        .config("spark.sql.catalog.lake.warehouse", warehouse)
        .getOrCreate()
    )
    spark.sql("CREATE TABLE lake.crawl.pages (url string, fetched long) USING iceberg")

    for day in range(2):
        # A day fetches 40,000 pages, some of them twice. Half of the second day's are known.
        batch = spark.range(45_000).selectExpr(
            f"concat('https://example.org/', id % 40000 + {day * 20_000}) AS url", "id AS fetched"
        )
        pages = spark.table("lake.crawl.pages")
        fresh = bloomfold.new_rows(batch, pages, "url", order_by=col("fetched").desc())
        fresh.explain()
        fresh.writeTo("lake.crawl.pages").append()

    print(spark.table("lake.crawl.pages").count(), "pages")
    spark.stop()

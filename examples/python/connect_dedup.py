"""Dedups and filters through Spark Connect. docs/python.md says how to start the server."""

import sys

from pyspark.sql import SparkSession
from pyspark.sql.functions import col

import bloomfold

spark = SparkSession.builder.remote(sys.argv[1]).getOrCreate()
fetches = spark.range(45_000).selectExpr(
    "concat('https://example.org/', id % 40000) AS url", "id AS fetched"
)

latest = bloomfold.distinct(fetches, "url", order_by=col("fetched").desc())
print(latest.count(), "pages")

with bloomfold.build_filter(fetches.where("fetched < 100"), "url") as blocked:
    print(latest.where(blocked.might_contain("url")).count(), "of them may be blocked")
spark.stop()

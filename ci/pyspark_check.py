"""Builds, merges, saves and probes filters from Python. ci/pyspark runs it."""

from pathlib import Path

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.getOrCreate()
urls = spark.range(20_000).selectExpr("id", "concat('https://é.example/', id) AS url")
seen = urls.where("id < 1000")


def found(filter_or_path):
    test = F.call_function("bloomfold_might_contain", F.lit(filter_or_path), "url")
    return {row.id for row in urls.where(test).collect()}


whole = seen.selectExpr("bloomfold_build(url, 1000, 1e-9)").first()[0]
assert found(whole) == set(range(1000))

parts = seen.groupBy(F.col("id") % 10).agg(F.expr("bloomfold_build(url, 1000, 1e-9) AS part"))
assert parts.selectExpr("bloomfold_merge(part)").first()[0] == whole

saved = Path("seen.bloom").resolve()
saved.write_bytes(whole)
assert found(str(saved)) == set(range(1000))

manual = (Path(__file__).parent.parent / "docs/spark.md").read_text()
names = {"blocked": seen, "visits": urls, "F": F, "Path": Path}
exec(manual.split("```python")[1].split("```")[0], names)  # noqa: S102
assert {row.id for row in names["hits"].collect()} >= set(range(1000))

spark.sql("DROP TEMPORARY FUNCTION bloomfold_merge")
spark._jvm.io.bloomfold.spark.BloomfoldExtensions.register(spark._jsparkSession)
assert parts.selectExpr("bloomfold_merge(part)").first()[0] == whole

print("pyspark: passed on", spark.version)

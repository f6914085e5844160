"""Times dedup from Python and from Java, on Parquet and on Iceberg.

benchmarks/run store-urls
python benchmarks/pyspark_dedup.py ICEBERG_JAR [ROUNDS]
"""

import statistics
import sys
import tempfile
import time
from pathlib import Path
from typing import Callable

from pyspark.sql import DataFrame, SparkSession

import bloomfold


def from_java(urls: DataFrame) -> DataFrame:
    """Calls Dedup.distinct itself."""
    java = urls.sparkSession._jvm
    key = urls.sparkSession.sparkContext._gateway.new_array(java.java.lang.String, 1)
    key[0] = "url"
    return DataFrame(java.io.bloomfold.spark.Dedup.distinct(urls._jdf, key), urls.sparkSession)


def race(title: str, urls: DataFrame, rounds: int) -> None:
    """Runs each job in turn, after a round that is not measured, and prints a table's rows."""
    jobs: dict[str, Callable[[DataFrame], DataFrame]] = {
        "`bloomfold.distinct`": lambda rows: bloomfold.distinct(rows, "url"),
        "`Dedup.distinct`": from_java,
        "`distinct()`": lambda rows: rows.distinct(),
    }
    seconds: dict[str, list[float]] = {name: [] for name in jobs}
    digests = set()
    for _ in range(rounds + 1):
        for name, job in jobs.items():
            urls.sparkSession._jvm.System.gc()
            start = time.perf_counter()
            digests.add(job(urls).selectExpr("count(*)", "bit_xor(xxhash64(url))").first())
            seconds[name].append(time.perf_counter() - start)
    if len(digests) != 1:
        raise SystemExit(f"the jobs disagree: {digests}")
    first = statistics.median(seconds["`bloomfold.distinct`"][1:])
    for name, (_, *times) in seconds.items():
        median = statistics.median(times)
        spread = f"{median:.1f} ({min(times):.1f} to {max(times):.1f})"
        print(f"| {title} | {name} | {spread} | {median / first:.2f}x |", flush=True)


with tempfile.TemporaryDirectory() as warehouse:
    settings = {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.memory": "10g",
        "spark.driver.extraJavaOptions": "-Xms10g -XX:+AlwaysPreTouch",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.sql.shuffle.partitions": "16",
        "spark.jars": sys.argv[1],
        "spark.sql.catalog.lake": "org.apache.iceberg.spark.SparkCatalog",
        "spark.sql.catalog.lake.type": "hadoop",
        "spark.sql.catalog.lake.warehouse": warehouse,
    }
    spark = (
        bloomfold.configure(SparkSession.builder.master("local[2]"))
        .config(map=settings)
        .getOrCreate()
    )
    parquet = spark.read.parquet(str(Path(__file__).resolve().parent / "target/urls"))
    parquet.writeTo("lake.crawl.urls").using("iceberg").create()
    turns = int(sys.argv[2]) if len(sys.argv) > 2 else 3
    print("| Table | Job | Seconds | Ratio |\n|---|---|---|---|")
    race("Parquet", parquet, turns)
    race("Iceberg", spark.table("lake.crawl.urls"), turns)

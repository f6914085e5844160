"""Times an unchanged MERGE INTO with the setting off and on, beside a copy of the table.

python benchmarks/pyspark_merge.py JAR... [--rounds 3] [--scale 1] [--clustered] [--only MODE]

The jars are Bloomfold's bundle and those of Iceberg and Delta, for PySpark 4.1.
"""

import argparse
import os
import re
import statistics
import tempfile
import time
from dataclasses import dataclass, field

from pyspark.sql import SparkSession

MODES = {
    "Iceberg, merge-on-read": "iceberg TBLPROPERTIES ('write.merge.mode' = 'merge-on-read')",
    "Delta, deletion vectors": "delta TBLPROPERTIES ('delta.enableDeletionVectors' = true)",
    "Iceberg, copy-on-write": "iceberg",
    "Delta, copy-on-write": "delta",
}

MERGE = """
MERGE INTO {table} t
USING (SELECT key, amount, payload, updated FROM (
         SELECT *, row_number() OVER (PARTITION BY key ORDER BY updated DESC) AS n FROM batch)
       WHERE n = 1) s
ON t.key = s.key
WHEN MATCHED THEN UPDATE SET *
WHEN NOT MATCHED THEN INSERT *
"""


@dataclass
class Job:
    """What a statement took in each round. The first only warms up."""

    seconds: list[float] = field(default_factory=list)
    shuffled: int = 0
    read: int = 0

    def run(self, spark: SparkSession, statement: str) -> None:
        """Times one more round."""
        spark._jvm.System.gc()
        shuffled, read = traffic(spark)
        start = time.perf_counter()
        spark.sql(statement).collect()
        self.seconds.append(time.perf_counter() - start)
        self.shuffled, self.read = traffic(spark)[0] - shuffled, traffic(spark)[1] - read

    def median(self) -> float:
        """Returns the median of the measured rounds."""
        return statistics.median(self.seconds[1:])

    def __str__(self) -> str:
        return f"{self.median():.1f} ({min(self.seconds[1:]):.1f} to {max(self.seconds[1:]):.1f})"


def traffic(spark: SparkSession) -> tuple[int, int]:
    """Returns the bytes that the application has shuffled and read so far."""
    context = spark.sparkContext._jsc.sc()
    context.listenerBus().waitUntilEmpty()
    driver = context.statusStore().executorList(True).head()
    return driver.totalShuffleWrite(), driver.totalInputBytes()


def rows(numbers: str, version: str, clustered: bool) -> str:
    """Returns a query of rows of about 100 bytes, for those of a table with the column id."""
    key = "lpad(id, 32, '0')" if clustered else "md5(string(id))"
    return (
        f"SELECT {key} AS key, id % 1000 AS amount, concat(md5(concat(id, {version})),"
        f" left(md5(concat(id, 'b')), 20)) AS payload, bigint({version}) AS updated FROM {numbers}"
    )


def content(options: argparse.Namespace) -> str:
    """Returns the query that fills a table."""
    files = (100 if options.clustered else 8) * options.scale
    return rows(f"range(0, {10_000_000 * options.scale}, 1, {files})", "0", options.clustered)


def store_batch(spark: SparkSession, folder: str, size: int, clustered: bool) -> None:
    """Stores a hundredth of the table's rows, each twice. Half of the keys are new."""
    known = f"id % 10 * {size // 10} + id DIV 10" if clustered else "id * 200"
    numbers = (
        f"(SELECT IF(id < {size // 200}, {known}, id + {size}) AS id, explode(array(1, 2)) AS copy"
        f" FROM range({size // 100}))"
    )
    spark.sql(rows(numbers, "copy", clustered)).write.parquet(folder)
    spark.read.parquet(folder).createOrReplaceTempView("batch")


def race(spark: SparkSession, mode: str, options: argparse.Namespace) -> None:
    """Runs the three jobs in turn, each on the table's first version, and prints a row."""
    iceberg = mode.startswith("Iceberg")
    table, copy = (f"lake.db.{name}" if iceberg else name for name in ("target", "copy"))
    spark.sql(f"CREATE TABLE {table} USING {MODES[mode]} AS {content(options)}")
    undo = f"RESTORE TABLE {table} TO VERSION AS OF 0"
    if iceberg:
        first = spark.sql(f"SELECT snapshot_id FROM {table}.snapshots").first()[0]
        undo = f"CALL lake.system.set_current_snapshot('db.target', {first})"

    stock, ours, floor = Job(), Job(), Job()
    digests = set()
    for turn in range(options.rounds + 1):
        for job in (stock, ours):
            spark.conf.set("spark.bloomfold.auto", job is ours)
            job.run(spark, MERGE.format(table=table))
            spark.conf.set("spark.bloomfold.auto", False)
            if turn == 0:
                digests.add(spark.table(table).selectExpr("count(*)", "sum(hash(*))").first())
            spark.sql(undo)
        floor.run(spark, f"CREATE TABLE {copy} USING {MODES[mode]} AS SELECT * FROM {table}")
        spark.sql(f"DROP TABLE {copy} PURGE")
    spark.sql(f"DROP TABLE {table} PURGE")
    if len(digests) != 1:
        raise SystemExit(f"the jobs disagree: {digests}")
    report(mode, stock, ours, floor, options.clustered)


def race_join(spark: SparkSession, options: argparse.Namespace) -> None:
    """Joins the batch to plain Parquet files. The floor is a scan."""
    spark.sql(f"CREATE TABLE plain USING parquet AS {content(options)}")
    stock, ours, floor = Job(), Job(), Job()
    for _ in range(options.rounds + 1):
        for job in (stock, ours):
            spark.conf.set("spark.bloomfold.auto", job is ours)
            job.run(spark, "SELECT sum(hash(t.*)) FROM plain t JOIN batch USING (key)")
        floor.run(spark, "SELECT sum(hash(*)) FROM plain")
    report("Parquet, a join", stock, ours, floor, options.clustered)


def report(title: str, stock: Job, ours: Job, floor: Job, clustered: bool) -> None:
    """Prints a row of the table."""
    moved = [stock.read, ours.read, floor.read] if clustered else [stock.shuffled, ours.shuffled]
    cells = [title, stock, ours, f"{stock.median() / ours.median():.2f}x", floor]
    print("|", " | ".join(map(str, cells + [round(size / 1e6) for size in moved])), "|", flush=True)


def main() -> None:
    """Runs the races that the arguments name."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jars", nargs="+")
    parser.add_argument("--rounds", type=int, default=3, help="after one that is not measured")
    parser.add_argument("--scale", type=int, default=1, help="the table has this times 10M rows")
    parser.add_argument("--clustered", action="store_true", help="sorted keys, in ten ranges")
    parser.add_argument("--only", default="", help="a regular expression for the modes")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        settings = {
            "spark.master": "local[2]",
            "spark.driver.host": "127.0.0.1",
            "spark.driver.memory": "10g",
            "spark.driver.extraJavaOptions": "-Xms10g -XX:+AlwaysPreTouch",
            "spark.driver.extraClassPath": os.pathsep.join(options.jars),
            "spark.ui.enabled": "false",
            "spark.ui.showConsoleProgress": "false",
            "spark.ui.liveUpdate.period": "0",
            "spark.sql.shuffle.partitions": "16",
            "spark.sql.autoBroadcastJoinThreshold": "1m",
            "spark.sql.warehouse.dir": f"{folder}/delta",
            "spark.sql.extensions": "io.bloomfold.spark.BloomfoldExtensions,"
            "io.delta.sql.DeltaSparkSessionExtension",
            "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
            "spark.databricks.delta.snapshotPartitions": "2",
            "spark.sql.catalog.lake": "org.apache.iceberg.spark.SparkCatalog",
            "spark.sql.catalog.lake.type": "hadoop",
            "spark.sql.catalog.lake.warehouse": f"{folder}/iceberg",
        }
        if options.clustered:
            # Spark does not count the bytes of a vectored read.
            settings["spark.hadoop.parquet.hadoop.vectored.io.enabled"] = "false"
        spark = SparkSession.builder.config(map=settings).getOrCreate()
        store_batch(spark, f"{folder}/batch", 10_000_000 * options.scale, options.clustered)
        columns = ["Table", "Stock Spark, s", "Bloomfold, s", "Ratio", "Floor, s"]
        columns += ["Read, MB" if options.clustered else "Shuffled, MB", "By Bloomfold"]
        columns += ["By the floor"] * options.clustered
        print("|", " | ".join(columns), "|\n" + "|---" * len(columns) + "|")
        if options.clustered:
            race_join(spark, options)
        for mode in MODES:
            if re.search(options.only, mode):
                race(spark, mode, options)


main()

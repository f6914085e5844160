"""Checks filtered joins on lakehouse, Hive and JDBC tables, and through Connect. ci/sources runs it."""

import sys
import tempfile

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

AUTO = "spark.bloomfold.auto"
JOIN = "SELECT s.* FROM {0}sales s JOIN {0}orders o ON s.k = o.k WHERE o.kind = 1"
SALES = "SELECT id % 5000 AS k, int(id % 5000 DIV 1000) AS part, id AS note FROM range(40000)"
ORDERS = "SELECT id AS k, int(id DIV 1000) AS part, id % 100 AS kind FROM range(5000)"


def check_filtered(spark: SparkSession, sql: str) -> DataFrame:
    spark.conf.set(AUTO, "false")
    expected = sorted(spark.sql(sql).collect())
    spark.conf.set(AUTO, "true")
    query = spark.sql(sql)
    assert expected and sorted(query.collect()) == expected, sql
    spark.conf.set(AUTO, "false")
    return query


def final_plan(query: DataFrame) -> str:
    return query._jdf.queryExecution().executedPlan().executedPlan().toString()


def rows_scanned(query: DataFrame) -> int:
    def count(plan) -> int:
        if plan.nodeName().endswith("QueryStage"):
            return count(plan.plan())
        if plan.children().isEmpty():
            return plan.metrics().apply("numOutputRows").value()
        return sum(count(plan.children().apply(i)) for i in range(plan.children().size()))

    return count(query._jdf.queryExecution().executedPlan().executedPlan())


def check_skipping(spark: SparkSession, prefix: str) -> None:
    """Four of the five partitions of the sales hold no key."""
    join = f"SELECT s.* FROM {prefix}sales s JOIN {prefix}orders o ON s.part = o.part"
    query = check_filtered(spark, join + " WHERE o.kind = 1 AND o.k < 500")
    assert rows_scanned(query) <= 8000 + 5000, final_plan(query)


def check_shared_scan(spark: SparkSession, prefix: str) -> None:
    """Spark gives both branches one scan of the sales, which neither may narrow for the other."""
    branch = f"SELECT part FROM {prefix}orders WHERE kind = 1 AND k = "
    union = f"{branch}1 UNION ALL {branch}1001"
    check_filtered(spark, f"SELECT * FROM ({union}) WHERE part IN (SELECT part FROM {prefix}sales)")


def check_one_snapshot(spark: SparkSession, prefix: str) -> None:
    """BloomJoin reads the versions of its call, and only the columns that are asked for."""
    sales = spark.table(prefix + "sales")
    orders = spark.table(prefix + "orders").where("kind = 1").select("k")
    java = spark._jvm.io.bloomfold.spark
    keys = spark._jvm.java.util.List.of("k")
    joins = [
        java.BloomJoin.plan(sales._jdf, orders._jdf, keys, how, java.JoinOptions.defaults())
        for how in ("inner", "left")
    ]
    spark.sql(f"INSERT INTO {prefix}orders SELECT id, 0, 1 FROM range(2, 100)")
    spark.sql(f"DELETE FROM {prefix}sales WHERE note < 10000")
    for join, rows in zip(joins, (400, 40_000), strict=True):
        assert join.filteredSide().isPresent(), join.decision()
        result = DataFrame(join.result(), spark).select("k")
        assert len(result.collect()) == rows
        assert "note" not in final_plan(result), final_plan(result)


def check_tables(spark: SparkSession, folder: str) -> None:
    layouts = {
        "ice.db.": "USING iceberg PARTITIONED BY (part)",
        "delta_": "USING delta PARTITIONED BY (part)",
        "hive_": "STORED AS TEXTFILE",
    }
    for prefix, layout in layouts.items():
        spark.sql(f"CREATE TABLE {prefix}sales {layout} AS {SALES}")
        spark.sql(f"CREATE TABLE {prefix}orders {layout} AS {ORDERS}")
        assert "BloomfoldProbe" in final_plan(check_filtered(spark, JOIN.format(prefix))), prefix
        if prefix != "hive_":
            check_skipping(spark, prefix)
            check_shared_scan(spark, prefix)
            check_one_snapshot(spark, prefix)

    url = f"jdbc:derby:{folder}/jdbc;create=true"
    for name, rows in (("sales", SALES), ("orders", ORDERS)):
        spark.sql(rows).write.jdbc(url, name)
        spark.read.jdbc(url, name).createOrReplaceTempView("jdbc_" + name)
    assert "BloomfoldProbe" in final_plan(check_filtered(spark, JOIN.format("jdbc_")))


def check_python_function(spark: SparkSession) -> DataFrame:
    kind = F.udf(lambda k: k % 100, "long")
    spark.sql(SALES).createOrReplaceTempView("sales")
    spark.sql(ORDERS).withColumn("kind", kind("k")).createOrReplaceTempView("orders")
    return check_filtered(spark, JOIN.format(""))


with tempfile.TemporaryDirectory() as work:
    builder = (
        SparkSession.builder.config("spark.sql.autoBroadcastJoinThreshold", "-1")
        .config("spark.sql.shuffle.partitions", "4")
        .config(AUTO + ".minScanBytes", "0")
    )
    if len(sys.argv) > 1:
        session = builder.remote(sys.argv[1]).getOrCreate()
        metrics = check_python_function(session).executionInfo.metrics.toText()
        assert "BloomfoldProbe" in metrics, metrics
        print("auto: passed through Connect on", session.version)
    else:
        session = builder.enableHiveSupport().getOrCreate()
        assert "BloomfoldProbe" in final_plan(check_python_function(session))
        check_tables(session, work)
        print("auto: passed on Iceberg, Delta, Hive and JDBC on", session.version)

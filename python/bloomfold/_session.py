"""Gives a session the jar and the extension."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

import pyspark
from pyspark.sql import SparkSession

EXTENSION = "io.bloomfold.spark.BloomfoldExtensions"


def jar_path(spark_version: str = pyspark.__version__) -> str:
    """Returns the path of the jar for a version of Spark, by default that of PySpark."""
    if not spark_version.startswith(("4", "3.5")):
        raise ValueError(f"Bloomfold needs Spark 4 or 3.5, but this is {spark_version}")
    line = "4" if spark_version.startswith("4") else "3.5"
    jar = Path(__file__).resolve().parent / "jars" / f"bloomfold-spark-{line}.jar"
    if not jar.exists():
        raise FileNotFoundError(f"{jar} is missing; install bloomfold with pip, which builds it")
    return str(jar)


def configure(builder: SparkSession.Builder) -> SparkSession.Builder:
    """Makes a builder's ``getOrCreate`` add Bloomfold's jar and extension, and returns the builder.

    The builder's other jars and extensions stay, and for a classic session so do those from
    ``spark-submit`` and ``spark-defaults.conf``. A session that runs already cannot be changed,
    and neither can a Connect server, which must be started with both.
    """
    get_or_create = builder.getOrCreate

    def with_bloomfold() -> SparkSession:
        options = dict(builder._options)
        remote = options.get("spark.remote", os.environ.get("SPARK_REMOTE"))
        if remote is None:
            options = _start_jvm(options)
        if remote is None or remote.startswith("local"):
            for name, ours in (("spark.jars", jar_path()), ("spark.sql.extensions", EXTENSION)):
                given = [item.strip() for item in options.get(name, "").split(",") if item.strip()]
                builder.config(name, ",".join(dict.fromkeys([*given, ours])))
        return get_or_create()

    builder.getOrCreate = with_bloomfold  # type: ignore[method-assign]
    return builder


def _start_jvm(options: dict[str, Any]) -> dict[str, Any]:
    """Starts the driver as PySpark would, gives it the jar, and returns all of its settings.

    Only the JVM knows the settings from a command line or a file. Under spark-submit it runs
    already, so that spark.jars comes too late for it.
    """
    context: Any = pyspark.SparkContext
    context._ensure_initialized(conf=pyspark.SparkConf().setAll(list(options.items())))
    java = context._jvm.java
    jar = java.io.File(jar_path()).toURI().toURL()
    java.lang.Thread.currentThread().getContextClassLoader().addURL(jar)
    return {**dict(pyspark.SparkConf().getAll()), **options}

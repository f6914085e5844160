"""Exact dedup, filtered joins and Bloom filters for PySpark, classic or through Connect.

>>> spark = bloomfold.configure(SparkSession.builder).getOrCreate()
>>> unique = bloomfold.distinct(spark.read.parquet("crawl"), "url")
"""

from bloomfold._calls import BloomfoldError
from bloomfold._filters import Filter, build_filter, load_filter
from bloomfold._rows import distinct, join, new_rows
from bloomfold._session import configure, jar_path
from bloomfold._state import DedupRun, DedupState
from bloomfold._urls import UrlRules

__all__ = [
    "BloomfoldError",
    "DedupRun",
    "DedupState",
    "Filter",
    "UrlRules",
    "build_filter",
    "configure",
    "distinct",
    "jar_path",
    "join",
    "load_filter",
    "new_rows",
]

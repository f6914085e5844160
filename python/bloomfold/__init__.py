"""Exact dedup, filtered joins and Bloom filters for PySpark, and filter files for plain Python.

>>> spark = bloomfold.configure(SparkSession.builder).getOrCreate()
>>> unique = bloomfold.distinct(spark.read.parquet("crawl"), "url")
>>> "https://example.org/" in bloomfold.read_filter("seen.bloom")
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from bloomfold._errors import BloomfoldError

if TYPE_CHECKING:
    from bloomfold._filters import Filter, build_filter, load_filter
    from bloomfold._reader import LocalFilter, read_filter
    from bloomfold._rows import distinct, join, new_rows
    from bloomfold._session import configure, jar_path
    from bloomfold._state import DedupRun, DedupState
    from bloomfold._urls import UrlRules

__all__ = [
    "BloomfoldError",
    "DedupRun",
    "DedupState",
    "Filter",
    "LocalFilter",
    "UrlRules",
    "build_filter",
    "configure",
    "distinct",
    "jar_path",
    "join",
    "load_filter",
    "new_rows",
    "read_filter",
]

_READER = ("LocalFilter", "read_filter")
_SPARK_MODULES = ("_filters", "_rows", "_session", "_state", "_urls")


def __getattr__(name: str) -> Any:
    """Imports a name on first use, since a program may have either PySpark or NumPy alone."""
    if name not in __all__:
        raise AttributeError(f"module 'bloomfold' has no attribute {name!r}")
    homes = ("_reader",) if name in _READER else _SPARK_MODULES
    try:
        modules = [import_module(f"bloomfold.{home}") for home in homes]
    except ModuleNotFoundError as missing:
        needs = "numpy, xxhash and google-crc32c" if name in _READER else "pyspark"
        raise ModuleNotFoundError(f"bloomfold.{name} needs {needs}: {missing}") from None
    found = next(getattr(module, name) for module in modules if hasattr(module, name))
    globals()[name] = found
    return found


def __dir__() -> list[str]:
    return __all__

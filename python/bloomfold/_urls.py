"""Which spellings of a URL are one key."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from pyspark.sql import Column
from pyspark.sql import functions as F

from bloomfold._columns import ColumnOrName, column

_SWITCHES = ("strip_tracking", "keep_fragments", "keep_query_order", "keep_doubled_slashes")


@dataclass(frozen=True)
class UrlRules:
    """Gives URLs that name one page the same spelling. Text that is no URL stays as it is.

    Attributes:
        version: None means v2, except that a state which has v1 goes on with that.
        strip_tracking: Also drop parameters such as ``utm_source`` and ``gclid``.
        keep_fragments: Keep what follows ``#``.
        keep_query_order: Do not sort the query's parameters. Not in v1.
        keep_doubled_slashes: Keep ``/a//b`` apart from ``/a/b``. Not in v1.
    """

    version: Literal["v1", "v2"] | None = None
    strip_tracking: bool = False
    keep_fragments: bool = False
    keep_query_order: bool = False
    keep_doubled_slashes: bool = False

    def __post_init__(self) -> None:
        if self.version not in (None, "v1", "v2"):
            raise ValueError(f"version must be 'v1', 'v2' or None, but is {self.version!r}")

    def normalize(self, url: ColumnOrName) -> Column:
        """Returns the normal form of a string column, which is null where that is."""
        return F.call_function("bloomfold_normalize_url", column(url), F.lit(self._name("v2")))

    def _name(self, default_version: str) -> str:
        switches = [name.replace("_", "-") for name in _SWITCHES if getattr(self, name)]
        return "+".join([self.version or default_version, *switches])

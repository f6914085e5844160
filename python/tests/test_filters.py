"""Builds, probes, merges, saves and loads each kind of filter."""

import re

import numpy as np
import pytest
from pyspark.sql import functions as F

import bloomfold


@pytest.fixture
def ids(spark):
    return spark.range(0, 5000, 1, 2).selectExpr("id", "concat('é', id) AS name")


def found(ids, test):
    return {row.id for row in ids.where(test).collect()}


@pytest.mark.parametrize("kind", ["plain", "counting", "scalable", "bitmap"])
def test_merged_halves_survive_a_file(spark, ids, kind, tmp_path):
    halves = [
        bloomfold.build_filter(ids.where(half), "id", kind=kind, fpp=1e-9, expected_keys=1000)
        for half in ("id < 500", "id BETWEEN 500 AND 999")
    ]
    path = tmp_path / "it's `here`; --.bloom"
    halves[0].merge(halves[1]).save(path)
    loaded = bloomfold.load_filter(spark, path)

    assert (loaded.kind, loaded.approximate_count) == (kind, pytest.approx(1000, rel=0.1))
    assert found(ids, loaded.might_contain("id")) == set(range(1000))
    assert found(ids, halves[0].might_contain(F.col("id"))) == set(range(500))


def test_a_counting_filter_removes_composite_keys(ids):
    with bloomfold.build_filter(ids, kind="counting", fpp=1e-9) as everything:
        rest = everything.remove(ids.where("id >= 10"), "id", "name")
    assert found(ids, rest.might_contain("id", "name")) == set(range(10))
    with pytest.raises(Exception, match="closed"):
        found(ids, everything.might_contain("id", "name"))


def test_keys_are_not_removed_twice_unless_told(ids):
    gone = ids.where("id < 1000")
    rest = bloomfold.build_filter(ids, "id", kind="counting", fpp=1e-9).remove(gone, "id")
    more = ids.where("id < 2000")
    with pytest.raises(ValueError, match=r"some keys .* skip_absent=True"):
        rest.remove(more, "id")
    fewer = rest.remove(more, "id", skip_absent=True)
    assert found(ids, fewer.might_contain("id")) == set(range(2000, 5000))


def test_the_sql_functions_read_and_write_the_same_files(spark, ids, tmp_path):
    some = ids.where("id < 1000")
    parts = some.groupBy(F.col("id") % 10).agg(F.expr("bloomfold_build(name, 1000, 1e-9) AS part"))
    bits = parts.selectExpr("bloomfold_merge(part)").first()[0]
    path = tmp_path / "names.bloom"
    bloomfold.build_filter(some, "name", fpp=1e-9, expected_keys=1000).save(path)

    assert path.read_bytes() == bits
    for given in (bits, str(path)):
        test = F.call_function("bloomfold_might_contain", F.lit(given), "name")
        assert found(ids, test) == set(range(1000))


def test_mistakes_are_named(spark, ids, tmp_path):
    with pytest.raises(ValueError, match="kind must be"):
        bloomfold.build_filter(ids, "id", kind="cuckoo")
    with pytest.raises(ValueError, match="DOUBLE"):
        bloomfold.build_filter(ids, F.col("id") / 2)
    with pytest.raises(ValueError, match="kinds differ"):
        bloomfold.build_filter(ids, "id").merge(bloomfold.build_filter(ids, "id", kind="bitmap"))
    with pytest.raises(bloomfold.BloomfoldError, match="absent"):
        bloomfold.load_filter(spark, tmp_path / "absent")
    (tmp_path / "damaged").write_text("not a filter at all, and long enough to have a header")
    with pytest.raises(bloomfold.BloomfoldError, match="damaged"):
        bloomfold.load_filter(spark, tmp_path / "damaged")


@pytest.mark.parametrize("kind", ["plain", "counting", "scalable", "bitmap", "concurrent"])
def test_each_kind_takes_more_keys_and_equals_that_of_sql(spark, ids, kind, tmp_path):
    first = bloomfold.build_filter(
        ids.where("id < 100"), "id", kind=kind, fpp=1e-9, expected_keys=1000
    )
    more = first.add(ids.where("id BETWEEN 100 AND 999"), "id")
    assert found(ids, first.might_contain("id")) == set(range(100))
    assert found(ids, more.might_contain("id")) == set(range(1000))

    more.save(tmp_path / "more")
    info = ids.select(F.call_function("bloomfold_info", F.lit(str(tmp_path / "more")))).first()[0]
    assert info.asDict() == {name: getattr(more, name) for name in info.asDict()}
    assert (more.kind, more.fpp) == (kind, 0 if kind == "bitmap" else 1e-9)


def test_a_scalable_filter_grows_where_merges_would_break_its_rate(ids):
    days = [ids.where(F.col("id") % 8 == day) for day in range(8)]
    grown = bloomfold.build_filter(days[0], "name", kind="scalable")
    for day in days[1:]:
        grown = grown.add(day, "name")
    assert len(found(ids, grown.might_contain("name"))) == 5000
    assert grown.expected_fpp < grown.fpp == 0.01

    def merged(**options):
        parts = [bloomfold.build_filter(day, "name", kind="scalable", **options) for day in days]
        return parts[0].merge(*parts[1:])

    with pytest.raises(ValueError, match=r"add the keys .* parts"):
        merged()
    assert merged(parts=8).expected_fpp < 0.01


def test_counters_stick_or_refuse(ids):
    sevens = ids.limit(20).select(F.lit(7))
    assert bloomfold.build_filter(sevens, kind="counting").stuck_counters == 8
    wide = bloomfold.build_filter(sevens, kind="counting", counter_bits=8, on_overflow="throw")
    assert (wide.counter_bits, wide.on_overflow, wide.stuck_counters) == (8, "throw", 0)
    with pytest.raises(bloomfold.BloomfoldError, match="would pass 255"):
        wide.add(ids, F.lit(7))


def test_an_array_gives_many_keys(ids):
    tags = ids.where("id < 3").select("id", F.sequence("id", F.col("id") * 2).alias("tags"))
    known = bloomfold.build_filter(tags.where("id < 2"), "tags", fpp=1e-6, keys_per_row=100)
    assert known.fpp == pytest.approx(1e-8)
    assert dict(tags.select("id", known.count_contained("tags")).collect()) == {0: 1, 1: 2, 2: 1}


def test_no_error_names_a_java_class(spark, ids, tmp_path):
    plain = bloomfold.build_filter(ids, "id")
    counting = bloomfold.build_filter(ids.limit(1), "id", kind="counting")
    for mistake in (
        lambda: plain.remove(ids, "id"),
        lambda: plain.add(ids, "name"),
        lambda: plain.merge(counting),
        lambda: plain.save(tmp_path),
        lambda: counting.remove(ids, "id"),
        lambda: bloomfold.build_filter(ids, "name", kind="bitmap"),
        lambda: bloomfold.build_filter(ids, "id", expected_keys=10**13),
        lambda: bloomfold.build_filter(ids, "id", on_overflow="wrap"),
        lambda: bloomfold.load_filter(spark, tmp_path),
    ):
        with pytest.raises((ValueError, bloomfold.BloomfoldError)) as caught:
            mistake()
        assert not re.search(r"[a-z][A-Z]\w|java\.", str(caught.value).replace(str(tmp_path), ""))


def test_sql_adds_and_removes_with_the_jar_that_configure_adds(spark, ids):
    build = "bloomfold_build(id, 9000, kind => 'counting')"
    grown = f"(SELECT bloomfold_add((SELECT {build} FROM range(5)), id) FROM range(5, 20))"
    rest = spark.sql(f"SELECT bloomfold_remove({grown}, id) FROM range(10, 20)")
    assert rest.first()[0] == spark.sql(f"SELECT {build} FROM range(10)").first()[0]


def test_a_planned_query_outlives_its_filter(classic, ids):
    with bloomfold.build_filter(ids, "id", expected_keys=np.int64(5000)) as everything:
        planned = ids.where(everything.might_contain("id"))
    assert planned.count() == 5000

"""A daily dedup."""

import pytest

import bloomfold


def day(spark, first, last):
    return spark.range(first, last).selectExpr(
        "concat('http://a.example/', id) AS url", "id % 2 AS odd"
    )


def test_each_url_is_output_once(spark, tmp_path):
    state = bloomfold.DedupState(spark, tmp_path / "it's seen", url_rules=bloomfold.UrlRules())
    first = state.write_new_rows(day(spark, 0, 100), tmp_path / "1", "url")
    shouted = day(spark, 50, 200).selectExpr("upper(url) AS url", "odd")
    csv = {"format": "csv", "options": {"header": True}, "partition_by": "odd"}
    second = state.write_new_rows(shouted, tmp_path / "2", "url", **csv)
    again = state.write_new_rows(shouted, tmp_path / "2", "url", **csv)

    assert (first.new_rows, second.new_rows, second.seen_before) == (100, 100, 50)
    written = spark.read.csv(str(tmp_path / "2"), header=True)
    assert sorted(written.collect()) == sorted(shouted.where("substr(url, 18) >= 100").collect())
    assert again.finished_earlier and again.id == second.id == 2

    state.forget(first.id)
    state.compact()
    state.rebuild()
    assert [run.time for run in state.runs()] == [second.time]
    assert state.size_in_bytes() > 0
    assert state.write_new_rows(day(spark, 0, 200), tmp_path / "3", "url").new_rows == 100


def test_mistakes_are_named(spark, tmp_path):
    batch = day(spark, 0, 10)
    state = bloomfold.DedupState(spark, tmp_path / "seen", fpp=1e-7)
    assert 0 < state.write_new_rows(batch, tmp_path / "1", "url").expected_lost < 1e-5

    with pytest.raises(bloomfold.BloomfoldError, match="approximate"):
        bloomfold.DedupState(spark, tmp_path / "seen").write_new_rows(batch, tmp_path / "2", "url")
    with pytest.raises(ValueError, match="missing"):
        state.write_new_rows(batch, tmp_path / "2", "missing")

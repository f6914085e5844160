"""Distinct, new rows and joins. Spark's plain operation is the oracle."""

import pytest
from checks import assert_same, explain, latest
from pyspark.errors import AnalysisException
from pyspark.sql import functions as F

import bloomfold

DISTINCT = "BloomfoldDistinct"


def test_distinct_gives_the_rows_of_drop_duplicates(fetches):
    urls = fetches.select("url")
    assert_same(bloomfold.distinct(urls), urls.distinct(), DISTINCT)
    unique = bloomfold.distinct(fetches, ["url"])
    assert unique.columns == fetches.columns
    assert_same(unique.select("url"), urls.distinct(), DISTINCT)


def test_an_ordering_chooses_the_row(fetches):
    ours = bloomfold.distinct(fetches, "url", order_by=F.col("fetched").desc())
    assert_same(ours, latest(fetches), DISTINCT)


def test_a_key_may_be_computed_or_nested(fetches):
    nested = fetches.select(F.struct("url").alias("meta"), "fetched")
    order = [F.desc("fetched")]
    for key in ("meta.url", F.upper(nested["meta"]["url"])):
        assert_same(bloomfold.distinct(nested, key, order_by=order), latest(nested, key), DISTINCT)


def test_names_stay_data(fetches):
    name = "a.b `c`'); DROP TABLE x; --"
    odd = fetches.withColumnRenamed("url", name)
    ours = bloomfold.new_rows(odd, odd.limit(0), name, order_by=F.desc("fetched"))
    assert ours.columns == odd.columns
    assert ours.count() == fetches.select("url").distinct().count()


def test_new_rows_are_those_that_the_history_lacks(fetches):
    history = fetches.where("fetched % 3 = 0")
    plain = latest(fetches).join(history, "url", "left_anti")
    ours = bloomfold.new_rows(fetches, history, "url", order_by=F.desc("fetched"))
    assert_same(ours, plain, "BloomfoldNewRows")
    any_row = bloomfold.new_rows(fetches, history, F.col("url"))
    assert_same(any_row.select("url"), plain.select("url"), "BloomfoldNewRows")


def test_url_rules_make_spellings_one_key(spark):
    spellings = ["http://a.example/x?utm_id=1", "HTTP://A.example:80/x#top", "http://b.example/"]
    rows = spark.createDataFrame(list(enumerate(spellings)), "fetched int, url string")
    rules = bloomfold.UrlRules(strip_tracking=True)
    unique = bloomfold.distinct(rows, "url", order_by="fetched", url_rules=rules)
    assert sorted(row.url for row in unique.collect()) == [spellings[0], spellings[2]]

    seen = rows.where("fetched = 1")
    fresh = bloomfold.new_rows(rows, seen, "url", order_by="fetched", url_rules=rules)
    assert [row.url for row in fresh.collect()] == [spellings[2]]
    keeping = bloomfold.UrlRules("v1", keep_fragments=True)
    assert seen.select(keeping.normalize("url")).first()[0] == "http://a.example/x#top"


@pytest.mark.parametrize("how", ["inner", "right", "left_semi", "left_anti"])
def test_a_join_gives_the_plain_rows(spark, how):
    sales = spark.range(0, 40_000, 1, 2).selectExpr("id % 5000 AS k", "id AS note")
    orders = spark.range(5000).selectExpr("id AS k").where("k % 100 = 1")
    sides = (
        (orders, sales.where("note > 100 AND k < 4000")) if how == "left_anti" else (sales, orders)
    )
    assert_same(
        bloomfold.join(*sides, on="k", how=how), sides[0].join(sides[1], "k", how), "Bloomfold"
    )


def test_a_result_has_columns_of_its_own(spark):
    joined = bloomfold.join(
        spark.range(3), spark.range(2).selectExpr("id", "1 AS x", "2 AS y"), "id"
    )
    assert [row.y for row in joined.drop("x").select(joined["y"]).collect()] == [2, 2]


def test_explain_says_why_there_is_no_filter(fetches):
    assert "no filter: the input has Sample" in explain(
        bloomfold.distinct(fetches.sample(0.5), "url")
    )


def test_mistakes_are_named(fetches):
    with pytest.raises(AnalysisException, match="missing"):
        bloomfold.distinct(fetches, "missing").collect()
    with pytest.raises(ValueError, match="one column"):
        bloomfold.distinct(fetches, url_rules=bloomfold.UrlRules())
    with pytest.raises(ValueError, match="v3"):
        bloomfold.UrlRules("v3")

"""Reads filter files in plain Python. Those that need Spark have Java's answers as their oracle."""

import multiprocessing
import os
import struct
import subprocess
import sys
from pathlib import Path

import google_crc32c
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import bloomfold

GOLDEN = Path(__file__).resolve().parents[2] / "core/src/test/resources/golden/v1"
TEXTS = ["x" * i + ("é例😀" if i % 7 == 6 else "") for i in range(400)]


def golden(name):
    return bloomfold.read_filter(GOLDEN / f"{name}.bloom")


def ids(count):
    return list(range(-10, count - 10))


@pytest.mark.parametrize(
    ("name", "kind", "keys"),
    [
        ("empty", "plain", []),
        ("integers", "plain", ids(1000)),
        ("sparse", "plain", ids(20)),
        ("two-slices", "plain", ids(2048)),
        ("counting", "counting", [key for key in ids(100) if key != 1]),
        ("counting-16", "counting", [0]),
        ("scalable", "scalable", ids(100)),
        ("concurrent", "concurrent", ids(100)),
        ("bitmap", "bitmap", [*ids(100), -(2**63), 2**63 - 1, 2**31, 2**32]),
    ],
)
def test_a_golden_file_has_its_keys_and_few_others(name, kind, keys):
    seen = golden(name)
    others = np.arange(3000, 13000)
    answers = seen.might_contain(others)

    assert seen.kind == kind
    assert seen.might_contain(keys).all() and all(key in seen for key in keys)
    assert answers.tolist() == [key in seen for key in others]
    assert answers.mean() <= 1.5 * seen.fpp + 2e-4 * bool(seen.fpp)


@pytest.mark.parametrize(
    "form",
    [
        list,
        lambda keys: [None if key is None else key.encode() for key in keys],
        lambda keys: np.array(keys, object),
        pd.Series,
        pd.Index,
        lambda keys: pd.Series(keys, dtype=object).fillna(np.nan),
        lambda keys: pd.Series(keys, dtype="string[python]", index=range(9, 9 + len(keys))),
        lambda keys: pd.Series(keys, dtype="category"),
        lambda keys: pd.DataFrame({"url": keys}),
        pa.array,
        lambda keys: pa.array(["before", *keys], pa.large_string())[1:],
        lambda keys: pa.chunked_array([keys[:7], keys[7:]]),
        lambda keys: pa.array(keys).dictionary_encode(),
    ],
)
def test_text_is_taken_in_any_array_and_a_missing_key_is_absent(form):
    answers = golden("texts").might_contain(form([None, *TEXTS] * 50))
    assert answers.dtype == bool
    assert answers.tolist() == ([False] + [True] * 300 + [False] * 100) * 50


@pytest.mark.parametrize(
    "keys",
    [
        [-10, None, 89, 90],
        pd.Series([-10, None, 89, 90], dtype="Int8"),
        pa.array([-10, None, 89, 90], pa.int16()),
        np.ma.array([-10, 0, 89, 90], ">i4", mask=[0, 1, 0, 0]),
        np.array([0, 255, 89, 90], np.uint8),
    ],
)
def test_integers_of_any_width_are_one_key(keys):
    assert golden("bitmap").might_contain(keys).tolist() == [True, False, True, False]


@pytest.mark.parametrize(
    ("name", "keys"),
    [
        ("integers", "7"),
        ("integers", [7, "7"]),
        ("integers", [7.0]),
        ("integers", [True]),
        ("integers", (7, 7)),
        ("integers", np.array([7.0])),
        ("integers", np.array([[7]])),
        ("integers", pd.Series([7, None])),
        ("integers", pd.Series(pd.to_datetime([7]))),
        ("integers", pa.array([7], pa.date32())),
        ("integers", pa.array(["7"])),
        ("integers", {7}),
        ("texts", np.arange(3)),
        ("texts", pd.DataFrame({"a": ["x"], "b": ["x"]})),
    ],
)
def test_a_key_of_the_wrong_type_is_never_called_absent(name, keys):
    with pytest.raises(TypeError):
        golden(name).might_contain(keys)


@pytest.mark.parametrize("keys", [[2**63], np.array([2**64 - 1], np.uint64)])
def test_an_integer_that_java_lacks_is_refused(keys):
    with pytest.raises(ValueError, match="64-bit"):
        golden("integers").might_contain(keys)


@pytest.mark.parametrize("name", ["counting", "sparse", "bitmap", "scalable"])
def test_any_changed_or_missing_byte_is_refused(name, tmp_path):
    whole = (GOLDEN / f"{name}.bloom").read_bytes()
    path = tmp_path / "damaged.bloom"
    for at in range(0, len(whole), 7):
        changed = whole[:at] + bytes([whole[at] ^ 4]) + whole[at + 1 :]
        for data in (changed, whole[:at], whole + b"\n"):
            path.write_bytes(data)
            with pytest.raises(bloomfold.BloomfoldError, match=r"damaged\.bloom: "):
                bloomfold.read_filter(path)


@pytest.mark.parametrize(
    ("offset", "value", "cause"),
    [
        (8, 2, "unknown format version 2"),
        (10, 9, "unknown kind"),
        (11, 2, "unknown hash"),
        (12, 200, "unknown key type"),
        (13, 17, "damaged"),
        (24, 1, "does not fit"),
        (31, 64, "damaged"),
        (48, 1, "unknown parameter"),
        (16, 1, "end mark does not match"),
    ],
)
def test_a_header_with_a_right_checksum_is_still_checked(offset, value, cause, tmp_path):
    data = bytearray((GOLDEN / "integers.bloom").read_bytes())
    data[offset] = value
    struct.pack_into("<I", data, 60, google_crc32c.value(bytes(data[:60])))
    (tmp_path / "odd").write_bytes(data)
    with pytest.raises(bloomfold.BloomfoldError, match=cause):
        bloomfold.read_filter(tmp_path / "odd")


def test_it_needs_neither_pyspark_nor_java_nor_pandas():
    program = f"""
import sys
sys.modules.update(pyspark=None, pandas=None, pyarrow=None)
import bloomfold
print(bloomfold.read_filter({str(GOLDEN / "integers.bloom")!r}).might_contain([989]))
try:
    bloomfold.distinct
except ImportError as error:
    print(error)
"""
    env = {**os.environ, "PATH": "", "JAVA_HOME": ""}
    printed = subprocess.check_output([sys.executable, "-c", program], env=env, text=True)
    assert "[ True]" in printed and "bloomfold.distinct needs pyspark" in printed


def test_a_filter_outlives_its_file_in_a_process_pool(tmp_path):
    path = tmp_path / "seen.bloom"
    path.write_bytes((GOLDEN / "scalable.bloom").read_bytes())
    seen = bloomfold.read_filter(path)
    path.unlink()
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.apply(seen.might_contain, [ids(100)]).all()


@pytest.mark.parametrize(
    ("kind", "fpp", "key"),
    [
        ("plain", 0.05, ["number"]),
        ("plain", 1e-7, ["text"]),
        ("counting", 0.05, ["bytes"]),
        ("scalable", 0.05, ["small", "text", "number"]),
        ("bitmap", 0.05, ["small"]),
    ],
)
def test_spark_gives_the_same_answer_for_each_key(spark, kind, fpp, key, tmp_path):
    rows = spark.range(0, 150_000, 1, 2).selectExpr(
        "id",
        "xxhash64(id) AS number",
        "int(id * 7 - 70000) AS small",
        "nullif(concat('é', id, repeat('😀', int(id % 40))), 'é0') AS text",
        "unhex(concat(hex(hash(id)), '00')) AS bytes",
    )
    sizes = {"kind": kind, "fpp": fpp, "expected_keys": 1000 if kind == "scalable" else None}
    with bloomfold.build_filter(rows.where("id % 3 != 1"), key, **sizes) as built:
        built.save(tmp_path / "keys.bloom")
        table = rows.select(*key, built.might_contain(key).alias("found")).toPandas()
    seen = bloomfold.read_filter(tmp_path / "keys.bloom")

    assert 0.6 < table.found.mean() < 0.7
    assert (seen.might_contain(table[key]) == table.found).all()
    assert (seen.might_contain(pa.Table.from_pandas(table[key])) == table.found).all()
    some = table[1:3000]
    assert [row in seen for row in some[key].itertuples(index=False)] == some.found.tolist()


def test_a_filter_travels_into_a_udf(spark):
    from pyspark.sql.functions import pandas_udf

    seen = golden("bitmap")
    test = pandas_udf(lambda keys: pd.Series(seen.might_contain(keys)), "boolean")
    assert spark.range(1000).where(test("id")).count() == 90

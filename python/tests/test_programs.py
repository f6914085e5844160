"""Runs whole programs, each with a driver of its own or through the server."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import spark_submit

ROOT = Path(__file__).resolve().parents[2]


def run(command, folder):
    # PySpark leaves notes of this process's session in the environment.
    own = ("SPARK_CONNECT_MODE_ENABLED", "SPARK_REMOTE", "SPARK_AUTH_SOCKET_TIMEOUT")
    env = {name: value for name, value in os.environ.items() if name not in own}
    return subprocess.run(
        command, cwd=folder, env=env, check=True, stdout=subprocess.PIPE, text=True
    ).stdout


def python_blocks(page):
    return "\n".join(re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL))


def test_the_readme_and_the_manual_run(classic, tmp_path):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    program = tmp_path / "manual.py"
    program.write_text(python_blocks("README.md") + python_blocks("docs/python.md"))
    assert "BloomfoldDistinct" in run([sys.executable, program], tmp_path)


def test_the_iceberg_example_runs_under_spark_submit(classic, jars, tmp_path):
    iceberg = [jar for jar in jars if "iceberg" in jar]
    if not iceberg:
        pytest.skip("needs --jars")
    example = ROOT / "examples/python/iceberg_crawl.py"
    printed = run(spark_submit("--jars", *iceberg, example), tmp_path)
    assert "BloomfoldNewRows" in printed and "60000 pages" in printed


def test_the_page_on_upserts_runs(classic, jars, tmp_path):
    iceberg = [jar for jar in jars if "iceberg" in jar]
    if not iceberg:
        pytest.skip("needs --jars")
    program = tmp_path / "upsert.py"
    program.write_text(python_blocks("docs/upserts.md"))
    printed = run(spark_submit("--jars", *iceberg, program), tmp_path)
    assert "BloomfoldProbe" in printed and "1000500 orders" in printed


def test_the_connect_example_runs(remote, tmp_path):
    if not remote:
        pytest.skip("needs --connect")
    printed = run([sys.executable, ROOT / "examples/python/connect_dedup.py", remote], tmp_path)
    assert "40000 pages" in printed


def test_a_session_without_the_extension_is_refused(classic, tmp_path):
    program = tmp_path / "bare.py"
    program.write_text(
        "import bloomfold, pyspark.sql\n"
        "try:\n"
        "    bloomfold.distinct(pyspark.sql.SparkSession.builder.getOrCreate().range(1))\n"
        "except bloomfold.BloomfoldError as error:\n"
        "    print(error)\n"
    )
    assert "bloomfold.configure" in run(spark_submit(program), tmp_path)


def test_the_blocklist_goes_from_spark_to_both_services(classic, tmp_path):
    program = tmp_path / "nightly.py"
    program.write_text(python_blocks("docs/blocklist.md"))
    printed = run([sys.executable, program], tmp_path)
    assert "allowed: ['https://mended.example/']" in printed
    assert "blocked in Python: True" in printed

    (java,) = re.findall(r"```java\n(.*?)```", (ROOT / "docs/blocklist.md").read_text(), re.DOTALL)
    (tmp_path / "Service.java").write_text(
        "import io.bloomfold.*; import java.nio.file.Path; class Service {"
        f" public static void main(String[] none) throws Exception {{ {java} }} }}"
    )
    (bundle,) = ROOT.glob("core/target/*-bundle.jar")
    assert run(["java", "-cp", bundle, "Service.java"], tmp_path) == "blocked in Java: true\n"


def test_the_rate_of_a_row_keeps_clean_documents(classic, tmp_path):
    printed = run([sys.executable, ROOT / "examples/python/ngram_overlap.py"], tmp_path)
    by_key, by_row = map(int, re.findall(r"(\d+) documents flagged", printed))
    assert by_key > 200 and 20 <= by_row < 28

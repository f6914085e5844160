"""Finds the documents that share 13 words in a row with an evaluation set.

python examples/python/ngram_overlap.py
"""

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

import bloomfold

N = 13
WORDS = 200
NGRAMS = f"transform(sequence(1, size(words) - {N} + 1), i -> xxhash64(slice(words, i, {N})))"

spark = bloomfold.configure(SparkSession.builder).getOrCreate()


def texts(count: int, seed: str) -> DataFrame:
    """Returns made-up texts with their n-grams. Equal seeds give equal texts."""
    words = F.expr(f"transform(sequence(1, {WORDS}), i -> string(hash({seed}, i)))")
    rows = spark.range(count).withColumn("words", words).where(F.size("words") >= N)
    return rows.select("id", F.expr(NGRAMS).alias("ngrams"))


evaluation = texts(100, "-1 - id")
# Every hundredth document is a copy of one in the evaluation set.
documents = texts(2000, "IF(id % 100 = 0, -1 - id div 100, id)").cache()

for title, most in [("for each n-gram", None), ("for each document", WORDS - N + 1)]:
    with bloomfold.build_filter(evaluation, "ngrams", fpp=0.001, keys_per_row=most) as known:
        flagged = documents.where(known.count_contained("ngrams") > 0).count()
    print(f"at a rate of 0.1% {title}: {flagged} documents flagged, of which 20 overlap")
spark.stop()

"""Prints the jar's path, for a server's --jars: python -m bloomfold [SPARK_VERSION]."""

import sys

from bloomfold import jar_path

print(jar_path(*sys.argv[1:2]))

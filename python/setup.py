"""Builds the connector's jars with Maven, so that the wheel holds them."""

import shutil
import subprocess
from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py

HERE = Path(__file__).resolve().parent
LINES = ("spark-4", "spark-3.5")


class BuildWithJars(build_py):
    """Puts each Spark line's bundle into the package."""

    def run(self) -> None:
        """Runs Maven, and then the usual build."""
        maven = shutil.which("mvn")
        if maven is None or not (HERE.parent / "pom.xml").exists():
            raise SystemExit("Building bloomfold needs its whole repository, Maven and a JDK 17+.")
        modules = ",".join(f"spark-connector/{line}" for line in LINES)
        package = ["-pl", modules, "-am", "package", "-Dmaven.test.skip"]
        subprocess.run([maven, "-B", "-ntp", "-q", *package], cwd=HERE.parent, check=True)
        for line in LINES:
            (bundle,) = HERE.parent.glob(f"spark-connector/{line}/target/*-bundle.jar")
            shutil.copyfile(bundle, HERE / "bloomfold" / "jars" / f"bloomfold-{line}.jar")
        super().run()


setup(cmdclass={"build_py": BuildWithJars})

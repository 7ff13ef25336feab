"""Puts the admmhost binary in the wheel.

In a clone, Go builds it for this machine. A release sets WHEEL_BINARY to one that is built already, with
WHEEL_PLATFORM and WHEEL_VERSION: see .ci/wheel.
"""

import os
import shutil
import subprocess
import sysconfig
from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py

HERE = Path(__file__).resolve().parent
PLATFORM = os.environ.get("WHEEL_PLATFORM", sysconfig.get_platform())
NAME = "admmhost.exe" if PLATFORM.startswith("win") else "admmhost"


class BuildWithBinary(build_py):
    def run(self) -> None:
        super().run()
        folder = Path(HERE / "src" if self.editable_mode else self.build_lib, "admmhost", "bin").resolve()
        folder.mkdir(parents=True, exist_ok=True)
        if built := os.environ.get("WHEEL_BINARY"):
            shutil.copy(built, folder / NAME)
        elif shutil.which("go"):
            command = ["go", "build", "-trimpath", "-ldflags=-s -w", "-o", str(folder / NAME), "./cmd/admmhost"]
            subprocess.run(command, cwd=HERE.parent, env=os.environ | {"CGO_ENABLED": "0"}, check=True)
        else:
            raise SystemExit("building admmhost from a clone needs Go on PATH; the wheels of a release need none")


setup(
    version=os.environ.get("WHEEL_VERSION", "0.dev0"),
    cmdclass={"build_py": BuildWithBinary},
    options={"bdist_wheel": {"plat_name": PLATFORM}},
)

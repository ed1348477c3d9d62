"""Builds and runs the C++ benchmarks, which draw a sweep's cases."""

import json
import os
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]


def build(programs: Sequence[str]) -> Path:
    """The directory that then holds them."""
    tree = ROOT / "build/sweep"
    settings = ["-DBUILD_TESTING=OFF", f"-DCMAKE_RUNTIME_OUTPUT_DIRECTORY={tree / 'bin'}"]
    subprocess.run(["cmake", "-S", ROOT, "-B", tree, *settings], check=True)
    jobs = str(len(os.sched_getaffinity(0)))
    subprocess.run(["cmake", "--build", tree, "-j", jobs, "--target", *programs], check=True)
    return tree / "bin"


def run_sweep(program: Path, seed: int, cases: int, operations: Sequence[str]) -> dict[str, Any]:
    """The program's report, with the operations named as in Python."""
    in_python = {name.rstrip("_"): name for name in operations}
    options = ["--json", "--sweep", str(seed), "--cases", str(cases), *in_python]
    report: dict[str, Any] = json.loads(subprocess.check_output([str(program.resolve()), *options]))
    for result in report["results"]:
        result["operation"] = in_python[result["operation"]]
    return report

"""Runs a script of the repository as a user would."""

import subprocess
import sys

from oracle import ROOT


def run_script(script, *arguments):
    command = [sys.executable, ROOT / script, *arguments]
    result = subprocess.run(command, text=True, capture_output=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout

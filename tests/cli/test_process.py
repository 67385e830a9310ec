"""What only a real process shows."""

import json
import os
import subprocess
import sys

COMMAND = [sys.executable, "-m", "factsieve"]


def test_help_imports_nothing_heavy():
    done = subprocess.run([sys.executable, "-X", "importtime", *COMMAND[1:], "--help"], capture_output=True, text=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported and "evaluate" in done.stdout
    assert not imported & {"torch", "transformers", "sklearn", "numba", "polars", "numpy", "sqlalchemy", "pydantic"}


def test_output_is_utf8_under_any_locale(model):
    ascii_only = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    done = subprocess.run([*COMMAND, "check", "盐水 café", "--model", model], capture_output=True, env=ascii_only)
    assert "“盐水 café”" in done.stdout.decode()


def test_a_closed_pipe_is_quiet(model, posts):
    command = [*COMMAND, "check", "--file", posts, "--model", model, "--format", "jsonl"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert json.loads(process.stdout.readline())["id"] == "p0"
        process.stdout.close()
        assert b"Error" not in process.stderr.read()

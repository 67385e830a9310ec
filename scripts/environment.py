"""Sets up .venv with nothing but the standard library, and runs commands in it."""

import hashlib
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
CONSTRAINTS = ROOT / "constraints.txt"
OLDEST_PYTHON = (3, 11)
TORCH = "torch==2.13.0"
CPU_TORCH_ADVICE = """\
factsieve needs only PyTorch's CPU build. On Linux, pip's default is a CUDA build of several GB.
To avoid that, set PIP_EXTRA_INDEX_URL to the CPU index given at https://pytorch.org/get-started/locally/
and run this again, or install any torch into .venv yourself."""


def run(*arguments: str, extras: str = "") -> int:
    """Run `python ARGUMENTS` in .venv, setting that up first if need be, and return the exit code."""
    if sys.version_info < OLDEST_PYTHON:
        sys.exit("factsieve needs Python {}.{} or newer.".format(*OLDEST_PYTHON))
    try:
        _set_up(extras)
        return subprocess.call([PYTHON, *arguments], cwd=ROOT)
    except subprocess.CalledProcessError:
        sys.exit(f"Set-up failed; see the messages above. To start afresh, delete {VENV}.")
    except KeyboardInterrupt:
        return 130


def _set_up(extras: str) -> None:
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + CONSTRAINTS.read_bytes()).hexdigest()
    stamp = VENV / f"installed{extras}.txt"
    if PYTHON.exists() and stamp.exists() and stamp.read_text() == wanted:
        return
    if not (PYTHON.exists() and _has("pip")):
        _say(f"Making {VENV}")
        subprocess.check_call([sys.executable, "-m", "venv", VENV])
    if not _has("torch"):
        if sys.platform == "linux" and not os.environ.get("PIP_EXTRA_INDEX_URL"):
            _say(CPU_TORCH_ADVICE)
        _install(TORCH)
    _install("--editable", f".{extras}")
    stamp.write_text(wanted)


def _has(package: str) -> bool:
    probe = f"import importlib.util, sys; sys.exit(not importlib.util.find_spec({package!r}))"
    return subprocess.call([PYTHON, "-c", probe]) == 0


def _install(*requirement: str) -> None:
    # Compiling every module would take minutes, and few of them are ever imported.
    command = [PYTHON, "-m", "pip", "install", "--no-compile", "--constraint", CONSTRAINTS.name, *requirement]
    subprocess.check_call(command, cwd=ROOT, stdout=sys.stderr)


def _say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)

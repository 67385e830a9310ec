"""Sets up .venv with nothing but the standard library, and runs commands in it."""

import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
CONSTRAINTS = ROOT / "constraints.txt"
PYTHON_VERSION = (ROOT / ".python-version").read_text().strip()
CPU_TORCH_ADVICE = """\
factsieve needs only PyTorch's CPU build. On Linux, pip's default is a CUDA build of several GB.
To avoid that, set PIP_EXTRA_INDEX_URL to the CPU index given at https://pytorch.org/get-started/locally/
and run this again."""


def run(*arguments: str, extras: str = "") -> int:
    """Run `python ARGUMENTS` in .venv, setting that up first if need be, and return the exit code."""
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
    if not (PYTHON.exists() and _is_wanted(PYTHON) and _has("pip")):
        python = _wanted_python()
        _say(f"Replacing {VENV}, which lacks Python {PYTHON_VERSION} or pip" if VENV.exists() else f"Making {VENV}")
        subprocess.check_call([python, "-m", "venv", "--clear", VENV])
    if sys.platform == "linux" and not _has("torch") and not os.environ.get("PIP_EXTRA_INDEX_URL"):
        _say(CPU_TORCH_ADVICE)
    _install("--editable", f".{extras}")
    stamp.write_text(wanted)


def _wanted_python() -> str:
    """Some of the libraries have no build for a newer one."""
    for python in (sys.executable, shutil.which(f"python{PYTHON_VERSION}")):
        if python and _is_wanted(python):
            return python
    sys.exit(f"factsieve needs Python {PYTHON_VERSION}. Install it, and run this with it.")


def _is_wanted(python: str | Path) -> bool:
    found = subprocess.run([python, "--version"], capture_output=True, text=True, check=False)
    return found.stdout.startswith(f"Python {PYTHON_VERSION}.")


def _has(package: str) -> bool:
    probe = f"import importlib.util, sys; sys.exit(not importlib.util.find_spec({package!r}))"
    return subprocess.call([PYTHON, "-c", probe]) == 0


def _install(*requirement: str) -> None:
    # Compiling every module would take minutes, and few of them are ever imported.
    command = [PYTHON, "-m", "pip", "install", "--no-compile", "--constraint", CONSTRAINTS.name, *requirement]
    subprocess.check_call(command, cwd=ROOT, stdout=sys.stderr)


def _say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)

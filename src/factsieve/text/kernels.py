"""Compiling hot loops with numba, once per version of their source."""

import hashlib
import inspect
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from numba import njit


def kernel(function: Callable[..., Any]) -> Any:
    """Compile on first call, release the GIL, and cache on disk where there is somewhere to write."""
    # numba's cache misses changes to what a function uses from other files, and would run stale code after
    # an upgrade. It files code under the function's name, so the name carries a digest of those files.
    function.__qualname__ += _digest(Path(inspect.getfile(function)).parent)
    try:
        return njit(cache=True, nogil=True)(function)
    except RuntimeError:
        return njit(nogil=True)(function)


@cache
def _digest(folder: Path) -> str:
    """Of the files with kernels, in this package and in `folder`."""
    sources = (path.read_bytes() for path in sorted({*folder.glob("*.py"), *Path(__file__).parent.glob("*.py")}))
    return "_" + hashlib.sha256(b"".join(source for source in sources if b"\n@kernel" in source)).hexdigest()[:8]

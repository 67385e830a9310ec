"""Write constraints.txt from the versions installed beside the Python that runs this."""

import tomllib
from importlib.metadata import distribution

from environment import CONSTRAINTS, ROOT
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

HEADER = """\
# The versions that the tests passed with. To renew them, in an environment where the tests pass:
#     python scripts/pin.py
# Any build of this torch will do, so what only its CUDA build needs is left out.
"""
CUDA_ONLY = ("cuda-", "nvidia-", "triton")


def installed_versions(wanted: list[str]) -> dict[str, str]:
    """The versions of these requirements and of all that they need."""
    versions, seen = {}, set()
    waiting = [(line, "") for line in wanted]
    while waiting:
        line, extra = entry = waiting.pop()
        requirement = Requirement(line)
        if entry in seen or (requirement.marker and not requirement.marker.evaluate({"extra": extra})):
            continue
        seen.add(entry)
        package = distribution(requirement.name)
        versions[canonicalize_name(requirement.name)] = Version(package.version).public
        waiting += [(need, name) for need in package.requires or [] for name in ("", *requirement.extras)]
    return versions


project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
pins = installed_versions(project["dependencies"] + project["optional-dependencies"]["dev"])
lines = [f"{name}=={version}\n" for name, version in sorted(pins.items()) if not name.startswith(CUDA_ONLY)]
CONSTRAINTS.write_text(HEADER + "".join(lines), encoding="utf-8")

"""Set everything up and run the tests: python scripts/test.py [PYTEST ARGUMENTS]"""

import sys

from environment import run

# Two processes at most, since each loads its own copy of the models.
# Files keep their order, or Ray's few long tests would start last.
SIDE_BY_SIDE = ("--numprocesses=auto", "--maxprocesses=2", "--dist=loadfile", "--no-loadscope-reorder")

sys.exit(run("-m", "pytest", *SIDE_BY_SIDE, *sys.argv[1:], extras="[dev]"))

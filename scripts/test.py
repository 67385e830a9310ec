"""Set everything up and run the tests: python scripts/test.py [PYTEST ARGUMENTS]"""

import sys

from environment import run

sys.exit(run("-m", "pytest", *sys.argv[1:], extras="[dev]"))

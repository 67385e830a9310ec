"""Set everything up and run the demo: python scripts/demo.py"""

import sys

from environment import run

sys.exit(run("-m", "factsieve", "demo", *sys.argv[1:]))

"""How hard the fault checks try. `scripts/faults/run.py` sets both variables."""

import os

SEED = int(os.environ.get("SELF_IMPROVE_TEST_SEED", "0"))
EXHAUSTIVE = bool(os.environ.get("SELF_IMPROVE_TEST_EXHAUSTIVE"))

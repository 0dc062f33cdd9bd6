"""mcgui beside its peers: python -m tests.benchmarks [PART ...]

The parts are throughput, simulations, walks, classifiers, chains, accuracy, window, routes and processes.
"""

import subprocess
import sys
from importlib import import_module

PARTS = ("throughput", "simulations", "walks", "classifiers", "chains", "accuracy", "window", "routes", "processes")

if len(sys.argv) == 2 and sys.argv[1] in PARTS:
    import_module(f"tests.benchmarks.{sys.argv[1]}").main()
elif set(sys.argv[1:]) <= set(PARTS):
    # A process for each, so that none inherits another's memory or threads.
    for part in sys.argv[1:] or PARTS:
        subprocess.run([sys.executable, "-m", "tests.benchmarks", part], check=True)
else:
    sys.exit(__doc__)

"""Print the tables of doc/benchmarks.md: those of the named scripts, or else all of them."""

import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

SCRIPTS = (
    "clustering splitting dynamics fingerprints sampling first_call corners scaling peers million"
)
PEERS = {"fingerprints": ["skfp"], "peers": ["chalcedon", "bblean"]}

# These would keep BLAS from choosing its best kernel, and so flatter us.
environment = {name: value for name, value in os.environ.items() if not name.startswith("OPENBLAS")}
for name in sys.argv[1:] or SCRIPTS.split():
    print(f"\n## {name}", flush=True)
    if missing := [peer for peer in PEERS.get(name, []) if not find_spec(peer)]:
        print(f"Skipped: cannot import {' or '.join(missing)}.")
    else:
        subprocess.run(
            [sys.executable, Path(__file__).with_name(f"{name}.py")], env=environment, check=True
        )

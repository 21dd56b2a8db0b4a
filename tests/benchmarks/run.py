"""Print the tables of doc/benchmarks.md: those of the named scripts, or else all of them."""

import os
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

SCRIPTS = (
    "clustering splitting dynamics fingerprints sampling first_call corners kernels scaling peers "
    "million"
)
PEERS = {"fingerprints": ["skfp"], "peers": ["chalcedon", "bblean"]}

# These would keep BLAS from choosing its best kernel, and so flatter us.
environment = {name: value for name, value in os.environ.items() if not name.startswith("OPENBLAS")}
for name in sys.argv[1:] or SCRIPTS.split():
    print(f"\n## {name}", flush=True)
    if missing := [peer for peer in PEERS.get(name, []) if not find_spec(peer)]:
        print(f"Skipped: cannot import {' or '.join(missing)}.")
        continue
    with tempfile.TemporaryDirectory() as empty:
        # `corners` also times first calls, so it starts with nothing compiled.
        own = environment | ({"NUMBA_CACHE_DIR": empty} if name == "corners" else {})
        subprocess.run(
            [sys.executable, Path(__file__).with_name(f"{name}.py")], env=own, check=True
        )

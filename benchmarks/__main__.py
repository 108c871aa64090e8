"""Every benchmark in turn: `python -m benchmarks [NAME...]`, from the root of the checkout."""

import compileall
import subprocess
import sys
from pathlib import Path

# An installed package has its bytecode, as the peers' libraries do; a checkout may not.
compileall.compile_dir(Path(__file__).parent.parent / "lotus_tui", quiet=1)

names = sys.argv[1:] or sorted(path.stem for path in Path(__file__).parent.glob("[!_]*.py"))
failed = []
for name in names:
    print(f"\n== {name}", flush=True)
    if subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=False).returncode:
        failed.append(name)
sys.exit(f"failed: {', '.join(failed)}" if failed else 0)

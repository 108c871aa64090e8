"""Starts the `lotus` command, in a process set up for a quick start and end."""

import gc
import os

_OBJECTS_BETWEEN_COLLECTIONS = 100_000


def run() -> None:
    # OpenBLAS starts a busy thread for each core as NumPy loads, and our work has no use for them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports and parse trees make many objects and little garbage.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    from lotus_tui.cli.main import main

    # What was imported is never garbage, and a frozen object is left out of every collection.
    gc.freeze()
    try:
        main()
    finally:
        # Python's last collections would take a fifth of a short command's time.
        gc.freeze()


if __name__ == "__main__":
    run()

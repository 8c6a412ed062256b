"""Runs the named benchmarks in one process, so that they share the games that the bot played."""

import sys
import traceback
from importlib import import_module
from time import perf_counter

if __name__ == "__main__":
    failed = []
    for name in sys.argv[1:]:
        began = perf_counter()
        try:
            import_module(f"benchmarks.{name}").main()
        except (Exception, SystemExit):  # the rest of a long run is still worth having
            traceback.print_exc()
            failed.append(name)
        print(f"[{name} took {perf_counter() - began:.0f} s]")
    sys.exit(f"failed: {', '.join(failed)}" if failed else 0)

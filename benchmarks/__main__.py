"""Runs the named benchmarks in one process, so that they share the games that the bot played."""

import sys
from importlib import import_module

if __name__ == "__main__":
    for name in sys.argv[1:]:
        import_module(f"benchmarks.{name}").main()

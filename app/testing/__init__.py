"""For hosts' tests: scenes, fuzzing, exploring, goldens. The extra `fuzz` adds `strategies` and `GameMachine`."""

from importlib import import_module
from typing import TYPE_CHECKING

from delvelog.replay.goldens import check_golden, record_golden, update_golden
from delvelog.testing.scenes import Scene

if TYPE_CHECKING:
    from delvelog.replay.explore import Exploration, Finding
    from delvelog.replay.fuzz.properties import FuzzStep, always, sometimes
    from delvelog.replay.fuzz.report import FuzzReport
    from delvelog.testing import strategies as strategies
    from delvelog.testing.explorer import explore
    from delvelog.testing.fuzzer import fuzz
    from delvelog.testing.machine import GameMachine as GameMachine
else:
    # The explorer and the fuzzer are slow to import, and most programs use one at most.
    _LATE = {
        "replay.explore": ("Exploration", "Finding"),
        "replay.fuzz.properties": ("FuzzStep", "always", "sometimes"),
        "replay.fuzz.report": ("FuzzReport",),
        "testing.explorer": ("explore",),
        "testing.fuzzer": ("fuzz",),
        "testing.machine": ("GameMachine",),
    }

    def __getattr__(name):
        if name in ("strategies", "GameMachine"):
            try:
                import_module("hypothesis")
            except ModuleNotFoundError as error:
                raise ImportError(f"{name} needs Hypothesis: pip install 'delvelog[fuzz]'") from error
        if name == "strategies":
            return import_module(f"{__name__}.strategies")
        for module, names in _LATE.items():
            if name in names:
                return getattr(import_module(f"delvelog.{module}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


__all__ = [
    "Exploration",
    "Finding",
    "FuzzReport",
    "FuzzStep",
    "Scene",
    "always",
    "check_golden",
    "explore",
    "fuzz",
    "record_golden",
    "sometimes",
    "update_golden",
]

"""For hosts' tests: scenes, fuzzing, exploring, goldens. The extra `fuzz` adds `strategies` and `GameMachine`."""

from importlib import import_module
from typing import TYPE_CHECKING

from delvelog.replay.explore import Exploration, Finding
from delvelog.replay.fuzz.properties import FuzzStep, always, sometimes
from delvelog.replay.fuzz.report import FuzzReport
from delvelog.replay.goldens import check_golden, record_golden, update_golden
from delvelog.testing.explorer import explore
from delvelog.testing.fuzzer import fuzz
from delvelog.testing.scenes import Scene

if TYPE_CHECKING:
    from delvelog.testing import strategies as strategies
    from delvelog.testing.machine import GameMachine as GameMachine
else:

    def __getattr__(name):
        if name not in ("strategies", "GameMachine"):
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        try:
            import_module("hypothesis")
        except ModuleNotFoundError as error:
            raise ImportError(f"{name} needs Hypothesis: pip install 'delvelog[fuzz]'") from error
        if name == "strategies":
            return import_module(f"{__name__}.strategies")
        return import_module(f"{__name__}.machine").GameMachine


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

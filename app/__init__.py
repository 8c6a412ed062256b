"""An event-sourced engine for B/X tabletop dungeon crawls.

Its names are listed in `delvelog.public`, and imported when one is first used. pytest imports this package in every
project of an environment, for the plugin, and must not load the engine there.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from delvelog.public import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        if name == "replay":  # the manual writes `delvelog.replay.verify` after a bare `import delvelog`
            return import_module("delvelog.replay")
        public = import_module("delvelog.public")
        globals().update({each: getattr(public, each) for each in ["__all__", *public.__all__]})
        if name not in globals():
            raise AttributeError(f"module 'delvelog' has no attribute {name!r}")
        return globals()[name]

    def __dir__() -> list[str]:
        return sorted({*__getattr__("__all__"), *globals()})

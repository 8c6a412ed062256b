"""An event-sourced engine for B/X tabletop dungeon crawls.

Its names are listed in `delvelog.public`, and imported when one is first used. pytest imports this package in every
project of an environment, for the plugin, and must not load the engine there.
"""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from delvelog.public import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        if name in ("domain", "projections", "stores"):
            import_module("delvelog.replay")  # so that a bare `import delvelog` leads on to `delvelog.domain.commands`
        if name.isidentifier() and not name.startswith("_") and find_spec(f"delvelog.{name}"):
            return import_module(f"delvelog.{name}")
        public = import_module("delvelog.public")
        globals().update({each: getattr(public, each) for each in ["__all__", *public.__all__]})
        if name not in globals():
            raise AttributeError(f"module 'delvelog' has no attribute {name!r}")
        return globals()[name]

    def __dir__() -> list[str]:
        return sorted({*__getattr__("__all__"), *globals()})

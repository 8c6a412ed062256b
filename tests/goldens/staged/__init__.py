"""What random commands can't reach, or seldom do. Each module's `games(engine)` yields names with their sessions."""

from importlib import import_module
from pkgutil import iter_modules


def staged(engine):
    for module in iter_modules(__path__):
        yield from import_module(f"{__name__}.{module.name}").games(engine)

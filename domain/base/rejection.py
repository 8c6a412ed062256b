"""The game's answer to a command that it forbids."""

from typing import Any

from delvelog.domain.base.values import Frozen


class Rejection(Frozen):
    """Why the game forbids a command."""

    code: str
    params: dict[str, Any] = {}

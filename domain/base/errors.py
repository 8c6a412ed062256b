"""What can go wrong. A move that the game forbids is a rejection, never one of these."""


class DelvelogError(Exception):
    """Names the cause and the place, and holds no secret."""


class InputError(DelvelogError, ValueError):
    """Malformed input, or input past a limit."""


class ExtensionError(DelvelogError):
    """An extension that a session needs is absent, or its code failed. Nothing was stored."""


class LogError(DelvelogError):
    """A log that can't be read from entry `seq` on."""

    def __init__(self, message: str, seq: int = 0) -> None:
        super().__init__(message)
        self.seq = seq
        # Only for an entry of the feed. To go on past it, give its position as the next `after`.
        self.session: str | None = None
        self.position: int | None = None


class DamagedLogError(LogError):
    """The chain, the numbering or the seal of a log is broken."""


class NewerLogError(LogError):
    """A sound log that a later release wrote."""


class StoreError(DelvelogError):
    """The store failed or can't be used."""


class ConflictError(StoreError):
    """Another writer got there first."""


class StoreWentBackError(StoreError):
    """The store has lost entries that this reader was given, as after a restore or a failover."""


class SessionExistsError(StoreError):
    """A session already has that name."""


class SessionNotFoundError(StoreError):
    """No session has that name."""


# What code raises when it meets a state or an adventure that only a forged log can hold.
MISFITS = (ArithmeticError, AssertionError, AttributeError, LookupError, StopIteration, TypeError, ValueError)

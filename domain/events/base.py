"""What every event has."""

from typing import ClassVar

from delvelog.domain.base.values import Frozen, tag_of


class Event(Frozen, tag_field="code"):
    """A fact with its results. Its class says who may see it."""

    # How it is told in English. A field in braces is filled in, and a creature's id becomes its name.
    line: ClassVar[str]

    @property
    def code(self) -> str:
        return tag_of(type(self))


class PublicEvent(Event):
    """One that players may see, whole."""


class SecretEvent(Event):
    """One for the referee alone."""

"""What every event has."""

from delvelog.domain.values import Frozen, tag_of


class Event(Frozen, tag_field="code"):
    """A fact with its results. Its class says who may see it."""

    @property
    def code(self) -> str:
        return tag_of(type(self))


class PublicEvent(Event):
    """One that players may see, whole."""


class SecretEvent(Event):
    """One for the referee alone."""

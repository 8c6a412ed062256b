"""Where a party is on a setting's map, and how its day's march stands. Its true hex is a secret.

Outdoors the party's `level` is `TOWN`, so a rule that means a town asks `state.in_town`.
"""

from msgspec import Struct

from delvelog.domain.base.values import FlagValue

# Frozen: the parts into which the crossing of a hex is divided.
WHOLE_HEX = 34_560


class Journey(Struct, kw_only=True):
    # The truth, which is the referee's secret. In a dungeon it is where the party went in.
    hex: str
    believed: str
    # The town that it is in, or was last in.
    town_id: str
    crossed: int = 0
    # The hexes that it has been to and can place. While it is lost, `notes` has each true hex by its believed address.
    chart: dict[str, None] = {}
    notes: dict[str, str] = {}

    # The latest day's march: when it began, the rounds spent, and whether the party has slept since.
    began: int | None = None
    marched: int = 0
    slept: bool = False
    # None until that day's roll for losing the way, and its rolls for the wind and the current.
    veer: int | None = None
    weather: tuple[int, int] | None = None
    days_marched: int = 0
    # When the march began for which a full day's rest is owed.
    owed_since: int | None = None

    # When a check for wandering monsters is due, and when the next is to be planned.
    check_at: int | None = None
    next_dawn: int = 0
    # Foraged or hunted, each of them one member's food for a day.
    meals: int = 0
    # The round at which the party last came upon game.
    hunted_at: int | None = None

    # Animals and vehicles by kind; boats by hex and kind; and the kind and number of those that the party is in.
    train: dict[str, int] = {}
    moored: dict[str, dict[str, int]] = {}
    afloat: tuple[str, int] | None = None

    # The setting's own, each with the round of its last write.
    flags: dict[str, tuple[FlagValue, int]] = {}

    @property
    def is_lost(self) -> bool:
        return self.believed != self.hex or bool(self.notes)

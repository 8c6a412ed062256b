"""The monsters that a keyed room still holds after the party has met them. An event and the state hold these."""

from delvelog.domain.base.values import Frozen
from delvelog.domain.content.character import MemorizedSpell
from delvelog.domain.content.sheets import Effect
from delvelog.domain.content.terms import Alignment, Stance


class Occupant(Frozen):
    id: str
    template_id: str
    name: str
    alignment: Alignment
    max_hp: int
    current_hp: int
    effects: tuple[Effect, ...]
    memorized_spells: tuple[MemorizedSpell, ...]


class Occupants(Frozen):
    groups: tuple[tuple[Occupant, ...], ...]
    # How they will greet the party.
    stance: Stance
    left_at: int
    # How many there were at first, by template id, which sets the size of their hoard.
    first_counts: dict[str, int]

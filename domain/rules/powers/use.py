"""One use of a power, and whom it can touch."""

from typing import Literal

from msgspec.structs import replace

from delvelog.domain import events as ev
from delvelog.domain.base.values import Frozen
from delvelog.domain.content.rows.powers import Lasting, Power
from delvelog.domain.content.sheets import Effect
from delvelog.domain.content.terms import ROUNDS, Condition
from delvelog.domain.rules.creatures.effects import effect_from
from delvelog.domain.rules.creatures.figures import defences, half_dice, has, kinds
from delvelog.domain.rules.creatures.sides import MELEE_FEET, can_see, front_rank, gap, group_of, groups_left
from delvelog.domain.rules.creatures.sight import is_in_the_dark
from delvelog.domain.rules.play import Play
from delvelog.domain.state import Foe, Member, State

# What keeps out a power that works through the senses.
_SHUT_OUT: dict[str | None, tuple[Condition, ...]] = {"gaze": ("blind", "averted_eyes"), "song": ("silenced",)}


class PowerUse(Frozen):
    user: Member | Foe
    power: Power
    level: int
    source: Literal["spell", "item", "monster"]
    # The spell's, item's or monster's catalog id.
    subject_id: str
    # Targets that are no creatures: a direction, a cell, a thing's id.
    words: tuple[str, ...] = ()
    # The ring that it comes from. What it lays ends when the ring comes off.
    ring_id: str | None = None

    @property
    def magical(self) -> bool:
        return self.source != "monster" or self.power.save == "spells"

    @property
    def range_feet(self) -> int:
        return self.power.range + self.power.range_per_level * self.level

    def reach_feet(self, state: State) -> int:
        """How far off a target may be. Outdoors a range is in yards, though a touch and an area are not."""
        if self.range_feet <= MELEE_FEET:
            return MELEE_FEET
        return self.range_feet * (1 if self.power.from_user else state.scale)

    @property
    def needs_sight(self) -> bool:
        """Whether its target must be picked out: not by a touch, a cone, or a power that works round its user."""
        power = self.power
        picked = power.reach in ("one", "many", "each", "area") or power.does == "referee"
        return picked and self.source != "monster" and self.range_feet > 0 and not power.from_user

    def of(self, power: Power) -> "PowerUse":
        return replace(self, power=power)


def ask_referee(play: Play, use: PowerUse, detail: str = "") -> None:
    """A power that is all the referee's may say in its `ruling` what is to be settled."""
    own = use.power.ruling if use.power.does == "referee" else None
    detail = "; ".join(filter(None, (detail, own))) or "its effect is the referee's to settle"
    play.emit(ev.RulingNeededEvent(use.source, use.subject_id, use.user.id, detail))


def is_subject(state: State, power: Power, target: Member | Foe) -> bool:
    if bool(target.current_hp) == (power.does == "revive"):
        return False
    if has(target, "petrified") and power.does != "cure":
        return False
    proof = defences(state, target)
    if power.lasting and power.lasting.condition in proof.never and not power.compels:
        return False
    if power.does != "harm" and power.element in proof.immune + proof.immune_unless_magical:
        return False
    if any(has(target, condition) for condition in _SHUT_OUT.get(power.element, ())):
        return False
    if power.before_melee and _is_in_melee(state, target):
        return False
    its, size = kinds(state, target), half_dice(state, target)
    if (power.only and its.isdisjoint(power.only)) or not its.isdisjoint(power.never):
        return False
    # All humans and demihumans are persons, and only human-like monsters have a limit.
    most = None if isinstance(target, Member) and "person" in power.only else power.most
    return power.least <= size <= (most or size)


def can_touch(state: State, use: PowerUse, target: Member | Foe) -> bool:
    """As `is_subject`, but a gaze must also be seen."""
    if use.power.element == "gaze":
        in_sight = can_see(target, use.user) and not has(target, "swallowed")
        if not in_sight or is_in_the_dark(state, target, gap(state, target, use.user)):
            return False
    return is_subject(state, use.power, target)


def _is_in_melee(state: State, creature: Member | Foe) -> bool:
    if state.mode != "battle":
        return False
    if creature.id in state.foes and not has(creature, "charmed"):
        return group_of(state, creature).distance_feet <= MELEE_FEET
    in_front = creature.id in state.foes or creature in front_rank(state)
    return in_front and any(group.distance_feet <= MELEE_FEET for group in groups_left(state))


def roll_effect(play: Play, use: PowerUse, lasting: Lasting) -> tuple[Effect, int | None]:
    """The effect that this use makes, and the rounds that it lasts."""
    rounds = None
    if lasting.lasts or lasting.per_level:
        rounds = (play.roll("effects", lasting.lasts or "0") + lasting.per_level * use.level) * ROUNDS[lasting.unit]
    level = use.level if use.source == "spell" and not lasting.abiding else 0
    # A charm that the other side lays has nobody to serve once they are gone.
    bound = lasting.bound or (lasting.condition == "charmed" and use.user.id in play.state.foes)
    return replace(effect_from(lasting), maker=use.user.id, level=level, bound=bound, item_id=use.ring_id), rounds

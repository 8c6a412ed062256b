"""What a potion does to its drinker, and what two of them do."""

from msgspec.structs import replace

from delvelog.domain import events as ev
from delvelog.domain.content.rows.magic_items import MagicItem
from delvelog.domain.content.rows.powers import Power
from delvelog.domain.content.sheets import Effect
from delvelog.domain.content.terms import TURN
from delvelog.domain.rules.creatures.effects import attach, release
from delvelog.domain.rules.items.magic_items import template, true_template
from delvelog.domain.rules.play import Play
from delvelog.domain.rules.powers.resolution import resolve_power
from delvelog.domain.rules.powers.targets import Aim
from delvelog.domain.rules.powers.use import PowerUse
from delvelog.domain.state import Foe, Member

POTION_SICKNESS = Effect("potion_sickness", "stunned")
DURATION_TURNS = "1d6+6"


def drink(play: Play, use: PowerUse, aim: Aim, item_id: str) -> None:
    state, drinker, power = play.state, use.user, use.power
    if not _lingers(true_template(state, item_id), power):
        resolve_power(play, use, aim)
    elif is_under_a_potion(drinker):
        for bearer in (*state.party.values(), *state.foes.values(), *state.followers.values()):
            makers = (drinker.id, None) if bearer is drinker else (drinker.id,)
            release(play, bearer, lambda effect: "potion" in effect.traits and effect.maker in makers)  # noqa: B023
        play.emit(ev.PotionsMixedEvent(drinker.id, item_id))
        attach(play, drinker, POTION_SICKNESS, 3 * TURN)
    else:
        if lasting := power.lasting:
            use = use.of(replace(power, lasting=replace(lasting, traits=lasting.traits | {"potion": 1})))
        resolve_power(play, use, aim)
        if not (lasting and power.reach == "self") and drinker.current_hp and not is_under_a_potion(drinker):
            mark = Effect(_seeming_kind(play, item_id), traits={"potion": 1}, maker=drinker.id)
            attach(play, drinker, mark, play.roll("effects", DURATION_TURNS) * TURN)


def is_under_a_potion(creature: Member | Foe) -> bool:
    """One that it drank. A monster that someone else's potion controls has drunk none."""
    return any("potion" in effect.traits and effect.maker in (None, creature.id) for effect in creature.effects)


def _lingers(potion: MagicItem, power: Power) -> bool:
    """Whether it is neither instant nor permanent."""
    if power.lasting:
        return bool(power.lasting.lasts or power.lasting.per_level)
    return power.does in ("referee", "sense") and not potion.instant


def _seeming_kind(play: Play, item_id: str) -> str:
    """What the drinker's sheet calls it."""
    enchantment, seeming = play.state.enchantments[item_id], template(play.state, item_id)
    if enchantment.seems and seeming.lasting:
        return seeming.lasting.kind
    return seeming.id if enchantment.identified else "potion"

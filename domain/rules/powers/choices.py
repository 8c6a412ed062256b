"""The ways in which a member might cast a spell or use an item, in battle or out of it. Options are made of these."""

from collections.abc import Iterator, Mapping

from delvelog.domain.base.grid import STEPS
from delvelog.domain.base.values import Frozen
from delvelog.domain.content.rows.powers import Power
from delvelog.domain.rules.creatures.sides import groups_left
from delvelog.domain.rules.items.magic_items import magic_carried, template
from delvelog.domain.rules.names import creature_name, in_words, item_name, spell_name
from delvelog.domain.rules.powers.targets import missiles
from delvelog.domain.state import Member, State


class Choice(Frozen):
    """`words` go in a label, as in "cast Sleep at Goblin"."""

    words: str
    mode: str | None = None
    targets: tuple[str, ...] = ()
    spell_id: str | None = None
    reversed: bool = False
    item_id: str | None = None


def spell_choices(state: State, caster: Member) -> Iterator[Choice]:
    for memorized in dict.fromkeys(caster.memorized_spells):
        spell = state.catalog.spells[memorized.spell_id]
        for reverse in (False, True) if spell.tradition == "divine" else (memorized.reversed,):
            name = spell_name(state, spell.id, reverse)
            for words, mode, targets in _ways(state, spell.form(reverse), caster.level):
                yield Choice(f"cast {name}{words}", mode, targets, spell.id, reverse)


def item_choices(state: State, member: Member) -> Iterator[Choice]:
    """An unidentified item has one choice, whatever it is."""
    for item_id in magic_carried(state, member) if state.enchantments else ():
        name, enchantment = item_name(state, item_id), state.enchantments[item_id]
        if not enchantment.identified:
            yield Choice(f"try {name}", item_id=item_id)
            continue
        item = template(state, item_id)
        for words, mode, targets in _ways(state, item.uses, 1):
            yield Choice(f"use {name}{words}", mode, targets, item_id=item_id)
        if item.category == "potion" and not any(power.hostile for power in item.uses.values()):
            for friend in state.living:
                if friend is not member:
                    yield Choice(f"have {friend.name} drink {name}", targets=(friend.id,), item_id=item_id)
        for spell in map(state.catalog.spells.__getitem__, dict.fromkeys(enchantment.spells)):
            for words, mode, targets in _ways(state, spell.modes, state.catalog.least_caster_level(spell)):
                yield Choice(f"cast {spell.name}{words} from {name}", mode, targets, spell.id, item_id=item_id)


def _ways(state: State, modes: Mapping[str, Power], level: int) -> Iterator[tuple[str, str, tuple[str, ...]]]:
    for mode, power in modes.items():
        how = f" ({in_words(mode)})" if len(modes) > 1 else ""
        for where, targets in _aims(state, power, level):
            yield how + where, mode, targets


def _aims(state: State, power: Power, level: int) -> list[tuple[str, tuple[str, ...]]]:
    if power.reach == "self":
        return [("", ())]
    if power.hostile and state.encounter:
        return [(f" at {group.label}", (group.id,)) for group in groups_left(state)]
    if power.reach == "side":
        return [(f" to the {side}", (side,)) for side in STEPS]
    if power.reach in ("area", "allies"):
        return [("", ())]
    times = missiles(level) if power.reach == "each" else 1
    members = state.party.values() if power.does == "revive" else (*state.living, *state.followers.values())
    aims = [(f" on {creature_name(state, member)}", (member.id,) * times) for member in members]
    return [(" here", (state.place("cell"),)), *aims] if power.reach == "place" else aims

"""Generators for magic, which add to its options the targets and selections that no option has."""

from msgspec.structs import replace

from delvelog.domain import commands as cmd
from delvelog.domain.content.character import MemorizedSpell
from delvelog.replay.fuzz.generators.draws import SIDES, Draw, generates


def odd_targets(draw: Draw) -> tuple[str, ...]:
    state = draw.state
    creatures = [*state.party, *state.foes, *state.followers]
    things = [draw.one(state.catalog.equipment), state.place("cell"), "stairs", *SIDES, *list(state.enchantments)[-2:]]
    form = [draw.one(state.catalog.monsters)] if draw.chance(0.3) else []
    return (*draw.some(creatures if draw.chance(0.7) else things), *form)


@generates(cmd.CastSpell)
def _cast(draw: Draw) -> cmd.Command:
    command = draw.option(cmd.CastSpell)
    return replace(command, targets=odd_targets(draw)) if draw.chance(0.25) else command


@generates(cmd.UseItem)
def _use_item(draw: Draw) -> cmd.Command:
    command = draw.option(cmd.UseItem)
    if draw.chance(0.15):
        return replace(command, target_id=draw.creature_id(), targets=())
    return replace(command, targets=odd_targets(draw)) if draw.chance(0.15) else command


@generates(cmd.PrepareSpells)
def _prepare(draw: Draw) -> cmd.Command:
    """An option with each of its spells swapped for any of the same level."""
    command, spells = draw.option(cmd.PrepareSpells), draw.state.catalog.spells
    known = draw.state.party[command.character_id].spell_book
    wanted = []
    for held in command.selections:
        like = spells[held.spell_id]
        alike = [
            each
            for each in known or spells
            if (spells[each].level, spells[each].tradition) == (like.level, like.tradition)
        ]
        spell = spells[draw.one(alike)]
        reversible = spell.tradition == "arcane" and spell.reversed_modes
        wanted.append(MemorizedSpell(spell.id, draw.chance(0.4 if reversible else 0.005)))
    if draw.chance(0.05):
        wanted.append(MemorizedSpell(draw.one([*spells, "nothing"])))
    return cmd.PrepareSpells(command.character_id, tuple(wanted))

"""Learning, preparing and casting spells."""

from collections import Counter

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.content.character import MemorizedSpell
from delvelog.domain.content.rows.spells import Spell
from delvelog.domain.rules.core.clock import pass_round
from delvelog.domain.rules.core.creatures import able_member, class_of, rank_of
from delvelog.domain.rules.dungeon.turns import pass_turns
from delvelog.domain.rules.play import AT_LEISURE, Rule, Rules, require
from delvelog.domain.rules.powers.casting import cast, check_cast
from delvelog.domain.state import Member, State

rules = Rules("Rules of Magic")


def slots(state: State, caster: Member, spell_level: int) -> int:
    return sum(rank_of(state, caster).spells[spell_level - 1 : spell_level])


@rules.on(cmd.LearnSpell, AT_LEISURE)
def learn_spell(state: State, command: cmd.LearnSpell) -> Rule:
    caster = able_member(state, command.character_id)
    require(class_of(state, caster).magic == "arcane", "magic.book.not_arcane", character=caster.id)
    spell = require(state.catalog.spells.get(command.spell_id), "magic.book.unknown_spell", spell=command.spell_id)
    require(spell.tradition == "arcane", "magic.book.wrong_list", spell=spell.id)
    require(spell.id not in caster.spell_book, "magic.book.duplicate", spell=spell.id)
    written = sum(state.catalog.spells[each].level == spell.level for each in caster.spell_book)
    require(written < slots(state, caster, spell.level), "magic.book.capacity_exceeded", spell_level=spell.level)
    play = yield
    play.emit(ev.SpellLearnedEvent(caster.id, spell.id))


@rules.on(cmd.PrepareSpells, AT_LEISURE)
def prepare_spells(state: State, command: cmd.PrepareSpells) -> Rule:
    caster = able_member(state, command.character_id)
    require(caster.slept, "magic.memorize.needs_sleep", character=caster.id)
    require(class_of(state, caster).magic, "magic.memorize.not_a_caster", character=caster.id)
    for level, count in Counter(_preparable(state, caster, each).level for each in command.selections).items():
        require(
            count <= slots(state, caster, level),
            "magic.memorize.slots_exceeded",
            spell_level=level,
            slots=slots(state, caster, level),
        )
    play = yield
    play.emit(ev.SpellsPreparedEvent(caster.id, command.selections))
    pass_turns(play, 6)


def _preparable(state: State, caster: Member, wanted: MemorizedSpell) -> Spell:
    spell = require(state.catalog.spells.get(wanted.spell_id), "magic.memorize.unknown_spell", spell=wanted.spell_id)
    require(spell.tradition == class_of(state, caster).magic, "magic.memorize.wrong_list", spell=spell.id)
    if spell.tradition == "divine":
        require(not wanted.reversed, "magic.memorize.divine_reverses_at_cast", spell=spell.id)
    else:
        require(spell.id in caster.spell_book, "magic.memorize.not_in_book", spell=spell.id)
        require(spell.form(wanted.reversed), "magic.memorize.not_reversible", spell=spell.id)
    return spell


@rules.on(cmd.CastSpell, AT_LEISURE)
def cast_spell(state: State, command: cmd.CastSpell) -> Rule:
    caster = able_member(state, command.character_id)
    casting = check_cast(state, caster, command.spell_id, command.mode, command.reversed, command.targets)
    play = yield
    cast(play, casting)
    pass_round(play)

"""Learning, preparing and casting spells."""

from collections import Counter
from collections.abc import Iterable

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.content.character import MemorizedSpell
from delvelog.domain.content.rows.spells import Spell
from delvelog.domain.content.terms import DAY, TURN
from delvelog.domain.rules.clock import boundary
from delvelog.domain.rules.combat.encounter import close_round
from delvelog.domain.rules.creatures.figures import able_member, class_of, is_able, rank_of
from delvelog.domain.rules.dungeon.turns import pass_turns, spend_round
from delvelog.domain.rules.play import AT_LEISURE, Option, Options, Rule, Rules, require
from delvelog.domain.rules.powers.casts import cast, check_cast
from delvelog.domain.rules.powers.choices import spell_choices
from delvelog.domain.state import Member, State

rules = Rules("Rules of Magic")

MEMORIZING_TURNS = 6
LEARNING_TURNS = 7 * DAY // TURN


def slots(state: State, caster: Member, spell_level: int) -> int:
    return sum(rank_of(state, caster).spells[spell_level - 1 : spell_level])


def _heard_of(state: State, caster: Member) -> list[Spell]:
    """The spells of the caster's list that may be offered."""
    kind = class_of(state, caster)
    return [spell for spell in state.catalog.spells.values() if spell.suits(kind) and is_heard_of(state, spell)]


def is_heard_of(state: State, spell: Spell) -> bool:
    """Homebrew is the referee's secret until the party has it."""
    if spell.spell_list or state.catalog.is_well_known(spell):
        return True
    held = {spell_id for each in state.enchantments.values() if each.identified for spell_id in each.spells}
    for member in state.party.values():
        held.update(member.spell_book, (each.spell_id for each in member.memorized_spells))
    return spell.id in held


def is_day_since_memorizing(caster: Member, clock: int) -> bool:
    return caster.memorized_at is None or clock >= caster.memorized_at + DAY


def _just_ended(state: State, beginnings: Iterable[int | None], turns: int) -> int | None:
    """When a study began that has only now ended. Whoever studies next did so alongside, and takes no more time."""
    return next((at for at in beginnings if at is not None and boundary(at, TURN, turns) == state.clock), None)


@rules.on(cmd.LearnSpell, ["town"])
def learn_spell(state: State, command: cmd.LearnSpell) -> Rule:
    caster = able_member(state, command.character_id)
    require(class_of(state, caster).magic == "arcane", "magic.book.not_arcane", character=caster.id)
    spell = require(state.catalog.spells.get(command.spell_id), "magic.book.unknown_spell", spell=command.spell_id)
    require(spell.suits(class_of(state, caster)), "magic.book.wrong_list", spell=spell.id)
    require(spell.id not in caster.spell_book, "magic.book.duplicate", spell=spell.id)
    written = sum(state.catalog.spells[each].level == spell.level for each in caster.spell_book)
    require(written < slots(state, caster, spell.level), "magic.book.capacity_exceeded", spell_level=spell.level)
    play = yield
    shared = _just_ended(state, (each.mentored_at for each in state.party.values()), LEARNING_TURNS)
    play.emit(ev.StudyBeganEvent(caster.id, "learning", state.clock if shared is None else shared))
    if shared is None:
        pass_turns(play, LEARNING_TURNS)
    if caster.current_hp:
        play.emit(ev.SpellLearnedEvent(caster.id, spell.id))


@rules.member_options(cmd.LearnSpell)
def learn_spell_options(state: State, member: Member) -> Options:
    if class_of(state, member).magic == "arcane" and len(member.spell_book) < sum(rank_of(state, member).spells):
        for spell in _heard_of(state, member):
            if slots(state, member, spell.level):
                yield Option(f"learn {spell.name}", cmd.LearnSpell(member.id, spell.id))


@rules.on(cmd.PrepareSpells, AT_LEISURE)
def prepare_spells(state: State, command: cmd.PrepareSpells) -> Rule:
    caster = able_member(state, command.character_id)
    require(caster.slept, "magic.memorize.needs_sleep", character=caster.id)
    require(class_of(state, caster).magic, "magic.memorize.not_a_caster", character=caster.id)
    require(is_day_since_memorizing(caster, state.clock), "magic.memorize.already_today", character=caster.id)
    for level, count in Counter(_preparable(state, caster, each).level for each in command.selections).items():
        require(
            count <= slots(state, caster, level),
            "magic.memorize.slots_exceeded",
            spell_level=level,
            slots=slots(state, caster, level),
        )
    play = yield
    shared = _just_ended(state, (each.memorized_at for each in state.party.values()), MEMORIZING_TURNS)
    if shared is not None and not is_day_since_memorizing(caster, shared):
        shared = None
    began_at = state.clock if shared is None else shared
    if shared is None and not (pass_turns(play, MEMORIZING_TURNS) and is_able(caster)):
        play.emit(ev.StudyInterruptedEvent(caster.id))
        return
    play.emit(ev.StudyBeganEvent(caster.id, "memorizing", began_at))
    play.emit(ev.SpellsPreparedEvent(caster.id, command.selections))


@rules.member_options(cmd.PrepareSpells)
def prepare_spells_options(state: State, member: Member) -> Options:
    """Each spell in all the slots of its level. The other levels keep what they hold."""
    tradition = class_of(state, member).magic
    if not tradition or not member.slept or not is_day_since_memorizing(member, state.clock):
        return
    spells = state.catalog.spells
    for spell in [spells[each] for each in member.spell_book] if tradition == "arcane" else _heard_of(state, member):
        if room := slots(state, member, spell.level):
            kept = [each for each in member.memorized_spells if spells[each.spell_id].level != spell.level]
            words = f"prepare {spell.name}" if room == 1 else f"prepare {spell.name} {room} times"
            yield Option(words, cmd.PrepareSpells(member.id, (*kept, *[MemorizedSpell(spell.id)] * room)))
    yield Option("prepare no spells", cmd.PrepareSpells(member.id))


def _preparable(state: State, caster: Member, wanted: MemorizedSpell) -> Spell:
    spell = require(state.catalog.spells.get(wanted.spell_id), "magic.memorize.unknown_spell", spell=wanted.spell_id)
    kind = class_of(state, caster)
    require(spell.suits(kind), "magic.memorize.wrong_list", spell=spell.id)
    if kind.magic == "divine":
        require(not wanted.reversed, "magic.memorize.divine_reverses_at_cast", spell=spell.id)
    else:
        require(spell.id in caster.spell_book, "magic.memorize.not_in_book", spell=spell.id)
        require(spell.form(wanted.reversed), "magic.memorize.not_reversible", spell=spell.id)
    return spell


@rules.on(cmd.CastSpell, ["town", "traveling", "exploring", "encounter"])
def cast_spell(state: State, command: cmd.CastSpell) -> Rule:
    caster = able_member(state, command.character_id)
    casting = check_cast(state, caster, command.spell_id, command.mode, command.reversed, command.targets)
    if state.encounter:
        require(state.fight.chase is None, "magic.cast.mid_pursuit")
        require(not casting.use.power.hostile, "magic.cast.battle_only", spell=command.spell_id)
    play = yield
    cast(play, casting)
    if state.encounter:
        close_round(play)
    else:
        spend_round(play)


@rules.member_options(cmd.CastSpell)
def cast_spell_options(state: State, member: Member) -> Options:
    for way in spell_choices(state, member):
        yield Option(way.words, cmd.CastSpell(member.id, str(way.spell_id), str(way.mode), way.reversed, way.targets))

"""Spells: learning, preparing and casting them, and buying them at the temple."""

from collections import Counter
from collections.abc import Sequence

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.catalog.spells import Spell, least_caster_level, spells
from delvelog.domain.character import MemorizedSpell
from delvelog.domain.goods import GP
from delvelog.domain.rules.clock import pass_round
from delvelog.domain.rules.creatures import able_member, class_of, named_member, rank_of
from delvelog.domain.rules.gear import pay
from delvelog.domain.rules.magic.aiming import check_aim, read_targets
from delvelog.domain.rules.magic.deeds import affect
from delvelog.domain.rules.magic.incantation import Incantation, cast, hindrance
from delvelog.domain.rules.magic.use import Use
from delvelog.domain.rules.play import AT_LEISURE, Rule, refusal, require, rule
from delvelog.domain.rules.turns import pass_turns
from delvelog.domain.state import Member, State

TEMPLE = "temple"
# The spell that the temple casts for each service, and its fee in gp.
SERVICES: dict[cmd.Service, tuple[str, int]] = {
    "cure_light_wounds": ("cure_light_wounds", 25),
    "cure_serious_wounds": ("cure_serious_wounds", 100),
    "cure_disease": ("cure_disease", 150),
    "neutralize_poison": ("neutralize_poison", 150),
    "remove_curse": ("remove_curse_c", 200),
    "raise_dead": ("raise_dead", 1_500),
}


def slots(caster: Member, spell_level: int) -> int:
    return sum(rank_of(caster).spells[spell_level - 1 : spell_level])


@rule(cmd.LearnSpell, AT_LEISURE)
def learn_spell(state: State, command: cmd.LearnSpell) -> Rule:
    caster = able_member(state, command.character_id)
    require(class_of(caster).magic == "arcane", "magic.book.not_arcane", character=caster.id)
    spell = require(spells().get(command.spell_id), "magic.book.unknown_spell", spell=command.spell_id)
    require(spell.tradition == "arcane", "magic.book.wrong_list", spell=spell.id)
    require(spell.id not in caster.spell_book, "magic.book.duplicate", spell=spell.id)
    written = sum(spells()[each].level == spell.level for each in caster.spell_book)
    require(written < slots(caster, spell.level), "magic.book.capacity_exceeded", spell_level=spell.level)
    play = yield
    play.emit(ev.SpellLearnedEvent(caster.id, spell.id))


@rule(cmd.PrepareSpells, AT_LEISURE)
def prepare_spells(state: State, command: cmd.PrepareSpells) -> Rule:
    caster = able_member(state, command.character_id)
    require(caster.slept, "magic.memorize.needs_sleep", character=caster.id)
    require(class_of(caster).magic, "magic.memorize.not_a_caster", character=caster.id)
    for level, count in Counter(_preparable(caster, each).level for each in command.selections).items():
        require(
            count <= slots(caster, level),
            "magic.memorize.slots_exceeded",
            spell_level=level,
            slots=slots(caster, level),
        )
    play = yield
    play.emit(ev.SpellsPreparedEvent(caster.id, command.selections))
    pass_turns(play, 6)


def _preparable(caster: Member, wanted: MemorizedSpell) -> Spell:
    spell = require(spells().get(wanted.spell_id), "magic.memorize.unknown_spell", spell=wanted.spell_id)
    require(spell.tradition == class_of(caster).magic, "magic.memorize.wrong_list", spell=spell.id)
    if spell.tradition == "divine":
        require(not wanted.reversed, "magic.memorize.divine_reverses_at_cast", spell=spell.id)
    else:
        require(spell.id in caster.spell_book, "magic.memorize.not_in_book", spell=spell.id)
        require(spell.form(wanted.reversed), "magic.memorize.not_reversible", spell=spell.id)
    return spell


@rule(cmd.CastSpell, AT_LEISURE)
def cast_spell(state: State, command: cmd.CastSpell) -> Rule:
    caster = able_member(state, command.character_id)
    incantation = check_cast(state, caster, command.spell_id, command.mode, command.reversed, command.targets)
    play = yield
    cast(play, incantation)
    pass_round(play)


def check_cast(
    state: State,
    caster: Member,
    spell_id: str,
    mode: str,
    reverse: bool,
    targets: Sequence[str],
    group_id: str | None = None,
) -> Incantation:
    spell = require(spells().get(spell_id), "magic.cast.unknown_spell", spell=spell_id)
    if code := hindrance(state, caster):
        raise refusal(code, character=caster.id)
    aim = read_targets(state, targets, group_id)
    modes = require(spell.form(reverse), "magic.cast.not_reversible", spell=spell.id)
    require(mode in modes, "magic.cast.unknown_mode", mode=mode, modes=list(modes))
    # A cleric reverses a spell as it is cast, and a magic-user as it is memorized.
    copies = (MemorizedSpell(spell.id, reverse), MemorizedSpell(spell.id, reverse and spell.tradition == "arcane"))
    require(any(copy in caster.memorized_spells for copy in copies), "magic.cast.not_memorized", spell=spell.id)
    use = Use(caster, modes[mode], caster.level, "spell", spell.id)
    check_aim(state, use, aim)
    return Incantation(use, aim, mode, reverse)


def temple_bill(state: State, patient: Member, service: cmd.Service) -> dict[str, int]:
    """Who would pay how many gp: the patient first, and then the others in marching order."""
    bill, owed = {}, SERVICES[service][1]
    for payer in (patient, *(member for member in state.party.values() if member is not patient)):
        if gp := min(owed, payer.inventory.purse.value_cp // GP):
            bill[payer.id], owed = gp, owed - gp
    return bill


@rule(cmd.PurchaseHealing, ["town"])
def purchase_healing(state: State, command: cmd.PurchaseHealing) -> Rule:
    patient = named_member(state, command.character_id)
    spell_id, cost_gp = SERVICES[command.service]
    bill = temple_bill(state, patient, command.service)
    require(sum(bill.values()) == cost_gp, "items.purchase.insufficient_funds", cost_gp=cost_gp)
    play = yield
    play.emit(ev.HealingPurchasedEvent(patient.id, command.service, cost_gp))
    for payer_id, gp in bill.items():
        pay(play, state.party[payer_id], gp * GP, TEMPLE, command.service)
    spell, told = spells()[spell_id], len(play.events)
    # At the least level that casts it, raise dead would not reach back a day.
    affect(
        play, Use(patient, next(iter(spell.modes.values())), least_caster_level(spell) + 2, "spell", spell_id), patient
    )
    if len(play.events) == told:
        play.emit(ev.NoEffectEvent(patient.id))

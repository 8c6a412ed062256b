"""The people whom an adventure puts in the party, and takes out again. In a fight, both wait for its end."""

from msgspec.structs import replace

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.adventure.document import Companion
from delvelog.domain.content.goods import Goods
from delvelog.domain.content.sheets import Company, Sheet
from delvelog.domain.content.terms import MAX_PARTY
from delvelog.domain.rules.creatures.figures import is_able, is_flesh
from delvelog.domain.rules.party.control import assign_companion
from delvelog.domain.rules.party.members import depart, next_member_id
from delvelog.domain.rules.party.npcs import sheet_for
from delvelog.domain.rules.party.tally import count_in
from delvelog.domain.rules.party.trips import put_in_town
from delvelog.domain.rules.play import IN_PLAY, LateRefusal, Option, Options, Play, Refusal, Rule, Rules, require
from delvelog.domain.state import Member, State

rules = Rules("Retainers")


def _character(state: State, character_ref: str, code: str) -> Companion:
    named = (each for each in state.world.adventure.characters if each.id == character_ref)
    return require(next(named, None), code, character_ref=character_ref)


def _joiner(state: State, character_ref: str) -> Companion:
    person = _character(state, character_ref, "party.join.unknown_character")
    is_new = person.id not in state.companions and ("join", person.id) not in state.held
    require(is_new, "party.join.already_joined", character_ref=person.id)
    require(len(state.living) < MAX_PARTY, "party.add.party_full", limit=MAX_PARTY)
    return person


@rules.on(cmd.JoinParty, IN_PLAY)
def join_party(state: State, command: cmd.JoinParty) -> Rule:
    person = _joiner(state, command.character_ref)
    play = yield
    if state.encounter:
        play.emit(ev.ChangeHeldEvent("join", person.id))
    else:
        _join(play, person)


def _join(play: Play, person: Companion) -> None:
    state = play.state
    member_id, sheet = next_member_id(state, set()), sheet_for(play, person)
    appears_as = person.appears_as if state.ruleset.referee == "present" else None
    add_companion(play, member_id, sheet, ref=person.id, company=Company(person.xp_share_pct, appears_as))
    assign_companion(play, state.party[member_id])
    count_in(play, state.party[member_id])


def add_companion(play: Play, member_id: str, sheet: Sheet, *, ref: str, company: Company) -> None:
    shown = sheet
    if company.appears_as:
        guise = play.state.catalog.classes[company.appears_as]
        company = replace(company, seeming_race=guise.race)
        shown = replace(sheet, class_id=guise.id, race=guise.race, spell_book=(), memorized_spells=())
    play.emit(ev.MemberAddedEvent(member_id, shown))
    play.emit(ev.CompanionJoinedEvent(member_id, ref, company, sheet))


@rules.options(cmd.JoinParty)
def join_party_options(state: State) -> Options:
    for person in state.world.adventure.characters:
        yield Option(f"Have {person.name} join the party", cmd.JoinParty(person.id))


@rules.on(cmd.LeaveParty, IN_PLAY)
def leave_party(state: State, command: cmd.LeaveParty) -> Rule:
    ref = _character(state, command.character_ref, "party.leave.unknown_character").id
    if state.encounter:
        is_here = state.companions.get(ref) in state.party or ("join", ref) in state.held
        require(is_here and ("leave", ref) not in state.held, "party.leave.not_in_party", character_ref=ref)
        play = yield
        play.emit(ev.ChangeHeldEvent("leave", ref))
    else:
        member = _leaver(state, ref)
        play = yield
        _leave(play, member)


def _others(state: State, member: Member) -> list[Member]:
    return [each for each in state.party.values() if each is not member and is_flesh(each)]


def _leaver(state: State, ref: str) -> Member:
    member = require(state.party.get(state.companions.get(ref, "")), "party.leave.not_in_party", character_ref=ref)
    require(member.companion, "party.leave.not_companion", character=member.id)
    require(_others(state, member), "party.leave.last_standing", character=member.id)
    return member


def _leave(play: Play, member: Member) -> None:
    state = play.state
    others = _others(state, member)
    if goods := _the_partys(state, member):
        play.emit(ev.ItemsGivenEvent(member.id, next(filter(is_able, others), others[0]).id, goods))
    depart(play, member, "left")


def _the_partys(state: State, member: Member) -> Goods:
    """All but its ordinary gear, unless the adventure asks for that."""
    goods, wanted = member.inventory.everything(), state.world.items_asked_for
    kept = tuple(lot for lot in goods.items if lot.item_id in state.enchantments or lot.item_id in wanted)
    return replace(goods, items=kept)


@rules.options(cmd.LeaveParty)
def leave_party_options(state: State) -> Options:
    for person in state.world.adventure.characters:
        yield Option(f"Have {person.name} leave the party", cmd.LeaveParty(person.id))


def release_held(play: Play) -> None:
    """Once no encounter is open. What can no longer be done is dropped, with a note."""
    state, held = play.state, play.state.held
    play.emit(ev.HeldChangesDueEvent())
    for change, ref in held if state.mode != "game_over" else ():
        try:
            if change == "join":
                _join(play, _joiner(state, ref))
            elif change == "leave":
                _leave(play, _leaver(state, ref))
            elif state.mode != "victory":
                put_in_town(play, ref if state.world.country else None, ends_trip=True)
        except LateRefusal:
            raise
        except Refusal as refused:
            play.emit(ev.NoteRecordedEvent(f"{change}_party for {ref} was dropped: {refused.rejections[0].code}"))

"""Retelling who is in the party and on what terms, what it set out with, and who is for hire."""

from functools import partial

from msgspec.structs import replace

from delvelog.domain import events as ev
from delvelog.domain.content.character import Character
from delvelog.domain.content.goods import GP
from delvelog.domain.content.homebrew import NO_HOMEBREW, homebrew_of, rows_in
from delvelog.domain.content.sheets import Applicant, Company
from delvelog.domain.rules.party.members import join
from delvelog.domain.rules.party.retainers import terms_of
from delvelog.domain.rules.party.tally import new_treasure_cp
from delvelog.domain.rules.story.companions import add_companion
from delvelog.importers.saves.blocks import SavedChapter
from delvelog.importers.saves.retelling import Retelling

_HELD: dict[str, ev.RosterChange] = {"join_party": "join", "leave_party": "leave", "place_party": "home"}


def as_they_arrive(save: SavedChapter) -> list[Character]:
    """Conditions come back with the effects that cause them, which know when they end."""
    return [
        replace(
            each,
            conditions=tuple(one for one in each.conditions if one.condition == "dead"),
            stat_modifiers=(),
            homebrew=homebrew_of(rows_in(save.luggage, each.homebrew or NO_HOMEBREW))
            if save.luggage != NO_HOMEBREW
            else each.homebrew,
        )
        for each in save.party.members
    ]


def founders(save: SavedChapter) -> list[Character]:
    """Those who start the session. Players see their sheets, so a companion, who may be in disguise, joins later."""
    members, later = as_they_arrive(save), {*save.away, *(each.member_id for each in save.party.companions)}
    return [each for each in members if each.id not in later] or members[:1]


def bring_the_rest(telling: Retelling) -> None:
    save, state = telling.save, telling.state
    companions = {each.member_id: each for each in save.party.companions}
    refs = {member_id: ref for ref, member_id in save.joined_characters.items()}
    for character in as_they_arrive(save):
        member_id = str(character.id)
        if member_id in state.party:
            if member_id in companions:
                telling.leave("that this member is a companion, since a party needs a player character", member_id)
        elif record := companions.get(member_id):
            if record.appears_as not in (None, *state.catalog.classes):
                raise telling.fault("party.companions", "a companion appears as a class that is not in the catalog")
            # osrlib shows a companion as it is to the player who runs it.
            company = Company(record.xp_share_pct, None if record.controller_id else record.appears_as)
            join(telling, character, member_id, partial(add_companion, ref=refs.get(member_id, ""), company=company))
        else:
            join(telling, character, member_id)
    if (order := tuple(str(each.id) for each in save.party.members)) and order != tuple(state.party):
        telling.emit(ev.PartyReorderedEvent(order))


def retell_standing(telling: Retelling) -> None:
    """Once the clock is at the present. Those who wait in town then go there."""
    save, state = telling.save, telling.state
    for each in save.party.retainers:
        if each.member_id not in state.party or each.employer_id == each.member_id:
            raise telling.fault("party.retainers", "a retainer is not in the party, or is its own employer")
        terms = terms_of(
            each.employer_id, each.loyalty, each.wage_cp_per_day, each.treasure_share_pct, each.xp_share_pct
        )
        telling.emit(ev.TermsSetEvent(each.member_id, terms, state.clock, each.owed_cp))
        if each.unsettled:
            telling.emit(ev.RetainerReturnedEvent(each.member_id))
        if not each.controller_id:
            telling.emit(ev.ControlRevokedEvent(each.member_id))
        telling.leave_unused(each)
    for companion in save.party.companions:
        if companion.member_id in state.party and companion.controller_id:
            telling.emit(ev.ControlGivenEvent(companion.member_id, companion.controller_id))
    for member_id, reputation in save.hiring.reputation.items():
        if reputation and member_id in state.party:
            telling.emit(ev.ReputationSetEvent(member_id, reputation))
    for held in save.held_commands:
        if change := _HELD.get(held.command_type):
            telling.emit(ev.ChangeHeldEvent(change, held.character_ref))
        else:
            telling.leave("commands that wait for the end of the encounter", held.command_type)
    if save.party.columns:
        telling.emit(ev.ColumnsSetEvent(save.party.columns))
    for member_id in save.away:
        telling.emit(ev.MemberLeftInTownEvent(member_id))


def retell_trip(telling: Retelling) -> None:
    """Wages that were paid on the way take nothing from the award."""
    save, state = telling.save, telling.state
    carried_in = save.treasure_snapshot_cp and max(0, save.treasure_snapshot_cp - save.adventure_wages_cp)
    telling.emit(ev.TallyKeptEvent(carried_in, sum(each.xp for each in save.defeated_monsters)))
    if carried_in is None:
        return
    # A save has only the sum, so the latest valuables are taken to be the new ones, as far as that goes.
    new_cp, old = new_treasure_cp(state), []
    valuables = [each for member in state.party.values() for each in member.inventory.valuables]
    for each in sorted(valuables, key=lambda each: each.instance_id, reverse=True):
        if each.value_gp * GP <= new_cp:
            new_cp -= each.value_gp * GP
        else:
            old.append(each.instance_id)
    if old or save.treasure_baselines_cp:
        telling.emit(ev.WealthNotedEvent(save.treasure_baselines_cp, tuple(old)))
    sharers = [each.id for each in state.living if each.terms and each.terms.share_percent]
    if sharers and new_treasure_cp(state):
        telling.leave("these retainers' shares of what this trip has found so far, which a bonus can pay", *sharers)
    if late := [each.id for each in state.living if save.travellers is not None and each.id not in save.travellers]:
        telling.leave("that these have not been on the open trip, and so they share its XP", *late)


def retell_town(telling: Retelling) -> None:
    save, state = telling.save, telling.state
    for each in save.hiring.applicants:
        who = each.character
        kind = state.catalog.classes.get(who.class_id)
        if not (kind and 0 <= who.level - kind.first_level < len(kind.ranks)):
            telling.leave("applicants of a class or a level that the catalog lacks", each.id)
            continue
        asked = each.wage_cp_per_day, each.treasure_share_pct
        applicant = Applicant(each.id, who.name, kind.id, who.level, *asked, each.candidate_id, each.refused)
        telling.emit(ev.ApplicantFoundEvent(applicant))
        telling.leave("applicants' scores, hit points and gear, which are rolled when they are hired", each.id)
    if save.hiring.ill_will:
        telling.emit(ev.IllWillSetEvent(1))
    if save.town_recruit:
        if state.recruit not in (None, save.town_recruit.scores):
            telling.leave("the recruits who wait in other towns")
        telling.emit(ev.RecruitRolledEvent(save.town_recruit.scores))

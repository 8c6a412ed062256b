"""The open table: characters who wait in town, and those who come from another session."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.content.character import Belongings, CarriedItem, Character
from delvelog.domain.content.character_faults import character_faults, instance_ids
from delvelog.domain.content.faults import Faults
from delvelog.domain.content.goods import Goods
from delvelog.domain.content.terms import MAX_PARTY, TURN
from delvelog.domain.rules.creatures.effects import end, pay_rest
from delvelog.domain.rules.creatures.figures import is_flesh, named_member
from delvelog.domain.rules.party.control import is_player_character
from delvelog.domain.rules.party.members import depart, join, next_member_id
from delvelog.domain.rules.party.tally import count_in, count_out
from delvelog.domain.rules.places.bearings import step_into_town
from delvelog.domain.rules.places.gates import held_as
from delvelog.domain.rules.play import AT_LEISURE, Option, Options, Play, Rule, Rules, require
from delvelog.domain.state import TOWN, Member, State
from delvelog.domain.state.party import likeness

rules = Rules()

MOST_WAITING = 1_000


@rules.on(cmd.LeaveBehind, ["town"])
def leave_behind(state: State, command: cmd.LeaveBehind) -> Rule:
    member = named_member(state, command.character_id)
    staying = [member, *_retainers_of(member, state.party)]
    require(any(each not in staying for each in state.living), "party.roster.last_member", character=member.id)
    require(len(state.waiting) + len(staying) <= MOST_WAITING, "party.roster.full", limit=MOST_WAITING)
    play = yield
    for each in staying:
        count_out(play, each)
        play.emit(ev.MemberLeftInTownEvent(each.id))


@rules.member_options(cmd.LeaveBehind)
def leave_behind_options(state: State, member: Member) -> Options:
    yield Option("stay behind in town", cmd.LeaveBehind(member.id))


@rules.on(cmd.Rejoin, ["town"])
def rejoin(state: State, command: cmd.Rejoin) -> Rule:
    coming = _check_return(state, [command.character_id], len(state.living))
    play = yield
    _come_back(play, coming)


def _check_return(state: State, named: Sequence[str], already: int) -> list[Member]:
    """Those named, and then their retainers."""
    coming = {each: require(state.waiting.get(each), "party.roster.not_waiting", character=each) for each in named}
    for member in list(coming.values()):
        employer_id = member.terms.employer_id if member.terms else None
        is_free = employer_id in coming or employer_id not in state.waiting
        require(is_free, "party.roster.employer_waits", character=member.id)
        coming |= {each.id: each for each in _retainers_of(member, state.waiting)}
    living = already + sum(each.current_hp > 0 for each in coming.values())
    require(living <= MAX_PARTY, "party.add.party_full", limit=MAX_PARTY)
    return list(coming.values())


def _come_back(play: Play, coming: list[Member]) -> None:
    state = play.state
    for each in coming:
        play.emit(ev.MemberRejoinedEvent(each.id))
        count_in(play, each)
        if each.terms and each.paid_until < state.clock:  # no wages are owed for the time in town
            play.emit(ev.WagesPaidEvent(each.id, 0, state.clock))
        for effect in each.effects:
            if effect.ends_at and effect.ends_at <= state.clock and not effect.fatal:
                end(play, each, effect, ev.EffectExpiredEvent)
        pay_rest(play, [each], "bed_rest_owed", (state.clock - each.waits_since) // TURN)


@rules.options(cmd.Rejoin)
def rejoin_options(state: State) -> Options:
    for member in state.waiting.values():
        yield Option(f"{member.name}: rejoin the party", cmd.Rejoin(member.id))


@rules.on(cmd.CarryOn, ["game_over"])
def carry_on(state: State, command: cmd.CarryOn) -> Rule:
    """What the adventure asks for is left where the party fell, so that it can still be won."""
    require(not any(map(is_flesh, state.party.values())), "party.carry_on.not_fallen")
    coming = _check_return(state, command.character_ids, 0)
    heirs = [each for each in coming if is_player_character(each) and is_flesh(each)]
    require(heirs, "party.carry_on.nobody_stands")
    play = yield
    fallen = list(state.party.values())
    _come_back(play, coming)
    for member in fallen:
        goods = member.inventory.everything()
        wanted = {item_id for each in state.world.items_asked_for for item_id in held_as(state, member, each)}
        needed = Goods(
            tuple(lot for lot in goods.items if lot.item_id in wanted),
            valuables=tuple(each for each in goods.valuables if each.instance_id in wanted),
        )
        if needed and state.level == TOWN:
            play.emit(ev.ItemsGivenEvent(member.id, heirs[0].id, needed))
        elif needed:
            play.emit(ev.ItemsDroppedEvent(member.id, needed, state.place("pile")))
        depart(play, member, "lost")
    if state.world.country and not state.in_town:
        _lose_the_train(play)
    step_into_town(play, state.journey.town_id if state.journey else None, via="carried_on")


def _lose_the_train(play: Play) -> None:
    """All but the boats that are moored."""
    state = play.state
    for kind, count in list(state.trek.train.items()):
        play.emit(ev.TransportLostEvent(kind, count, None))
    if state.trek.afloat:
        play.emit(ev.BoatsLostEvent(*state.trek.afloat))
    if goods := state.baggage.everything():
        play.emit(ev.BaggageLostEvent(goods))


@rules.options(cmd.CarryOn)
def carry_on_options(state: State) -> Options:
    living = [each.id for each in state.waiting.values() if each.current_hp and not each.terms]
    if len(living) > 1:
        yield Option("Carry on with all who wait in town", cmd.CarryOn(tuple(living[:MAX_PARTY])))
    for member_id in living:
        yield Option(f"Carry on with {state.waiting[member_id].name}", cmd.CarryOn((member_id,)))


def _retainers_of(employer: Member, among: dict[str, Member]) -> list[Member]:
    return [each for each in among.values() if each.terms and each.terms.employer_id == employer.id]


@rules.on(cmd.BringMember, AT_LEISURE)
def bring_member(state: State, command: cmd.BringMember) -> Rule:
    character = command.character
    require(len(state.living) < MAX_PARTY, "party.add.party_full", limit=MAX_PARTY)
    faults = Faults()
    faults.unless_unique(("$.character.inventory", each) for each in instance_ids(character))
    faults += character_faults(character, "$.character", state.catalog)
    faults.raise_any("the character")
    play = yield
    own_id = character.id if character.id and _is_free_for(state, character.id, command) else None
    member = join(play, _with_free_instances(play, character), own_id or next_member_id(state, set()))
    count_in(play, member)
    if command.passport:
        play.emit(ev.PassportShownEvent(member.id, command.passport))


def _is_free_for(state: State, member_id: str, command: cmd.BringMember) -> bool:
    """Whispers and private facts go by id. So that of one who left, or whose joining was undone, stays that one's."""
    marks = state.bearers.get(member_id), state.passports.get(member_id)
    if marks not in ((None, None), (likeness(command.character), command.passport)):
        return False
    is_a_foes = member_id.rpartition("-")[0] in ("monster", "npc", "group")
    return not (is_a_foes or state.find_creature(member_id) or member_id in state.waiting)


def _with_free_instances(play: Play, character: Character) -> Character:
    """A magic item or a valuable keeps its id unless this session may have given that to something else."""
    state, own = play.state, set(instance_ids(character))
    held = {*state.enchantments, *state.old_valuables, *_valuable_ids(state)}

    def free(instance_id: str, kind: str) -> str:
        series, _, number = instance_id.rpartition("-")
        is_issued = number.isdecimal() and len(number) < 20 and int(number) <= state.issued.get(series, 0)
        if not (is_issued or instance_id in held or instance_id in state.catalog.magic_items):
            return instance_id
        while (new_id := play.new_id(kind)) in own:
            pass
        return new_id

    def item(carried: CarriedItem) -> CarriedItem:
        return carried if carried.template else replace(carried, instance_id=free(carried.item_id, "magic-item"))

    def belongings(old: Belongings) -> Belongings:
        return replace(
            old,
            items=tuple(map(item, old.items)),
            valuables=tuple(replace(each, instance_id=free(each.instance_id, "valuable")) for each in old.valuables),
            worn_armour=old.worn_armour and item(old.worn_armour),
            shield=old.shield and item(old.shield),
            wielded=tuple(map(item, old.wielded)),
            rings=tuple(map(item, old.rings)),
        )

    return replace(character, inventory=belongings(character.inventory), banked=belongings(character.banked))


def _valuable_ids(state: State) -> Iterator[str]:
    for member in (*state.party.values(), *state.waiting.values()):
        yield from (each.instance_id for each in member.inventory.valuables + member.banked.valuables)
    for level in state.levels.values():
        yield from (each.instance_id for pile in level.piles.values() for each in pile.valuables)

"""Meeting monsters: surprise, distance, reaction and talk, up to the first blow."""

from msgspec.structs import replace

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.adventure.document import KeyedEncounter
from delvelog.domain.content.rows.encounters import encounter_table
from delvelog.domain.content.sheets import Effect
from delvelog.domain.content.terms import Stance, StanceCause
from delvelog.domain.rules import arithmetic
from delvelog.domain.rules.clock import pass_round
from delvelog.domain.rules.combat.lairs import is_calm
from delvelog.domain.rules.combat.meetings import change_stance, note_meeting
from delvelog.domain.rules.combat.monster_magic import show_nature, show_powers
from delvelog.domain.rules.combat.morale import monsters_act, morale, morale_when_led, take_flight
from delvelog.domain.rules.creatures.figures import able_member, able_members, is_able
from delvelog.domain.rules.creatures.followers import muster_followers
from delvelog.domain.rules.creatures.sides import group_swiftness, groups_left, is_in_silence, standing
from delvelog.domain.rules.creatures.sight import has_infravision, is_lit
from delvelog.domain.rules.creatures.stealth import party_is_unnoticed
from delvelog.domain.rules.items.magic_items import arm_for_battle
from delvelog.domain.rules.monsters.nature import attacks_on_sight, chance_of_surprising
from delvelog.domain.rules.monsters.spawns import Band, spawn
from delvelog.domain.rules.monsters.wanderers import PARTY_SIZES
from delvelog.domain.rules.places.daylight import is_sunlit
from delvelog.domain.rules.places.gates import CALM, read_aloud
from delvelog.domain.rules.places.layout import sight_feet
from delvelog.domain.rules.play import IN_PLAY, Option, Options, Play, Rule, Rules, require
from delvelog.domain.state import TOWN, Member, State

rules = Rules("Encounters")


# How far off the referee's options put the monsters.
USUAL_FEET = 30
# What a battle leaves to the referee.
_SHIPS = "boats", "the battle is fought as on land, with no rams, catapults, boarding or harm to a hull"
_MOUNTS = "animals", "the party fights on foot, with no charge, and its animals neither fight nor are harmed"


def meet(
    play: Play,
    bands: list[Band],
    *,
    area_id: str | None = None,
    distance_feet: int | None = None,
    aware: bool = False,
    expected: bool = False,
    stance: Stance | None = None,
    is_fixed: bool = False,
    narrative: str = "",
) -> None:
    """`aware` monsters are not surprised, and a party that `expected` them is not."""
    state = play.state
    lit = is_lit(state)
    template_ids = dict.fromkeys(each for band in bands for each in band.template_ids)
    stealth = max((state.catalog.monsters[each].surprises for each in template_ids), default=2)
    unwary = 6 if party_is_unnoticed(state) else chance_of_surprising(state, template_ids)
    groping = not lit and not all(has_infravision(state, member) for member in state.living)
    monsters_surprised = not (aware or (lit and not is_sunlit(state))) and _surprised(play, "monsters", unwary)
    party_surprised = not expected and _surprised(play, "party", max(stealth, 3 * groping))
    if distance_feet is None and state.outdoors:
        distance_feet = state.scale * play.roll(
            "distance", "1d4x10" if party_surprised or monsters_surprised else "4d6x10"
        )
    elif distance_feet is None:
        rolled = play.roll("distance", "2d6x10")
        distance_feet = min(rolled, sight_feet(state, rolled))
    play.emit(ev.EncounterStartedEvent(play.new_id("encounter"), area_id, party_surprised, monsters_surprised))
    for band in bands:
        spawn(play, band, distance_feet)
    muster_followers(play)
    show_nature(play)
    if narrative:
        play.emit(ev.NarratedEvent(narrative))
    note_meeting(play, "started")
    if stance:
        change_stance(play, stance, "opened")
    else:
        _react(play, "opened")
    if is_fixed:
        play.emit(ev.StanceFixedEvent())
    if state.fight.stance == "attacks" or (state.fight.stance == "hostile" and state.fight.surprised == "party"):
        begin_battle(play)
    elif state.fight.surprised == "party":
        close_round(play)


def meet_occupants(play: Play, area_id: str, keyed: KeyedEncounter) -> None:
    """A keyed room's monsters, as its author placed them or as the party last left them."""
    state = play.state
    left, notes = state.here.occupants.get(area_id), state.here.area_notes.get(area_id, ())
    if left:
        away = state.clock - left.left_at
        bands = [
            Band(tuple(each.template_id for each in group), occupants=group, rounds_away=away) for group in left.groups
        ]
    else:
        bands = [_keyed_band(play, keyed, line) for line in range(len(keyed.monsters))]
    if keyed.in_lair:
        bands = [replace(each, morale=state.catalog.monsters[each.template_ids[0]].morale_in_lair) for each in bands]
    stance, feet = left.stance if left else keyed.stance, keyed.distance_feet
    meet(
        play,
        bands,
        area_id=area_id,
        distance_feet=feet and min(feet, sight_feet(state, feet)),
        aware=bool(left) or keyed.aware or "alerted" in notes,
        expected=bool(left) or keyed.party_aware or "heard" in notes,
        stance=stance,
        is_fixed=keyed.stance_fixed and stance == keyed.stance,
        narrative=read_aloud(state, keyed),
    )


def _keyed_band(play: Play, keyed: KeyedEncounter, index: int) -> Band:
    """Where the author names the leaders, no others are added."""
    line = keyed.monsters[index]
    count = line.count_fixed or max(1, play.roll("spawn", line.count_dice or "1"))
    led = any(each.leader_line == index for each in keyed.monsters)
    return Band(
        (line.template_id,) * count,
        keyed.alignment,
        carries_treasure=keyed.carried_treasure,
        in_lair=keyed.hoard,
        hit_points=line.hit_points or (),
        finds_leaders=not led and line.leader_line is None,
        effects=leadership(play.state, keyed, index),
    )


def leadership(state: State, keyed: KeyedEncounter, index: int) -> tuple[Effect, ...]:
    """What the monsters of one line do for the morale of those whom they lead."""
    led = [state.catalog.monsters[each.template_id] for each in keyed.monsters if each.leader_line == index]
    return tuple(Effect(kind.id, traits={"commands": score}) for kind in led if (score := morale_when_led(kind)))


def _surprised(play: Play, side: ev.Side, threshold: int) -> bool:
    roll = play.die("surprise", 6)
    play.emit(ev.SurpriseRolledEvent(side, threshold, roll, roll <= threshold))
    return roll <= threshold


def _react(play: Play, cause: StanceCause, modifier: int = 0) -> None:
    """Monsters that see someone whom they hate need no roll. Those at peace with the party can only warm to it."""
    if play.state.fight.stance_fixed:
        return
    was = play.state.fight.stance
    stance: Stance = "attacks"
    if was in CALM or not attacks_on_sight(play.state):
        roll = play.roll("reaction", "2d6")
        stance = arithmetic.reaction(roll + modifier)
        play.emit(ev.ReactionRolledEvent(roll, modifier, stance))
    if was not in CALM or stance == "friendly":
        change_stance(play, stance, cause)


def close_round(play: Play, *, patient: bool = False) -> None:
    """The monsters' turn before any battle: the uncertain think again, and the hostile lose patience."""
    state = play.state
    encounter = state.fight
    awake = any(is_able(foe) for group in groups_left(state) for foe in standing(state, group))
    patient |= encounter.surprised == "monsters" or not awake
    was = encounter.stance
    play.emit(ev.EncounterRoundEvent())
    pass_round(play)
    if was == "uncertain" and not patient:
        _react(play, "reroll")
    if encounter.stance == "attacks" or (was == "hostile" and not patient):
        begin_battle(play)


def provoke(play: Play, cause: StanceCause = "attacked") -> None:
    """The party has struck with magic before any battle, and whoever is left attacks."""
    state = play.state
    if groups_left(state) and state.living:
        play.emit(ev.EncounterRoundEvent())
        change_stance(play, "attacks", cause)
        begin_battle(play)


def begin_battle(play: Play) -> None:
    state = play.state
    play.emit(ev.BattleStartedEvent())
    if state.enchantments:
        arm_for_battle(play)
    show_powers(play)
    if state.outdoors and (state.trek.afloat or state.trek.train):
        subject_id, detail = _SHIPS if state.trek.afloat else _MOUNTS
        play.emit(ev.RulingNeededEvent("travel", subject_id, next(iter(state.party)), detail))
    for group in groups_left(state):
        if morale(state, group) <= 2 and not group.fleeing:
            take_flight(play, group)
            play.emit(ev.GroupRoutedEvent(group.id))
    if state.fight.surprised == "party":
        play.emit(ev.BattleRoundEvent(state.fight.round + 1))
        monsters_act(play, sorted(groups_left(state), key=lambda group: -group_swiftness(state, group)))
        pass_round(play)


@rules.on(cmd.Parley, ["encounter"])
def parley(state: State, command: cmd.Parley) -> Rule:
    require(state.fight.chase is None, "encounter.parley.mid_pursuit")
    speaker = able_member(state, command.character_id)
    hearers = [standing(state, group)[0] for group in groups_left(state)]
    unheard = is_in_silence(state, speaker) or (hearers and all(is_in_silence(state, each) for each in hearers))
    require(not unheard, "encounter.parley.silenced")
    play = yield
    was = state.fight.stance
    _react(play, "parley", arithmetic.slight_modifier(speaker.scores["cha"]))
    note_meeting(play, "parley", speaker_id=speaker.id)
    if state.fight.stance == "attacks":
        begin_battle(play)
    else:
        close_round(play, patient=was != "hostile" or state.fight.stance != "hostile")


@rules.member_options(cmd.Parley)
def parley_options(state: State, member: Member) -> Options:
    yield Option("talk", cmd.Parley(member.id))


@rules.on(cmd.Approach, ["exploring"])
def approach(state: State, command: cmd.Approach) -> Rule:
    area = state.floor.areas.get(state.cell)
    area = require(area if area and is_calm(state, area) else None, "encounter.approach.no_calm_group")
    able_members(state)
    play = yield
    assert area.encounter
    meet_occupants(play, area.id, area.encounter)


@rules.options(cmd.Approach)
def approach_options(state: State) -> Options:
    if state.here.occupants:
        yield Option("Go up to the monsters here", cmd.Approach())


@rules.on(cmd.EngageBattle, ["encounter"])
def engage_battle(state: State, command: cmd.EngageBattle) -> Rule:
    able_members(state)
    play = yield
    begin_battle(play)


@rules.options(cmd.EngageBattle)
def engage_battle_options(state: State) -> Options:
    yield Option("Fight", cmd.EngageBattle())


def _require_room(state: State) -> None:
    require(not state.encounter, "session.command.encounter_in_progress")
    require(state.living, "session.command.no_living_members")


@rules.on(cmd.SpawnMonsters, IN_PLAY)
def spawn_monsters(state: State, command: cmd.SpawnMonsters) -> Rule:
    require(
        command.template_id in state.catalog.monsters, "session.command.unknown_monster", template=command.template_id
    )
    _require_room(state)
    play = yield
    count = command.count_fixed or max(1, play.roll("spawn", command.count_dice or "1"))
    band = Band(
        (command.template_id,) * count, carries_treasure=False, name=command.name, hit_points=command.hit_points or ()
    )
    meet(
        play,
        [band],
        distance_feet=command.distance_feet,
        aware=command.aware,
        expected=command.party_aware,
        stance=command.stance,
        is_fixed=command.stance_fixed,
    )


@rules.options(cmd.SpawnMonsters)
def spawn_monsters_options(state: State) -> Options:
    """The monsters that the SRD has wander at this depth, or for a town on the first level."""
    rows = encounter_table(state.level[1] if state.level != TOWN else 1)
    for monster_id, count in {each: row.count for row in rows for each in row.monster_ids}.items():
        command = cmd.SpawnMonsters(template_id=monster_id, count_dice=count, distance_feet=USUAL_FEET)
        yield Option(f"Bring on {count} {state.catalog.monsters[monster_id].name}", command)


@rules.on(cmd.SpawnNpcParty, IN_PLAY)
def spawn_npc_party(state: State, command: cmd.SpawnNpcParty) -> Rule:
    _require_room(state)
    play = yield
    count = max(1, play.roll("spawn", command.count_dice or PARTY_SIZES[command.party_kind]))
    meet(play, [Band(npc_party=command.party_kind, npc_count=count)], distance_feet=command.distance_feet)


@rules.options(cmd.SpawnNpcParty)
def spawn_npc_party_options(state: State) -> Options:
    yield Option("Bring on low-level adventurers", cmd.SpawnNpcParty(party_kind="basic", distance_feet=USUAL_FEET))
    yield Option("Bring on expert adventurers", cmd.SpawnNpcParty(party_kind="expert", distance_feet=USUAL_FEET))

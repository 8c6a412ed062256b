"""An osrlib save as two entries: a start with its party and adventure, and the events that bring the rest about."""

from collections.abc import Callable
from functools import partial

from msgspec.structs import replace

from delvelog.domain import events as ev
from delvelog.domain.adventure.world import World
from delvelog.domain.base.errors import InputError
from delvelog.domain.entry import ImportState
from delvelog.domain.game import Game, Step
from delvelog.domain.loader import is_from_later_osrlib, parse_adventure, parse_party, payload_of, start_command
from delvelog.domain.state import opening
from delvelog.importers.saves.document import SAVES, WORKINGS, Save
from delvelog.importers.saves.dungeons import retell_dungeons
from delvelog.importers.saves.effects import retell_effects
from delvelog.importers.saves.fights import retell_encounter
from delvelog.importers.saves.magic import retell_magic
from delvelog.importers.saves.retelling import Retelling


def import_steps(
    document: object, name: str, seed: int | None, campaign_id: str | None, what: str
) -> tuple[Step, Step]:
    unknown: list[str] = []

    def report(what: str, paths: list[str]) -> None:
        unknown.extend(path.rpartition(".")[2] for path in paths)

    save, _ = payload_of(document, "save", Save, what, report, SAVES)
    if not all(each.id for each in save.party.members):
        raise InputError(f"{what}: a member has no id - at `party.members`")
    # Conditions come back with the effects that cause them, which know when they end.
    members = [
        replace(each, conditions=tuple(one for one in each.conditions if one.condition == "dead"), stat_modifiers=())
        for each in save.party.members
    ]
    adventure = parse_adventure(_adventure_in(document, save), f"{what}'s adventure", report)
    party = parse_party(members, f"{what}'s party", World(adventure).catalog)
    start = start_command(name, adventure, party, seed, save.ruleset, campaign_id)
    game = Game(opening(start))
    started = game.play(start)
    telling = Retelling.of(game.state, save, what)
    _leave_the_workings(telling, document)
    for name in unknown:
        telling.leave(f"the field {name[:256]!r}, which this release does not read")
    telling.emit(ev.TurnEndedEvent(save.exploration.wandering_counter, save.exploration.turns_since_rest))
    retell_dungeons(telling)
    _place_party(telling)
    _retell_story(telling)
    _retell_hardships(telling)
    retell_effects(telling)
    retell_magic(telling)
    _retell_ending(telling)
    command = ImportState("osrlib", telling.left_out, save.command_log)
    return started, Step(command, tuple(telling.events), telling.draws or None)


def _adventure_in(document: object, save: Save) -> object:
    """If a later osrlib wrote the save, it wrote the adventure too."""
    if isinstance(document, dict) and is_from_later_osrlib(document) and "payload" not in save.adventure:
        return document | {"kind": "adventure", "payload": save.adventure}
    return save.adventure


def _leave_the_workings(telling: Retelling, document: object) -> None:
    assert isinstance(document, dict)
    save = telling.save
    telling.leave("osrlib's seed and dice: this session rolls its own")
    if save.event_log:
        telling.leave("osrlib's event log: its command log is kept, in entry 1")
    if listeners := [name for name, kept in save.listener_state.items() if kept]:
        telling.leave("the state of listeners", *listeners)
    if unknown := sorted(document.get("payload", document).keys() - {*Save.__struct_fields__, *WORKINGS}):
        telling.leave("parts of the save that this release does not know", *unknown)


def _place_party(telling: Retelling) -> None:
    save, state = telling.save, telling.state
    place, exploration = save.dungeon_state.location, save.exploration
    fits = {
        "town": place.kind == "town",
        "exploring": place.kind == "dungeon",
        "encounter": place.kind == "dungeon" and save.encounter and not save.battle,
        "battle": place.kind == "dungeon" and save.encounter and save.battle,
    }
    if not fits.get(save.mode, True) or (save.encounter and save.mode in ("town", "exploring")):
        raise telling.fault("mode", "the mode does not fit the party's place, its encounter or its battle")
    if place.kind == "dungeon":
        key = place.dungeon_id or "", place.level_number or 0
        level = state.world.levels.get(key)
        if not (level and place.position and place.facing and level.holds(place.position)):
            raise telling.fault("dungeon_state.location", "the party's place is not in the adventure")
        if key != state.level:
            telling.emit(ev.LocationEnteredEvent("dungeon", key[0], *key, "placed"))
        telling.emit(ev.PartyMovedEvent(*place.position, place.facing, exploration.odometer_thirds))
        if exploration.noise_since_check:
            telling.leave("the noise made since the last check for wandering monsters")
    elif state.mode != "town":
        telling.emit(ev.LocationEnteredEvent("town", "town"))
    telling.emit(ev.TallyKeptEvent(save.treasure_snapshot_cp, sum(each.xp for each in save.defeated_monsters)))


def _retell_story(telling: Retelling) -> None:
    """The journal already has what the quests told, so their events tell nothing again."""
    save, state, now = telling.save, telling.state, telling.save.clock_rounds
    for key, value in save.flags.items():
        telling.emit(ev.FlagSetEvent(key, value))
    for trigger_id in save.fired_triggers:
        telling.emit(ev.TriggerFiredEvent(trigger_id, None))
    for line in save.journal:
        telling.emit(ev.JournalEntryAddedEvent(line.text, line.rounds))
    for quest_id, progress in save.quests.items():
        if not (quest := state.world.quests.get(quest_id)):
            telling.stray(quest_id)
            continue
        if progress.status == "inactive":
            continue
        if quest_id not in state.quests:
            telling.emit(ev.QuestActivatedEvent(quest_id, quest.name, None, now))
        for goal in quest.objectives:
            if (reached := progress.objectives.get(goal.id)) and reached.complete:
                telling.emit(ev.ObjectiveCompletedEvent(quest_id, goal.name or goal.id, None, now, goal.id))
            elif reached and reached.revealed and goal.hidden:
                telling.emit(ev.ObjectiveRevealedEvent(quest_id, goal.name or goal.id, None, now, goal.id))
        if progress.status == "completed":
            telling.emit(ev.QuestCompletedEvent(quest_id, quest.name, None, now))


def _retell_hardships(telling: Retelling) -> None:
    """Deaths and the encounter are dated by the clock, so it stops at each on its way to the present."""
    save, state = telling.save, telling.state
    dated: list[tuple[int, Callable[[], object]]] = [(save.clock_rounds, lambda: None)]
    if save.encounter and save.mode in ("encounter", "battle"):
        dated.append((save.encounter.started_round, partial(retell_encounter, telling, save.encounter)))
    for member in state.party.values():
        if not member.current_hp and (death := save.death_records.get(member.id)):
            dated.append((death.round, partial(telling.emit, ev.DeathEvent(member.id, death.cause))))
        if (lack := save.deprivation.get(member.id)) and (days := max(lack.food_days, lack.water_days)):
            telling.emit(ev.WentShortEvent(member.id, "food" if days == lack.food_days else "water", days))
    for rounds, retell in sorted(dated, key=lambda each: each[0]):
        if state.clock < (rounds := min(rounds, save.clock_rounds)):
            telling.emit(ev.ClockMovedEvent(rounds))
        retell()


def _retell_ending(telling: Retelling) -> None:
    state = telling.state
    if telling.save.mode == "game_over":
        telling.emit(ev.GameOverEvent())
    elif telling.save.mode == "victory":
        completed = (name for name, progress in state.quests.items() if progress.completed)
        concluding = (name for name in completed if state.world.quests[name].concludes_adventure)
        telling.emit(ev.AdventureCompletedEvent(next(concluding, "")))

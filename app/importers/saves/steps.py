"""An osrlib save as two entries: a start with its party and adventure, and the events that bring the rest about.

Each further adventure of a campaign takes two more: one that begins it, and its events.
"""

from collections.abc import Callable
from functools import partial

from msgspec.structs import replace

from delvelog.domain import events as ev
from delvelog.domain.adventure.document import Adventure
from delvelog.domain.adventure.editions import as_document
from delvelog.domain.adventure.world import World
from delvelog.domain.base.errors import InputError
from delvelog.domain.commands import BeginAdventure
from delvelog.domain.content.homebrew import Guest, Origin, by_id, homebrew_of, rows_in
from delvelog.domain.content.template_faults import row_faults
from delvelog.domain.entry import ImportState
from delvelog.domain.game import Game, Step
from delvelog.domain.loader import Report, parse_adventure, parse_party, start_command
from delvelog.domain.rules.places.bearings import step_outdoors
from delvelog.domain.state import count_entry, opening
from delvelog.domain.state.references import homebrew_here
from delvelog.importers.saves import company
from delvelog.importers.saves.blocks import INTERLUDE, SavedChapter
from delvelog.importers.saves.dialect import chapters_in
from delvelog.importers.saves.dungeons import retell_dungeons
from delvelog.importers.saves.effects import retell_effects
from delvelog.importers.saves.fights import retell_encounter
from delvelog.importers.saves.journeys import retell_journey
from delvelog.importers.saves.magic import retell_magic
from delvelog.importers.saves.retelling import Retelling


def import_steps(document: object, name: str, seed: int | None, campaign_id: str | None, what: str) -> list[Step]:
    unknown: dict[str, None] = {}

    def report(what: str, paths: list[str]) -> None:
        unknown.update({path.rpartition(".")[2]: None for path in paths})

    chapters = chapters_in(document, what, report)
    last = chapters[-1]
    if not all(each.id for each in last.party.members):
        raise InputError(f"{what}: a member has no id - at `party.members`")
    first, *later = (_adventure_of(document, each, what, report) for each in chapters)
    if last.start_hour is not None:  # it is that of the party's first adventure
        first = replace(first, start_hour=last.start_hour)
    parse_party(company.as_they_arrive(last), f"{what}'s party", World(later[-1] if later else first).catalog)
    start = start_command(name, first, company.founders(last), seed, last.ruleset, campaign_id)
    game = Game(opening(start))
    steps, ids = [game.play(start)], {chapters[0].key: game.state.adventure_id}
    last.omissions += tuple((f"the field {each[:256]!r}, which this release does not read",) for each in unknown)
    for chapter, adventure in zip(chapters, (None, *later), strict=True):
        if adventure:
            begun = game.execute(BeginAdventure(as_document(adventure), chapter.key))
            if begun.rejections:
                raise InputError(f"{what}: two adventures go by {chapter.key!r} - at `adventures`")
            steps += begun.steps
        telling = Retelling.of(game.state, chapter, what)
        if chapter is last:
            _leave_the_workings(telling)
        _retell(telling, ids)
        count_entry(game.state, telling.draws)
        command = ImportState("osrlib", telling.left_out, chapter.command_log)
        steps.append(Step(command, tuple(telling.events), telling.draws or None))
    return steps


def _adventure_of(document: object, chapter: SavedChapter, what: str, report: Report) -> Adventure:
    """It is of the schema of the document that holds it, and the same osrlib wrote it."""
    source: object = chapter.adventure
    if isinstance(document, dict) and "payload" in document and "payload" not in chapter.adventure:
        source = document | {"kind": "adventure", "payload": chapter.adventure}
    return parse_adventure(source, f"{what}'s adventure", report)


def _leave_the_workings(telling: Retelling) -> None:
    save = telling.save
    telling.leave("osrlib's seed and dice: this session rolls its own")
    if save.event_log:
        telling.leave("osrlib's event log: its command log is kept, in entry 1")
    if save.ruleset.combat_mode == "tactical":
        telling.leave("the tactical grid that the ruleset asks for: battles are fought in ranks")
    if save.adventure is INTERLUDE:
        telling.leave("an adventure, since the document has none: the party waits for `begin_adventure`")
    for omission in save.omissions:
        telling.leave(*omission)


def _retell(telling: Retelling, adventure_ids: dict[str, str]) -> None:
    """`adventure_ids` has those of a campaign's keys that are not their adventures' ids here."""
    save = telling.save
    if listeners := [name for name, kept in save.listener_state.items() if kept]:
        telling.leave("the state of listeners", *listeners)
    if save.is_won and save.mode != "victory":
        telling.emit(ev.AdventureCompletedEvent(save.concluded_by or ""))
    company.bring_the_rest(telling)
    _retell_guests(telling, adventure_ids)
    telling.emit(ev.TurnEndedEvent(save.exploration.wandering_counter, save.exploration.turns_since_rest))
    if save.journey:
        retell_journey(telling, save.journey)
    retell_dungeons(telling)
    _place_party(telling)
    _retell_story(telling)
    _retell_hardships(telling)
    retell_effects(telling)
    retell_magic(telling)
    company.retell_standing(telling)
    company.retell_trip(telling)
    company.retell_town(telling)
    _retell_records(telling)
    _retell_ending(telling)


def _retell_guests(telling: Retelling, adventure_ids: dict[str, str]) -> None:
    """A row that osrlib calls `@KEY/ID` has its own id again when the party takes it to that adventure."""
    state, left_here = telling.state, telling.save.guests
    row_faults(left_here, "adventure_state", state.catalog.core, brought=True).raise_any(telling.what)
    here = homebrew_here(state)
    new = {key: row for key, row in by_id(rows_in(left_here)).items() if key not in here}
    guests = []
    for kind, row_id in here | new:
        key, _, own_id = row_id[1:].partition("/")
        if row_id[0] == "@" and own_id and (kind, row_id) not in state.origins:
            guests.append(Guest(kind, row_id, Origin(adventure_ids.get(key, key), own_id)))
    if guests or new:
        telling.emit(ev.HomebrewCarriedEvent(homebrew_of(new.values()), tuple(guests), ()))


def _retell_records(telling: Retelling) -> None:
    save, now = telling.save, telling.save.clock_rounds
    flag_rounds = {key: min(rounds, now) for key, rounds in save.flag_rounds.items() if key in save.flags}
    issued = save.allocator.counters | telling.numbered
    joined, gone = save.joined_characters, save.hiring.departed_candidates
    telling.emit(ev.RecordsImportedEvent(min(save.opened_round, now), flag_rounds, joined, gone, issued))


def _place_party(telling: Retelling) -> None:
    save, state = telling.save, telling.state
    place, exploration = save.dungeon_state.location, save.exploration
    fits = {
        "town": place.kind == "town",
        "traveling": place.kind == "wilderness",
        **dict.fromkeys(("left", "returning"), place.kind != "dungeon"),
        "exploring": place.kind == "dungeon",
        "encounter": place.kind != "town" and save.encounter and not save.battle,
        "battle": place.kind != "town" and save.encounter and save.battle,
    }
    if not fits.get(save.mode, True) or (save.encounter and save.mode in ("town", "exploring", "traveling")):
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
    elif place.kind == "wilderness":
        if not state.world.country:
            raise telling.fault("dungeon_state.location", "the party is in the wilderness, and there is no setting")
        step_outdoors(telling)
    elif state.mode != "town":
        telling.emit(ev.LocationEnteredEvent("town", state.trek.town_id if state.world.country else "town"))


def _retell_story(telling: Retelling) -> None:
    """The journal already has what the quests told, so their events tell nothing again."""
    save, state, now = telling.save, telling.state, telling.save.clock_rounds
    for key, value in save.flags.items():
        telling.emit(ev.FlagSetEvent(key, value))
    for trigger_id in save.fired_triggers:
        telling.emit(ev.TriggerFiredEvent(trigger_id, None))
    for line in save.journal:
        telling.emit(ev.JournalEntryAddedEvent(line.text, line.rounds, line.speaker))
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
        elif progress.status == "failed":
            telling.emit(ev.QuestFailedEvent(quest_id, quest.name, None, now))


def _retell_hardships(telling: Retelling) -> None:
    """Deaths, the setting's flags and the encounter are dated by the clock, so it stops at each on its way."""
    save, state = telling.save, telling.state
    dated: list[tuple[int, Callable[[], object]]] = [(save.clock_rounds, lambda: None)]
    if save.encounter and save.mode in ("encounter", "battle"):
        dated.append((save.encounter.started_round, partial(retell_encounter, telling, save.encounter)))
    for member in state.party.values():
        if not member.current_hp and member.died_at is None and (death := save.death_records.get(member.id)):
            dated.append((death.round, partial(telling.emit, ev.DeathEvent(member.id, death.cause))))
        if (lack := save.deprivation.get(member.id)) and (days := max(lack.food_days, lack.water_days)):
            telling.emit(ev.WentShortEvent(member.id, "food" if days == lack.food_days else "water", days))
    for key, value in save.region.flags.items() if state.journey else ():
        if key not in state.trek.flags:
            dated.append((save.region.flag_rounds.get(key, 0), partial(telling.emit, ev.FlagSharedEvent(key, value))))
    for rounds, retell in sorted(dated, key=lambda each: each[0]):
        if state.clock < (rounds := min(rounds, save.clock_rounds)):
            telling.emit(ev.ClockMovedEvent(rounds))
        retell()


def _retell_ending(telling: Retelling) -> None:
    state = telling.state
    if telling.save.mode == "game_over":
        telling.emit(ev.GameOverEvent())
    elif telling.save.mode == "left":
        telling.emit(ev.AdventureLeftEvent())
    elif telling.save.mode == "victory":
        completed = (name for name, progress in state.quests.items() if progress.completed)
        concluding = (name for name in completed if state.world.quests[name].concludes_adventure)
        telling.emit(ev.AdventureCompletedEvent(telling.save.concluded_by or next(concluding, "")))

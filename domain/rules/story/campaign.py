"""Going on to another adventure, and back to an earlier one."""

from msgspec.structs import replace

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.adventure.editions import as_document, default_id
from delvelog.domain.adventure.world import World
from delvelog.domain.loader import parse_adventure
from delvelog.domain.rules.dungeon.entrances import go_home
from delvelog.domain.rules.places.bearings import take_up_the_map
from delvelog.domain.rules.places.timers import mark_time
from delvelog.domain.rules.play import Option, Options, Play, Rule, Rules, require
from delvelog.domain.rules.story.homebrew import change_adventure
from delvelog.domain.rules.story.quests import activate_opening_quests
from delvelog.domain.state import State

rules = Rules()

MAX_ADVENTURES = 1_000


def begin_as_logged(state: State, command: cmd.BeginAdventure) -> cmd.BeginAdventure:
    """With its id, and with its document validated, bare, and without defaults or a setting that the log has."""
    setting = state.world.adventure.setting
    adventure = parse_adventure(command.adventure, setting=setting)
    adventure = replace(adventure, setting=None) if setting else adventure
    adventure_id = command.adventure_id or default_id(adventure.name)
    return replace(command, adventure=as_document(adventure), adventure_id=adventure_id)


@rules.on(cmd.BeginAdventure, ["town", "victory", "left"])
def begin_adventure(state: State, command: cmd.BeginAdventure) -> Rule:
    logged = begin_as_logged(state, command)
    adventure_id = str(logged.adventure_id)
    is_new = all(each.id != adventure_id for each in state.adventures)
    require(is_new, "session.adventure.duplicate_id", adventure=adventure_id)
    require(len(state.adventures) < MAX_ADVENTURES, "session.adventure.too_many", limit=MAX_ADVENTURES)
    play = yield
    _come_back_to_town(play)
    play.take_document(logged)
    adventure = state.world.shelved[adventure_id]
    home = World(replace(adventure, setting=adventure.setting or state.world.adventure.setting)).home_town
    change_adventure(play, ev.AdventureBegunEvent(adventure_id, adventure.name, home.name, adventure.hooks))
    take_up_the_map(play)
    activate_opening_quests(play)


@rules.on(cmd.LeaveAdventure, ["town"])
def leave_adventure(state: State, command: cmd.LeaveAdventure) -> Rule:
    require(state.carried_in_cp is None, "town.expedition.open")
    play = yield
    play.emit(ev.AdventureLeftEvent())


@rules.options(cmd.LeaveAdventure)
def leave_adventure_options(state: State) -> Options:
    yield Option("Leave this adventure as it stands", cmd.LeaveAdventure())


@rules.on(cmd.ResumeAdventure, ["town", "victory", "left"])
def resume_adventure(state: State, command: cmd.ResumeAdventure) -> Rule:
    wanted = command.adventure_id
    require(wanted != state.adventure_id or state.mode == "left", "session.adventure.already_in_play", adventure=wanted)
    named = next((each for each in state.adventures if each.id == wanted), None)
    summary = require(named, "session.adventure.unknown", adventure=wanted)
    play = yield
    _come_back_to_town(play)
    if wanted == state.adventure_id:
        return
    change_adventure(play, ev.AdventureResumedEvent(summary.id, summary.name, summary.town))
    take_up_the_map(play)
    # The clock is the campaign's, so it has run on meanwhile.
    mark_time(play, state.left_at, latest_only=True)
    for place, effects in list(state.cell_effects.items()):
        for effect in effects:
            if effect.ends_at and effect.ends_at <= state.clock:
                play.emit(ev.EffectExpiredEvent(place, effect.effect_id, effect.kind))


@rules.options(cmd.ResumeAdventure)
def resume_adventure_options(state: State) -> Options:
    for each in state.adventures:
        yield Option(f"Go back to {each.id}", cmd.ResumeAdventure(each.id))


def _come_back_to_town(play: Play) -> None:
    if play.state.mode != "town":
        # Triggers read an entry once it is over, and the next adventure's must not see this arrival.
        go_home(play, via="onward")

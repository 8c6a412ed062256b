"""A trip, from leaving town to the XP that coming back earns."""

from delvelog.domain import events as ev
from delvelog.domain.rules.party.experience import come_home
from delvelog.domain.rules.party.retainers import lose_the_masterless, settle_up
from delvelog.domain.rules.party.tally import set_out
from delvelog.domain.rules.places.bearings import step_into_town
from delvelog.domain.rules.play import Play


def open_trip(play: Play) -> None:
    """One that is still open goes on."""
    if play.state.carried_in_cp is None:
        lose_the_masterless(play)
        set_out(play)


def end_trip(play: Play) -> None:
    come_home(play)
    settle_up(play)
    win_if_home(play)


def win_if_home(play: Play) -> None:
    """For a concluding quest that `wins_on` the return: once it is done, and the party is home with no trip open."""
    state = play.state
    if state.mode != "town" or state.carried_in_cp is not None or not state.living:
        return
    if not state.is_home and state.ruleset.winning_town == "home":
        return
    done = (state.world.quests[quest_id] for quest_id, progress in state.quests.items() if progress.completed)
    winning = [each for each in done if each.concludes_adventure and each.wins_on == "return"]
    if winning and not any(each.won for each in state.adventures if each.id == state.adventure_id):
        play.emit(ev.AdventureCompletedEvent(winning[0].id))


def put_in_town(play: Play, town_id: str | None = None, *, ends_trip: bool) -> None:
    was_away = not play.state.in_town or play.state.carried_in_cp is not None
    step_into_town(play, town_id)
    if ends_trip and was_away:
        end_trip(play)
    else:
        win_if_home(play)

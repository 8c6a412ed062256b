"""The charmed and the summoned who stay with the party from one encounter to the next."""

from delvelog.domain import events as ev
from delvelog.domain.rules.creatures.effects import release
from delvelog.domain.rules.creatures.figures import is_flesh
from delvelog.domain.rules.creatures.sides import MELEE_FEET
from delvelog.domain.rules.play import Play
from delvelog.domain.state import Foe, Member, State

MAX_FOLLOWERS = 100


def _is_loyal(state: State, creature: Member | Foe) -> bool:
    masters = [state.party.get(effect.maker or "") for effect in creature.effects if "loyal" in effect.traits]
    return is_flesh(creature) and any(master and master.current_hp for master in masters)


def _subject(creature: Member | Foe) -> str:
    return creature.template_id if isinstance(creature, Foe) else f"npc:{creature.class_id}"


def keep_followers(play: Play) -> None:
    """Just before an encounter ends."""
    state = play.state
    for foe in state.foes.values():
        if not foe.effects or not _is_loyal(state, foe):
            continue
        if len(state.followers) < MAX_FOLLOWERS:
            release(play, foe, lambda effect: effect.bound)
            play.emit(ev.FollowerGainedEvent(foe.id))
        else:
            play.emit(
                ev.RulingNeededEvent("monster", _subject(foe), foe.id, "the party has no room for more followers")
            )


def lose_followers(play: Play) -> None:
    """Those leave who are dead, or free, or whose master is dead or gone."""
    state = play.state
    for follower in [each for each in state.followers.values() if not _is_loyal(state, each)]:
        if follower.current_hp:
            detail = "it no longer serves the party, and leaves unless the referee says otherwise"
            play.emit(ev.RulingNeededEvent("monster", _subject(follower), follower.id, detail))
        play.emit(ev.FollowerLostEvent(follower.id))


def muster_followers(play: Play) -> None:
    """As an encounter starts, they join it as a group of their own."""
    lose_followers(play)
    if play.state.followers:
        group_id = play.new_id("group")
        play.emit(ev.GroupAppearedEvent(group_id, "Followers", tuple(play.state.followers), MELEE_FEET))
        play.emit(ev.FollowersJoinedEvent(group_id))

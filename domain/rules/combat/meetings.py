"""The moments of an encounter that an adventure may wait for. They are noted only for one that does."""

from delvelog.domain import events as ev
from delvelog.domain.content.terms import Ending, Stance, StanceCause
from delvelog.domain.rules.play import Play
from delvelog.domain.state import Foe


def note_meeting(
    play: Play,
    moment: ev.MeetingMoment,
    *,
    cause: StanceCause | None = None,
    ending: Ending | None = None,
    speaker_id: str | None = None,
) -> None:
    state = play.state
    if state.world.watches_meetings:
        foes = (state.foes[foe_id] for group in state.fight.groups.values() for foe_id in group.foe_ids)
        kinds = dict.fromkeys(each.template_id if isinstance(each, Foe) else f"npc:{each.class_id}" for each in foes)
        play.emit(ev.MeetingNotedEvent(moment, tuple(kinds), state.fight.stance, cause, ending, speaker_id))


def change_stance(play: Play, stance: Stance, cause: StanceCause | None) -> None:
    if stance != play.state.fight.stance:
        play.emit(ev.StanceChangedEvent(stance))
        note_meeting(play, "stance", cause=cause)

"""Talk, whispers, dice in the open, and text that is read aloud."""

from functools import partial

import msgspec
import pytest

import delvelog
from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.projections.text.recap import recap
from delvelog.replay import rebuild, verify
from delvelog.replay.history import reading_of
from delvelog.report import report
from delvelog.testing import Scene
from tests.scenes import EAST, ENTER, WEST, A, B, C, corridor, hall, hero, room

PARTY = [hero(name="Ann"), hero(name="Bo"), hero(name="Cy")]


@pytest.fixture(params=[False, True], ids=["plain", "erasable"])
def session(request):
    with delvelog.open("memory://") as engine:
        yield engine.start("talk", hall(), PARTY, erasable=request.param)


def heard(seat):
    return [seat.describe(told) for told in seat.log(0)]


def test_all_hear_what_is_said_and_only_its_hearers_a_whisper(session):
    ann, bo, cy = (session.player(name, [each], leads=False) for name, each in zip("abc", (A, B, C), strict=True))
    ann.execute(cmd.Say("Hail.", A))
    receipt = ann.execute(cmd.Say("psst one", A, (B,)))
    bo.execute(cmd.Say("psst two", B, "referee"))
    session.execute(cmd.Say("psst three", to=(A,), speaker="A voice"))
    assert ann.describe(receipt) == "Ann whispers to Bo: psst one"
    assert heard(ann) == ["Ann says: Hail.", "Ann whispers to Bo: psst one", "A voice whispers to Ann: psst three"]
    assert heard(bo) == ["Ann says: Hail.", "Ann whispers to Bo: psst one", "Bo whispers to the referee: psst two"]
    for outsider in (cy, session.player(), session.player("guest", []), rebuild(session).player()):
        assert heard(outsider) == ["Ann says: Hail."]
        readings = [list(outsider.log()), outsider.view(), outsider.project("journal"), outsider.project("party")]
        assert b"psst" not in msgspec.json.encode(readings)
    assert verify(session).ok


def test_a_whisper_is_in_the_referee_s_recap_and_viewer_and_in_no_player_s(session):
    session.execute(cmd.Say("Hail", A)), session.execute(cmd.Say("psst", A, (B,)))
    for player in (False, True):
        story = "\n".join(recap(partial(reading_of(session).walk, for_players=player)))
        assert "Ann says: Hail" in story and ("psst" in story) != player
        page = report(session, player=player)
        assert "Hail" in page and ("psst" in page) != player


def test_a_seat_speaks_only_as_its_own(session):
    ann, guest = session.player("ann", [A], leads=False), session.player("guest", [])
    assert ann.execute(cmd.Say("Back in five.")).accepted
    for seat, command in (
        (ann, cmd.Say("I confess.", B)),
        (ann, cmd.Say("Obey.", speaker="The referee")),
        (ann, cmd.RollDice("1d20")),
        (ann, cmd.RollDice("1d20", "table", B)),
        (guest, cmd.Say("Boo.")),
        (guest, ENTER),
    ):
        assert seat.execute(command).rejections[0].code == "session.command.not_permitted"


def test_an_undo_takes_back_the_move_and_not_the_talk(session):
    session.execute(ENTER), session.execute(cmd.Say("Wait, no!", A)), session.execute(cmd.Undo())
    assert session.view().mode == "town"


def test_talk_is_erased_with_its_speaker():
    with delvelog.open("memory://") as engine:
        session = engine.start("talk", hall(), PARTY, erasable=True)
        ann = session.player("ann", [A])
        ann.execute(cmd.Say("I live at 4 Elm Row.", A)), ann.execute(cmd.Say("Elm Row, yes.", A, (B,)))
        session.erase(actor="ann")
        assert heard(ann) == ["Ann says: [erased]", "Ann whispers to Bo: [erased]"]
        assert verify(session).ok


def test_a_roll_for_the_table_is_seen_with_its_sender(session):
    [rolled] = session.player("ann", [A], leads=False).execute(cmd.RollDice("1d20", "table", A)).events
    session.execute(cmd.RollDice("1d20"))
    [told] = session.player().log(0)
    assert (told.actor, session.player().describe(told)) == ("ann", f"Ann rolls 1d20: {rolled.total}.")


def test_a_room_s_text_is_read_once_and_stays_in_the_view():
    lever = {"id": "lever", "kind": "custom", "read_aloud": "A lever.", "description": "It floods the room."}
    hidden = {"id": "niche", "kind": "treasure_cache", "read_aloud": "A niche.", "hidden": True, "cell": [1, 0]}
    level = corridor(areas=[room(1, read_aloud="Wet walls.", description="An ambush.", features=[lever, hidden])])
    scene = Scene(hall(level | {"read_aloud": "It is cold."}), PARTY)
    scene.when(ENTER).then(ev.NarratedEvent("It is cold."))
    assert [each.narrative for each in scene.when(EAST).of(ev.NarratedEvent)] == ["Wet walls.", "A lever."]
    assert not scene.given(WEST).when(EAST).of(ev.NarratedEvent)
    around = scene.player_view().surroundings
    assert (around.read_aloud, [each.read_aloud for each in around.features]) == ("Wet walls.", ["A lever."])

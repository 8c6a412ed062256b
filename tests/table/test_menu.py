from collections import Counter
from itertools import islice

import msgspec
import pytest

import delvelog
from delvelog import InputError, MenuItem
from delvelog.domain import commands as cmd
from delvelog.replay.bot import demo_adventure, roll_party
from delvelog.replay.fuzz.plan import Plan
from delvelog.replay.fuzz.trial import Trial
from delvelog.testing.rig import MemoryRig
from tests.scenes import ENTER, A, B, corridor, hall, hero


def start(*party):
    return delvelog.open("memory://").start("game", hall(corridor(doors={1: {}})), list(party), seed=1)


def item(handle, *labels):
    found = MenuItem("")
    for label in labels:
        (found,) = [each for each in handle.menu(found.key) if each.label == label]
    return found


def commands_under(handle, key=None):
    """Every menu on the way fits a chat client, and none but the first is empty."""
    items = handle.menu(key)
    assert len({each.label for each in items}) == len(items) <= 25 and (items or key is None)
    for each in items:
        assert (each.command is None) != (each.key is None) and len(each.key or "") <= 100
        yield from commands_under(handle, each.key) if each.key else [each.command]


def check_reaches_every_option(handle):
    reached = Counter(map(msgspec.json.encode, commands_under(handle)))
    assert reached == Counter(msgspec.json.encode(each.command) for each in handle.options())


def test_the_party_comes_first_and_each_member_has_a_menu():
    session = start(hero(name="Hild", packs=["torch"]), hero(name="Osric"))
    session.execute(ENTER)
    assert item(session.player(), "Open the door to the east").command == cmd.OpenDoor("east")
    assert item(session.player(), "Hild…", "Hild: give Torch to Osric").command == cmd.GiveItems(A, B, ("torch",))
    assert item(session, "Referee…", "Award xp…", "Hild: award 100 XP").command == cmd.AwardXP(A, 100)
    assert "Referee…" not in [each.label for each in session.player().menu()]


def test_a_lone_members_options_are_on_top():
    session = start(hero(name="Hild", packs=["torch"]), hero(name="Osric"))
    assert item(session.player("ann", [A]), "Hild: give Torch to Osric").command
    assert session.player("guest", [], leads=False).menu() == ()


def test_a_large_family_is_parted_by_its_words():
    session = delvelog.open("memory://").start("game", demo_adventure(), roll_party(seed=1), seed=1)
    gifts = session.player().menu(item(session.player(), "Edric…", "Give items…", "Edric: give Torch to…").key)
    assert [each.command.item_ids for each in gifts] == [("torch",)] * (len(session.view().party) - 1)


def test_a_crowd_of_namesakes_is_paged():
    session = start(*[hero(name="Twin", packs=["torch"])] * 30)
    assert item(session.player(), "More…").key
    check_reaches_every_option(session.player("ann", [A]))


@pytest.mark.parametrize("key", ["referee", "referee/award_xp", B, f"{B}/drop_items", "a/b/c/d", "+99", "/", "+-1x"])
def test_a_key_that_leads_nowhere_gives_nothing_of_anothers(key):
    seat = start(hero(), hero(packs=["torch"])).player("ann", [A])
    assert set(seat.menu(key)) <= set(seat.menu())


def test_a_key_is_text():
    with pytest.raises(InputError, match="`key`"):
        start(hero()).menu(3)


@pytest.mark.parametrize("game", [*range(3), *(pytest.param(each, marks=pytest.mark.soak) for each in range(3, 60))])
def test_a_menu_reaches_every_option_and_no_other_command(game):
    plan = Plan(0)
    rig = MemoryRig(plan.setup(game))
    session = rig.session
    for count, command in enumerate(islice(plan.commands(game, Trial(rig)), 160)):
        session.execute(command)
        if count % 20 == 19:
            seats = session.player(), session.player("ann", [A]), session.player("bo", [B], leads=False, retainers=True)
            for handle in (*seats, *[session] * (count == 79)):
                check_reaches_every_option(handle)

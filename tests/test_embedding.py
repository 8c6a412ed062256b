"""What a host can do wrong, and what it can rely on."""

from datetime import date
from types import MappingProxyType

import msgspec.inspect
import pytest

import delvelog
from delvelog.domain import commands as cmd
from delvelog.domain.content.homebrew import Homebrew
from delvelog.domain.events import AnyEvent
from delvelog.projections.party import Party
from delvelog.projections.treasure import Treasure
from delvelog.projections.views.game import RefereeView
from delvelog.replay import diff, rebuild, verify
from tests.scenes import A, B, hall, hero

HUGE = 10**5000


@pytest.fixture
def session():
    return delvelog.open("memory://").start("game", hall(), [hero(), hero(gp=500)], seed=1)


@pytest.mark.parametrize(
    "mistake",
    [
        lambda session: list(session.log(since=date(2020, 1, 1))),
        lambda session: list(session.log(until="3")),
        lambda session: list(session.player().log(code=5)),
        lambda session: session.export(None),
        lambda session: session.export("a\0b"),
        lambda session: session.project(None),
        lambda session: session.view(at=HUGE),
        lambda session: session.player(members=5),
        lambda session: session.player(members=A),
        lambda session: session.player(members=[[A]]),
        lambda session: session.execute(cmd.AwardXP(A, HUGE)),
        lambda session: verify(session, head=5),
        lambda session: verify(session.player()),
        lambda session: rebuild(None),
        lambda session: diff(None, None),
        lambda session: delvelog.open(None),
        lambda session: delvelog.open("memory://", settings="abc"),
        lambda session: delvelog.load_adventure("a\0b"),
        lambda session: delvelog.create_character("Aud", ["fighter"]),
        lambda session: delvelog.create_character("Aud", "fighter", purchases=None),
    ],
)
def test_an_argument_of_the_wrong_kind_is_an_input_error(session, mistake):
    with pytest.raises(delvelog.InputError):
        mistake(session)


def test_a_query_with_a_number_that_has_no_text_raises_nothing():
    assert delvelog.query("attempt", {"feet": HUGE}).data["reason_code"] == "invalid-input"


def test_any_mapping_is_a_command(session):
    assert session.execute(MappingProxyType({"command_type": "roll_dice", "expression": "d6"})).accepted


def test_changing_a_result_changes_no_game(session):
    added = session.execute({"command_type": "add_member", "character": hero()}).events[0]
    added.sheet.scores["str"] = session.player().view().party[0].scores["str"] = 18
    session.execute(cmd.AwardXP(added.character_id, 1_000))
    assert [member.scores["str"] for member in session.view().party] == [10, 10, 10]
    assert verify(session).ok


def test_no_result_leaves_out_a_default():
    """A declaration and an author's rows are not results: they come back in the form in which they are sent."""
    terse, seen = [], {cmd.BattleDeclaration, Homebrew}

    def visit(info):
        if isinstance(info, msgspec.inspect.StructType):
            if info.cls in seen:
                return
            seen.add(info.cls)
            terse.extend([info.cls.__name__] * info.cls.__struct_config__.omit_defaults)
        if isinstance(info, tuple | msgspec.inspect.Type | msgspec.inspect.Field):
            for part in info if isinstance(info, tuple) else msgspec.structs.astuple(info):
                visit(part)

    visit(msgspec.inspect.multi_type_info([AnyEvent, RefereeView, Party, Treasure]))
    assert len(seen) > 150
    assert terse == []


def test_a_seat_spends_no_other_members_coins_at_the_temple(session):
    cure = cmd.PurchaseHealing(A, "cure_light_wounds")
    assert session.player(members=[A]).execute(cure).rejections[0].code == "session.command.not_permitted"
    session.execute(cmd.DealDamage(A, 1))
    assert session.player(members=[A, B]).execute(cure).accepted
    session.execute(cmd.DealDamage(A, 1))
    session.execute(cmd.GrantCoins(A, cmd.Coins(gp=25)))
    assert session.player(members=[A]).execute(cure).accepted


@pytest.mark.parametrize("suffix", [".db", ".jsonl"])
@pytest.mark.parametrize("target", ["open{}", "open{}-wal", "shut{}"])
def test_an_export_never_replaces_a_store(tmp_path, target, suffix):
    shut, in_use = tmp_path / f"shut{suffix}", tmp_path / f"open{suffix}"
    with delvelog.open(shut) as engine:
        engine.start("game", hall(), [hero()])
    with delvelog.open(in_use) as engine, pytest.raises(delvelog.InputError, match="never replaced"):
        engine.start("game", hall(), [hero()]).export(tmp_path / target.format(suffix))
    for store in (in_use, shut):
        with delvelog.open(store) as engine:
            assert engine.sessions() == ["game"]

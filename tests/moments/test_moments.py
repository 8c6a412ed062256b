# ruff: noqa: F811 (`run` is a fixture)
import asyncio
import json

import pytest

import delvelog
from delvelog import aio
from delvelog.domain import commands as cmd
from delvelog.replay import rebuild
from tests.scenes import A, hall, hero
from tests.test_command_line import run  # noqa: F401


@pytest.mark.parametrize("for_players", [False, True])
def test_a_moment_is_the_view_after_an_entry_in_force(log, for_players):
    whole = rebuild(log)
    game = whole.player() if for_players else whole
    in_force = {entry.seq: entry for entry in whole.log(in_force=True)}
    views = {moment.seq: moment.view for moment in game.moments()}
    assert list(views) == list(in_force)
    for seq in list(views)[::9]:
        if not in_force[seq].command.never_undone:
            assert views[seq] == game.view(seq)
    for after in range(28, 48):
        kept = list(game.moments(after, after + 4))
        assert [each.seq for each in kept] == [seq for seq in views if after < seq <= after + 4]
        assert [each.view for each in kept] == [views[each.seq] for each in kept]


def test_first_passes_over_what_was_undone():
    game = delvelog.open("memory://").start("game", hall(), [hero()], seed=1, erasable=True)
    for command in (cmd.AwardXP(A, 50), cmd.Undo(), cmd.AddJournalEntry("Rain."), cmd.AwardXP(A, 50)):
        game.execute(command)
    for reader in (game, game.player()):
        assert reader.first(lambda view: view.party[0].xp) == 4
        assert reader.first(lambda view: [line.text for line in view.journal] == ["Rain."]) == 3
        assert reader.first(lambda view: view.party[0].xp, until=3) is None
        assert reader.first(lambda view: True, after=99) is None
    for call in (lambda: game.first("xp"), lambda: game.moments(after="1")):
        with pytest.raises(delvelog.InputError):
            call()


def test_async_handles_have_moments_too():
    async def ask():
        async with aio.open("memory://") as engine:
            game = await engine.start("game", hall(), [hero()], seed=1)
            await game.execute(cmd.AwardXP(A, 50))
            for reader in (game, game.player()):
                assert [(each.seq, each.view.party[0].xp) async for each in reader.moments()] == [(0, 0), (1, 50)]
                assert await reader.first(lambda view: view.party[0].xp) == 1

    asyncio.run(ask())


def test_when_is_first_over_an_expression(log, run):
    game = rebuild(log)
    fight = game.first(lambda view: view.encounter and view.encounter.groups)
    assert run("when", str(log), "length(encounter.groups) > `0`").strip() == str(fight)
    hurt = game.first(lambda view: any(each.current_hp < each.max_hp for each in view.party), after=fight)
    found = run("when", str(log), "party[?current_hp < max_hp]", "--after", str(fight), "--as", "player", "--json")
    assert json.loads(found) == {"seq": hurt}
    assert "never" in run("when", str(log), "party[0].level > `30`", status=1)


@pytest.mark.parametrize("expression", ["party[0].level > 2", "partty", "length(seq)", "nope(seq)", "(" * 900, ""])
def test_a_faulty_expression_is_an_error_and_not_a_never(log, run, expression):
    assert "expression" in (said := run("when", str(log), expression, status=2)) or "JMESPath" in said

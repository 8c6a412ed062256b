from contextlib import closing

import pytest

import delvelog
from delvelog.domain import commands as cmd
from delvelog.replay import rebuild, verify
from delvelog.replay.bot import Bot, autoplay, demo_adventure, demo_sequel, roll_party
from delvelog.replay.fuzz.plan import Plan
from delvelog.replay.fuzz.trial import Trial
from delvelog.testing.rig import MemoryRig
from tests.campaigns.games import HOME, module, play
from tests.campaigns.test_homebrew import warden


def to_town(session):
    if session.view().encounter:
        play(session, cmd.EndEncounter())
    if session.view().mode not in ("town", "victory"):
        play(session, HOME)


def check_the_ledger(session):
    balances = session.project("treasure").balances_cp
    assert sum(balances.values()) == 0
    for each in session.view().party:
        held = each.inventory.purse.value_cp + 100 * sum(gem.value_gp for gem in each.inventory.valuables)
        saved = each.banked.coins.value_cp + 100 * sum(gem.value_gp for gem in each.banked.valuables)
        assert (balances[each.id], balances.get(f"bank:{each.id}", 0)) == (held, saved)


@pytest.mark.parametrize("commands", [15, pytest.param(1_500, marks=pytest.mark.soak)])
def test_the_bot_takes_one_party_through_every_adventure_and_back_to_two(corpus, tmp_path, commands):
    paths = sorted((corpus / "adventures").glob("*.json"))
    with delvelog.open(tmp_path / "campaign.db") as engine:
        session = engine.start("campaign", demo_adventure(), roll_party(seed=1, level=3), seed=1)
        first = session.view().adventure.id
        ways = [cmd.ResumeAdventure("chaotic-caves"), cmd.ResumeAdventure(first)]
        autoplay(session, commands)
        for way in (*paths, *ways):
            to_town(session)
            receipt = session.execute(way) if way in ways else session.begin(way, adventure_id=way.stem)
            assert receipt.accepted and autoplay(session, commands)
            check_the_ledger(session)
        session.export(log := tmp_path / "campaign.jsonl")
        assert len(session.view().adventures) == 1 + len(paths) > 15
        assert rebuild(log).view() == session.view() and verify(log).ok


def test_one_bot_wins_adventures_that_have_the_same_ids(engine):
    session = engine.start("friday", demo_adventure(), roll_party(seed=1, level=3), seed=1)
    seat, bot = session.player(), Bot(1)
    for adventure_id, document in (("again", demo_adventure()), ("weir", demo_sequel()), ("last", module())):
        for _ in range(2_000):
            if not (command := bot.choose(seat.view())):
                break
            bot.observe(command, seat.execute(command))
        assert session.view().mode == "victory" and session.begin(document, adventure_id=adventure_id).accepted


def test_the_bot_plays_an_authors_class(engine):
    session = engine.start("friday", module("A"), [warden()], seed=1)
    for name in "BC":
        autoplay(session, 200)
        assert session.view().mode == "victory" and session.begin(module(name)).accepted


def test_the_fuzzer_begins_and_amends_but_leaves_a_given_adventure_alone():
    def drawn(plan):
        with closing(Trial(MemoryRig(plan.setup(0)))) as trial:
            return {command.command_type for command in plan.commands(0, trial)}

    assert {"begin_adventure", "amend_adventure"} <= drawn(Plan(1))
    assert {"begin_adventure", "amend_adventure"}.isdisjoint(drawn(Plan(1, (delvelog.load_adventure(module()),))))

from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path

import pytest

import delvelog
from delvelog.domain import commands as cmd
from delvelog.replay import rebuild
from delvelog.replay.bot import autoplay, demo_adventure, roll_party
from tests.logs.games import LAST, play_short_game
from tests.scenes import ENTER, A, B, hall, hero


@pytest.fixture
def session():
    minutes = count()
    with delvelog.open(
        "memory://", clock=lambda: datetime(2026, 1, 1, tzinfo=UTC) + timedelta(minutes=next(minutes))
    ) as engine:
        yield play_short_game(engine)


def changes(explanation):
    return [(reason.seq, reason.change) for reason in explanation.reasons]


def test_500_xp_is_traced_through_its_trigger_to_whoever_pulled_the_lever(session):
    reward, award = session.why("xp", "Åse").reasons
    assert [(each.seq, each.command_type, each.source) for each in reward.chain] == [
        (7, "award_xp", "trigger:lever"),
        (5, "set_flag", None),
    ]
    assert (reward.change, reward.chain[-1].actor, reward.chain[-1].at) == (500, "dm", "2026-01-01T00:05:00.000Z")
    assert (award.change, award.earned_in) == (75, (4, 10))
    assert "150 for treasure" in award.text


def test_coins_hit_points_items_flags_and_entries_are_explained(session):
    session.execute(cmd.DealDamage(B, 3))
    assert changes(session.why("coins", A)) == [(0, 2_000), (1, -1_000), (4, 5_000), (LAST, 5_000)]
    assert changes(session.why("hp", B)) == [(0, 8), (LAST + 1, -3)]
    assert changes(session.why("item", "valuable-0001")) == [(4, 1), (LAST, -1)]
    assert changes(session.why("flag", "pulled")) == [(5, None)]
    assert [each.seq for each in session.why("entry", 8).reasons[0].chain] == [8, 5]
    assert (session.why("xp").total, session.why("xp", at=7).total) == (650, 500)


@pytest.mark.parametrize(("subject", "of"), [("luck", A), ("xp", "Nobody"), ("flag", None), ("entry", 99)])
def test_a_question_about_nothing_is_an_error(session, subject, of):
    with pytest.raises(delvelog.InputError):
        session.why(subject, of)


def assert_reasons_add_up(adventure, commands):
    with delvelog.open("memory://") as engine:
        session = engine.start("long", adventure, roll_party(1), seed=1)
        autoplay(session, commands)
        xp, coins = session.why("xp").reasons, session.why("coins").reasons
        members = session.project("party").members
        last = members[-1]  # one who has left, if any has
        assert session.why("coins", last.id).total == last.inventory.purse.value_cp
    assert any(member.xp for member in members)
    for member in members:
        assert sum(each.change for each in xp if each.character_id == member.id) == member.xp
        with_party = member.inventory.purse.value_cp if member.departed_seq is None else 0
        assert sum(each.change for each in coins if each.character_id == member.id) == with_party


def test_the_reasons_add_up_to_every_sheet():
    assert_reasons_add_up(demo_adventure(), 1_500)


@pytest.mark.soak
def test_the_reasons_add_up_over_ten_thousand_commands(corpus):
    assert_reasons_add_up(corpus / "adventures" / "chaotic-caves.json", 10_000)


@pytest.mark.parametrize(
    ("filters", "seqs"),
    [
        ({"after": 2, "until": 4}, [3, 4]),
        ({"actor": "dm", "until": 6}, [1, 2, 3, 4, 5, 6]),
        ({"actor": "someone else"}, []),
        ({"source": "trigger"}, [6, 7, 8]),
        ({"source": "trigger:lev"}, []),
        ({"code": "session.xp.awarded"}, [7, 12]),
        ({"code": "town"}, [1, 13]),
        ({"character": B}, [0, 4, 10, 12]),
        ({"since": "2026-01-01T01:03+01:00", "before": datetime(2026, 1, 1, 0, 5)}, [3, 4]),
    ],
)
def test_the_log_is_filtered(session, filters, seqs):
    assert [entry.seq for entry in session.log(**filters)] == seqs


def test_a_seats_filters_find_nothing_hidden(session):
    seat = session.player()
    assert not [*seat.log(source="trigger"), *seat.log(code="session.flag"), *seat.log(actor="dm", after=4, until=10)]


def test_a_purse_leaves_the_partys_total_with_its_owner():
    session = delvelog.open("memory://").start("game", hall(), [hero(gp=1), hero(gp=500)])
    left = session.execute(cmd.RemoveMember("character-0002")).seq
    explanation = session.why("coins")
    assert (explanation.total, explanation.reasons[-1].seq, explanation.reasons[-1].change) == (100, left, -50_000)


def test_paging_by_actor_loses_no_follow_up():
    trigger = {"id": "t", "when": {"pattern_type": "flag_set", "key": "k"}, "narrative": {"journal": "Click."}}
    session = delvelog.open("memory://").start("game", hall(triggers=[trigger]), [hero()])
    session.execute(cmd.SetFlag("k", True), actor="dm")
    session.execute(cmd.SetFlag("other", True), actor="someone")
    assert [[each.seq for each in session.log(after, actor="dm")] for after in range(5)] == [
        [1, 2, 3],
        [2, 3],
        [3],
        [],
        [],
    ]


def test_xp_shows_the_share_and_the_prime_requisites_modifier():
    party = [hero(name="Strong", str=16), hero(name="Weak", str=7), hero(name="Plain")]
    game = delvelog.open("memory://").start("friday", hall(), party, seed=1)
    for command in (ENTER, cmd.GrantCoins(A, cmd.Coins(gp=300)), cmd.TravelToTown()):
        assert game.execute(command).accepted
    shared = "The party earns 0 XP for monsters and 300 for treasure. Split among 3, a share is 100."
    assert [each.text for each in game.why("xp").reasons] == [
        f"{shared} The prime requisite (STR 16) gives +10% on 100. Strong earns 110 XP, and has 110.",
        f"{shared} The prime requisite (STR 7) gives -10% on 100. Weak earns 90 XP, and has 90.",
        f"{shared} Plain earns 100 XP, and has 100.",
    ]


def test_xp_beyond_the_next_level_is_said_to_be_lost():
    game = delvelog.open("memory://").start("friday", hall(), [hero()], seed=1)
    game.execute(cmd.AwardXP(A, 5_000))
    (reason,) = game.why("xp").reasons
    assert reason.change == 3_999 and "The other 1,001 is lost" in reason.text


def test_xp_in_a_log_of_release_1_shows_its_workings_too():
    logs = sorted((Path(__file__).parent.parent / "goldens/rules-1").glob("game-*.jsonl"))
    texts = [each.text for path in logs for each in rebuild(path).why("xp").reasons]
    modified = [text for text in texts if "prime requisite" in text]
    assert modified and all("% on " in text for text in modified)


def test_a_retainers_half_share_is_explained():
    game = delvelog.open("memory://").start("friday", hall(), [hero(gp=50, cha=18)], seed=1)
    hire = {"command_type": "hire_retainer", "employer_id": A, "character": hero(name="Porter"), "offer_modifier": 2}
    for command in (hire, ENTER, cmd.GrantCoins(A, cmd.Coins(gp=200)), cmd.TravelToTown()):
        assert game.execute(command).accepted
    assert "a share is 100. A retainer gets half, which is 50." in game.why("xp", "Porter").reasons[-1].text


def test_a_name_that_two_members_have_borne_means_the_one_in_the_party():
    session = delvelog.open("memory://").start("s", hall(), [hero(name="Hild"), hero(name="Hild", level=2)], seed=1)
    session.execute(cmd.AwardXP(A, 100))
    with pytest.raises(delvelog.InputError, match=rf"{A} \(fighter 1, since entry 0\) and {B} .* answer to 'Hild'"):
        session.why("xp", "Hild")
    session.execute(cmd.RemoveMember(B))
    assert (session.why("xp", "Hild").total, changes(session.why("xp", "Hild"))) == (100, [(1, 100)])


def test_an_item_is_explained_by_its_name():
    session = delvelog.open("memory://").start("s", hall(), [hero(packs=["plate_mail"])], seed=1)
    assert session.why("item", "Plate mail").total == session.why("item", "plate_mail").total == 1


def test_an_entry_that_was_undone_says_so(session):
    award = session.execute(cmd.AwardXP(A, 5)).seq
    undo = session.execute(cmd.Undo()).seq

    def is_marked(seq, at=None):
        return session.why("entry", seq, at=at).reasons[0].text.endswith("has been undone.")

    assert (is_marked(award), is_marked(award, at=award), is_marked(undo), is_marked(1)) == (True, False, False, False)


def test_one_who_waits_in_town_keeps_its_career_and_its_figures():
    with delvelog.open("memory://") as engine:
        game = engine.start("game", hall(), [hero(), hero(gp=7)], seed=1)
        for command in (cmd.AwardXP(B, 20), cmd.LeaveBehind(B), cmd.AwardXP(A, 5)):
            assert game.execute(command).accepted
        assert [(each.id, each.xp) for each in game.project("party").members] == [(A, 5), (B, 20)]
        assert [(each.character_id, each.change) for each in game.why("xp").reasons] == [(B, 20), (A, 5)]
        assert game.why("coins", B).total == 700

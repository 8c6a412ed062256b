import pytest

import delvelog
from delvelog.domain import commands as cmd
from delvelog.replay import diff, verify
from delvelog.replay.differences import Change, changes
from tests.scenes import EAST, ENTER, WEST, A, corridor, hall, hero, room

ROLL = cmd.RollDice("10d100")
QUEST = {
    "id": "scout",
    "name": "Scout the hall",
    "objectives": [
        {
            "id": "look",
            "when": {
                "pattern": {
                    "pattern_type": "area_entered",
                    "dungeon_id": "hall",
                    "level_number": 1,
                    "area_id": "room-1",
                }
            },
        }
    ],
    "rewards": [{"command_type": "grant_coins", "character_id": "@first", "coins": {"gp": 50}}],
}
ADVENTURE = hall(corridor(areas=[room(1)]), quests=[QUEST])


@pytest.fixture
def engine(tmp_path):
    with delvelog.open(tmp_path / "store.db") as engine:
        yield engine


@pytest.fixture
def parent(engine):
    session = engine.start("parent", ADVENTURE, [hero()], seed=1)
    session.execute(ENTER, actor="dm", request_id="enter")
    session.execute(EAST)
    session.execute(ROLL, actor="dm", request_id="roll")
    return session


def rolls(receipt):
    return receipt.events[0].rolls


def test_a_fork_at_a_quests_completion_has_its_rewards(engine, parent):
    step = next(entry for entry in parent.log() if entry.follow_ups)
    for at in range(step.seq, step.seq + step.follow_ups + 1):
        fork = engine.fork("parent", f"fork-{at}", at=at)
        assert fork.view().party[0].inventory.purse.gp == 50
        assert fork.seq == step.seq + step.follow_ups + 1
        assert verify(fork).ok


def test_a_fork_records_its_parents_head_and_leaves_the_parent_alone(engine, parent):
    before = list(parent.log())
    *copied, last = engine.fork(parent, "fork", at=1, actor="dm").log()
    assert copied == before[:2]
    assert (last.command.parent_head, last.actor) == (before[1].hash, "dm")
    assert list(parent.log()) == before


def test_the_dice_run_on_unless_a_seed_is_given(engine, parent):
    was = rolls(next(parent.log(after=parent.seq - 1)))
    same, fresh, twin = (engine.fork(parent, name, 2, seed) for name, seed in (("same", None), ("a", 0), ("b", 0)))
    assert rolls(same.execute(ROLL)) == was
    assert was != rolls(fresh.execute(ROLL)) == rolls(twin.execute(ROLL))
    assert (verify(same).reseeds, verify(fresh).reseeds) == ((), (fresh.seq - 1,))
    assert verify(fresh).ok
    assert not verify(fresh, head=parent.fingerprint).ok


def test_request_ids_come_along_up_to_the_fork(engine, parent):
    fork = engine.fork(parent, "fork", at=2)
    last = fork.seq
    assert fork.execute(ENTER, actor="dm", request_id="enter").seq == 1
    assert fork.execute(ROLL, actor="dm", request_id="roll").seq == last + 1


def test_a_seat_is_told_nothing_of_a_reseed(engine, parent):
    fork = engine.fork(parent, "fork", seed=5)
    assert list(fork.player().log()) == list(parent.player().log())


def test_a_file_forks_from_before_its_damage(engine, parent, tmp_path):
    log = tmp_path / "parent.jsonl"
    parent.export(log)
    log.write_bytes(log.read_bytes().replace(b"10d100", b"11d100"))
    assert verify(engine.fork(str(log), "sound", at=2)).ok
    with pytest.raises(delvelog.DamagedLogError):
        engine.fork(log, "damaged")
    assert engine.sessions() == ["parent", "sound"]


@pytest.mark.parametrize("bad", [{"at": -1}, {"at": 99}, {"at": "1"}, {"at": True}, {"seed": -1}, {"seed": 2**128}])
def test_a_bad_fork_leaves_nothing(engine, parent, bad):
    with pytest.raises(delvelog.InputError):
        engine.fork(parent, "fork", **bad)
    assert engine.sessions() == ["parent"]


def test_a_fork_never_overwrites(engine, parent):
    with pytest.raises(delvelog.SessionExistsError):
        engine.fork(parent, "parent", at=0)


def test_a_fork_within_a_durable_store(durable_store):
    with delvelog.open(durable_store) as engine:
        engine.start("parent", ADVENTURE, [hero()]).execute(ENTER)
        assert engine.fork("parent", "fork").execute(EAST).accepted


def test_names_times_and_actors_make_no_difference(engine, parent):
    twin = engine.start("twin", ADVENTURE, [hero()], seed=1, campaign_id="other")
    for command in (ENTER, EAST, ROLL):
        twin.execute(command, actor="someone else")
    assert diff(parent, twin).same
    assert diff(engine.fork(parent, "a"), engine.fork(twin, "b")).same


def test_diff_names_the_entry_its_fields_and_the_state(engine, parent, tmp_path):
    a, b = engine.fork(parent, "a"), engine.fork(parent, "b")
    a.execute(cmd.AwardXP(A, 10))
    b.execute(cmd.AwardXP(A, 30))
    b.export(tmp_path / "b.jsonl")
    found = diff(a, tmp_path / "b.jsonl")
    assert (found.same, found.seq) == (False, a.seq)
    assert Change("command.amount", 10, 30) in found.fields
    assert found.state == (Change(f"party[{A}].xp", 10, 30),)


def test_a_fork_is_its_parents_game_until_one_of_them_does_otherwise(engine, parent):
    fork = engine.fork(parent, "fork")
    assert diff(parent, fork).same
    parent.execute(ROLL), fork.execute(ROLL), fork.execute(WEST)
    found = diff(parent, fork)
    assert (found.seq, found.a, found.b.command) == (fork.seq, None, WEST)
    assert diff(parent, engine.fork(parent, "reseeded", seed=9)).b.command.command_type == "fork_session"


def test_changes_tell_true_from_one_and_notice_order():
    assert list(changes({"flag": True}, {"flag": 1})) == [Change("flag", True, 1)]
    x, y = {"id": "x"}, {"id": "y"}
    assert list(changes([x, y], [y, x], "party")) == [Change("party", ["x", "y"], ["y", "x"])]
    assert list(changes([x, y], [y], "party")) == [Change("party[x]", x, None)]

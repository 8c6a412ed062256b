"""Characters who wait in town, and those who go from one session to another."""

import msgspec
from msgspec.structs import replace

import delvelog
from delvelog.domain import commands as cmd
from delvelog.report import report
from delvelog.testing import Scene
from tests.scenes import ENTER, A, B, C, hall, hero

PICK = {"item_type": "weapon", "id": "pick", "name": "Pick", "cost_gp": 1, "damage": "1d10"}


def ids(members):
    return [each.id for each in members]


def test_one_who_waits_in_town_has_no_part_in_the_trip():
    scene = Scene(hall(), [hero(), hero(gp=50)]).given(cmd.LeaveBehind(B))
    scene.when(cmd.LeaveBehind(A)).then_refused("party.roster.last_member")
    assert (ids(scene.player_view().party), ids(scene.player_view().waiting)) == ([A], [B])
    scene.given(ENTER, cmd.GrantCoins(A, {"gp": 100}))
    scene.when(cmd.Rejoin(B)).then_refused("session.command.wrong_mode")
    scene.given(cmd.TravelToTown(), cmd.AddMember(hero()), cmd.Rejoin(B))
    assert [(each.id, each.xp, each.inventory.purse.gp) for each in scene.view().party] == [
        (A, 100, 100),
        (C, 0, 0),
        (B, 0, 50),
    ]
    scene.when(cmd.Rejoin(B)).then_refused("party.roster.not_waiting")


def test_retainers_wait_with_their_employer_and_are_owed_nothing_for_it():
    scene = Scene(hall(), [hero(gp=5), hero()]).given(cmd.HireRetainer(A, hero()), reaction=[6, 6], hiring=[6, 6])
    scene.given(cmd.LeaveBehind(A), cmd.AdvanceTime(30, "day"))
    scene.when(cmd.Rejoin(C)).then_refused("party.roster.employer_waits")
    scene.given(cmd.Rejoin(A), ENTER).given(cmd.TravelToTown(), loyalty=[1, 1])
    assert ids(scene.view().party) == [B, A, C]


def test_a_seat_leaves_and_fetches_only_its_own():
    with delvelog.open("memory://") as engine:
        session = engine.start("open", hall(), [hero(), hero()])
        ann, bo = session.player("ann", [A]), session.player("bo", [B], leads=False)
        assert not ann.execute(cmd.LeaveBehind(B)).accepted
        assert bo.execute(cmd.LeaveBehind(B)).accepted
        assert not ann.options(command_type="rejoin")
        assert ids(ann.project("party").members) == [A, B] and "stays behind" in report(session)
        assert bo.execute(bo.options(command_type="rejoin")[0].command).accepted


def goods(character):
    """All of a character but the ids, which each session gives."""

    def bare(value):
        if isinstance(value, dict):
            return {key: bare(each) for key, each in value.items() if key != "instance_id"}
        return [bare(each) for each in value] if isinstance(value, list | tuple) else value

    return bare(msgspec.to_builtins(replace(character, id=None)))


def test_a_character_goes_round_three_sessions_and_back_and_loses_nothing():
    wand = {"instance_type": "magic_item", "instance_id": "magic-item-0001", "template_id": "wand_of_cold"}
    mira = hero("magic_user", name="Mira", gp=90)
    mira["inventory"]["items"] = [wand | {"charges_remaining": 3, "identified": True}]
    with delvelog.open("memory://") as engine:
        home = engine.start("home", hall(items=[PICK]), [hero(), mira])
        others = [engine.start(name, hall(), [hero(), hero()]) for name in ("second", "third")]
        for session in (home, *others):
            for command in (
                cmd.GrantValuable(character_id=B, name="ruby", value_gp=500),
                cmd.GrantItem(A, "wand_of_fear"),
            ):
                assert session.execute(command).accepted
        for command in (cmd.GrantItem(B, "pick"), cmd.Deposit(B, coins={"gp": 40}), cmd.SetCondition(B, "blind")):
            assert home.execute(command).accepted
        before = character = home.characters()[1]
        for source, target in zip((home, *others), (*others, home), strict=True):
            assert source.execute(cmd.RemoveMember(character.id)).accepted
            assert target.execute(cmd.BringMember(character)).accepted
            character = target.characters()[-1]
            gems = [gem.instance_id for each in target.view().party for gem in each.inventory.valuables]
            assert len(set(gems)) == len(gems)
        assert goods(character) == goods(before)
        assert sorted(each.template_id for each in home.view().magic_items.values()) == ["wand_of_cold", "wand_of_fear"]


def test_the_id_of_one_who_left_is_free_only_for_her_return():
    scene = Scene(hall(), [hero(), hero(name="Bo")]).given(cmd.RemoveMember(B))
    scene.given(cmd.BringMember(hero(name="Cy", id=B)), cmd.BringMember(hero(name="Di", id="di")))
    assert ids(scene.given(cmd.BringMember(hero(name="Bo", id=B))).view().party) == [A, C, "di", B]

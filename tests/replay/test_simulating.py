from concurrent.futures import ThreadPoolExecutor

import pytest

import delvelog
from delvelog.replay import rebuild, simulate, verify
from delvelog.replay.bot import demo_adventure, roll_party
from delvelog.replay.expeditions import Room
from delvelog.replay.intervals import Odds, odds
from tests.exploring import dungeons
from tests.scenes import corridor, hall, hero, room

PARTY = [hero(gp=50, wields=["sword"], packs=["torch", "torch", "tinder_box"])]
CHEST = {"id": "chest", "kind": "treasure_cache", "coins": {"gp": 100}}


def entering(area_id):
    return {"pattern_type": "area_entered", "dungeon_id": "hall", "level_number": 1, "area_id": area_id}


def quest(pattern, **more):
    return {"id": "goal", "name": "Goal", "objectives": [{"id": "it", "when": {"pattern": pattern}}]} | more


def test_an_adventure_that_cannot_be_lost_is_always_won():
    home = quest({"pattern_type": "town_entered"}, concludes_adventure=True)
    result = simulate(hall(corridor(3, areas=[room(2, features=[CHEST])]), quests=[home]), PARTY, games=3, jobs=1)
    assert (result.victory.share, result.wipe.share, result.deaths.most) == (1, 0, 0)
    assert (result.treasure_gp.least, result.treasure_gp.most, result.xp.mean) == (100, 100, 100)


def test_deaths_are_counted_where_they_happen():
    lair = room(2, name="Lair", encounter={"monsters": [{"template_id": "red_dragon", "count_fixed": 9}]})
    lair["trap"] = {"kind": "room", "trigger": "enter", "effect": {"kills": True}}
    result = simulate(hall(corridor(3, areas=[lair])), PARTY, games=12, jobs=1)
    assert result.wipe.games > 0
    assert (result.rooms[0].name, result.rooms[0].games, result.rooms[0].deaths) == ("Lair", 12, result.wipe.games)
    assert not result.winnable


def test_what_lies_behind_a_wall_is_reached_by_no_game():
    level = corridor(2, areas=[room(1), room(3)], width=4)
    triggers = [{"id": name, "when": entering(name)} for name in ("room-1", "room-3")]
    result = simulate(hall(level, triggers=triggers, quests=[quest(entering("room-3"))]), PARTY, games=2, jobs=1)
    assert result.unreached.rooms == (Room("hall", 1, "room-3"),)
    assert (result.unreached.triggers, result.unreached.objectives) == (("room-3",), (("goal", "it"),))
    assert result.endings == {"victory": 0, "wipe": 0, "retired": 2, "cut_off": 0, "forced_victory": 0}
    assert (result.has_goal, result.winnable) == (False, False)


def test_a_flag_left_to_the_referee_is_forced_by_name_and_is_no_plain_victory():
    spoken = quest({"pattern_type": "flag_set", "key": "word", "value": "mellon"}, concludes_adventure=True)
    result = simulate(hall(corridor(2), quests=[spoken]), PARTY, games=1)
    assert (result.victory.games, result.winnable, result.endings["forced_victory"]) == (0, False, 1)
    assert (result.forced_flags, result.rows[0].forced_flags) == ({"word": 1}, ("word",))


@pytest.mark.parametrize("shape", [{}, {"hub": True}, {"consumes": True}])
def test_the_bot_fetches_keys_and_pulls_levers(shape):
    result = simulate(dungeons.corridor(12, **shape), games=2, jobs=1)
    assert (result.victory.games, result.winnable, result.forced_flags) == (2, True, {})


def test_the_bot_tries_levers_again_in_other_orders():
    document = dungeons.corridor(6, hub=True)
    for trigger, later in zip(document["triggers"], document["triggers"][1:], strict=False):
        trigger["conditions"] = [dungeons.flag(later["consequences"][0]["key"])]
    assert simulate(document, games=2, jobs=1).victory.games == 2


def test_a_key_behind_its_own_door_is_not_winnable():
    result = simulate(dungeons.corridor(4, misplaced=2), games=1, jobs=1)
    assert (result.has_goal, result.winnable, result.rows[0].ending) == (True, False, "retired")


def test_each_game_has_a_row_and_a_log_that_tell_of_the_same_deaths(tmp_path):
    lair = room(2, encounter={"monsters": [{"template_id": "ogre", "count_fixed": 9}], "stance": "attacks"})
    result = simulate(hall(corridor(3, areas=[lair])), PARTY, games=8, seed=3, jobs=1, logs=tmp_path / "games")
    assert [row.seed for row in result.rows] == [str(seed) for seed in range(3, 11)]
    deaths = [(row, death) for row in result.rows for death in row.deaths]
    assert deaths and all(verify(row.log).ok for row in result.rows)
    for row, death in deaths:
        assert (death.cause, death.killer, death.room.area_id) == ("wounds", "Ogre", "room-2")
        entry = next(each for each in rebuild(row.log).log() if each.seq == death.seq)
        assert "combat.death.died" in [event.code for event in entry.events]


def test_results_do_not_depend_on_the_workers():
    def run(**workers):
        return simulate(demo_adventure(), games=4, seed=5, commands=120, **workers)

    alone = run(jobs=1)
    assert (alone.games, alone.failures) == (4, {})
    with ThreadPoolExecutor(3) as threads:
        assert run(jobs=2) == run(executor=threads) == alone


def test_odds_carry_wilsons_interval():
    assert odds(5, 10) == Odds(5, 0.5, 0.2366, 0.7634)
    assert odds(0, 100) == Odds(0, 0, 0, 0.037)


@pytest.mark.parametrize(
    "bad", [{"games": 0}, {"games": 10**9}, {"commands": 0}, {"level": 15}, {"seed": -1}, {"level": 1, "party": PARTY}]
)
def test_bad_settings_are_refused_before_any_game(bad):
    with pytest.raises(delvelog.InputError):
        simulate(hall(), **bad)


def test_wanderers_who_were_left_in_peace_do_not_keep_the_bot_from_a_key():
    document = dungeons.corridor(2)
    document["dungeons"][0]["levels"][0]["wandering"] = {"chance_in_six": 2}
    assert simulate(document, games=12, level=6, jobs=1).endings["retired"] == 0


def test_the_bot_does_not_blast_its_own_front_rank():
    document = dungeons.corridor(2)
    document["dungeons"][0]["levels"][0]["wandering"] = {"chance_in_six": 2}
    for row in simulate(document, games=8, level=6, jobs=1).rows:
        comrades = {member.name for member in roll_party(int(row.seed), 6)}
        assert not comrades & {death.killer for death in row.deaths}

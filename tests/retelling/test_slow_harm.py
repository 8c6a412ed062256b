"""Wounds and deaths that come some time after the blow."""

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from tests.campaigns.games import play
from tests.retelling.test_recap import page
from tests.retelling.test_rows import table
from tests.scenes import ENTER, A, B, fight, hall, hero, hold


def beset(engine, monster, count, hp, is_enough):
    """Two members stand still among monsters until an event is enough."""
    game = engine.start("friday", hall(), [hero(name="Edric", hp=hp), hero(name="Rowena", hp=hp)], seed=1)
    play(game, ENTER, cmd.SpawnMonsters(template_id=monster, count_fixed=count, distance_feet=5))
    if game.view().mode == "encounter":
        play(game, cmd.EngageBattle())
    while not any(is_enough(event) for entry in game.log() for event in entry.events):
        play(game, fight(hold(A), hold(B)))
    return game


def test_each_stirge_is_credited_with_what_it_drinks(engine):
    game = beset(engine, "stirge", 4, 30, lambda event: isinstance(event, ev.DeathEvent))
    wounds = table("damage", game)
    drained = [row for row in wounds if row["means"] != "attack"]
    assert {(row["means"], row["weapon"], row["attacker_kind"]) for row in drained} == {
        ("effect", "blood sucking", "Stirge")
    }
    bites = {(row["attacker_id"], row["defender_id"]) for row in wounds if row["means"] == "attack"}
    assert len(bites) > 2 and {(row["attacker_id"], row["defender_id"]) for row in drained} == bites
    assert len({(row["seq"], row["clock_rounds"], row["attacker_id"]) for row in drained}) == len(drained)
    assert table("deaths", game)[0]["killer_kind"] == "Stirge"
    assert "killed by a Stirge" in page(game) and "killed by a Stirge" in page(game, for_players=True)


def test_a_referees_wound_is_not_a_stirges(engine):
    game = beset(engine, "stirge", 4, 30, lambda event: isinstance(event, ev.DamageDealtEvent))
    play(game, cmd.DealDamage(A, 1), cmd.DealDamage(B, 1))
    assert [(row["means"], row["attacker"]) for row in table("damage", game)[-2:]] == [("other", None)] * 2


def test_a_death_by_slow_poison_belongs_to_the_encounter_of_the_bite(engine):
    game = beset(engine, "black_widow", 1, 90, lambda event: isinstance(event, ev.ConditionGainedEvent))
    play(game, cmd.EndEncounter())
    died = play(game, cmd.AdvanceTime(2, "turn"))
    assert [each for each in died.events if isinstance(each, ev.ConditionRemovedEvent)] == []
    (death,), (encounter,) = table("deaths", game), table("encounters", game)
    assert (death["seq"], death["killer"]) == (died.seq, "Black Widow")
    assert f"{death['victim']} dies of poison." in game.describe(died)
    assert (encounter["encounter_id"], encounter["party_deaths"]) == (death["encounter_id"], 1)

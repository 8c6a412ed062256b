import pytest

from delvelog import DelvelogError
from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from tests.magic.casters import cast, caster, cleric, damage, declare, gained, grant, rounds, sheet
from tests.scenes import (
    CALM,
    MONSTERS_FIRST,
    PARTY_FIRST,
    A,
    B,
    attack,
    by_torchlight,
    exploring,
    fight,
    fighting,
    hero,
    hold,
)

M1 = "monster-0001"
TOUGH = hero(level=3, hp=100, wields=["sword"])


def struck(monster, party=(TOUGH, TOUGH), save=1, **more):
    """A round in which the first attack hits A, and any others miss."""
    scene = fighting(monster, 1, list(party), **more)
    return scene, scene.when(fight(hold(), hold(B)), tactics=[1], attack=[20] + [1] * 9, save=[save] * 4)


@pytest.mark.parametrize(
    ("monster", "condition"),
    [("ghoul", "paralysed"), ("cockatrice", "petrified"), ("pit_viper", "dead"), ("black_widow", "poisoned")],
)
def test_a_hit_has_its_effect_unless_the_victim_saves(monster, condition):
    assert sheet(struck(monster)[0]).conditions == (condition,)
    assert sheet(struck(monster, save=20)[0]).conditions == ()


def test_elves_are_proof_against_ghouls():
    assert not struck("ghoul", [hero("elf", hp=50), TOUGH])[1].of(ev.SaveEvent)


def test_poison_kills_at_its_onset_unless_it_is_neutralized():
    scene, _ = struck("black_widow")
    assert sheet(scene.given(rounds(58))).current_hp > 0
    scene.when(rounds(1)).then(ev.DeathEvent(A, "poison"))
    scene, _ = struck("black_widow", [TOUGH, cleric("neutralize_poison")])
    scene.given(fight(hold(), declare("neutralize_poison", "neutralize", A, by=B, group=None)), attack=[1])
    assert sheet(scene.given(rounds(99))).conditions == ()


@pytest.mark.parametrize(("monster", "level", "xp"), [("wight", 2, 3_000), ("wraith", 2, 2_000), ("spectre", 1, 0)])
def test_the_undead_drain_levels(monster, level, xp):
    drained = sheet(struck(monster)[0])
    assert (drained.level, drained.xp) == (level, xp)
    assert drained.max_hp < 100


def test_a_drain_takes_spells_with_it_and_the_last_level_takes_life():
    scene, _ = struck("wight", [caster("sleep", "web", "shield", level=3), TOUGH])
    assert [each.spell_id for each in sheet(scene).memorized_spells] == ["sleep", "shield"]
    struck("wight", [hero(), TOUGH])[1].then(ev.DeathEvent(A, "energy_drain"))


def test_a_shadow_saps_strength_for_eight_turns():
    scene, _ = struck("shadow")
    assert sheet(scene).scores["str"] == 9
    assert sheet(scene.given(rounds(480))).scores["str"] == 10


def test_mummy_rot_blocks_cures_and_its_terror_ends_when_it_attacks():
    scene = exploring(party=[TOUGH, cleric("cure_light_wounds", "cure_disease")])
    scene.given(cmd.SpawnMonsters(template_id="mummy", count_fixed=1, distance_feet=5), **CALM)
    assert gained(scene.when(cmd.EngageBattle(), save=[1, 20])) == [(A, "paralysed")]
    scene.given(fight(hold(B)), cmd.EndEncounter(), tactics=[1], attack=[20])
    assert sheet(scene).conditions == ("diseased",)
    scene.when(cast("cure_light_wounds", "heal", A, by=B)).then("combat.healing.blocked")
    assert sheet(scene.given(cast("cure_disease", "cure", A, by=B))).conditions == ()


def test_a_gaze_spares_those_who_look_away_at_a_price():
    scene = fighting("medusa", 1, [TOUGH, TOUGH], lit=True)
    careful = cmd.BattleDeclaration(A, "attack", "group-0001", "sword", avert_eyes=True)
    outcome = scene.when(fight(careful, hold(B)), initiative=MONSTERS_FIRST, save=[1], attack=[1, 1])
    assert gained(outcome) == [(A, "averted_eyes"), (B, "petrified")]
    assert outcome.of(ev.AttackEvent)[-1].modifier == -4


def test_a_dragon_breathes_first_for_its_hit_points_and_three_times_at_most():
    scene = fighting("white_dragon", 1, [hero(hp=900), hero(hp=900)], distance=30, hit_points=[5] * 6)
    assert damage(scene.when(fight(hold(), hold(B)), save=[1, 20])) == [(A, 30), (B, 15)]
    assert sum(len(scene.when(fight(hold(), hold(B)), tactics=[1]).of(ev.PowerUsedEvent)) for _ in range(5)) == 2


def test_a_stirge_drinks_each_round_until_it_dies():
    scene, first = struck("stirge")
    assert (len(damage(first)), first.of(ev.AttackEvent)[0].modifier) == (1, 2)
    second = scene.when(fight(hold(), hold(B)))
    assert (len(damage(second)), second.of(ev.AttackEvent)) == (1, [])
    assert damage(scene.when(cmd.DealDamage(M1, 99))) == [(M1, 99)]


def test_the_swallowed_are_hurt_each_round_and_cannot_run():
    scene, _ = struck("caecilia", lit=True)
    outcome = scene.when(fight(attack(), hold(B)), initiative=PARTY_FIRST, attack=[1, 1])
    assert [(each.defender_id, each.modifier) for each in outcome.of(ev.AttackEvent)] == [(M1, -4), (B, 0)]
    assert ([who for who, _ in damage(outcome)], sheet(scene).movement_rate) == ([A], 0)


def test_a_bear_hugs_when_both_paws_hit():
    scene = fighting("black_bear", 1, [TOUGH])
    assert len(damage(scene.when(fight(hold()), attack=[20, 20, 1]))) == 3
    assert len(damage(scene.when(fight(hold()), attack=[20, 1, 20]))) == 2


def test_the_charmed_take_no_orders_until_the_charmer_dies():
    scene = exploring(party=[TOUGH, TOUGH]).given(
        cmd.SpawnMonsters(template_id="harpy", count_fixed=2, distance_feet=50), **CALM
    )
    assert scene.given(cmd.EngageBattle(), save=[1, 20]).view().encounter.declarers == (B,)
    assert scene.given(cmd.DealDamage(M1, 99)).view().encounter.declarers == (A, B)


def test_a_medium_casts_its_spell_and_its_charm_ends_with_the_encounter():
    scene = by_torchlight(exploring(party=[TOUGH, TOUGH]))
    spawn = cmd.SpawnMonsters(template_id="medium", count_fixed=1, distance_feet=50)
    assert scene.when(spawn, magic=[1], **CALM).of(ev.SpellsKnownEvent)[0].prepared[0].spell_id == "charm_person"
    scene.given(cmd.EngageBattle(), fight(hold(), hold(B)), tactics=[1], save=[1])
    assert scene.view().encounter.declarers == (B,)
    assert sheet(scene.given(cmd.EndEncounter())).conditions == ()


def test_losing_half_of_ones_hit_points_to_a_werewolf_infects():
    scene = fighting("werewolf", 1, [hero(hp=20)])
    bites = [gained(scene.when(fight(hold()), attack=[20], damage=[3, 3])) for _ in range(2)]
    assert bites == [[], [(A, "lycanthropy_incubation")]]


def test_rust_eats_plain_metal_and_takes_a_plus_from_magic():
    scene = by_torchlight(exploring(party=[hero(wears="plate_mail")]))
    sword = grant(scene, "sword_plus_2", equip=True)
    scene.given(
        cmd.SpawnMonsters(template_id="rust_monster", count_fixed=1, distance_feet=5), cmd.EngageBattle(), **CALM
    )
    scene.given(fight(attack(A, sword)), attack=[20, 20], effects=[3], damage=[1])
    assert sheet(scene).inventory.worn_armour is None
    assert scene.when(fight(attack(A, sword)), initiative=PARTY_FIRST).of(ev.AttackEvent)[0].modifier == 1


def troll_hp(scene):
    return scene.view().monsters[0].current_hp


def test_a_troll_regenerates_after_three_rounds_but_not_from_fire():
    scene = fighting("troll", 1, [hero(hp=900)], hit_points=[5] * 6, lit=True).given(cmd.DealDamage(M1, 10))
    scene.given(fight(attack(A, "torch")), initiative=PARTY_FIRST, attack=[20], damage=[4])
    assert [troll_hp(scene.given(rounds(1))) for _ in range(6)] == [19, 22, 25, 28, 29, 29]


def test_a_slain_troll_rises_and_the_referee_is_told_of_one_left_unburnt():
    scene = fighting("troll", 2, [hero(hp=900)]).given(cmd.DealDamage(M1, 99), effects=[1, 1])
    scene.when(rounds(2)).then(ev.RevivedEvent(M1))
    scene.given(cmd.DealDamage(M1, 99)).when(cmd.DealDamage("monster-0002", 99)).then("adjudication.ruling_needed")


@pytest.mark.parametrize(
    ("monster", "save", "amount"), [("wood_golem", -2, 15), ("medusa", 2, 10), ("warp_beast", 2, 10)]
)
def test_some_monsters_save_better_or_burn_worse(monster, save, amount):
    scene = fighting(monster, 1, [caster("fire_ball", level=5)], distance=200)
    outcome = scene.when(fight(declare("fire_ball", "damage")), initiative=PARTY_FIRST, save=[1], damage=[2] * 5)
    assert (outcome.of(ev.SaveEvent)[0].modifier, damage(outcome)[0][1]) == (save, amount)


def test_a_red_dragon_always_saves_against_fire():
    scene = fighting("red_dragon", 1, [caster("fire_ball", level=5)], distance=240)
    outcome = scene.when(fight(declare("fire_ball", "damage")), initiative=PARTY_FIRST, damage=[2] * 5)
    assert damage(outcome)[0] == (M1, 5)


def test_a_hellhound_sees_the_invisible():
    scene = fighting("hellhound_3", 1, [caster("invisibility")])
    assert scene.when(fight(declare("invisibility", "invisibility", A)), initiative=PARTY_FIRST, tactics=[99]).of(
        ev.AttackEvent
    )


def beast(*abilities, effects=()):
    saves = dict.fromkeys(("death", "wands", "paralysis", "breath", "spells"), 15)
    return {
        "id": "beast", "name": "Beast", "page": "", "ac": 9, "hit_dice": {"count": 4, "fixed_hp": 20}, "thac0": 17,
        "attack_bonus": 2, "attacks": [{"attacks": [{"name": "bite", "damage": "1", "effects": effects}]}],
        "movement": [{"rate_feet": 90, "encounter_rate_feet": 30}], "saves": {"values": saves, "save_as": "1"},
        "alignment": {"options": ["chaotic"]}, "xp": 50, "number_appearing": {"dungeon": {}, "lair": {}},
        "abilities": [{"tag": tag, "name": tag, "prose": "Its own.", "params": params} for tag, params in abilities],
    }  # fmt: skip


@pytest.mark.parametrize(
    ("monster", "code"),
    [
        (beast(("poison", {"onset_dice": "1d4"}), effects=["poison"]), ev.ConditionGainedEvent(A, "poisoned")),
        (beast(effects=["poison"]), ev.DeathEvent(A, "poison")),
        (beast(("paralysis", {"duration": 3, "unit": "round"})), ev.ConditionGainedEvent(A, "paralysed")),
        (beast(("petrification", {"vector": "gaze"})), ev.ConditionGainedEvent(A, "petrified")),
        (beast(effects=["petrification"]), ev.ConditionGainedEvent(A, "petrified")),
        (beast(("energy_drain", {"levels": 2})), "combat.drain.drained"),
        (beast(("disease", {"kind": "mummy_rot"})), ev.ConditionGainedEvent(A, "diseased")),
        (beast(("swallow_whole", {})), ev.ConditionGainedEvent(A, "swallowed")),
        (beast(("breath_weapon", {"element": "cold"})), ev.DamageDealtEvent(A, M1, 20, ("uncanny", "cold"))),
        (beast(effects=["blood_sucking"]), "effects.effect.attached"),
    ],
)
def test_an_adventures_own_monster_has_the_powers_of_its_tags(monster, code):
    struck("beast", monsters=[monster], lit=True)[1].then(code)


def test_an_adventures_own_monster_regenerates_and_its_unknown_power_goes_to_the_referee():
    scene = exploring(monsters=[beast(("regeneration", {"per_round": 2}), ("millrace_chill", {}))])
    scene.given(cmd.SpawnMonsters(template_id="beast", count_fixed=1, distance_feet=90), cmd.DealDamage(M1, 5), **CALM)
    scene.when(cmd.EngageBattle()).then(ev.RulingNeededEvent("monster", "beast", M1, "millrace_chill: Its own."))
    assert troll_hp(scene.given(rounds(2))) == 19


@pytest.mark.parametrize("ability", [("poison", {"onset_dice": "soon"}), ("energy_drain", {"levels": "two"})])
def test_senseless_params_are_refused_when_the_adventure_is_loaded(ability):
    with pytest.raises(DelvelogError, match=r"monsters\[0\].abilities"):
        exploring(monsters=[beast(ability)])

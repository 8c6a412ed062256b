"""Spells and items where a player would check us against the SRD's page."""

import pytest

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.content.catalog import srd
from delvelog.testing import Scene
from tests.magic.casters import cast, caster, cleric, damage, declare, gained, grant, rounds
from tests.scenes import (
    CALM,
    PARTY_FIRST,
    A,
    B,
    C,
    attack,
    by_torchlight,
    exploring,
    fight,
    fighting,
    hall,
    hero,
    hold,
    meet,
)


def conditions(scene):
    return [member.conditions for member in scene.view().party]


def test_a_ring_of_invisibility_hides_only_its_wearer():
    scene = exploring(party=[hero(), hero()])
    ring = grant(scene, "ring_of_invisibility", equip=True)
    assert conditions(scene.given(cmd.UseItem(A, ring), rounds(600))) == [("invisible",), ()]
    scene.given(cmd.UnequipItem(A, ring), cmd.GiveItems(A, B, (ring,)), cmd.EquipItem(B, ring), cmd.UseItem(B, ring))
    assert conditions(scene) == [(), ("invisible",)]


def test_taking_the_ring_off_leaves_a_spells_invisibility():
    scene = exploring(party=[caster("invisibility")]).given(cast("invisibility", "invisibility", A))
    ring = grant(scene, "ring_of_invisibility", equip=True)
    assert conditions(scene.given(cmd.UseItem(A, ring), cmd.UnequipItem(A, ring))) == [("invisible",)]


def test_a_potion_is_drunk_in_town():
    scene = Scene(hall(), [hero(hp=20)]).given(cmd.DealDamage(A, 10))
    scene.when(cmd.UseItem(A, grant(scene, "potion_of_healing")), healing=[4]).then(ev.HealingAppliedEvent(A, 5))


def test_a_friend_drinks_the_potion_that_is_meant_for_him():
    scene = exploring(party=[hero(hp=20), hero(hp=20)]).given(cmd.DealDamage(A, 10), cmd.DealDamage(B, 10))
    potion = grant(scene, "potion_of_healing")
    drunk = scene.when(cmd.UseItem(A, potion, target_id=B), healing=[6])
    drunk.then(ev.PotionDrunkEvent(B, potion), ev.ItemConsumedEvent(A, potion))
    assert [member.current_hp for member in scene.view().party] == [10, 17]
    assert gained(scene.when(cmd.UseItem(A, grant(scene, "potion_of_invisibility"), B))) == [(B, "invisible")]


def test_a_potion_of_healing_frees_a_paralysed_friend_in_battle():
    scene = fighting(party=[hero(hp=50), hero(hp=50)], distance=200).given(cmd.SetCondition(B, "paralysed"))
    dose = cmd.BattleDeclaration(A, "use_item", item_id=grant(scene, "potion_of_healing"), targets=(B,))
    assert conditions(scene.given(fight(dose))) == [(), ()]


def test_the_dead_drink_nothing():
    scene = exploring(party=[hero(), hero()]).given(cmd.DealDamage(B, 99))
    scene.when(cmd.UseItem(A, grant(scene, "potion_of_healing"), B)).then_refused("items.potion.cannot_drink")


def test_a_scroll_needs_no_torch_in_town():
    scene = Scene(hall(), [hero()])
    scene.when(cmd.UseItem(A, grant(scene, "scroll_of_protection_from_undead"))).then("items.scroll.read")


def test_bless_passes_over_those_who_are_in_melee():
    def blessed(distance):
        scene = fighting(party=[hero(hp=50), hero(hp=50), cleric("bless")], distance=distance)
        outcome = scene.when(
            fight(hold(), hold(B), declare("bless", "battle", by=C, group=None)), initiative=PARTY_FIRST
        )
        return [each.target_id for each in outcome.of(ev.EffectAttachedEvent) if each.effect.kind == "bless"]

    assert (blessed(5), blessed(100)) == ([C], [C, A, B])


def test_a_giant_breaks_out_of_a_web_in_two_rounds():
    scene = fighting("hill_giant", 1, [caster("web")], distance=10)
    outcome = scene.when(fight(declare("web", "entangle")), initiative=PARTY_FIRST)
    web = next(each.effect for each in outcome.of(ev.EffectAttachedEvent) if each.effect.kind == "web")
    assert web.ends_at - web.since == 2


def test_a_blind_caster_aims_at_nobody_else():
    scene = fighting(party=[caster("sleep", "shield")], distance=100).given(cmd.SetCondition(A, "blind"))
    scene.when(fight(declare("sleep", "hd_budget"))).then_refused("magic.cast.caster_blind")
    scene.when(fight(declare("shield", "shield", group=None)), initiative=PARTY_FIRST).then("magic.cast.cast")


def test_the_referee_is_told_what_the_engine_leaves_out_of_a_spell():
    told = exploring(party=[caster("esp")]).when(cast("esp", "cast")).then("magic.sense.found").of(ev.RulingNeededEvent)
    assert [(each.subject_id, "12 turns" in each.detail) for each in told] == [("esp", True)]


@pytest.mark.parametrize("item", [each for each in srd().magic_items.values() if each.ruling], ids=lambda item: item.id)
def test_the_referee_is_told_when_an_item_that_needs_a_ruling_is_put_on(item):
    scene = exploring(party=[cleric()])
    scene.when(cmd.EquipItem(A, grant(scene, item.id))).then(ev.RulingNeededEvent("item", item.id, A, item.ruling))


def test_an_arcane_scroll_must_be_read_by_magic_first():
    scene = Scene(hall(), [caster("read_magic")])
    scroll = grant(scene, "spell_scroll_1", treasure=[4, 1, 1])
    scene.when(cmd.UseItem(A, scroll)).then_refused("items.scroll.undeciphered")
    scene.given(cast("read_magic", "cast"))
    spell = srd().spells[scene.view().magic_items[scroll].spells[0]]
    assert spell.tradition == "arcane"
    scene.when(cmd.UseItem(A, scroll, targets=(A,))).then("items.scroll.read")


def test_a_sip_names_a_potion_and_leaves_the_dose():
    scene = exploring(party=[hero(hp=20)]).given(cmd.DealDamage(A, 10))
    potion = grant(scene, "potion_of_healing")
    scene.when(cmd.UseItem(A, potion, mode="sip")).then(ev.ItemIdentifiedEvent(potion, "potion_of_healing"))
    assert scene.view().party[0].current_hp == 10
    scene.when(cmd.UseItem(A, potion), healing=[4]).then(ev.HealingAppliedEvent(A, 5))


def test_a_sip_of_poison_kills_and_a_sip_of_delusion_deceives():
    scene = exploring(party=[hero(), hero()])
    told = scene.when(cmd.UseItem(A, grant(scene, "potion_of_delusion"), mode="sip"))
    assert told.of(ev.ItemIdentifiedEvent)[0].template_id != "potion_of_delusion"
    scene.when(cmd.UseItem(A, grant(scene, "potion_of_poison"), mode="sip"), save=[1]).then(ev.DeathEvent(A, "poison"))


def test_striking_and_a_blessing_do_not_add_their_damage():
    scene = exploring(party=[hero(hp=50, wields=["sword"]), cleric("bless", "striking")])
    scene.given(cast("bless", "battle", by=B), cast("striking", "enchant", A, by=B))
    meet(scene, "ogre", hit_points=[8] * 4)
    blow = scene.when(fight(attack(), hold(B)), initiative=PARTY_FIRST, attack=[20, 1], damage=[3, 4])
    assert damage(blow) == [("monster-0001", 7)]


def test_sleepers_are_woken_when_the_fight_is_over():
    scene = fighting(party=[caster("sleep"), hero()], distance=200)
    scene.given(fight(declare("sleep", "hd_budget", B, group=None), hold(B)), initiative=PARTY_FIRST)
    assert conditions(scene) == [(), ("asleep",)]
    assert conditions(scene.given(cmd.EndEncounter())) == [(), ()]


def test_a_peaceful_spell_is_cast_face_to_face_and_a_hostile_one_waits_for_initiative():
    scene = exploring(party=[caster("shield", "sleep")])
    scene.given(cmd.SpawnMonsters(template_id="orc", count_fixed=1, distance_feet=30), **CALM)
    scene.when(cast("sleep", "hd_budget", "group-0001")).then_refused("magic.cast.battle_only")
    scene.when(cast("shield", "shield"), reaction=[3, 4]).then("magic.cast.cast", ev.EncounterRoundEvent())


def test_a_scarab_takes_the_curse_of_a_scroll():
    scene = Scene(hall(), [hero(level=3)])
    grant(scene, "scarab_of_protection", equip=True)
    read = scene.when(cmd.UseItem(A, grant(scene, "cursed_scroll")), effects=[1]).then(ev.MagicDeflectedEvent(A))
    assert not read.of(ev.LevelDrainedEvent)


def test_hold_person_works_on_a_human_of_any_level():
    scene = exploring(party=[cleric("hold_person_c"), hero(level=7, hp=50)])
    held = scene.when(cast("hold_person_c", "individual", B), save=[1]).of(ev.ConditionGainedEvent)
    assert [(each.target_id, each.condition) for each in held] == [(B, "paralysed")]


def test_sleepers_stay_where_they_fell_while_the_others_charge():
    scene = meet(exploring(party=[caster("sleep")]), "hobgoblin", 8, distance=100)
    scene.given(fight(declare("sleep", "hd_budget")), initiative=PARTY_FIRST, magic=[2, 2])
    assert [(each.count, each.distance_feet) for each in scene.view().encounter.groups] == [(4, 70), (4, 100)]


def test_a_second_sleep_falls_on_those_who_are_awake():
    scene = meet(exploring(party=[caster("sleep"), caster("sleep")]), "hobgoblin", 12)
    both = fight(declare("sleep", "hd_budget"), declare("sleep", "hd_budget", by=B))
    assert len(scene.when(both, initiative=PARTY_FIRST, magic=[2] * 4).of(ev.ConditionGainedEvent)) == 8


@pytest.mark.parametrize("condition", ["blind", "gaseous"])
def test_neither_the_blind_nor_the_gaseous_read_a_scroll(condition):
    scene = by_torchlight(exploring())
    scroll = grant(scene, "scroll_of_protection_from_undead")
    assert scene.given(cmd.SetCondition(A, condition)).when(cmd.UseItem(A, scroll)).rejections


def test_the_gaseous_cast_no_spell():
    scene = exploring(party=[caster("shield")]).given(cmd.SetCondition(A, "gaseous"))
    scene.when(cast("shield", "shield")).then_refused("magic.cast.caster_restrained")


def test_a_scroll_is_not_read_once_silence_has_fallen():
    scene = by_torchlight(exploring(party=[cleric("silence_15_radius"), hero(hp=50)]))
    scroll = grant(scene, "scroll_of_protection_from_undead", B)
    both = fight(
        declare("silence_15_radius", "creature", B, group=None), cmd.BattleDeclaration(B, "use_item", item_id=scroll)
    )
    outcome = meet(scene, "orc", distance=100).when(both, initiative=PARTY_FIRST, save=[1])
    assert outcome.of(ev.ActionLostEvent) and not outcome.of(ev.ItemConsumedEvent)


def test_read_magic_on_a_cursed_scroll_goes_to_the_referee():
    scene = by_torchlight(exploring(party=[caster("read_magic")]))
    grant(scene, "cursed_scroll")
    outcome = scene.when(cast("read_magic", "cast"))
    assert any("cursed scroll" in each.detail for each in outcome.of(ev.RulingNeededEvent))
    assert not outcome.of(ev.ItemIdentifiedEvent)


def test_invisibility_with_a_radius_hides_those_around_its_target():
    scene = exploring(party=[caster("invisibility_10_radius"), hero(), hero()])
    assert conditions(scene.given(cast("invisibility_10_radius", "invisibility", B))) == [("invisible",)] * 3


@pytest.mark.parametrize(("monster", "form"), [("troll", "kobold"), ("ogre", "vampire_7"), ("ogre", "troll")])
def test_a_polymorphed_monster_dies_as_what_it_was(monster, form):
    scene = fighting(monster, 1, [caster("polymorph_others")], distance=60)
    spell = declare("polymorph_others", "cast", "monster-0001", form)
    assert scene.when(fight(spell), initiative=PARTY_FIRST, save=[1], attack=[1] * 3).of(ev.TransformedEvent)
    slain = scene.when(cmd.DealDamage("monster-0001", 99))
    slain.then(ev.MonsterDefeatedEvent("monster-0001", monster, "slain", srd().monsters[monster].xp))
    assert not slain.of(ev.RulingNeededEvent)


def test_a_slain_leader_is_worth_a_leaders_xp():
    scene = fighting("gnoll", 20, distance=100)
    leader = max(scene.view().monsters, key=lambda each: each.max_hp)
    scene.given(cmd.DealDamage(leader.id, 99))
    (beaten,) = scene.when(cmd.EndEncounter()).of(ev.MonsterDefeatedEvent)
    assert beaten.xp == 35


def test_a_ring_of_regeneration_does_not_heal_through_mummy_rot():
    scene = fighting("mummy", 1, [hero(hp=50)]).given(fight(hold()), attack=[20], damage=[5]).given(cmd.EndEncounter())
    grant(scene, "ring_of_regeneration", equip=True)
    assert scene.given(rounds(10)).view().party[0].current_hp == 45


def test_the_raised_keep_one_hit_point_whatever_they_gain():
    scene = exploring(party=[cleric("raise_dead"), hero()]).given(cmd.DealDamage(B, 99))
    scene.given(cast("raise_dead", "restore_life", B), cmd.AwardXP(B, 2000))
    scene.given(cmd.UseItem(B, grant(scene, "potion_of_heroism", B)))
    raised = scene.view().party[1]
    assert (raised.level, raised.current_hp) == (2, 1)

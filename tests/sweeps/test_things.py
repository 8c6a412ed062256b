"""Every weapon in each class's hands, every disguised item, every pair of potions, and what each effect lies on."""

import re

import pytest

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.content.catalog import srd
from tests.magic.casters import cast, cleric, damage, grant, sheet
from tests.scenes import (
    PARTY_FIRST,
    A,
    B,
    C,
    attack,
    by_torchlight,
    exploring,
    fight,
    fighting,
    hero,
    meet,
)
from tests.sweeps.catalog import ITEMS, WAYS, page_of, refusals, round_of

M1 = "monster-0001"
WEAPONS = [each for each in srd().equipment.values() if each.kind == "weapon"]
MAGIC_WEAPONS = [each for each in ITEMS if each.base in {weapon.id for weapon in WEAPONS}]
POTIONS = [each for each in ITEMS if each.category == "potion"]
PAGES = {
    "cleric": "Cleric", "dwarf": "Dwarf", "elf": "Elf", "fighter": "Fighter", "halfling": "Halfling",
    "magic_user": "Magic-User", "thief": "Thief",
}  # fmt: skip


def page_allows(pages, class_id, weapon):
    combat, name = pages[PAGES[class_id]].partition("## Combat")[2].partition("\n## ")[0], weapon.name.lower()
    if listed := re.search(r"following weapons: (.*)\.", combat):
        return name in listed[1].split(", ")
    if only := re.search(r"can only use (\w+)s and", combat):
        return only[1] in name
    barred = re.search(r"cannot use (\w+)s or ([\w -]+)s\.", combat)
    return not barred or (name.replace(" ", "") != barred[1] and name != barred[2])


def page_lets_use(pages, class_id, item):
    page, tradition = page_of(pages, item), srd().classes[class_id].magic
    if only := re.search(r"(arcane|divine) spell casters only|an (arcane) spell caster", page):
        return tradition == (only[1] or only[2]).lower()
    return {"staff": bool(tradition), "wand": tradition == "arcane"}.get(item.looks, True)


def can_fight_with(scene, weapon_id, weapon):
    meet(scene, "ogre", distance=5 if "melee" in weapon.qualities else 10)
    return not scene.when(fight(attack(A, weapon_id))).rejections


@pytest.mark.parametrize("class_id", PAGES)
def test_each_class_fights_with_just_the_weapons_of_its_page(srd_pages, class_id):
    for weapon in WEAPONS:
        allowed = page_allows(srd_pages, class_id, weapon)
        packed = exploring(party=[hero(class_id, packs=[weapon.id])])
        assert (not packed.when(cmd.EquipItem(A, weapon.id)).rejections) == allowed, weapon.id
        brought = exploring(party=[hero(class_id, hp=50, wields=[weapon.id])])
        assert can_fight_with(brought, weapon.id, weapon) == allowed, weapon.id


@pytest.mark.parametrize("class_id", PAGES)
def test_each_class_fights_with_just_the_magic_weapons_of_its_page(srd_pages, class_id):
    in_melee = srd_pages["Rods_Staves_Wands"].partition("### Staves in Melee")[2].partition("\n## ")[0]
    for item in MAGIC_WEAPONS:
        weapon, scene = srd().equipment[item.base], exploring(party=[hero(class_id, hp=50)])
        allowed = page_allows(srd_pages, class_id, weapon) or f"*{item.name.lower()}*" in in_melee
        scene.when(cmd.EquipItem(A, item_id := grant(scene, item.id)))
        assert can_fight_with(scene, item_id, weapon) == (allowed and page_lets_use(srd_pages, class_id, item)), item.id


@pytest.mark.parametrize("class_id", ["cleric", "elf", "fighter", "magic_user"])
def test_each_class_calls_on_just_the_devices_of_their_pages(srd_pages, class_id):
    for item in (each for each in ITEMS if each.uses and each.category in ("rod_staff_wand", "misc")):
        scene = exploring(party=[hero(class_id, hp=900)])
        barred = refusals(scene.when(cmd.UseItem(A, grant(scene, item.id)))) == ["items.use.not_usable"]
        assert barred != page_lets_use(srd_pages, class_id, item), item.id


@pytest.mark.parametrize(("light", "burns"), [(None, False), ("lantern", False), ("torch", True)])
def test_only_a_lit_torch_burns(light, burns):
    for monster in ("green_slime", "ogre"):
        scene = exploring(party=[hero(hp=50, wields=["torch"], packs=["tinder_box", "lantern", "oil_flask"])])
        if light:
            scene.given(cmd.LightSource(A, light), tinder=[1])
        blow = meet(scene, monster).when(fight(attack(A, "torch")), initiative=PARTY_FIRST, attack=[20, 1]).then()
        dealt = [each.keys for each in blow.of(ev.DamageDealtEvent) if each.attacker_id == A]
        assert dealt == ([("fire",)] if burns else [] if monster == "green_slime" else [()])


def test_a_spent_staff_is_a_stick():
    def modifier(charges):
        staff = {"instance_type": "magic_item", "instance_id": "staff-1", "template_id": "staff_of_wizardry"}
        elf = hero("elf", hp=50, inventory={"wielded": [staff | {"charges_remaining": charges}]})
        blows = fighting("ogre", party=[elf]).when(fight(attack(A, "staff-1"))).of(ev.AttackEvent)
        return next(each.modifier for each in blows if each.attacker_id == A)

    assert (modifier(1), modifier(0)) == (1, 0)


@pytest.mark.parametrize("item", [each for each in ITEMS if each.worn], ids=lambda item: item.id)
def test_what_is_worn_does_nothing_in_a_pack(item):
    assert not exploring().when(cmd.GrantItem(A, item.id)).of(ev.EffectAttachedEvent)


def test_a_helm_can_be_put_on_for_its_power_only_where_there_is_time():
    scene = exploring(party=[hero(hp=50)])
    scene.when(use := cmd.UseItem(A, grant(scene, "helm_of_telepathy"))).then()
    fields = {"action": "use_item", "item_id": use.item_id}
    meet(scene, "orc").when(round_of(fields)).then_refused("items.use.not_usable")


def test_the_items_that_deceive_are_those_whose_pages_say_so(srd_pages):
    tricks = {each.id for each in ITEMS if "trick the player" in page_of(srd_pages, each)}
    assert tricks == {each.id for each in ITEMS if each.deceives} != set()


def as_players_know_it(template_id, first, **dice):
    """All that they are told, see and are offered, as an item is tried and then used."""
    scene = exploring(party=[hero(hp=50), hero()])
    item_id, told = grant(scene, template_id), []
    tries = {
        "sip": cmd.UseItem(A, item_id, mode="sip"),
        "use": cmd.UseItem(A, item_id),
        "wear": cmd.EquipItem(A, item_id),
    }
    for command in (tries[first], tries["use"], cmd.AdvanceTime(6, "turn"), cmd.AdvanceTime(7, "turn")):
        outcome = scene.when(command, **dice)
        told += [[each for each in outcome.events if isinstance(each, ev.PublicEvent)], outcome.rejections]
        told.append(scene.player_view())
    return told


@pytest.mark.parametrize(
    ("item_id", "first"), [("potion_of_delusion", "sip"), ("potion_of_delusion", "use"), ("ring_of_delusion", "wear")]
)
@pytest.mark.parametrize("die", [1, 2])
def test_a_delusion_is_in_every_way_like_what_it_passes_for(item_id, first, die):
    told = as_players_know_it(item_id, first, magic=[die])
    (seems,) = (each.template_id for each in told[0] if isinstance(each, ev.ItemIdentifiedEvent))
    assert seems != item_id
    assert told == as_players_know_it(seems, first)


def test_a_delusion_does_nothing_and_the_referee_knows_and_can_tell():
    scene = exploring(party=[hero(hp=50)])
    ring = grant(scene, "ring_of_delusion")
    assert not scene.when(cmd.EquipItem(A, ring)).of(ev.EffectAttachedEvent)
    assert scene.view().magic_items[ring].template_id == "ring_of_delusion"
    assert sheet(scene.given(cmd.IdentifyItem(A, ring))).inventory.rings[0].name == "Ring of Delusion"


# Potions says that the rule on mixing spares those that are instant or permanent.
OVER_AT_ONCE = {"potion_of_healing", "potion_of_longevity", "potion_of_poison"}


@pytest.mark.parametrize(
    ("potion", "order"),
    # A cloud of gas can drink nothing more.
    [(each, order) for each in POTIONS for order in (1, -1) if (each.id, order) != ("potion_of_gaseous_form", 1)],
    ids=lambda each: getattr(each, "id", each),
)
def test_no_potion_that_lasts_mixes_with_speed(potion, order):
    scene = exploring(party=[hero(hp=50), hero()])
    first, second = [cmd.UseItem(A, grant(scene, each)) for each in (potion.id, "potion_of_speed")][::order]
    mixed = scene.given(first, save=[20]).when(second, save=[20]).then().of(ev.PotionsMixedEvent)
    assert bool(mixed) == (potion.id not in OVER_AT_ONCE)
    assert (sheet(scene).conditions, sheet(scene).spell_effects) == ((("stunned",), ()) if mixed else ((), ("haste",)))


def test_mixing_frees_what_a_potion_controlled_and_a_potion_wears_off():
    scene = by_torchlight(exploring(party=[hero(hp=900), hero(hp=900)]))
    control, speed, late = (grant(scene, f"potion_of_{each}") for each in ("control_human", "speed", "flying"))
    meet(scene, "noble", distance=50)
    scene.given(round_of({"action": "use_item", "item_id": control}), initiative=PARTY_FIRST, save=[1])
    scene.when(cmd.UseItem(A, speed)).then("items.potion.mixed", ev.FollowerLostEvent(M1))
    assert not scene.given(cmd.AdvanceTime(13, "turn")).when(cmd.UseItem(A, late)).then().of(ev.PotionsMixedEvent)


BOONS = [
    way
    for way in WAYS
    if way.power.lasting and not way.power.hostile and way.power.does == "lay" and not way.power.only
    if way.power.reach in ("self", "one", "allies")
]


@pytest.mark.parametrize("way", BOONS, ids=str)
def test_a_boon_lies_on_its_own_bearer(way):
    scene, fields = way.stage(friends=2)
    targets = (B,) if way.power.reach == "one" else ()
    if way.is_spell:
        use = cmd.CastSpell(A, way.row.id, way.mode, way.reverse, targets)
    else:
        use = cmd.UseItem(A, fields["item_id"], mode=way.mode, targets=targets)
    bearers = {each.target_id for each in scene.when(use).then().of(ev.EffectAttachedEvent)}
    assert bearers == {"self": {A}, "one": {B}, "allies": {A, B, C}}[way.power.reach]


def blow(scene, by, weapon_id):
    declaration = cmd.BattleDeclaration(by, "attack", weapon_id=weapon_id, unarmed=not weapon_id)
    round_ = cmd.ResolveBattleRound((declaration,), hold_rest=True)
    return damage(scene.when(round_, initiative=PARTY_FIRST, attack=[20, 1], damage=[2, 1]))[0][1]


@pytest.mark.parametrize(("targets", "struck"), [((A,), "sword"), ((A, "mace"), "mace"), (("mace",), "mace")])
def test_striking_lies_on_one_weapon(targets, struck):
    scene = exploring(party=[hero(hp=900, wields=["sword"], packs=["mace"]), cleric("striking")])
    scene.given(cast("striking", "enchant", *targets, by=B), cmd.EquipItem(A, "mace"))
    meet(scene, "ogre", hit_points=[8] * 4)
    dealt = {weapon: blow(scene, A, weapon) for weapon in ("sword", "mace", None)}
    assert dealt == {"sword": 2, "mace": 2, None: 2, struck: 3}


def test_striking_goes_with_its_weapon_and_needs_one():
    scene = exploring(party=[hero(hp=900, wields=["mace"]), cleric("striking")])
    scene.when(cast("striking", "enchant", B, by=B)).then_refused("magic.cast.no_weapon")
    scene.given(cast("striking", "enchant", A, by=B), cmd.GiveItems(A, B, ("mace",)), cmd.EquipItem(B, "mace"))
    assert blow(meet(scene, "ogre", hit_points=[8] * 4), B, "mace") == 3


def test_a_potion_of_giant_strength_doubles_only_a_weapons_damage():
    scene = exploring(party=[hero(hp=900, wields=["sword"]), hero(hp=900)])
    meet(scene.given(cmd.UseItem(A, grant(scene, "potion_of_giant_strength"))), "ogre", hit_points=[8] * 4)
    assert (blow(scene, A, "sword"), blow(scene, A, None)) == (4, 2)

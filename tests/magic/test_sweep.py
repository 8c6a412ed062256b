"""Every spell mode, item and monster goes through a real session, and each that counts as mechanised must matter.

A power that acts at once is seen by its events. One that lasts is played twice on the same dice, once as it is and once
with its effect made inert, and the two games must come out differently.
"""

import pytest
from msgspec.structs import replace

import delvelog
from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.content.catalog import srd
from delvelog.domain.content.character import MemorizedSpell
from delvelog.domain.content.sheets import Effect
from delvelog.domain.rules.items import magic_items
from delvelog.domain.rules.monsters import magic as monsters_magic
from delvelog.domain.rules.powers import on_creatures, use
from delvelog.replay import verify
from tests.magic.tables import Table
from tests.scenes import EAST, A, B, C, D, hero, hold

LIGHT = cmd.CastSpell(C, "continual_light_mu", "illuminate", targets=(C,))
SEEDS = range(40)
# What a power does at once.
DONE = {
    "harm": ev.DamageDealtEvent, "heal": ev.HealingAppliedEvent, "kill": ev.DeathEvent, "revive": ev.RevivedEvent,
    "drain": ev.LevelDrainedEvent, "cure": ev.EffectReleasedEvent, "dispel": ev.MagicDispelledEvent,
    "uncurse": ev.ItemUnequippedEvent, "transform": ev.TransformedEvent, "provide": ev.ItemAcquiredEvent,
    "unlock": ev.DoorOpenedEvent,
}  # fmt: skip


@pytest.fixture
def table(tmp_path):
    """Makes tables. Afterwards each one's log must verify."""
    made = []
    with delvelog.open("memory://") as engine:
        yield lambda *args, **more: made.append(Table(engine, *args, **more)) or made[-1]
        for number, each in enumerate(each for each in made if each.genuine):
            each.session.export(path := tmp_path / f"{number}.jsonl")
            assert verify(path).ok


def inert(patch):
    for module in (use, magic_items):
        patch.setattr(module, "effect_from", lambda lasting: Effect(lasting.kind))


def fights(monster, distance=5, **how):
    return lambda table: table.meet(monster, distance=distance).rounds(4, **how)


def search(table):
    table.do(cmd.Search(A, "secret_doors"))


# What may come after a lasting boon.
TRIALS = [
    fights("ogre"),
    search,
    lambda table: table.do(cmd.CastSpell(C, "light_mu", "illuminate", targets=(C,)), cmd.Search(A, "secret_doors")),
    lambda table: table.do(
        cmd.OpenDoor("south"), cmd.SetCondition(A, "asleep"), cmd.CloseDoor("south"), cmd.OpenDoor("south")
    ),
    lambda table: table.do(*[EAST, cmd.MoveParty("west")] * 8),
    lambda table: table.do(cmd.GrantCoins(A, cmd.Coins(gp=2000))),
    lambda table: table.do(cmd.AdvanceTime(1, "day")),
    lambda table: table.do(
        LIGHT,
        cmd.CastSpell(C, "magic_missile", "missiles", targets=(A,)),
        cmd.CastSpell(C, "remove_curse_mu", "cast", True, (A,)),
    ),
    *(
        fights(each, strike=False)
        for each in ("red_dragon", "white_dragon", "wight", "werewolf", "air_elemental_lesser")
    ),
    fights("pixie"),
    fights("manticore", 170),
]
PREY = {
    "snake": "rock_python", "animal": "grizzly_bear", "dragon": "white_dragon", "giant": "hill_giant", "human": "noble",
    "plant": "treant", "undead": "skeleton", "slime": "green_slime", "arcane": "medium",
}  # fmt: skip


def prey(power):
    if power.lasting and power.lasting.condition == "silenced":
        return "gold_dragon"
    if power.only and power.only[0] in PREY:
        return PREY[power.only[0]]
    return "ogre" if power.least or (power.lasting and not power.most and not power.never) else "gnoll"


def wield(table, power, in_battle, at_leisure):
    """Set the stage for a power, and use it: `in_battle` gives a declaration's fields, and `at_leisure` a command."""
    lasting = power.lasting.traits if power.lasting else {}
    if (power.range and power.reach in ("one", "many", "each", "area")) or "save" in lasting:
        table.do(LIGHT)
    if power.hostile or power.does == "summon" or power.only == ("animal",):
        table.meet(prey(power), 3, 10 if power.range and power.hostile else 5)
        if power.does == "cure":
            table.rounds(1, {"action": "cast", "spell_id": "transmute_rock_to_mud", "spell_mode": "cast"})
        if power.budget and power.does == "summon":
            table.do(cmd.DealDamage("monster-0001", 99))
        targets = ("kobold",) if power.does == "transform" else ()
        table.rounds(1, in_battle(targets), strike=False)
        if "save" in lasting:
            blind = cmd.BattleDeclaration(C, "cast", "group-0001", spell_id="light_mu", spell_mode="blind")
            table.do(cmd.ResolveBattleRound((hold(A), hold(B), blind)))
        table.rounds(3)
        return
    target = A if power.reach in ("one", "place", "allies") else None
    if power.does == "revive":
        target = D
    elif power.does == "cure" and power.reach == "place":
        source = "continual_light_mu" if "continual" in power.names[0] else "light_mu"
        dark = "darkness" in power.names[0]
        table.do(cmd.CastSpell(C, source, "darken" if dark else "illuminate", dark, (target,)))
    elif power.does == "cure":
        table.do(cmd.SetCondition(target := B, power.names[0]))
    elif power.does == "dispel":
        table.do(cmd.CastSpell(C, "light_mu", "illuminate", targets=(B,)))
    elif power.does == "uncurse":
        table.grant("ring_of_weakness")
    elif "passage" in lasting:
        table.do(EAST)
    if power.reach == "side" or power.names == ("object",):
        target = "south" if power.reach == "side" else "rope"
    if power.names == ("script",):
        table.grant("spell_scroll_1", equip=False)
    if power.names == ("map",):
        table.do(EAST, cmd.SetDoorState("hall", 1, 2, 0, "west", open=True, discovered=True))
    table.events.clear()
    table.do(at_leisure((target,) if target else ()))
    if "passage" in lasting:
        table.do(cmd.MoveParty("south"))


def check_power(power, play):
    """`play(seed)` uses the power at a new table."""
    if power.does == "referee":
        assert any(play(seed).saw(ev.RulingNeededEvent) for seed in SEEDS)
    elif power.does == "sense":
        assert any(each.findings for each in play(0).events if isinstance(each, ev.SensedEvent))
    elif power.does == "summon":
        tables = map(play, SEEDS)
        assert any(table.saw(ev.AttackEvent, attacker_id=ids[0]) for table in tables for ids in servants(table))
    elif power.does != "lay":
        whose = (
            {"attacker_id": A}
            if power.does == "harm"
            else {"cause": power.element or "magic"}
            if power.does == "kill"
            else {}
        )
        assert any(used_then(play(seed), DONE[power.does], whose) for seed in SEEDS)
    else:
        trials = [lambda table: None] if power.hostile or power.only == ("animal",) else TRIALS
        assert any(
            matters(lambda seed=seed, then=then: after(play(seed), then)) for seed in SEEDS[:12] for then in trials
        )


def servants(table):
    return [each.monster_ids for each in table.events if isinstance(each, ev.GroupAppearedEvent)][1:]


def used_then(table, kind, fields):
    """Whether such an event came straight after the use, before anyone's weapon or turn."""
    uses = [at for at, each in enumerate(table.events) if isinstance(each, ev.SpellCastEvent | ev.ItemUsedEvent)]
    events = table.events[uses[-1] :] if uses else []
    end = next((at for at, each in enumerate(events) if isinstance(each, ev.ClockMovedEvent)), len(events))
    table.events = events[:end]
    return table.saw(kind, **fields)


def after(table, trial):
    trial(table)
    return table.outcome()


def matters(game, placebo=inert):
    with pytest.MonkeyPatch.context() as patch:
        placebo(patch)
        patch.setattr(Table, "genuine", False)
        without = game()
    return game() != without


MODES = [
    (spell, reverse, mode)
    for spell in srd().spells.values()
    for reverse in (False, True)
    for mode in spell.form(reverse)
]


@pytest.mark.parametrize(("spell", "reverse", "mode"), MODES, ids=[f"{s.id}-{'reversed-' * r}{m}" for s, r, m in MODES])
def test_a_spell_changes_an_outcome_or_asks_the_referee(table, spell, reverse, mode):
    arcane, power = spell.tradition == "arcane", spell.form(reverse)[mode]
    memory = [MemorizedSpell(spell.id, reverse and arcane), MemorizedSpell("transmute_rock_to_mud")]
    caster = hero(
        "magic_user" if arcane else "cleric",
        level=12,
        wields=["dagger" if arcane else "mace"],
        packs=["rations_iron"],
        memorized_spells=memory,
    )

    def play(seed):
        wield(
            made := table(caster, seed),
            power,
            lambda targets: {
                "action": "cast",
                "spell_id": spell.id,
                "spell_mode": mode,
                "reversed": reverse,
                "targets": targets,
            },
            lambda targets: cmd.CastSpell(A, spell.id, mode, reverse, targets),
        )
        return made

    check_power(power, play)


def owner(item):
    class_id = {"arcane": "magic_user", "caster": "magic_user", "divine": "cleric"}.get(item.users, "fighter")
    return hero(class_id, level=2, packs=["torch", "tinder_box", "rations_iron"])


USES = [(item, mode) for item in srd().magic_items.values() for mode in item.uses]


@pytest.mark.parametrize(("item", "mode"), USES, ids=[f"{item.id}-{mode}" for item, mode in USES])
def test_using_an_item_changes_an_outcome_or_asks_the_referee(table, item, mode):
    def play(seed):
        made = table(owner(item), seed)
        instance = made.grant(item.id, equip=item.category in ("ring", "sword") and not item.deceives)
        if item.category == "ring" and item.deceives:
            return made.do(cmd.EquipItem(A, instance))  # once it is on, it is taken for a ring that has no use
        if item.category == "scroll":
            made.do(cmd.CastSpell(C, "light_mu", "illuminate", targets=(C,)))
        wield(
            made,
            item.uses[mode],
            lambda targets: {"action": "use_item", "item_id": instance, "spell_mode": mode, "targets": targets},
            lambda targets: cmd.UseItem(A, instance, mode=mode, targets=targets),
        )
        return made

    check_power(item.uses[mode], play)


@pytest.mark.parametrize("item", [each for each in srd().magic_items.values() if each.worn], ids=lambda item: item.id)
def test_wearing_an_item_changes_an_outcome(table, item):
    def game(seed, trial):
        made = table(hero(level=2, wears=None if item.category == "armour" and not item.base else "leather"), seed)
        made.grant(item.id)
        return after(made, trial)

    assert any(matters(lambda seed=seed, trial=trial: game(seed, trial)) for seed in SEEDS[:6] for trial in TRIALS)


@pytest.mark.parametrize("item", [each for each in srd().magic_items.values() if each.bonus], ids=lambda item: item.id)
def test_a_bonus_counts_in_battle(table, item):
    launcher = item.shot_from[:1]
    made = table(hero(level=2, wields=launcher) if item.users == "anyone" else owner(item), 1)
    instance = made.do(LIGHT).grant(item.id, equip=not launcher)
    arms = {"weapon_id": launcher[0], "item_id": instance} if launcher else {"weapon_id": instance}
    if item.category == "armour":
        worn = made.session.view().party[0]
        made.meet("ogre", 6).rounds(1, strike=False)
        assert made.session.view().party[0].armour_class == worn.armour_class - item.bonus
        assert made.saw(ev.AttackEvent, defender_id=A, required=min(20, 15 - worn.armour_class + item.bonus))
    else:
        at_short_range = "melee" not in srd().equipment[launcher[0] if launcher else item.base].qualities
        # The slow zombie lets a shot be made before it closes.
        made.meet("zombie" if at_short_range else "ogre", distance=40 if at_short_range else 5)
        made.rounds(1, {"action": "attack", **arms})
        assert made.saw(ev.AttackEvent, attacker_id=A, modifier=item.bonus + at_short_range)


@pytest.mark.parametrize("item", [each for each in srd().magic_items.values() if each.on_hit], ids=lambda item: item.id)
def test_a_weapon_with_a_power_uses_it_on_a_hit(table, item):
    def play(seed):
        made = table(owner(item), seed)
        made.grant(item.id)
        return made.meet("noble", 4).rounds(4)

    assert any(play(seed).saw(ev.LevelDrainedEvent | ev.ConditionGainedEvent) for seed in SEEDS)


@pytest.mark.parametrize("item", [each for each in srd().magic_items.values() if each.spells], ids=lambda item: item.id)
def test_each_stored_spell_can_be_cast_once(table, item):
    def casts(seed):
        made = table(hero("magic_user", level=2), seed).do(
            cmd.CastSpell(C, "continual_light_mu", "illuminate", targets=(C,))
        )
        instance = made.grant(item.id)
        held = next(each.enchantment.spells for each in made.events if isinstance(each, ev.ItemEnchantedEvent))
        made.do(cmd.IdentifyItem(A, instance), *[cmd.UseItem(A, instance)] * (len(held) + 1))
        return [each.spell_id for each in made.events if isinstance(each, ev.SpellCastEvent) and each.item_id] == list(
            held
        )

    assert any(map(casts, SEEDS))


def battle(table, monster, seed, *, strike=True):
    made = table(hero(level=3, wields=["sword"], wears="chainmail"), seed, level=1 + 2 * (seed % 3))
    if seed % 4 == 3:
        made.grant("broom_of_flying")
    if (powers := srd().monster_powers.get(monster)) and any(each.power.element == "gaze" for each in powers.specials):
        made.do(cmd.CastSpell(C, "continual_light_mu", "illuminate", targets=(C,)))
    return made.meet(monster, 10 if srd().monsters[monster].hit_dice < 2 else 2, 5 + 10 * (seed % 2)).rounds(
        3 + seed // 2, strike=strike
    )


@pytest.mark.parametrize("monster", srd().monsters)
def test_a_monster_fights_and_each_of_its_powers_takes_hold(table, monkeypatch, monster):
    powers, done = srd().monster_powers.get(monster), set()
    for name, effect in on_creatures.BY_KIND.items():
        monkeypatch.setitem(
            on_creatures.BY_KIND, name, lambda *args, effect=effect: done.add(id(args[1].power)) or effect(*args)
        )
    waiting = {id(each.power): each.name for each in powers.specials if each.when != "maul"} if powers else {}
    fought = False
    for seed in range(200):
        fought |= battle(table, monster, seed).saw(ev.BattleStartedEvent)
        if fought and done.issuperset(waiting):
            break
    assert [name for key, name in waiting.items() if key not in done] == []
    assert fought


TRAITS = [(powers, name) for powers in srd().monster_powers.values() for name in powers.traits]
# These show only against fire, the unseen, or a death; the tests of monsters' powers pin each.
SITUATIONAL = {
    "scars",
    "revives",
    "resist_fire",
    "see_invisible",
    "save",
    "save_spells",
    "regeneration_delay",
    "awesome",
}
TRAITS = [(powers, name) for powers, name in TRAITS if name not in SITUATIONAL]


@pytest.mark.parametrize(("powers", "name"), TRAITS, ids=[f"{powers.id}-{name}" for powers, name in TRAITS])
def test_a_monsters_nature_changes_an_outcome(table, powers, name):
    def without(patch):
        lesser = replace(powers, traits={each: value for each, value in powers.traits.items() if each != name})
        patch.setattr(monsters_magic, "powers_of", lambda state, foe: lesser)

    def game(seed):
        made = table(hero(level=3), seed)
        made.grant("sword_plus_3")
        return made.meet(powers.id).rounds(5).outcome()

    assert any(matters(lambda seed=seed: game(seed), without) for seed in SEEDS)


@pytest.mark.parametrize("monster", [powers.id for powers in srd().monster_powers.values() if powers.spells])
def test_a_monster_casts_its_spells(table, monster):
    assert any(battle(table, monster, seed, strike=False).saw(ev.SpellCastEvent) for seed in range(100))


def test_npc_parties_cast_spells_and_use_items(table):
    seen = set()
    for seed in range(25):
        made = table(hero(level=9, wields=["sword"]), seed, level=8)
        made.do(cmd.SpawnNpcParty(party_kind="expert", distance_feet=40), cmd.EngageBattle()).rounds(8)
        seen |= {each.code for each in made.events}
        assert not made.saw(ev.ItemIdentifiedEvent)
    assert seen >= {"magic.cast.cast", "items.potion.drunk", "items.device.activated"}


@pytest.mark.parametrize(
    ("item", "kind"),
    [(item, kind) for item in srd().magic_items.values() for kind in item.versus],
    ids=lambda each: getattr(each, "id", each),
)
def test_a_better_bonus_counts_against_its_own_kind(table, item, kind):
    def is_one(monster):
        powers = srd().monster_powers.get(monster.id)
        return kind in (monster.id, *monster.tags, *(powers.kinds if powers else ())) and monster.ac is not None

    def blow(seed):
        made = table(hero(level=9), seed).do(LIGHT)
        made.grant(item.id)
        made.meet(next(filter(is_one, srd().monsters.values())).id, 1).rounds(1)
        return made.saw(ev.AttackHitEvent, attacker_id=A, modifier=item.versus[kind])

    assert any(map(blow, SEEDS))

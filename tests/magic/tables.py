"""A real session on a small proving ground, with short ways to play it."""

import delvelog
from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from tests.scenes import ENTER, A, corridor, hall, hero, hold, room

OUTCOMES = (
    ev.AttackEvent, ev.SaveEvent, ev.DamageDealtEvent, ev.DeathEvent, ev.HealingAppliedEvent, ev.GroupMovedEvent,
    ev.PartyMovedEvent, ev.WentShortEvent, ev.SpellCastEvent, ev.InitiativeRolledEvent, ev.RevivedEvent,
)  # fmt: skip
CACHE = {
    "id": "chest", "kind": "treasure_cache", "coins": {"gp": 2000},
    "item_ids": ["rope"], "magic_item_ids": ["sword_plus_1"],
}  # fmt: skip
PIT = {"kind": "room", "trigger": "enter", "effect": {"fall_feet": 10}, "affects": "party"}
LAIR = {"monsters": [{"template_id": "orc", "count_fixed": 1}]}


def proving_ground():
    """From the entrance: a pit to the east, a door to the south, and behind it a wall, a secret door and orcs."""
    edges = {"1,0:west": {"kind": "open"}, "0,1:north": {"kind": "door", "door": {}}, "1,1:west": {"kind": "open"}}
    edges |= {"2,0:west": {"kind": "door", "door": {"kind": "secret"}}, "2,1:west": {"kind": "open"}}
    areas = [room(1, trap=PIT, features=[CACHE]), room(2, encounter=LAIR)]
    return hall(corridor(3, height=2, edges=edges, areas=areas))


GROUND = delvelog.load_adventure(proving_ground())


class Table:
    """A is whoever is under test, and B fights beside it. C is another caster, and D is dead."""

    # Whether it is played under the real rules.
    genuine = True

    def __init__(self, engine, first, seed, level=4):
        hexes = [{"spell_id": "magic_missile"}] * 2 + [{"spell_id": "remove_curse_mu", "reversed": True}] * 2
        hexes += [
            {"spell_id": each, "reversed": reverse}
            for each in ("light_mu", "continual_light_mu")
            for reverse in (False, True)
        ]
        party = [
            first | {"max_hp": 900, "current_hp": 800},
            hero(
                "halfling",
                level=level,
                hp=900,
                current_hp=800,
                wields=["short_sword"],
                wears="chainmail",
                packs=["rations_iron"],
            ),
            hero("magic_user", level=5, hp=900, memorized_spells=hexes),
            hero(hp=9, current_hp=0),
        ]
        self.session = engine.start(f"s{len(engine.sessions())}", GROUND, party, seed=seed)
        self.events, self.refused, self.genuine = [], [], Table.genuine
        self.do(ENTER)

    def do(self, *commands):
        for command in commands:
            receipt = self.session.execute(command)
            self.events += receipt.events
            self.refused += [each.code for each in receipt.rejections]
        return self

    def grant(self, item_id, *, equip=True):
        self.do(cmd.GrantItem(A, item_id))
        instance = self.events[-1].goods.items[0].item_id
        if equip:
            self.session.execute(cmd.EquipItem(A, instance))
        return instance

    def meet(self, monster, count=2, distance=5):
        self.do(cmd.SpawnMonsters(template_id=monster, count_fixed=count, distance_feet=distance))
        return self.do(cmd.EngageBattle()) if self.session.view().mode == "encounter" else self

    def rounds(self, n, first=None, strike=True):
        """`first` holds the fields of A's first declaration."""
        for _ in range(n):
            view = self.session.view()
            if view.mode != "battle":
                break
            group = view.encounter.groups[0]
            orders = {each: hold(each) for each in view.encounter.declarers}
            for member in view.party[:2] if strike and group.distance_feet <= 5 else ():
                weapon = next((each.item_id for each in member.inventory.wielded if each.base_id), None)
                if member.id in orders:
                    orders[member.id] = cmd.BattleDeclaration(member.id, "attack", group.id, weapon)
            if first and A in orders:
                orders[A], first = cmd.BattleDeclaration(A, target_group_id=group.id, **first), None
            before = len(self.refused)
            self.do(cmd.ResolveBattleRound(tuple(orders.values())))
            if len(self.refused) > before:
                self.do(cmd.ResolveBattleRound(tuple(map(hold, orders))))
        return self

    def outcome(self):
        view = self.session.view()
        rates = [member.movement_rate for member in view.party]
        return [each for each in self.events if isinstance(each, OUTCOMES)], self.refused, rates, view.mode

    def saw(self, kind, **fields):
        return any(
            isinstance(each, kind) and all(getattr(each, name) == value for name, value in fields.items())
            for each in self.events
        )

"""Questions about meeting and fighting."""

from delvelog.domain.base.values import Frozen
from delvelog.domain.content.rows.figures import RollBonus, Score
from delvelog.domain.queries.registry import D20, QueryContext, Questions, TwoD6
from delvelog.domain.rules import arithmetic
from delvelog.domain.rulings.receipt import Answer, yes_or_no

questions = Questions()


class AttackParams(Frozen):
    roll: D20
    thac0: RollBonus
    # Descending, so 9 is unarmoured.
    armour_class: RollBonus
    modifier: RollBonus = 0
    thac0_arithmetic: bool | None = None


@questions.on("attack.hits", rule_id="combat.attack-roll", page="Combat")
def attack_hits(attack: AttackParams, table: QueryContext) -> Answer:
    unbounded = table.ruleset.thac0_arithmetic if attack.thac0_arithmetic is None else attack.thac0_arithmetic
    needed = arithmetic.roll_needed(attack.thac0, attack.armour_class, unbounded)
    hit, total = arithmetic.attack_hits(attack.roll, attack.modifier, needed), attack.roll + attack.modifier
    working = f"A natural {attack.roll} always" if attack.roll in (1, 20) else f"With {needed} needed, {total}"
    return yes_or_no(hit, f"{working} {'hits' if hit else 'misses'}.", total=total, needed=needed)


class SaveParams(Frozen):
    roll: D20
    needed: D20
    modifier: RollBonus = 0


@questions.on("save.passes", rule_id="checks.saving-throw", page="Checks, Damage, Saves")
def save_passes(save: SaveParams, table: QueryContext) -> Answer:
    passed, total = arithmetic.save_passes(save.roll, save.modifier, save.needed), save.roll + save.modifier
    why = f"With {save.needed} needed, {total} {'saves' if passed else 'fails'}."
    return yes_or_no(passed, why, total=total, needed=save.needed)


class MoraleParams(Frozen):
    roll: TwoD6
    morale: TwoD6
    modifier: RollBonus = 0


@questions.on("morale.holds", rule_id="combat.morale", page="Morale (Optional Rule)")
def morale_holds(check: MoraleParams, table: QueryContext) -> Answer:
    held = arithmetic.morale_holds(check.roll, check.morale, check.modifier)
    return yes_or_no(held, f"Morale {check.morale} {'holds' if held else 'breaks'} on a roll of {check.roll}.")


class ReactionParams(Frozen):
    roll: TwoD6
    charisma: Score = 10
    modifier: RollBonus = 0


@questions.on("reaction.result", rule_id="encounters.reaction", page="Encounters")
def reaction_result(reaction: ReactionParams, table: QueryContext) -> Answer:
    total = reaction.roll + arithmetic.slight_modifier(reaction.charisma) + reaction.modifier
    stance = arithmetic.reaction(total)
    return yes_or_no(True, f"The reaction on {total} is: {stance}.", total=total, stance=stance)

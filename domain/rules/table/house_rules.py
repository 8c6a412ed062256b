"""The house rules that a ruleset can turn on. They use the hooks that an extension gets."""

from delvelog.domain import events as ev
from delvelog.domain.base.dice import parse_dice
from delvelog.domain.content.goods import Goods, Lot
from delvelog.domain.rules.creatures.harm import saves
from delvelog.domain.rules.hooks import AboutDamage, AboutDying
from delvelog.domain.rules.party.tally import lose
from delvelog.domain.rules.play import Play, Rules

negative_hit_points = Rules(when=lambda ruleset: ruleset.death_at)
death_saves = Rules(when=lambda ruleset: ruleset.death_save)
critical_hits = Rules(when=lambda ruleset: ruleset.critical_hits != "none")
splintered_shields = Rules(when=lambda ruleset: ruleset.shield_splinter)

# In the order in which their hooks run.
HOUSE_RULES = (negative_hit_points, death_saves, critical_hits, splintered_shields)


@negative_hit_points.hook("dying")
def dies_of_wounds(play: Play, about: AboutDying, dies: bool) -> bool:
    state = play.state
    is_spared = about.target_id in state.party and about.cause == "wounds" and about.hit_points > state.ruleset.death_at
    return dies and not is_spared


@death_saves.hook("dying")
def fails_the_save(play: Play, about: AboutDying, dies: bool) -> bool:
    member = play.state.party.get(about.target_id)
    return dies and not (member and saves(play, member, "death"))


@critical_hits.hook("damage")
def critical(play: Play, about: AboutDamage, damage: int) -> int:
    if about.roll != 20:
        return damage
    play.emit(ev.CriticalHitEvent(about.attacker_id))
    if play.state.ruleset.critical_hits == "double":
        return 2 * damage
    return damage + max(0, parse_dice(about.dice).most - about.rolled)


@splintered_shields.hook("damage")
def splinter(play: Play, about: AboutDamage, damage: int) -> int:
    declared = play.declared.get(about.defender_id)
    bearer = play.state.party[about.defender_id] if declared and declared.splinter else None
    if not bearer or not (shields := bearer.inventory.in_slot("shield")):
        return damage
    play.emit(ev.ShieldSplinteredEvent(bearer.id))
    play.emit(ev.ItemUnequippedEvent(bearer.id, shields[0]))  # or a spare in the pack would be lost in its place
    lose(play, bearer, Goods((Lot(shields[0]),)), "destroyed")
    return 0

"""The skills that a thief chooses to use, and a halfling's hiding."""

from msgspec.structs import asdict

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.content.goods import Coins, Goods
from delvelog.domain.rules.combat.encounter import close_round, provoke
from delvelog.domain.rules.creatures.effects import end
from delvelog.domain.rules.creatures.figures import fit_member, half_dice, is_flesh, is_mobile
from delvelog.domain.rules.creatures.sides import groups_left, standing
from delvelog.domain.rules.creatures.stealth import HIDING, go_unnoticed, skill_odds
from delvelog.domain.rules.dungeon.traps import detect
from delvelog.domain.rules.dungeon.turns import spend_round
from delvelog.domain.rules.names import creature_name, in_words
from delvelog.domain.rules.play import Option, Options, Play, Rule, Rules, require
from delvelog.domain.state import Foe, Member, State

rules = Rules("Thief")

HANDFUL = 10
_PARTY_MOVES = (cmd.MoveParty, cmd.UseStairs, cmd.EnterDungeon, cmd.TravelToTown, cmd.Evade)


def _pockets(state: State, thief: Member) -> dict[str, Member | Foe]:
    foes = [foe for group in groups_left(state) for foe in standing(state, group)] if state.encounter else []
    return {each.id: each for each in (*state.party.values(), *foes) if each is not thief and is_flesh(each)}


@rules.on(cmd.UseSkill, ["town", "traveling", "exploring", "encounter"])
def use_skill(state: State, command: cmd.UseSkill) -> Rule:
    member, skill = fit_member(state, command.character_id), command.skill
    chance, sides = require(
        skill_odds(state, member, skill), "exploration.skill.unknown", character=member.id, kind=skill
    )
    require(not state.encounter or state.fight.chase is None, "exploration.skill.mid_pursuit")
    require(skill == "hide" or is_mobile(member), "session.command.member_incapacitated", character=member.id)
    victim = None
    if skill == "pick_pockets" and command.target_id:
        named = _pockets(state, member).get(command.target_id)
        victim = require(named, "session.command.unknown_target", target=command.target_id)
    play = yield
    if skill == "climb":
        _climb(play, member, chance, sides)
    elif skill == "pick_pockets":
        noticed = _pick_pocket(play, member, chance, victim)
        if noticed and victim and victim.id in state.foes:
            provoke(play)
            return
    else:
        go_unnoticed(play, member, skill, chance, sides)
    if state.encounter:
        close_round(play)
    else:
        spend_round(play)


@rules.member_options(cmd.UseSkill)
def use_skill_options(state: State, member: Member) -> Options:
    for skill in ("hide", "move_silently", "climb"):
        if skill_odds(state, member, skill):
            yield Option(in_words(skill), cmd.UseSkill(member.id, skill))
    for victim in _pockets(state, member).values() if skill_odds(state, member, "pick_pockets") else ():
        label = f"pick the pocket of {creature_name(state, victim)}"
        yield Option(label, cmd.UseSkill(member.id, "pick_pockets", victim.id))


def break_cover(play: Play, command: cmd.Command) -> None:
    """Before any command. Hiding takes keeping still, so it ends when its member does anything, or the party moves."""
    for member in play.state.party.values():
        for effect in member.effects:
            if effect.kind == HIDING and _stirs(play.state, member, command):
                end(play, member, effect)


def _stirs(state: State, member: Member, command: cmd.Command) -> bool:
    if isinstance(command, _PARTY_MOVES):
        return True
    if type(command) is cmd.Say:  # a whisper would else be given away
        return False
    named = getattr(command, "character_id", None), getattr(command, "recipient_id", None)
    # In a battle, naming a member only declares for it.
    return isinstance(command, cmd.PlayerCommand) and state.mode != "battle" and member.id in named


def _climb(play: Play, thief: Member, chance: int, sides: int) -> None:
    passed = detect(play, thief, "climb", chance, sides, None)
    play.emit((ev.SkillWorkedEvent if passed else ev.SkillFailedEvent)(thief.id, "climb", None))
    if not passed:
        play.emit(ev.RulingNeededEvent("skill", "climb", thief.id, "a fall from halfway up: 1d6 for each 10 feet"))


def _pick_pocket(play: Play, thief: Member, chance: int, victim: Member | Foe | None) -> bool:
    """Says whether it was noticed. With no victim named, it is someone of the referee's."""
    penalty = 5 * max(0, half_dice(play.state, victim) // 2 - 5) if victim else 0
    chance = max(0, chance - penalty)
    roll, victim_id = play.die("detection", 100), victim.id if victim else None
    passed, noticed = roll <= min(99, chance), roll > 2 * chance
    play.emit(ev.DetectionRolledEvent(thief.id, "pick_pockets", min(99, chance), roll, passed, None))
    play.emit((ev.SkillWorkedEvent if passed else ev.SkillFailedEvent)(thief.id, "pick_pockets", victim_id))
    if noticed:
        play.emit(ev.TheftNoticedEvent(thief.id, victim_id))
    if passed and isinstance(victim, Member) and victim.id in play.state.party:
        if loot := _within_reach(victim):
            play.emit(ev.ItemsTakenEvent(victim.id, thief.id, loot, "pocket"))
    elif passed:
        play.emit(ev.RulingNeededEvent("skill", "pick_pockets", thief.id, "what was in the pocket"))
    elif noticed and not victim:
        play.emit(ev.RulingNeededEvent("skill", "pick_pockets", thief.id, "how the victim takes it"))
    return noticed


def _within_reach(victim: Member) -> Goods:
    """A valuable, or else a handful of the best coins."""
    if victim.inventory.valuables:
        return Goods(valuables=victim.inventory.valuables[:1])
    for coin, count in asdict(victim.inventory.purse).items():
        if count:
            return Goods(coins=Coins(**{coin: min(count, HANDFUL)}))
    return Goods()

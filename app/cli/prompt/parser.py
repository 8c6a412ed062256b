"""Turning a line into the commands that it may mean."""

import re
from collections.abc import Sequence
from itertools import takewhile
from typing import get_args

from delvelog.cli.prompt import names, referee
from delvelog.cli.prompt.completion import attack_rank, candidates, one_member
from delvelog.cli.prompt.fields import FieldReader, doer_field
from delvelog.cli.prompt.hints import WHEN, suggestion
from delvelog.cli.prompt.situation import Situation
from delvelog.cli.prompt.verbs import Verb, beginning
from delvelog.cli.prompt.words import FILLERS, Mistake, Words, fits, words
from delvelog.domain import commands as cmd
from delvelog.domain.content.terms import Stance
from delvelog.domain.rules.names import in_words
from delvelog.domain.rules.play import Option
from delvelog.projections.text.scenery import features, in_use
from delvelog.projections.views.sheets import MemberView

EVERYONE = ("all", "everyone", "everybody", "party")
_HANDING_OUT = "To hand out something new: `grant NAME ITEM`, `grant NAME ruby worth 500 gp` or `new item`."
# The referee's verbs that `all` may follow, as in `award all 50`.
_FOR_EACH = ("award", "xp", "damage", "heal", "save", "check")
# A name before one of these asks for what the game can't give.
_AS_ONE = (
    *(cmd.MoveParty, cmd.TurnParty, cmd.UseStairs, cmd.EnterDungeon, cmd.TravelToTown, cmd.Evade, cmd.Rest),
    *(cmd.SetOut, cmd.Travel, cmd.EnterTown, cmd.LeaveDungeon, cmd.Hunt, cmd.Embark, cmd.Disembark),
)


class UnknownVerb(Mistake):
    def __init__(self, word: str) -> None:
        super().__init__(f"I don't know {word!r}.")
        self.word = word


class WrongMode(Mistake):
    def __init__(self, now: Situation) -> None:
        super().__init__(f"That can't be done {WHEN[now.view.mode]}. {suggestion(now)}")


class Alone(Mistake):
    def __init__(self, doer: MemberView) -> None:
        super().__init__(f"{doer.name} can't do that alone: the party does it as one. Type the line without a name.")


def tokens_of(line: str) -> list[str]:
    return re.findall(r'\w+="[^"]*"|\S+', line)


def split_doer(tokens: Sequence[str], now: Situation) -> tuple[MemberView | None, Sequence[str]]:
    """The member whose name begins the line, and the rest of it. A verb wins, unless a member is addressed."""
    found = names.find(tokens, names.members(now.view))
    if not found or (any(beginning(tokens, now)) and not addresses_a_member(tokens, now)):
        return None, tokens
    if len(found.values) > 1:
        raise Mistake(f"More than one member answers to that. Use an id: {', '.join(map(str, found.values))}.")
    return now.members[str(found.values[0])], tokens[found.length :]


def addresses_a_member(tokens: Sequence[str], now: Situation) -> bool:
    """By a name and a colon, or by a whole name and then a verb: `Grant attack` grants nothing."""
    found = names.find(tokens, names.members(now.view))
    if not found:
        return False
    return tokens[found.length - 1].endswith(":") or (found.exact and any(beginning(tokens[found.length :], now)))


def meanings(line: str, now: Situation) -> list[Option]:
    """One command, or several for the player to choose from. An option's own label always means that option."""
    typed = words(line)
    if exact := [each for each in now.options if words(each.label) == typed]:
        return exact
    doer, tokens = split_doer(tokens_of(line), now)
    if uses := _by_use(words(" ".join(tokens)), doer, now):
        return uses
    mistakes = []
    for verb, length in beginning(tokens, now):
        try:
            return _by_verb(verb, tokens[length:], doer, now)
        except Mistake as mistake:
            mistakes.append(mistake)
    if not any(isinstance(each, Alone) for each in mistakes) and (found := _by_label(tokens, doer, now)):
        return one_member(found, now) if all(isinstance(each.command, cmd.Interact) for each in found) else found
    mistakes.sort(key=lambda each: (isinstance(each, WrongMode), "worth" in typed and "worth" not in str(each)))
    if mistakes and now.is_referee and not doer and typed[0] in ("give", "grant") and "worth" not in typed:
        raise Mistake(f"{mistakes[0]} {_handing_out(tokens[1:], now)}")
    speech = next((index for index, each in enumerate(tokens[:5]) if each in ("say", "says")), 0)
    if not mistakes and now.is_referee and not doer and speech and tokens[speech + 1 :]:
        return [Option("", cmd.Say(" ".join(tokens[speech + 1 :]), speaker=" ".join(tokens[:speech])))]
    raise mistakes[0] if mistakes else UnknownVerb(tokens[0] if tokens else line)


def _handing_out(tokens: Sequence[str], now: Situation) -> str:
    """For a gift that the catalog lacks, the very line that would make it."""
    member, rest = split_doer(tokens, now)
    thing = rest[1:] if rest[:1] in (["a"], ["an"], ["the"]) else rest
    known = names.find(thing, names.for_field("item_id", cmd.GrantItem, now, None))
    if not member or not thing or thing[0][0].isdecimal() or (known and known.length == len(thing)):
        return _HANDING_OUT
    return f"To invent it, type `new item {' '.join(thing)} for {member.name}`."


def _by_use(typed: Words, doer: MemberView | None, now: Situation) -> list[Option]:
    """An author's label wins over a verb, as `Open the chest` does. It is sent even if the game will refuse it."""
    named = [
        (feature.feature_id, use) for feature in features(now.view) for use in feature.uses if words(use.label) == typed
    ]
    able = [doer] if doer else [each for each in now.commanded if each.current_hp and not each.conditions]
    member_id = able[0].id if able else None
    return [Option(f"{use.label}: {in_words(each)}", cmd.Interact(member_id, each, use.use_id)) for each, use in named]


def without_all(line: str) -> tuple[str, bool]:
    """The rest of a line such as `all prepare sleep` or `take all`, and whether it was one."""
    first, *rest = tokens_of(line)
    if rest and first.lower() in EVERYONE:
        return " ".join(rest), True
    if first.lower() in _FOR_EACH and rest[1:] and rest[0].lower() in EVERYONE:
        return " ".join([first, *rest[1:]]), True
    if words(line) in (("take", "all"), ("take", "everything"), ("get", "all")):
        return first, True
    return line, False


def for_each_member(line: str, now: Situation) -> list[cmd.Command]:
    """What a referee's line such as `damage 1d6` means for each living member. For any other line, nothing."""
    if not now.is_referee or tokens_of(line)[0].lower() not in _FOR_EACH:
        return []
    return [meanings(f"{member.id}: {line}", now)[0].command for member in now.commanded]


def can_all_be_done(found: Sequence[Option]) -> bool:
    """Whether each is for another member, or another treasure."""
    subjects = {tuple(getattr(each.command, name, None) for name in ("character_id", "feature_id")) for each in found}
    return len(subjects) == len(found)


def _by_verb(verb: Verb, tokens: Sequence[str], doer: MemberView | None, now: Situation) -> list[Option]:
    kind = verb.kind
    if not kind.open_to_seats and not now.is_referee:
        raise Mistake("That is for the referee.")
    if now.view.mode not in now.rulebook.rules[kind].modes:
        raise WrongMode(now)
    if doer and kind in _AS_ONE:
        raise Alone(doer)
    if kind in referee.USAGE:
        field = doer_field(kind)
        readings = [referee.read(kind, tokens, verb.settled | ({field: doer.id} if doer and field else {}), now)]
        return candidates(kind, readings, now)
    if kind is cmd.SellTreasure and words(" ".join(tokens)) in ((), ("all",)):
        gems = [gem for each in ([doer] if doer else now.commanded) for gem in each.inventory.valuables]
        if not gems:
            raise Mistake("There are no gems or jewels to sell.")
        return candidates(kind, [{"item_ids": tuple(each.instance_id for each in gems)}], now)
    tokens, named = _given_name(tokens) if kind is cmd.SpawnMonsters else (tokens, {})
    readings = [verb.usual | named | each for each in FieldReader(kind, verb.settled, doer, now).read(tokens)]
    if kind is cmd.ReorderParty and (front := readings[0].get("order")):
        readings = [{"order": (*front, *(each for each in now.members if each not in front))}]
    if kind is cmd.UseItem and all(_is_ordinary(each.get("item_id"), now) for each in readings):
        raise Mistake("Only a magic item is used so. Other things are used as they are needed, or by their own verb.")
    if (
        kind is cmd.TakeFromBody
        and now.commanded
        and len(now.commanded) < sum(m.current_hp > 0 for m in now.view.party)
    ):
        readings = [{"recipient_id": now.commanded[0].id} | each for each in readings]
    if kind is cmd.SpawnMonsters and "count_dice" not in readings[0]:
        readings = [{"count_fixed": 1} | each for each in readings]
    return candidates(kind, readings, now)


def _given_name(tokens: Sequence[str]) -> tuple[Sequence[str], dict[str, str]]:
    """The rest of a line such as `spawn orc named Grub friendly`, and the name."""
    start = next((index for index, each in enumerate(tokens) if each in ("named", "called")), len(tokens))
    name = list(takewhile(lambda each: each not in ("at", *get_args(Stance)) and "=" not in each, tokens[start + 1 :]))
    rest = [*tokens[:start], *tokens[start + 1 + len(name) :]]
    return rest, {"name": " ".join(name).rstrip(",").strip('"')} if name else {}


def _is_ordinary(item_id: object, now: Situation) -> bool:
    carried = (item for member in now.view.party for item in (*in_use(member), *member.inventory.items))
    return any(each.item_id == item_id and not each.magical for each in carried)


def _by_label(tokens: Sequence[str], doer: MemberView | None, now: Situation) -> list[Option]:
    """The options whose labels begin with the line's first word, and hold the rest of its words."""
    verb, *rest = words(" ".join(tokens)) or ("",)
    # Neither a lone verb nor a player's may set off a referee's command: `take sword` is not "take away Sword".
    is_a_players = any(issubclass(each.kind, cmd.PlayerCommand) for each, _ in beginning([verb], now))
    allowed = cmd.Command if rest and not is_a_players else cmd.PlayerCommand
    rest = [each for each in rest if each not in FILLERS]
    found = []
    for option in now.options if rest or not is_a_players else ():  # its verb has said why not
        owner, action = split_label(option, now)
        said = words(action)
        if (
            said[0] == verb
            and (not doer or owner is doer)
            and fits(rest, said[1:] + words(owner.name if owner else ""))
        ):
            found += [option] if isinstance(option.command, allowed) else []
    return found


def split_label(option: Option, now: Situation) -> tuple[MemberView | None, str]:
    """The member whose name begins a label, and the rest of it."""
    owners = [each for each in now.view.party if option.label.startswith(f"{each.name}: ")]
    named = getattr(option.command, doer_field(type(option.command)) or "", None)
    owner = next((each for each in owners if each.id == named), owners[0] if owners else None)
    return owner, option.label.removeprefix(f"{owner.name}: " if owner else "")


def orders_for_all(line: str, now: Situation) -> list[cmd.Command] | None:
    """In battle, a plain order that names nobody is for all who have yet to declare. Otherwise, None.

    Whoever can't attack closes with the foe, or else holds. A move back is for everyone, since the party goes as one.
    """
    tokens = tokens_of(line)
    tokens = tokens[1:] if words(tokens[0]) in [(each,) for each in EVERYONE] else tokens
    verb, length = next(beginning(tokens, now), (None, 0))
    if not verb or verb.kind is not cmd.Declare or verb.settled.get("action") not in ("attack", "hold", "move"):
        return None
    readings = FieldReader(cmd.Declare, verb.settled, None, now).read(tokens[length:])
    if len(readings) > 1 or len(verb.settled) > 1 + ("move" in verb.settled) or "character_id" in readings[0]:
        return None
    assert now.view.encounter
    fields = readings[0]
    goes_back = fields.get("move") in ("retreat", "fighting_withdrawal")
    due = now.view.encounter.declarers if goes_back or not now.undeclared else now.undeclared
    mine = [each.id for each in now.commanded if each.id in due]
    if not mine:
        raise Mistake("Yours have all declared. To change a declaration, begin with the member's name.")
    if goes_back:
        mine.sort(key=lambda each: each in now.undeclared)  # or the round would be tried before all had changed
        return [candidates(cmd.Declare, [fields | {"character_id": each}], now)[0].command for each in mine]
    return [_order(member_id, fields, now) for member_id in mine]


def _order(member_id: str, fields: dict[str, object], now: Situation) -> cmd.Command:
    mine = {"character_id": member_id}
    closing = {"action": "move", "move": "close"} | {key: fields[key] for key in fields.keys() & {"target_group_id"}}
    for wish in (fields, closing):
        chosen = candidates(cmd.Declare, [wish | mine], now)[0]
        if not chosen.label:
            continue  # no option agrees
        if wish["action"] != "attack" or wish.keys() & {"unarmed", "weapon_id"}:
            return chosen.command
        if attack_rank(chosen.command, now) == 0 or not now.members[member_id].inventory.wielded:
            return chosen.command
    return cmd.Declare(member_id, "hold")

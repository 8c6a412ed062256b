"""Help, and the list of what can be done."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from textwrap import wrap

import msgspec.inspect as shape

from delvelog.cli.prompt import novelties, referee
from delvelog.cli.prompt.explanations import EXPLANATIONS
from delvelog.cli.prompt.fields import Field, fields_of
from delvelog.cli.prompt.parser import split_doer, split_label
from delvelog.cli.prompt.situation import Situation
from delvelog.cli.prompt.verbs import verbs
from delvelog.cli.prompt.words import Mistake, fits, some, words
from delvelog.domain import commands as cmd
from delvelog.domain.base.spelling import did_you_mean
from delvelog.domain.base.values import tag_of
from delvelog.projections.menu import family_name, overview

_BASICS = """\
Type what the party does. Begin with a member's name to say who does it. Tab completes.
  Look      look, map, party, sheet NAME, quests, journal, options [NAME] [WORD]
  Move      enter, n e s w (or several: e e s), go ROOM, out (of a room), up, down, home
  Travel    set out, n ne se s sw nw, force ne, go TOWN, camp, hunt, enter, NAME buy mule, NAME load rope, board, land
  Doors     open north, force north, pick north, listen north, wedge north, close north
  Explore   light torch, search, search traps, take, take all, inspect, disarm, pull lever, rest
  Meet      fight, talk, flee, wait
  Battle    attack (everyone), NAME attack, NAME cast sleep, NAME hold, retreat
  Things    NAME equip sword, NAME give 10 gp to NAME, NAME drop rope, NAME drink potion
  Town      shop, NAME buy 2 torches, sell, temple, NAME deposit 50 gp
  Spells    sleep, then NAME prepare sleep, or all prepare; cast cure light wounds on NAME
  Table     say TEXT, whisper NAME: TEXT, whisper referee: TEXT, roll 1d20, rules, leave NAME behind, rejoin NAME
  Other     quit (the game is always saved), help WORD"""
_REFEREE = """\
  Plainly   NAME takes 1d4 damage, NAME is poisoned, all get 50 xp, two orcs appear, the orcs flee, an hour passes
  Mend      undo, undo 41, heal NAME 3, damage NAME 1d6, mark NAME asleep, clear NAME asleep
  Give      award NAME 100, adjust NAME -50 REASON, grant NAME 10 gp, grant NAME rope, take away NAME rope
  Treasure  grant NAME ruby worth 500 gp, treasure B, treasure B for NAME
  Dice      roll 2d6+1, roll openly 1d6, check NAME str, save NAME poison +2, all save breath
  Talk      say TEXT, as Old Tom: TEXT, whisper NAME: TEXT
  Monsters  spawn 3 goblins at 30 feet, spawn orc named Grub friendly, stance hostile, morale, end, end defeated
  Absent    round (who has not declared holds), round attack, round follow
  Invent    new item Brass key for NAME, new npc Old Tom: TEXT, new room north Shrine: TEXT; see `help new`
  House     house rule death_at=-10 own_dice, NAME attack rolled 17 5, NAME hold splinter, stat NAME luck 3
  People    bring FILE, join Wat fighter, NAME hire Wat fighter, remove member NAME
  World     advance 2 turns, place town, flag KEY VALUE, reveal door, unlock door
  Records   note TEXT, write TEXT (in the journal), fact KIND: TEXT, log [N]
  Rulings   rule open door: OUTCOME because REASON, rulings, notes, reverse ID, manifest FILE
  Campaign  begin sequel, begin FILE, resume ID, amend FILE
Any command can be typed by its type, as in `set door state abbey 1 2 1 north unlocked`. `help commands` lists them."""
MOST_LINES = 40


def help_on(tokens: Sequence[str], now: Situation) -> list[str]:
    topic = words(" ".join(tokens))
    allowed = [kind for kind in now.commands.values() if now.is_referee or kind.open_to_seats]
    own = [tag.partition(".")[2].replace("_", " ") for tag in map(tag_of, allowed) if "." in tag]
    if not topic:
        return (_BASICS + (", undo, help referee" if now.is_referee else "")).split("\n") + [
            f"  House     {', '.join(own)}"
        ] * bool(own)
    if topic == ("new",):
        return novelties.USAGE.split("\n")
    if topic == ("referee",):
        return _REFEREE.split("\n")
    if topic == ("commands",):
        return [", ".join(tag_of(kind).replace("_", " ") for kind in allowed)]
    if explanation := EXPLANATIONS.get(" ".join(topic)):
        return wrap(explanation, 100)
    known = verbs(True, now.commands)
    lines = [line for line in f"{_BASICS}\n{_REFEREE}".split("\n")[1:-1] if set(topic) <= set(words(line))]
    kinds = dict.fromkeys(verb.kind for spelling, verb in known if spelling == topic)
    if lines or kinds:
        return lines + [line for kind in kinds for line in _about(kind, now)]
    guess = did_you_mean(" ".join(topic), [*EXPLANATIONS, *("_".join(spelling) for spelling, _ in known)])
    raise Mistake(f"There is no help on that{guess.replace('_', ' ') or '.'}")


def _about(kind: type[cmd.Command], now: Situation) -> Iterator[str]:
    yield f"{tag_of(kind).replace('_', ' ')}: {kind.__doc__ or 'A command of this table.'}"
    fields = [_field(each) for each in fields_of(kind).values() if each.name != "source"]
    if usage := referee.USAGE.get(kind):
        yield f"  Write it as: {usage}"
    elif fields:
        yield f"  Give values in any order, or as field=value: {', '.join(fields)}"
    if options := now.options_of(kind):
        yield f"  For example: {options[0].label}"


def _field(field: Field) -> str:
    values = f" ({'|'.join(map(str, field.type.values))})" if isinstance(field.type, shape.LiteralType) else ""
    return field.name + values if field.required else f"[{field.name}{values}]"


def list_options(tokens: Sequence[str], now: Situation) -> list[str]:
    """One line for each action, with those who can do it. Unless some words narrow it, a long list is summed up."""
    doer, tokens = split_doer(tokens, now)
    wanted = words(" ".join(tokens))
    refereed, wanted = wanted[:1] == ("referee",), wanted[wanted[:1] == ("referee",) :]
    kinds: dict[type[cmd.Command], dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    offered = now.options if wanted or doer or refereed else list(overview(now.game.menu, referees=False))
    shut = dict.fromkeys(each for each in offered if isinstance(each, str))
    for option in offered:
        if isinstance(option, str) or option.command.command_type in shut:
            continue
        owner, action = split_label(option, now)
        shown = refereed == isinstance(option.command, cmd.RefereeCommand) or (wanted and not refereed)
        named = fits(wanted, words(action)) or wanted == words(family_name(option.command.command_type))
        if shown and (not doer or owner is doer) and named:
            kinds[type(option.command)][action] += [owner.name] if owner and not doer else []
    lines = []
    for kind, actions in kinds.items():
        if len(actions) > (MOST_LINES if wanted or kind is cmd.Declare else 4):
            first = next(iter(actions))
            lines.append(f"  {first}, and {len(actions) - 1} more like it (`options {words(first)[0]}`)")
            continue
        for action, who in actions.items():
            anyone = len(who) > 1 and len(who) >= len(now.commanded)
            lines.append(f"  {action}" + (" (anyone)" if anyone else f" ({some(who)})" if who else ""))
    lines += [f"  {family_name(each)}… (`options {family_name(each)}`)" for each in shut]
    return lines or ["Nothing like that can be done now."]

"""What to say to one who is stuck."""

from collections.abc import Iterable

from delvelog.cli.prompt.situation import Situation
from delvelog.cli.prompt.verbs import verbs
from delvelog.cli.prompt.words import Mistake
from delvelog.domain import commands as cmd
from delvelog.domain.base.grid import STEPS
from delvelog.domain.base.rejection import Rejection
from delvelog.domain.base.spelling import nearest
from delvelog.domain.rules.dungeon.light import OIL
from delvelog.projections.text.scenery import exits

WHEN = {
    "town": "in town",
    "exploring": "while exploring",
    "traveling": "in the wilderness",
    "encounter": "among monsters",
    "battle": "in battle",
    "victory": "now that the adventure is won",
    "game_over": "now that the party is lost",
    "left": "now that the party has left the adventure",
}
_ADVICE = {
    "session.ruleset.not_in_force": "The referee can type `house rule {rule}`.",
    "battle.declaration.formation_split": "`retreat` with no name is for all. See also `round follow`.",
    "exploration.door.stuck": "Try `force {direction}`.",
    "exploration.door.locked": "A thief can try `pick {direction}`.",
    "exploration.action.requires_light": "Try `light torch`.",
    "magic.memorize.needs_sleep": "Try `sleep`.",
    "battle.declaration.not_in_front_rank": "Behind it, a member can only shoot, cast, use an item or `hold`.",
    "exploration.move.cannot_move": "See `party`, and `drop` something or `rest`.",
    "magic.cast.not_memorized": "See `help spells`.",
    "travel.day.spent": "Try `camp`, or see `help force`.",
    "travel.day.rest_owed": "Try `rest day`.",
    "travel.hunt.too_late": "`camp` first.",
    "travel.direction.water": "See `help boats`.",
    "travel.map.use_road": "Try `go` and its name, or see `help travel`.",
}


def advice(rejection: Rejection, now: Situation) -> str:
    if rejection.code == "exploration.move.blocked":
        return f"{exits(now.view)} See `map`."
    return _ADVICE.get(rejection.code, "").format_map(rejection.params)


def for_unknown(word: str, own_words: Iterable[str], now: Situation) -> str:
    """The nearest word that the prompt knows, or else what could be done here."""
    if now.view.mode != "battle" and any(
        spelling[0] == word.lower() for spelling, verb in verbs(True) if verb.kind is cmd.Declare
    ):
        return f"It is an order for a battle. {suggestion(now)}"
    known = {*own_words, *STEPS, "home", "quit", "down", *(each.name.lower() for each in now.view.party)}
    for spelling, verb in verbs(now.view.mode == "battle", now.commands):
        if now.is_referee or verb.kind.open_to_seats:
            known.add(spelling[0])
    guess = nearest(word, known - {word}, 0.7)
    return f"Did you mean {guess!r}?" if guess else suggestion(now)


def check_for_waste(command: cmd.Command, now: Situation) -> None:
    """A second `light torch` is more often a slip than a wish to burn two."""
    bearer = next((each for each in now.view.party if each.light_until and each.current_hp), None)
    if bearer and isinstance(command, cmd.LightSource) and command.item_id != OIL:
        raise Mistake(f"{bearer.name}'s light is still burning. To light another, begin with a member's name.")


def unprepared(now: Situation) -> list[str]:
    """A line for a party whose casters have nothing to cast, or none."""
    casters = [each for each in now.commanded if any(each.spell_slots) and not each.memorized_spells]
    if not casters:
        return []
    cure = "`all prepare`" if all(each.can_prepare for each in casters) else "`sleep`, and then `all prepare`"
    return [
        f"No spells are memorized by {', '.join(each.name for each in casters)}. To have some to cast, type {cure}."
    ]


def suggestion(now: Situation) -> str:
    """A few things to type, for one who does not know what to do."""
    view = now.view
    someone = now.commanded[0].name if now.commanded else "NAME"
    if view.mode == "traveling":
        return "Try `n`, `ne`, `se`, `s`, `sw`, `nw`, `go PLACE`, `camp`, `hunt`, `enter`, `map`, `home` or `options`."
    if view.mode == "town" and view.journey:
        return f"Try `set out`, `go PLACE`, `map`, `shop`, `{someone} buy rations` or `help`."
    if view.mode == "town":
        return f"Try `enter`, `party`, `shop`, `{someone} buy torches` or `help`."
    if view.mode == "exploring":
        return "Try `n`, `e`, `s`, `w`, `light torch`, `force north`, `search`, `take`, `map`, `home` or `options`."
    if view.mode == "battle":
        return f"Type `attack` for everyone, or first give orders such as `cast sleep` or `{someone} hold`."
    if view.mode == "encounter":
        return (
            "Try `wait` to keep running, or `fight`."
            if view.encounter and view.encounter.pursued
            else "Try `fight`, `talk`, `flee` or `wait`."
        )
    if view.mode == "left":
        return "Type `quit`" + (", or `begin FILE`, or `resume` and an adventure's id." if now.is_referee else ".")
    if view.mode == "game_over" and view.waiting:
        return f"Type `carry on {view.waiting[0].name}` to go on with someone who waited in town."
    if view.mode == "victory":
        return "Type `quit`, or `home` to play on" + (", or `begin sequel` or `begin FILE`." if now.is_referee else ".")
    return "Type `undo` to take back the last line, or `quit`." if now.is_referee else "Only the referee can undo it."

"""A normal human taking up a class."""

from delvelog.domain import commands as cmd
from delvelog.domain import events as ev
from delvelog.domain.base.errors import InputError
from delvelog.domain.content.rows.classes import CharacterClass
from delvelog.domain.rules import arithmetic
from delvelog.domain.rules.creatures.figures import able_member, gear
from delvelog.domain.rules.creatures.harm import shift_most
from delvelog.domain.rules.party.creation import check_learning
from delvelog.domain.rules.party.experience import level_hit_points
from delvelog.domain.rules.play import AT_LEISURE, Option, Options, Rule, Rules, refusal, require
from delvelog.domain.state import Member, State

rules = Rules("Retainers")


def _open_classes(state: State, member: Member) -> dict[str, CharacterClass]:
    return {
        class_id: kind
        for class_id, kind in state.catalog.classes.items()
        if kind.first_level
        and kind.race == member.race
        and all(member.scores[ability] >= least for ability, least in kind.minimums.items())
    }


@rules.on(cmd.ChooseClass, AT_LEISURE)
def choose_class(state: State, command: cmd.ChooseClass) -> Rule:
    """It is a level gained, so the XP stops short of the next. The class's Hit Die counts if it rolls higher."""
    member, class_id = able_member(state, command.character_id), command.class_id
    require(member.xp and not member.level, "party.class.not_due", character=member.id)
    kind = require(
        _open_classes(state, member).get(class_id), "party.class.not_open", character=member.id, kind=class_id
    )
    try:
        check_learning(state.catalog, kind, member.scores["int"], command.spell_ids, ())
    except InputError as error:
        raise refusal("party.class.bad_book", reason=str(error)) from None
    play = yield
    xp = min(member.xp, kind.ranks[1].xp - 1) if len(kind.ranks) > 1 else member.xp
    play.emit(ev.ClassChosenEvent(member.id, class_id, 1, xp))
    gained = level_hit_points(play, "advancement", kind, 1, member.scores["con"]) - member.max_hp
    if gained > 0:
        shift_most(play, member, gained)
    for spell_id in command.spell_ids:
        play.emit(ev.SpellLearnedEvent(member.id, spell_id))
    for worn in member.inventory.equipped:
        if (item := gear(state, worn.item_id)) and arithmetic.class_bar(kind, item):
            play.emit(ev.ItemUnequippedEvent(member.id, worn.item_id))


@rules.member_options(cmd.ChooseClass)
def choose_class_options(state: State, member: Member) -> Options:
    for class_id, kind in () if member.level else _open_classes(state, member).items():
        yield Option(f"take up the class {kind.name}", cmd.ChooseClass(member.id, class_id))

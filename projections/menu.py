"""A game's options as a tree of short menus. A large family of options is worked out only when it is opened.

A key is a path, as in `character-0001/give_items/9f3c01aa+1`: whose options they are, their command's type, a digest of
the words that their labels begin with, and a page. It needs no memory, and works for as long as it leads to an option.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice, takewhile
from zlib import crc32

from delvelog.domain.base.errors import InputError
from delvelog.domain.base.values import tag_of
from delvelog.domain.commands import AnyCommand, Command, Declare, PlayerCommand
from delvelog.domain.game import Game, told_apart
from delvelog.domain.rules.play import Labelled, Option
from delvelog.domain.state import Member, State

# As many buttons as a chat client shows under one message.
MOST_ITEMS = 25
# A family of so few options is listed in its parent's menu. In a battle, declaring is all that there is to do.
_FEW, _FEW_DECLARATIONS = 4, 20
_PARTY, _REFEREE = "party", "referee"

Kinds = Sequence[type[Command]]


class MenuItem(Labelled):
    """A button. It has either the `command` that it sends, or the `key` of the menu that it opens."""

    command: AnyCommand | None = None
    key: str | None = None


class Menu:
    def __init__(
        self, game: Game, kinds: Iterable[type[Command]], members: Iterable[Member], keep: Callable[[Command], bool]
    ) -> None:
        """The sender may send these `kinds`, for these `members`, if `keep` is true of the command."""
        self._game, self._keep = game, keep
        self._members = {member.id: member for member in members}
        self._kinds: dict[str, list[type[Command]]] = {_PARTY: [], _REFEREE: []}
        self._for_a_member: list[type[Command]] = []
        rules, mode = game.rulebook.rules, game.state.mode
        for kind in kinds:
            if (rule := rules[kind]).options and mode in rule.modes:
                if not issubclass(kind, PlayerCommand):
                    self._kinds[_REFEREE].append(kind)
                else:
                    (self._for_a_member if rule.member_options else self._kinds[_PARTY]).append(kind)

    def open(self, key: str | None) -> tuple[MenuItem, ...]:
        if not isinstance(key, str | None) or len(key or "") > 1_000:
            raise InputError("`key` is the key of a menu's item")
        path, _, page = (key or "").partition("+")
        items = self._items(*path.split("/", 2)) if path else self._top()
        number = int(page) if page.isdecimal() else 0
        items = items[number * (MOST_ITEMS - 1) :]
        if len(items) > MOST_ITEMS:
            items[MOST_ITEMS - 1 :] = [MenuItem("More…", key=f"{path}+{number + 1}")]
        return tuple(told_apart(items))

    def _top(self) -> list[MenuItem]:
        """The party's options, then each member's. Those of a lone member need no menu of their own."""
        others = [
            MenuItem(f"{name}…", key=scope)
            for scope, name in [*((each.id, each.name) for each in self._members.values()), (_REFEREE, "Referee")]
            if any(next(self._options(scope, kind), None) for kind in self._kinds_of(scope))
        ]
        if len(others) == 1 and others[0].key in self._members:
            return self._families([_PARTY, others[0].key], MOST_ITEMS)
        return self._families([_PARTY], MOST_ITEMS - len(others)) + others

    def _items(self, scope: str, command_type: str | None = None, branch: str | None = None) -> list[MenuItem]:
        if command_type is None:
            return self._families([scope], MOST_ITEMS)
        kinds = [kind for kind in self._kinds_of(scope) if tag_of(kind) == command_type]
        options = [option for kind in kinds for option in self._options(scope, kind)]
        if branch is not None:
            options = [each for each in options if branch in map(_digest, _beginnings(each.label))]
        if len(options) <= MOST_ITEMS:
            return [MenuItem(each.label, each.command) for each in options]
        return _branches(options, f"{scope}/{command_type}")

    def _families(self, scopes: Iterable[str], room: int) -> list[MenuItem]:
        """The options of each small family, and an item for each other. To make room, the largest are folded too."""
        families: dict[tuple[str, type[Command]], list[MenuItem]] = {}
        for scope in scopes:
            for kind in self._kinds_of(scope):
                few = _FEW_DECLARATIONS if kind is Declare else _FEW
                if found := [
                    MenuItem(each.label, each.command) for each in islice(self._options(scope, kind), few + 1)
                ]:
                    families[scope, kind] = found if len(found) <= few else [_folded(scope, kind)]
        room -= sum(map(len, families.values()))
        for family, found in sorted(families.items(), key=lambda each: -len(each[1])) if room < 0 else ():
            if room < 0 and len(found) > 1:
                families[family], room = [_folded(*family)], room + len(found) - 1
        return [item for found in families.values() for item in found]

    def _kinds_of(self, scope: str) -> Kinds:
        return self._for_a_member if scope in self._members else self._kinds.get(scope, ())

    def _options(self, scope: str, kind: type[Command]) -> Iterator[Option]:
        candidates = self._game.candidates(kind, self._members.get(scope))
        return (option for option in candidates if self._keep(option.command))


def referees_menu(state: State, kinds: Kinds | None = None) -> Menu:
    game = Game(state)
    return Menu(game, game.rulebook.rules if kinds is None else kinds, state.party.values(), game.accepts)


def overview(
    menu: Callable[[str | None], Iterable[MenuItem]], key: str | None = None, *, referees: bool = True
) -> Iterator[Option | str]:
    """A whole menu, but with each large family left shut: its `command_type` stands in for its options."""
    for item in menu(key):
        if item.command:
            yield Option(item.label, item.command)
        elif command_type := str(item.key).partition("/")[2]:
            yield command_type
        elif referees or item.key != _REFEREE:
            yield from overview(menu, item.key, referees=referees)


def _folded(scope: str, kind: type[Command]) -> MenuItem:
    return MenuItem(f"{family_name(tag_of(kind)).capitalize()}…", key=f"{scope}/{tag_of(kind)}")


def family_name(command_type: str) -> str:
    return command_type.rpartition(".")[2].replace("_", " ")


def _branches(options: list[Option], path: str) -> list[MenuItem]:
    """Parts a family at the first word in which its labels differ, so that `give Torch to…` opens a list of members."""
    shared = len(_shared_words(options))
    groups: dict[tuple[str, ...], list[Option]] = {}
    for option in options:
        groups.setdefault(tuple(option.label.split(" ")[: shared + 1]), []).append(option)
    items = []
    for beginning, group in groups.items():
        if len(group) <= 2 or len(beginning) == shared:
            items += [MenuItem(each.label, each.command) for each in group]
        else:
            words = " ".join(_shared_words(group))
            items.append(MenuItem(f"{words}…", key=f"{path}/{_digest(words)}"))
    return items


def _shared_words(options: list[Option]) -> Sequence[str]:
    columns = zip(*(each.label.split(" ") for each in options), strict=False)
    return [column[0] for column in takewhile(lambda column: len(set(column)) == 1, columns)]


def _beginnings(label: str) -> Iterator[str]:
    words = label.split(" ")
    return (" ".join(words[:count]) for count in range(1, len(words) + 1))


def _digest(words: str) -> str:
    return f"{crc32(words.encode()):08x}"

"""Triggers that wait for one event and spoil each other, since each sees the flags that those before it have set."""

from collections import defaultdict
from collections.abc import Iterator

from delvelog.domain import commands as cmd
from delvelog.domain.adventure import story, words
from delvelog.domain.adventure.lint.draft import Draft, Flaw
from delvelog.domain.adventure.outline import FlagWrite, Watch, leaves
from delvelog.domain.base.values import FlagValue, Frozen

FlagTest = story.FlagEquals | story.FlagAtLeast


class FlagLeft(Frozen):
    """What a trigger leaves in a flag."""

    watch: Watch
    value: FlagValue


def order_flaws(draft: Draft) -> Iterator[Flaw]:
    # Setting one of these may start a chain, and so do some good however briefly it holds.
    awaited = {each.key for _, each in draft.each(story.FlagSet)}
    rivals: defaultdict[story.Pattern, list[Watch]] = defaultdict(list)
    for watch in draft.outline.watches:
        if watch.role == "trigger":
            rivals[watch.pattern].append(watch)
    for watches in rivals.values():
        settings: dict[str, FlagLeft] = {}
        for watch in watches:
            if problem := _shut_out(watch, settings) or _overwrites(watch, settings):
                yield Flaw(watch.where, f"{words.watch(watch)} {problem}")
            for command in watch.consequences:
                if isinstance(command, cmd.SetFlag) and command.key not in awaited:
                    settings[command.key] = FlagLeft(watch, command.value)
                elif isinstance(command, FlagWrite):
                    settings.pop(command.key, None)


def _shut_out(watch: Watch, settings: dict[str, FlagLeft]) -> str | None:
    for test in watch.conditions:
        if isinstance(test, FlagTest) and (setting := settings.get(test.key)):
            first = setting.watch
            if first.repeats and not first.conditions and not _is_chancy(first) and not _passes(test, setting.value):
                return f"never fires: at the same event, {_has_set(test.key, setting)}"
    return None


def _overwrites(watch: Watch, settings: dict[str, FlagLeft]) -> str | None:
    """Only after a trigger that tests the flag too: one that doesn't may be passing a note to this one."""
    for command in () if _is_chancy(watch) else watch.consequences:
        if isinstance(command, cmd.SetFlag) and (setting := settings.get(command.key)):
            first = setting.watch
            is_step = any(isinstance(each, FlagTest) and each.key == command.key for each in leaves(first.conditions))
            is_ready = watch.repeats or (bool(watch.conditions) and not first.repeats)
            follows = all(
                isinstance(each, FlagTest) and each.key == command.key and _passes(each, setting.value)
                for each in watch.conditions
            )
            if is_step and is_ready and follows and not story.same_value(command.value, setting.value):
                advice = "mend their order or their conditions"
                return (
                    f"also fires at the same event when {_has_set(command.key, setting)}, and overwrites it: {advice}"
                )
    return None


def _is_chancy(watch: Watch) -> bool:
    return isinstance(watch.owner, story.Trigger) and bool(watch.owner.chance_in_six)


def _passes(test: FlagTest, value: FlagValue) -> bool:
    if isinstance(test, story.FlagEquals):
        return story.same_value(test.value, value) != test.negate
    return (type(value) is int and value >= test.value) != test.negate


def _has_set(key: str, setting: FlagLeft) -> str:
    return f"{words.watch(setting.watch)} has just set the flag {key!r} to {words.literal(setting.value)}"

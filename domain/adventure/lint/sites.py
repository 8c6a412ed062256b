"""Sites that can't be reached across the map, and places from which there is no way home."""

from collections.abc import Iterator

from delvelog.domain.adventure.lint.draft import Draft, Flaw


def unreachable_sites(draft: Draft) -> Iterator[Flaw]:
    """A dungeon with no site is left alone if another leads into it."""
    overland = draft.outline.overland
    for index, dungeon in enumerate(draft.adventure.dungeons):
        if dungeon.id not in overland.cut_off:
            continue
        if at := overland.cut_off[dungeon.id]:
            yield Flaw(
                f"/dungeons/{index}", f"no way by land or by boat leads to the site of {dungeon.id!r}, in hex {at}"
            )
        elif dungeon.id not in overland.led_into:
            yield Flaw(f"/dungeons/{index}", f"the placement gives {dungeon.id!r} no site, so it can't be reached")


def no_ways_home(draft: Draft) -> Iterator[Flaw]:
    if stranded := draft.outline.overland.stranded:
        hexes = " or ".join(stranded)
        yield Flaw(
            "/placement", f"the party can be brought to hex {hexes}, from which no way by land or boat leads home"
        )

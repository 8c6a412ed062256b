"""The figures on the page, and the same figures from a view and the projections."""

from delvelog.projections.text.lines import game_time, money

READ_PAGE = """seq => {
    const link = Object.assign(document.createElement("a"), {href: `#${seq}`});
    document.body.append(link), link.click(), link.remove();
    const all = (selector, within = document) => [...within.querySelectorAll(selector)];
    const texts = (selector, within) => all(selector, within).map(each => each.textContent);
    const book = (name, selector) => {
        all("#tabs button").find(tab => tab.textContent === name).click();
        // A magic item takes a row of the ledger, and has no amount.
        while (texts(selector).length < 20 && all("#book .more").length) all("#book .more")[0].click();
        return texts(selector).slice(0, 20);
    };
    const token = document.querySelector(".occupied #token");
    return {
        party: all(".member").map(card => texts("summary :is(.name, .rank, [data-stat])", card)),
        clock: texts(".clock")[0],
        token: token && token.getAttribute("transform"),
        cells: token && Number(document.querySelector("#explored").dataset.cells),
        foes: all("#encounter:not([hidden]) .foes i").length,
        totals: texts("figcaption b"),
        ledger: book("Ledger", "#book .amount").map(each => each.replace(/^\\D/, "")),
        journal: book("Journal", ".journal-line p"),
    };
}"""


def shown(page):
    return int(page.text_content(".seq").split()[1])


def expected(reader, at):
    view = reader.view(at)
    treasure, where = reader.project("treasure", at), view.location
    wealth = [treasure.balances_cp[each.id] + treasure.balances_cp.get(f"bank:{each.id}", 0) for each in view.party]
    level = {(each.dungeon_id, each.level_number): each for each in view.map}.get(
        (where.dungeon_id, where.level_number)
    )
    return {
        "party": [
            [
                each.name,
                f"{each.class_id.replace('_', '-').title()} {each.level}",
                f"{each.current_hp}/{each.max_hp}",
                str(each.armour_class),
                f"{each.xp:,}",
                money(cp),
            ]
            for each, cp in zip(view.party, wealth, strict=True)
        ],
        "clock": game_time(view.clock_rounds).capitalize(),
        "token": level and f"translate({where.position[0] + 0.5} {where.position[1] + 0.5})",
        "cells": level and len(level.cells),
        "foes": sum(group.count for group in view.encounter.groups) if view.encounter else 0,
        "totals": [
            f"{sum(each.xp for each in view.party):,} XP",
            f"{sum(each.current_hp for each in view.party):,} hp",
            money(sum(wealth)),
        ],
        "ledger": [money(each.value_cp) for each in reversed(treasure.postings)][:20],
        "journal": [each.text for each in reversed(view.journal)][:20],
    }

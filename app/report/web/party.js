// The party in marching order. Each card opens into the whole sheet.

const itemName = (item) =>
  html(
    item.magical ? "span.magical" : "span",
    item.name,
    item.spells.length > 0 && ` (${item.spells.map((spell_id) => spellName({ spell_id })).join(", ")})`,
    item.quantity > 1 && ` × ${figure(item.quantity)}`,
  );
const spellNames = new Map(game.spells);
const spellName = ({ spell_id, reversed }) => spellNames.get(reversed ? `-${spell_id}` : spell_id);
const listed = (items) => present(items).flatMap((each, i) => (i ? [", ", each] : [each]));
const stat = (name, value) => html("span.stat", html("small", name), html("b", { "data-stat": name }, value));

/** What a member has in the bank, in a few words, or nothing. */
function savings({ banked, banked_cp }) {
  const things = banked.items.reduce((sum, each) => sum + each.quantity, 0);
  return present([banked_cp > 0 && money(banked_cp), things > 0 && counted(things, "item", "items")]).join(" and ");
}

function cardFace(sheet) {
  const banked = savings(sheet);
  const tags = [
    sheet.conditions.map((each) => html("span.tag.ill", words(each))),
    sheet.fatigued && html("span.tag.ill", "tired"),
    sheet.retainer && html("span.tag", "retainer"),
    banked !== "" && html("span.tag.banked", `${banked} in the bank`),
    sheet.spell_effects.map((each) => html("span.tag.charm", { title: "Under this magic" }, spellNames.get(each))),
    [...groupBy(sheet.memorized_spells, spellName)].map(([name, { length }]) =>
      html("span.tag.spell", { title: "Memorised" }, name, length > 1 && ` × ${length}`),
    ),
  ];
  return [
    html(
      "span.who",
      html("b.name", sheet.name),
      sheet.light_until !== null &&
        html("span", { title: `Bears a light until ${gameTime(sheet.light_until)}` }, icon("flame")),
      html("small.rank", `${sheet.class_name} ${sheet.level}`),
    ),
    html(
      "span.health",
      html("span.bar", { "--left": Math.max(0, sheet.current_hp) / sheet.max_hp }),
      stat("HP", `${sheet.current_hp}/${sheet.max_hp}`),
    ),
    html(
      "span.stats",
      stat("AC", sheet.armour_class ?? "–"),
      stat("XP", figure(sheet.xp)),
      html("b.wealth", { "data-stat": "Wealth" }, money(sheet.wealth_cp)),
    ),
    html("span.arms", listed(present([sheet.wielded, sheet.worn_armour, sheet.shield]).map(itemName))),
    present(tags).length > 0 && html("span.tags", tags),
  ];
}

function cardBack(sheet) {
  const terms = sheet.retainer;
  const coins = (purse) => Object.entries(purse).map(([coin, count]) => count > 0 && `${figure(count)} ${coin}`);
  const valuable = (each) => `${each.name || each.kind} (${figure(each.value_gp)} gp)`;
  const rows = {
    Alignment: [capital(sheet.alignment)],
    THAC0: [sheet.thac0],
    Moves: [`${sheet.movement_rate}′ a turn`, `load ${figure(sheet.load)}`],
    Wields: sheet.wielded.map(itemName),
    Wears: present([sheet.worn_armour, sheet.shield, sheet.rings]).map(itemName),
    Carries: sheet.items.map(itemName),
    Purse: coins(sheet.purse),
    Valuables: sheet.valuables.map(valuable),
    Banked: [...coins(sheet.banked.coins), ...sheet.banked.valuables.map(valuable), ...sheet.banked.items.map(itemName)],
    "Spells a day": [sheet.spell_slots.filter(Boolean).join(" / "), sheet.can_prepare && "ready to prepare"],
    "Spell book": sheet.spell_book.map((spell_id) => spellName({ spell_id })),
    Serves: terms
      ? [members.get(terms.employer_id)?.name, `${terms.wage_gp} gp a day`, `${terms.share_percent}% of a share`]
      : [],
  };
  const row = ([name, values]) => present(values).length > 0 && [html("dt", name), html("dd", listed(values))];
  return [
    html(
      "div.scores",
      Object.entries(sheet.scores).map(([ability, score]) => stat(ability.toUpperCase(), score)),
    ),
    html("dl", Object.entries(rows).map(row)),
  ];
}

/** A card stays the same element from moment to moment, and so keeps its focus and stays open. */
function makeCard(member) {
  const [face, back] = [html("summary"), html("div.back")];
  const element = html("details.member", { "data-id": member.id, "--colour": member.colour }, face, back);
  const drawBack = () => fill(back, element.open && cardBack(valuesAt(member.tracks, now)));
  // Drawn at the click, so that the sheet has its full height by the time that it is brought into view.
  face.addEventListener("click", () => fill(back, cardBack(valuesAt(member.tracks, now))));
  element.addEventListener("toggle", drawBack);
  const draw = onChange(() => {
    const sheet = valuesAt(member.tracks, now);
    element.classList.toggle("dead", sheet.conditions.includes("dead"));
    fill(face, cardFace(sheet));
    drawBack();
  });
  return { element, update: (moment) => draw(...Object.values(valuesAt(member.tracks, moment))) };
}

const cards = new Map([...members].map(([id, member]) => [id, makeCard(member)]));
const followersPanel = html("section.followers", { "aria-label": "Followers" });
const lineUp = onChange((ids) =>
  fill(
    byId("party"),
    html("h2", "The party"),
    ids.map((id) => cards.get(id).element),
    followersPanel,
  ),
);

/** Charmed monsters that go about with the party. Only the referee's copy knows their hit points. */
const drawFollowers = onChange((followers, monsters) => {
  const row = ({ id, name, conditions }) => {
    const status = monsters?.find((each) => each.id === id);
    return html(
      "p.follower",
      html("b", name),
      status && html("small", `${status.current_hp}/${status.max_hp} hp`),
      conditions.map((each) => html("span.tag.charm", words(each))),
    );
  };
  followersPanel.hidden = followers.length === 0;
  fill(followersPanel, html("h2", "Followers"), followers.map(row));
});

onMoment((moment, view) => {
  lineUp(view.party);
  drawFollowers(view.followers, view.monsters);
  for (const id of view.party) cards.get(id).update(moment);
});

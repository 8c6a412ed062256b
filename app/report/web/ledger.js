// The ledger: every posting, each find, and each valuable's history, with totals, an order and a filter.

const BAGGAGE = "party:baggage";
const ACCOUNTS = new Map([
  ["outside:joined", "savings"],
  ["outside:used", "used up"],
  ["outside:left", "gone"],
  ["outside:referee", "the referee"],
  ["outside:monsters", "the monsters"],
  [BAGGAGE, "the baggage"],
  ["town:market", "the market"],
  ["town:shop", "the shop"],
  ["town:temple", "the temple"],
]);
const isInDungeon = (account) => /^(pile|cache):/.test(account);
// What the party drops and picks up again is no second find.
const isFind = ({ from }) => from.startsWith("cache:") || from === "outside:monsters";
const ownerOf = (account) => members.get(account.replace(/^bank:/, ""));
const isPartys = (account) => account === BAGGAGE || Boolean(ownerOf(account));
/** 1 for value that comes to the party, -1 for value that leaves it, and 0 for the rest. */
const flowOf = (posting) => isPartys(posting.to) - isPartys(posting.from);
/** The same for one member, to whom a gift within the party counts. */
const flowFor = (member) => (posting) => (ownerOf(posting.to) === member) - (ownerOf(posting.from) === member);

function accountName(account) {
  const owner = ownerOf(account);
  if (owner) return account === owner.id ? owner.name : `${owner.name}’s bank`;
  if (isInDungeon(account)) return account.startsWith("pile") ? "the floor" : "a cache";
  return ACCOUNTS.get(account) ?? words(account.split(":").at(-1));
}

function accountLabel(account) {
  const owner = ownerOf(account);
  return owner ? html("b", { "--colour": owner.colour }, accountName(account)) : accountName(account);
}

const valuableNames = toldApart(game.valuables.map(([id, name]) => [id, capital(name)]));
// As they are known at the moment shown.
const magicNames = new Map();
const nameMagicItems = onChange((count) => {
  const latest = new Map(game.magic_items.slice(0, count).map(([, id, name]) => [id, name]));
  magicNames.clear();
  for (const [id, name] of toldApart([...latest])) magicNames.set(id, name);
});
const thingName = ({ what }) => valuableNames.get(what) ?? magicNames.get(what) ?? "Coins";
const postingsOfThing = groupBy(game.postings, (posting) => posting.what);
const historyOf = (id) => postingsOfThing.get(id).slice(0, countBy(postingsOfThing.get(id), now));

function holderOf(id) {
  const { to, seq } = historyOf(id).at(-1);
  if (ownerOf(to) && now === LAST) return ["now with ", accountLabel(to)];
  if (ownerOf(to)) return ["with ", accountLabel(to), ` as of entry ${game.moments[now].seq}`];
  if (to === BAGGAGE) return "in the baggage";
  if (isInDungeon(to)) return `left in ${placeOf(seq)}`;
  return { "town:market": "sold", "outside:lost": "lost", "outside:used": "used up" }[to] ?? "gone";
}

const wordsOf = (posting) =>
  [
    accountName(posting.from),
    accountName(posting.to),
    thingName(posting),
    words(posting.why),
    placeOf(posting.seq),
  ].join("\n");

function amount(cp, flow = 0) {
  return html(`b.amount.${["out", "within", "in"][flow + 1]}`, ["−", "", "+"][flow + 1], money(cp));
}

const magicTag = () => html("span.tag.charm", "magic");

function postingRow(posting, remarks, flow = flowOf) {
  const parts = present([
    `${thingName(posting)}, ${words(posting.why)}`,
    ...remarks.map((each) => each && html("span", each)),
  ]);
  const detail = html(
    "small",
    parts.map((part, i) => [i > 0 && " · ", part]),
  );
  return html(
    "a.posting",
    { href: `#${posting.seq}` },
    html("span", accountLabel(posting.from), " → ", accountLabel(posting.to), detail),
    magicNames.has(posting.what) ? magicTag() : amount(posting.value_cp, flow(posting)),
  );
}

// The rows that the reader has opened, which stay open as the moment changes.
const openRows = new Set();

function openingRow(key, title, detail, worth, rows) {
  const face = html("summary.posting", html("span", html("em", title), html("small", detail)), worth);
  const ontoggle = ({ target }) => (target.open ? openRows.add(key) : openRows.delete(key));
  const row = html("details.holding", { ontoggle }, face, rows);
  row.open = openRows.has(key);
  return row;
}

const holderNow = (posting) => posting.what !== "coins" && holderOf(posting.what);
const worthOf = (postings) => sum(postings.map((each) => each.value_cp));

/** A list with a row for each of these things, which opens into its history. */
const thingsList = (names, worthTag, totals) => ({
  groups: (postings) => [
    ...groupBy(
      postings.filter((each) => names.has(each.what)),
      (each) => each.what,
    ).values(),
  ],
  worth: ([first]) => first.value_cp,
  row(history) {
    const [first] = history;
    const detail = [`From ${placeOf(first.seq)} · `, holderOf(first.what)];
    const rows = history.map((each) => postingRow(each, [placeOf(each.seq)]));
    return openingRow(first.what, thingName(first), detail, worthTag(first), rows);
  },
  totals,
});

/** Each list puts the postings into groups, and draws a row for a group. */
const LEDGER_LISTS = {
  postings: {
    groups: (postings) => postings.map((each) => [each]),
    worth: worthOf,
    row: ([posting], flow) => postingRow(posting, [placeOf(posting.seq), holderNow(posting)], flow),
    totals(groups, flow) {
      const flowing = (way) => worthOf(groups.flat().filter((each) => flow(each) === way));
      return `${counted(groups.length, "line")}: ${money(flowing(1))} in, ${money(flowing(-1))} out`;
    },
  },
  finds: {
    groups: (postings) => [...groupBy(postings.filter(isFind), (each) => each.seq).values()],
    worth: worthOf,
    row(shares) {
      const { seq } = shares[0];
      const things = [...new Set(shares.map(thingName))].join(", ");
      return openingRow(
        seq,
        placeOf(seq),
        `Entry ${seq} · ${things}`,
        amount(worthOf(shares)),
        shares.map((each) => postingRow(each, [holderNow(each)])),
      );
    },
    totals: (groups) => `${counted(groups.length, "find")}, worth ${money(worthOf(groups.flat()))}`,
  },
  valuables: thingsList(
    valuableNames,
    (first) => amount(first.value_cp),
    (groups) => `${counted(groups.length, "valuable")}, worth ${money(worthOf(groups.map(([first]) => first)))}`,
  ),
  magic: thingsList(magicNames, magicTag, (groups) => counted(groups.length, "magic item")),
};

const isOf = (member) => (group) => group.some(({ from, to }) => [from, to].map(ownerOf).includes(member));

function ledger(count, listName, order, filter) {
  if (!count) return empty("No coin has changed hands.");
  const list = LEDGER_LISTS[listName];
  nameMagicItems(countUpTo(game.magic_items, game.moments[now].seq, ([seq]) => seq));
  const terms = termsOf(filter);
  // A term matches the start of a word, so that "well" finds no jewellery.
  const patterns = terms.map((term) => patternOf(` ${term.replaceAll("(", "")}`));
  const isWanted = (group) => {
    const text = ` ${folded(group.map(wordsOf).join(" ")).replaceAll("(", "")}`;
    return patterns.every((each) => each.test(text));
  };
  let groups = list.groups(game.postings.slice(0, count));
  if (terms.length) groups = groups.filter(isWanted);
  if (order === "newest") groups.reverse();
  if (order === "largest") groups.sort((a, b) => list.worth(b) - list.worth(a));
  const isNamed = ({ name }) => patterns.some((each) => each.test(` ${folded(name).replaceAll("(", "")}`));
  const named = [...members.values()].filter((member) => isNamed(member) && groups.some(isOf(member)));
  const flow = named.length === 1 && groups.every(isOf(named[0])) ? flowFor(named[0]) : flowOf;
  // A filter that names several members gives a line for each, since their money is not one sum.
  const own = (each) =>
    html("p.totals", accountLabel(each.id), ": ", list.totals(groups.filter(isOf(each)), flowFor(each)));
  const totals = named.length > 1 ? named.map(own) : html("p.totals", list.totals(groups, flow));
  return [totals, paged(groups, (group) => list.row(group, flow))];
}

const ledgerChoices = () => ["ledger-list", "ledger-order", "ledger-filter"].map((id) => byId(id).value);

// The ledger: every posting, each find, and each valuable's history, with totals, an order and a filter.

const ACCOUNTS = new Map([
  ["outside:joined", "savings"],
  ["outside:left", "gone"],
  ["outside:referee", "the referee"],
  ["outside:monsters", "the monsters"],
  ["town:market", "the market"],
  ["town:shop", "the shop"],
  ["town:temple", "the temple"],
]);
const isInDungeon = (account) => /^(pile|cache):/.test(account);
// What the party drops and picks up again is no second find.
const isFind = ({ from }) => from.startsWith("cache:") || from === "outside:monsters";
const ownerOf = (account) => members.get(account.replace(/^bank:/, ""));
/** 1 for value that comes to the party, -1 for value that leaves it, and 0 for the rest. */
const flowOf = (posting) => Boolean(ownerOf(posting.to)) - Boolean(ownerOf(posting.from));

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

// Valuables of one name are numbered in the order of their finding, to tell them apart.
const valuableNames = new Map(
  [...groupBy(game.valuables, ([, name]) => capital(name))].flatMap(([name, alike]) =>
    alike.map(([id], i) => [id, alike.length > 1 ? `${name} no. ${i + 1}` : name]),
  ),
);
const thingName = (posting) => valuableNames.get(posting.what) ?? "Coins";
const postingsOfThing = groupBy(game.postings, (posting) => posting.what);
const historyOf = (id) => postingsOfThing.get(id).slice(0, countBy(postingsOfThing.get(id), now));

function holderOf(id) {
  const { to, seq } = historyOf(id).at(-1);
  if (ownerOf(to)) return ["now with ", accountLabel(to)];
  if (isInDungeon(to)) return `left in ${placeOf(seq)}`;
  return { "town:market": "sold", "outside:lost": "lost" }[to] ?? "gone";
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

function postingRow(posting, ...remarks) {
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
    amount(posting.value_cp, flowOf(posting)),
  );
}

// The rows that the reader has opened, which stay open as the moment changes.
const openRows = new Set();

function openingRow(key, title, detail, cp, rows) {
  const face = html("summary.posting", html("span", html("em", title), html("small", detail)), amount(cp));
  const ontoggle = ({ target }) => (target.open ? openRows.add(key) : openRows.delete(key));
  const row = html("details.holding", { ontoggle }, face, rows);
  row.open = openRows.has(key);
  return row;
}

const holderNow = (posting) => valuableNames.has(posting.what) && holderOf(posting.what);
const worthOf = (postings) => sum(postings.map((each) => each.value_cp));

/** Each list puts the postings into groups, and draws a row for a group. */
const LEDGER_LISTS = {
  postings: {
    groups: (postings) => postings.map((each) => [each]),
    worth: worthOf,
    row: ([posting]) => postingRow(posting, placeOf(posting.seq), holderNow(posting)),
    totals(groups) {
      const flowing = (flow) => worthOf(groups.flat().filter((each) => flowOf(each) === flow));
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
        worthOf(shares),
        shares.map((each) => postingRow(each, holderNow(each))),
      );
    },
    totals: (groups) => `${counted(groups.length, "find")}, worth ${money(worthOf(groups.flat()))}`,
  },
  valuables: {
    groups: (postings) => [
      ...groupBy(
        postings.filter((each) => valuableNames.has(each.what)),
        (each) => each.what,
      ).values(),
    ],
    worth: ([first]) => first.value_cp,
    row(history) {
      const [first] = history;
      const detail = [`From ${placeOf(first.seq)} · `, holderOf(first.what)];
      return openingRow(
        first.what,
        thingName(first),
        detail,
        first.value_cp,
        history.map((each) => postingRow(each, placeOf(each.seq))),
      );
    },
    totals: (groups) =>
      `${counted(groups.length, "valuable")}, worth ${money(worthOf(groups.map(([first]) => first)))}`,
  },
};

function ledger(count, listName, order, filter) {
  if (!count) return empty("No coin has changed hands.");
  const list = LEDGER_LISTS[listName];
  const terms = termsOf(filter);
  const isWanted = (group) => {
    // A term matches the start of a word, so that "well" finds no jewellery.
    const text = ` ${folded(group.map(wordsOf).join(" ")).replaceAll("(", "")}`;
    return terms.every((term) => text.includes(` ${term.replaceAll("(", "")}`));
  };
  let groups = list.groups(game.postings.slice(0, count));
  if (terms.length) groups = groups.filter(isWanted);
  if (order === "newest") groups.reverse();
  if (order === "largest") groups.sort((a, b) => list.worth(b) - list.worth(a));
  return [html("p.totals", list.totals(groups)), paged(groups, list.row)];
}

const ledgerChoices = () => ["ledger-list", "ledger-order", "ledger-filter"].map((id) => byId(id).value);

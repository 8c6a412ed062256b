// The journal, the quests, the ledger and the referee's notes, as they stood at a moment.

const PAGE = 20;
const valuableNames = new Map(game.valuables);
const empty = (text) => html("p.empty", text);

/** The first `count` items, newest first, a page at a time. */
function newestFirst(items, count, row) {
  const start = Math.max(0, count - PAGE);
  const more = html("button.more", `${figure(start)} earlier`);
  more.addEventListener("click", () => more.replaceWith(...present(newestFirst(items, start, row))));
  return [items.slice(start, count).reverse().map(row), start > 0 && more];
}

function accountName(account) {
  if (members.has(account)) return html("b", { "--colour": members.get(account).colour }, members.get(account).name);
  const [kind, ...rest] = account.split(":");
  if (kind === "pile") return "the floor";
  return (
    { "outside:joined": "savings", "outside:left": "gone", "town:market": "the market" }[account] ??
    words(rest.at(-1) ?? kind)
  );
}

function journal(count) {
  const row = (each) => html("article.journal-line", linkTo(each.seq, gameTime(each.rounds)), html("p", each.text));
  return count ? newestFirst(game.journal, count, row) : empty("Nothing is written yet.");
}

function ledger(count) {
  const row = (each) => {
    const flow = members.has(each.to) - members.has(each.from);
    const what = each.what === "coins" ? "Coins" : capital(valuableNames.get(each.what) ?? each.what);
    return html(
      "a.posting",
      { href: `#${each.seq}` },
      html("span", accountName(each.from), " → ", accountName(each.to), html("small", `${what}, ${words(each.why)}`)),
      html(`b.amount.${["out", "within", "in"][flow + 1]}`, ["−", "", "+"][flow + 1], money(each.value_cp)),
    );
  };
  return count ? newestFirst(game.postings, count, row) : empty("No coin has changed hands.");
}

function quests(all) {
  const objective = (each) => html(each.complete ? "li.done" : "li", each.name);
  const quest = (each) =>
    html(
      "article.quest",
      html("h3", each.name, html("span.tag", each.status)),
      html("p", each.offer),
      html("ul", each.objectives.map(objective)),
    );
  return all.length ? all.map(quest) : empty("No quest is under way.");
}

function notes(guidance, fired) {
  const flags = Object.entries(valuesAt(game.flags, now)).filter(([, value]) => value !== undefined);
  const pair = (name, value) => html("p.pair", html("span", name), value);
  const firing = (each) => pair(each.trigger_id, linkTo(each.seq, `entry ${each.seq}`));
  return [
    guidance.map((text) => html("p.guidance", text)),
    flags.length > 0 && [
      html("h2", "Flags"),
      flags.map(([key, value]) => pair(key, html("code", JSON.stringify(value)))),
    ],
    fired > 0 && [html("h2", "Triggers fired"), newestFirst(game.referee.firings, fired, firing)],
    html("h2", "The log's head"),
    html("code", game.referee.head),
  ];
}

const flagMoments = Object.values(game.flags)
  .flatMap(([moments]) => moments)
  .sort((a, b) => a - b);
const books = present([
  { name: "Journal", write: journal, inputs: (moment) => [countBy(game.journal, moment)] },
  { name: "Quests", write: quests, inputs: (_, view) => [view.quests] },
  { name: "Ledger", write: ledger, inputs: (moment) => [countBy(game.postings, moment)] },
  game.referee && {
    name: "Referee",
    write: notes,
    inputs: (moment, view) => [view.guidance, countBy(game.referee.firings, moment), countUpTo(flagMoments, moment)],
  },
]);
let openBook = books[game.journal.length ? 0 : 2];

const drawBook = onChange((book, ...inputs) => {
  books.forEach((each, i) => byId("tabs").children[i].setAttribute("aria-selected", each === book));
  byId("book").setAttribute("aria-label", book.name);
  fill(byId("book"), book.write(...inputs));
});

function tab(book) {
  const onclick = () => {
    openBook = book;
    show(now);
  };
  return html("button", { role: "tab", onclick }, book.name);
}

fill(byId("tabs"), books.map(tab));
onMoment((moment, view) => drawBook(openBook, ...openBook.inputs(moment, view)));

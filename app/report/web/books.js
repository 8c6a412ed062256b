// The journal, the quests and the referee's notes as they stood at a moment, and the tabs that choose a book.

/** The first `count` items, newest first, a page at a time. */
const newestFirst = (items, count, row) => paged(items.slice(0, count).reverse(), row);

function journal(count) {
  const where = (each) => adventures.size > 1 && adventures.get(each.adventure_id).name;
  const when = (each) => present([gameTime(each.rounds), where(each)]).join(" · ");
  const row = (each) => html("article.journal-line", linkTo(each.seq, when(each)), html("p", each.text));
  return count ? newestFirst(game.journal, count, row) : empty("Nothing is written yet.");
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

const firstSet = ([, [moments]]) => moments[0];
// Each adventure has its own flags and firings, and sees the campaign's flags too.
const flagsByScope = new Map(game.flags.map(([scope, tracks]) => [scope, Object.entries(tracks)]));
const flagsOf = (id) => [id, ""].flatMap((scope) => flagsByScope.get(scope) ?? []);
const flagsSeen = new Map(
  game.adventures.map(({ id }) => [id, flagsOf(id).sort((a, b) => firstSet(a) - firstSet(b))]),
);
const firingsByAdventure = groupBy(game.referee?.firings ?? [], (each) => each.adventure_id);
const firingsOf = (id) => firingsByAdventure.get(id) ?? [];

function notes(adventureId, guidance, fired) {
  const flags = flagsSeen.get(adventureId);
  const flagCount = countUpTo(flags, now, firstSet);
  const pair = (name, value) => html("p.pair", html("span", name), value);
  const flag = ([key, track]) => pair(key, html("code", JSON.stringify(valueAt(track, now))));
  const firing = (each) => pair(each.trigger_id, linkTo(each.seq, `entry ${each.seq}`));
  return [
    guidance.map((text) => html("p.guidance", text)),
    flagCount > 0 && [html("h2", "Flags"), newestFirst(flags, flagCount, flag)],
    fired > 0 && [html("h2", "Triggers fired"), newestFirst(firingsOf(adventureId), fired, firing)],
    html("h2", "The log's head"),
    html("code", game.referee.head),
  ];
}

const flagMoments = [...flagsByScope.values()]
  .flat()
  .flatMap(([, [moments]]) => moments)
  .sort((a, b) => a - b);
const books = present([
  { name: "Journal", write: journal, inputs: (moment) => [countBy(game.journal, moment)] },
  { name: "Quests", write: quests, inputs: (_, view) => [view.quests] },
  { name: "Ledger", write: ledger, inputs: (moment) => [countBy(game.postings, moment), ...ledgerChoices(), moment] },
  game.referee && {
    name: "Referee",
    write: notes,
    inputs: (moment, { adventure, guidance }) => [
      adventure.id,
      guidance,
      countBy(firingsOf(adventure.id), moment),
      countUpTo(flagMoments, moment),
    ],
  },
]);
let openBook = books[game.journal.length ? 0 : 2];

const drawBook = onChange((book, ...inputs) => {
  books.forEach((each, i) => byId("tabs").children[i].setAttribute("aria-selected", each === book));
  byId("ledger-tools").hidden = book.write !== ledger;
  byId("book").setAttribute("aria-label", book.name);
  fill(byId("book"), book.write(...inputs));
});

function redrawBook() {
  show(now);
  byId("book").scrollTop = 0;
}

function tab(book) {
  const onclick = () => {
    openBook = book;
    redrawBook();
    reveal(byId("books"));
  };
  return html("button", { role: "tab", onclick }, book.name);
}

byId("ledger-tools").addEventListener("input", redrawBook);
fill(byId("tabs"), books.map(tab));
onMoment((moment, view) => drawBook(openBook, ...openBook.inputs(moment, view)));

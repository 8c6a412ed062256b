// Finding the moments that hold every word and quoted phrase of a query, best first.

const folded = (text) =>
  text.normalize("NFD").replace(/\p{M}/gu, "").replaceAll("’", "'").replace(/\s+/g, " ").toLowerCase();
const wordsOfEntry = (entry) => [linesOf(entry).map(([, text]) => text), titleOf(entry)];
const textsOf = (moment) =>
  present([
    wordsOfEntry(moment),
    moment.actor,
    sourceOf(moment),
    sittings.get(momentOf(moment.seq)),
    present((moment.undone ?? []).map(wordsOfEntry)).map((text) => `Undone: ${text}`),
  ]);
// For each moment, its texts as they are searched.
let haystacks;

/** A query's words, and its phrases in quotes. A phone types curly quotes, and the last may be yet to come. */
function termsOf(query) {
  const parts = folded(query).split(/["“”]/);
  return present(parts.map((part, i) => (i % 2 ? part.trim() : part.split(" "))));
}

const escaped = (term) => term.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
const wholeWord = (term) => new RegExp(`(?<![\\p{L}\\p{N}])${escaped(term)}(?![\\p{L}\\p{N}])`, "u");
/** A term may be part of a word, but not of a number: 20 is not in 2026. */
const patternOf = (term) => new RegExp(escaped(term).replace(/^\d/, "(?<!\\d)$&").replace(/\d$/, "$&(?!\\d)"));

const MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
const DATES = [
  /^(?<year>\d{4})-(?<month>\d\d)-(?<day>\d\d)$/,
  /^(?<day>\d\d?)(st|nd|rd|th)? (?<month>[a-z]+),?( (?<year>\d{4}))?$/,
  /^(?<month>[a-z]+) (?<day>\d\d?)(st|nd|rd|th)?,?( (?<year>\d{4}))?$/,
];

/** If the query is a date, a pattern for the title of a sitting on that day. */
function sittingOn(query) {
  const { day, month = "", year = "" } = DATES.map((form) => form.exec(query)).find(Boolean)?.groups ?? {};
  const name = MONTHS[month - 1] ?? month;
  return MONTHS.includes(name.slice(0, 3)) && new RegExp(`: ${Number(day)} ${name}\\w* ${year}`, "i");
}

/** A line scores for each term in it, more for a whole word, and most for the whole query in its order. */
function scorer(terms) {
  const [wholeWords, inOrder] = [terms.map(wholeWord), wholeWord(terms.join(" "))];
  return (text) =>
    2 * terms.filter((term) => text.includes(term)).length +
    wholeWords.filter((word) => word.test(text)).length +
    Number(inOrder.test(text));
}

function matches(terms) {
  haystacks ??= game.moments.map((moment) => textsOf(moment).map(folded));
  const scoreOf = scorer(terms);
  const [patterns, dated] = [terms.map(patternOf), sittingOn(terms.join(" "))];
  const found = [];
  game.moments.forEach((moment, i) => {
    // A sitting's own number is no day of the month.
    const title = dated && sittings.has(i) && folded(sittings.get(i));
    if (String(moment.seq) === terms.join(" ")) found.push({ moment, line: 0, score: Infinity });
    else if (title && dated.test(title)) found.push({ moment, line: haystacks[i].indexOf(title), score: Infinity });
    else if (patterns.every((term) => haystacks[i].some((text) => text !== title && term.test(text)))) {
      const scores = haystacks[i].map(scoreOf);
      const score = largest(scores);
      found.push({ moment, line: scores.indexOf(score), score });
    }
  });
  return found.sort((a, b) => b.score - a.score);
}

function search() {
  const terms = termsOf(byId("query").value);
  byId("results").hidden = !terms.length;
  if (!terms.length) return;
  const found = matches(terms);
  const row = ({ moment, line }) => linkTo(moment.seq, html("small", moment.seq), html("span", textsOf(moment)[line]));
  fill(
    byId("results"),
    html("p", { role: "status" }, found.length ? counted(found.length, "match", "matches") : "Nothing found"),
    paged(found, row, 100),
  );
  byId("results").scrollTop = 0;
}

const searchBox = byId("query").parentElement;
// What had the focus when the search's key was pressed.
let searchOpener = null;

function openSearch() {
  searchOpener = document.activeElement === document.body ? byId("entry") : document.activeElement;
  byId("query").focus();
  byId("query").select();
}

function hideResults() {
  byId("results").hidden = true;
  searchOpener = null;
}

function closeSearch(focused) {
  focused.focus({ preventScroll: true });
  hideResults();
}

byId("query").addEventListener("input", search);
byId("query").addEventListener("focus", search);
byId("results").addEventListener("click", (event) => event.target.closest("a") && closeSearch(byId("entry")));
for (const leaving of ["click", "focusin"]) {
  document.addEventListener(leaving, (event) => event.composedPath().includes(searchBox) || hideResults());
}
searchBox.addEventListener("keydown", (event) => {
  const stops = [byId("query"), ...byId("results").querySelectorAll("a, button")];
  const at = stops.indexOf(event.target);
  if (event.key === "Escape") closeSearch(searchOpener?.isConnected ? searchOpener : byId("query"));
  else if (event.key === "Enter" && at === 0 && !byId("results").hidden) stops[1]?.click();
  else if (event.key === "ArrowDown") stops[at + 1]?.focus();
  else if (event.key === "ArrowUp") stops[at - 1]?.focus();
  else return;
  event.preventDefault();
});

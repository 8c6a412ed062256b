// Finding the moments whose words hold every word of a query.

const MOST_RESULTS = 200;
const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
const textsOf = (moment) =>
  present([linesOf(moment).map(([, text]) => text), titleOf(moment), moment.actor, game.pool[moment.command]?.source]);
let haystacks;

function result(moment, terms) {
  const score = (text) => terms.filter((term) => folded(text).includes(term)).length;
  const best = textsOf(moment).reduce((one, other) => (score(other) > score(one) ? other : one));
  return linkTo(moment.seq, html("small", moment.seq), html("span", best));
}

function search() {
  const terms = present(folded(byId("query").value).split(/\s+/));
  byId("results").hidden = !terms.length;
  if (!terms.length) return;
  haystacks ??= game.moments.map((moment) => folded(textsOf(moment).join("\n")));
  const numbered = game.moments.filter((moment) => String(moment.seq) === terms.join(" "));
  const found = [
    ...new Set([...numbered, ...game.moments.filter((_, i) => terms.every((term) => haystacks[i].includes(term)))]),
  ];
  const note = found.length > MOST_RESULTS ? `; the first ${MOST_RESULTS} are listed` : "";
  fill(
    byId("results"),
    html("p", { role: "status" }, found.length ? counted(found.length, "entry", "entries") + note : "Nothing found"),
    found.slice(0, MOST_RESULTS).map((moment) => result(moment, terms)),
  );
}

function closeSearch() {
  byId("entry").focus({ preventScroll: true });
  byId("results").hidden = true;
}

const searchBox = byId("query").parentElement;
byId("query").addEventListener("input", search);
byId("query").addEventListener("focus", search);
byId("results").addEventListener("click", (event) => event.target.closest("a") && closeSearch());
document.addEventListener("click", (event) => searchBox.contains(event.target) || (byId("results").hidden = true));
searchBox.addEventListener("keydown", (event) => {
  const stops = [byId("query"), ...byId("results").querySelectorAll("a")];
  const at = stops.indexOf(event.target);
  if (event.key === "Escape") closeSearch();
  else if (event.key === "Enter" && at === 0 && !byId("results").hidden) stops[1]?.click();
  else if (event.key === "ArrowDown") stops[at + 1]?.focus();
  else if (event.key === "ArrowUp") stops[at - 1]?.focus();
  else return;
  event.preventDefault();
});

// The keys, the address, and the first moment shown.

const KEYS = new Map([
  ["ArrowRight", (event) => seek(now + (event.shiftKey ? 10 : 1))],
  ["ArrowLeft", (event) => seek(now - (event.shiftKey ? 10 : 1))],
  ["Home", () => seek(0)],
  ["End", () => seek(LAST)],
  ["]", toNextMark],
  ["[", toPreviousMark],
  [" ", togglePlaying],
  ["/", () => byId("query").focus()],
  ["+", () => byId("zoom-in").click()],
  ["=", () => byId("zoom-in").click()],
  ["-", () => byId("zoom-out").click()],
  ["0", () => byId("zoom-fit").click()],
]);

document.addEventListener("keydown", (event) => {
  const taken = event.target.closest(event.key === " " ? "button, summary, select, .search" : "select, .search");
  // Many keyboards type a bracket with Alt, but Alt and an arrow is the browser's.
  const browsers = event.metaKey || (event.ctrlKey && !event.altKey) || (event.altKey && event.key.length > 1);
  if (taken || browsers || !KEYS.has(event.key)) return;
  event.preventDefault();
  KEYS.get(event.key)(event);
});

const addressed = (hash) => (/^#\d+$/.test(hash) ? momentOf(Number(hash.slice(1))) : LAST);

// A link to the entry already in the address changes no address, and must still go there.
document.addEventListener("click", (event) => {
  const link = event.target.closest("a");
  if (link) seek(addressed(link.hash));
});
addEventListener("hashchange", () => seek(addressed(location.hash)));

function summary() {
  const { at } = game.moments[0];
  const played = new Date(at).toLocaleDateString("en-GB", { dateStyle: "long" });
  return [
    html(game.referee ? "span.copy.referees" : "span.copy", game.referee ? "Referee’s copy" : "Players’ copy"),
    html("span", played),
    html("span", counted(game.moments.length, "entry", "entries")),
    html("span", `${counted(sum(game.levels.map((level) => level.cells.length)), "square")} explored`),
  ];
}

fill(byId("summary"), summary());
show(addressed(location.hash));

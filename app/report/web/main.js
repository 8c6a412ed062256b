// The keys, the heading, and the first moment shown.

const KEYS = new Map([
  ["ArrowRight", (event) => stepTo(now + (event.shiftKey ? 10 : 1))],
  ["ArrowLeft", (event) => stepTo(now - (event.shiftKey ? 10 : 1))],
  ["Home", () => jumpTo(0)],
  ["End", () => jumpTo(LAST)],
  ["]", toNextMark],
  ["[", toPreviousMark],
  [" ", togglePlaying],
  ["/", openSearch],
  ["+", () => byId("zoom-in").click()],
  ["=", () => byId("zoom-in").click()],
  ["-", () => byId("zoom-out").click()],
  ["0", () => byId("zoom-fit").click()],
  ["w", () => camera.nudge(0, -1)],
  ["a", () => camera.nudge(-1, 0)],
  ["s", () => camera.nudge(0, 1)],
  ["d", () => camera.nudge(1, 0)],
]);
const ARROWS_ON_THE_MAP = { ArrowUp: "w", ArrowLeft: "a", ArrowDown: "s", ArrowRight: "d" };

/** The arrows move the map while it has the focus. Up and down also move a zoomed map, unless a panel has the focus. */
function meaningOf({ key, target }) {
  const vertical = key === "ArrowUp" || key === "ArrowDown";
  const inPanel = target.closest("#entry, #party, #books");
  const movesMap = target === byId("sheet") || (vertical && camera.adjusted && !inPanel);
  return (movesMap && ARROWS_ON_THE_MAP[key]) || key;
}

document.addEventListener("keydown", (event) => {
  const typing = event.target.closest("select, [type=search], .search");
  const pressing = event.key === " " && event.target.closest("button, summary");
  // Many keyboards type a bracket with Alt, but Alt and an arrow is the browser's.
  const browsers = event.metaKey || (event.ctrlKey && !event.altKey) || (event.altKey && event.key.length > 1);
  const action = KEYS.get(meaningOf(event));
  if (typing || pressing || browsers || !action) return;
  event.preventDefault();
  action(event);
});

document.addEventListener("keydown", (event) => {
  const opened = event.key === "Escape" && event.target.closest("details[open]");
  if (!opened) return;
  opened.open = false;
  opened.querySelector("summary").focus();
});

// What the reader opens comes into view. The click comes before the opening, so this waits for a frame.
document.addEventListener("click", (event) => {
  const details = event.target.closest("summary")?.parentElement;
  if (details) requestAnimationFrame(() => details.open && reveal(details));
});

function summary() {
  const dates = [0, game.sittings.at(-1)].map((moment) => dateOf(game.moments[moment].at));
  const played = [...new Set(dates)].join(" to ");
  return [
    html(game.referee ? "span.copy.referees" : "span.copy", game.referee ? "Referee’s copy" : "Players’ copy"),
    html("span", played),
    html("span", `${counted(sum(game.levels.map((level) => level.cells.length)), "square")} explored`),
    strides.length > 0 && html("span", `${counted(strides.length, "hex", "hexes")} crossed`),
  ];
}

fill(byId("summary"), summary());
readAddress();

// The entry in words: who sent it, what set it off, and what led up to it.

const EARLIER = { shown: 6, searched: 200 };
const titleOf = (moment) => game.pool[moment.title];
const linesOf = (moment) => moment.lines.map((number) => game.pool[number]);
// Anyone can write a `source`, so only a follow-up's counts.
const sourceOf = (moment) => moment.cause !== undefined && game.pool[moment.command]?.source;
const isNews = ([tone]) => tone !== "routine" && tone !== "secret";
const effects = groupBy(game.moments, (moment) => moment.cause);

const line = ([tone, text]) => html(`li.${tone}`, tone === "secret" ? { title: "Hidden from the players" } : {}, text);

function provenance(moment) {
  const source = sourceOf(moment);
  const caused = effects.get(moment.seq) ?? [];
  const parts = [
    moment.actor && ["by ", html("b.actor", moment.actor)],
    source && ["from ", html("b", source)],
    moment.cause !== undefined && [
      "because of ",
      html("a.cause", { href: `#${moment.cause}` }, `entry ${moment.cause}`),
    ],
    caused.length > 0 && ["sets off ", listed(caused.map((each) => linkTo(each.seq, each.seq)))],
    moment.ruling && ["under the ruling ", html("b", moment.ruling)],
    sittings.size > 1 && sittingAt(momentOf(moment.seq)),
  ];
  return html(
    "p.provenance",
    parts.map((part) => part && html("span", part)),
  );
}

const awards = new Map(game.awards.map((award) => [award.seq, award]));

/** The fights and hauls behind an award of XP. */
function earnedBy(moment) {
  const { xp, earnings = [] } = awards.get(moment.seq) ?? {};
  const detail = (seq, cp) => present([cp !== 0 && money(Math.abs(cp)), placeOf(seq)]).join(" · ");
  const row = ({ seq, kind, what, xp, value_cp }) =>
    html(
      "a.posting",
      { href: `#${seq}` },
      html("span", icon(kind === "fight" ? "fight" : "treasure"), " ", what, html("small", detail(seq, value_cp))),
      html(xp < 0 ? "b.amount.out" : "b.amount.in", `${xp < 0 ? "−" : ""}${figure(Math.abs(xp))} XP`),
    );
  // The rows may run on below the panel's foot.
  const total = (sign) => figure(sum(earnings.map((each) => Math.max(0, sign * each.xp))));
  return (
    earnings.length > 0 &&
    html(
      "nav.earned",
      { "aria-label": "What earned the XP" },
      html("h2", `What earned ${figure(xp)} XP`),
      earnings.length > 1 && html("p.totals", `${earnings.length} lines: ${total(1)} XP gained, ${total(-1)} XP lost`),
      paged(earnings, row),
    )
  );
}

/** What an undo took back. The timeline follows the game as it came to stand, so these have no moments of their own. */
function takenBack({ undone = [] }) {
  const row = (each) =>
    html(
      "article.undone",
      html("h3", html("s", `Entry ${each.seq}: `, titleOf(each))),
      html("ul.lines", linesOf(each).map(line)),
    );
  return (
    undone.length > 0 && html("section", { "aria-label": "Undone" }, html("h2", "What was undone"), paged(undone, row))
  );
}

function earlier(index) {
  const before = game.moments.slice(Math.max(0, index - EARLIER.searched), index);
  const newsworthy = before.filter((moment) => linesOf(moment).some(isNews)).slice(-EARLIER.shown);
  const row = (moment) => {
    const news = linesOf(moment).filter(isNews);
    return linkTo(
      moment.seq,
      html("small", moment.seq),
      html(
        "span",
        news
          .slice(0, 6)
          .map(([, text]) => text)
          .join(" "),
      ),
    );
  };
  return (
    newsworthy.length > 0 &&
    html("nav.earlier", { "aria-label": "Earlier" }, html("h2", "Earlier"), newsworthy.reverse().map(row))
  );
}

const asSent = html("details.as-sent");
const asSentText = html("pre");
fill(asSent, html("summary", "As it was logged"), asSentText);

const drawEntry = onChange((index, rounds) => {
  const moment = game.moments[index];
  const panel = byId("entry");
  fill(asSentText, present([moment.at, JSON.stringify(game.pool[moment.command], null, 1)]).join("\n"));
  asSent.hidden = !moment.at;
  fill(
    panel,
    html(
      "h2",
      html("span", html("span.seq", `Entry ${moment.seq}`), ` of ${game.moments[LAST].seq}`),
      html("span.clock", gameTime(rounds)),
    ),
    html("h3", titleOf(moment)),
    provenance(moment),
    earnedBy(moment),
    html("ul.lines", linesOf(moment).map(line)),
    takenBack(moment),
    asSent,
    earlier(index),
  );
  panel.scrollTop = 0;
});

onMoment((moment, view) => drawEntry(moment, view.clock_rounds));

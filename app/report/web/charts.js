// XP, hit points and wealth over the whole game: a band for each member, stacked to the party's total.

const CHARTS = [
  { name: "Experience", field: "xp", format: (xp) => `${figure(xp)} XP` },
  { name: "Hit points", field: "current_hp", format: (hp) => `${figure(hp)} hp` },
  { name: "Wealth", field: "wealth_cp", format: money },
];

const shareOf = (member, field, moment) =>
  valueAt(game.view.party, moment).includes(member.id) ? valueAt(member.tracks[field], moment) : 0;

const totalOf = (field, moment) => sum([...members.values()].map((member) => shareOf(member, field, moment)));

/** No screen has room for more than the highest and the last change in each thousandth of the game. */
function momentsDrawn(field) {
  const changes = [...members.values()].flatMap((member) => member.tracks[field][0]);
  const all = [...new Set([...changes, ...game.view.party[0]])].sort((a, b) => a - b);
  return [...groupBy(all, (moment) => Math.ceil((1000 * moment) / (LAST || 1))).values()].flatMap((slice) => {
    const totals = slice.map((moment) => totalOf(field, moment));
    return [...new Set([slice[totals.indexOf(largest(totals))], slice.at(-1)])];
  });
}

function bands(field) {
  const moments = momentsDrawn(field);
  let totals = moments.map(() => 0);
  const tops = [...members.values()].map((member) => {
    totals = totals.map((below, i) => below + shareOf(member, field, moments[i]));
    return [member, totals];
  });
  const peak = largest(totals);
  const band = ([member, top]) => {
    const outline = top.map((value, i) => `H${moments[i]}V${(100 - (100 * value) / (peak || 1)).toFixed(1)}`);
    return svg(
      "path",
      { d: `M0 100${outline.join("")}H${LAST + 1}V100z`, fill: member.colour },
      svg("title", member.name),
    );
  };
  return { peak, paths: tops.reverse().map(band) };
}

function chart({ name, field, format }) {
  const { peak, paths } = bands(field);
  const total = html("b");
  const future = html("div.future");
  onMoment((moment, view) => {
    fill(total, format(sum(view.party.map((id) => valueAt(members.get(id).tracks[field], moment)))));
    future.style.setProperty("--at", (moment + 1) / (LAST + 1));
  });
  const plot = svg(
    "svg",
    { viewBox: `0 0 ${LAST + 1} 100`, preserveAspectRatio: "none", role: "img", "aria-label": `${name} over time` },
    paths,
  );
  return html(
    "figure",
    html("figcaption", html("h2", name), total),
    dragToSeek(html("div.plot", plot, future)),
    html("small", `at most ${format(peak)}`),
  );
}

fill(byId("charts"), CHARTS.map(chart));

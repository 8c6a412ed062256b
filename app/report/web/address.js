// The address follows the moment shown, so that it can be shared and Back can retrace it.

// Browsers refuse a page that changes its address too often. Past this allowance, a change waits its turn.
const ALLOWANCE = { changes: 25, withinMs: 10_000, waitMs: 400 };
const address = { changedAt: [], timer: null, newPlace: false, stepping: false };

function writeAddress() {
  const hash = `#${game.moments[now].seq}`;
  if (hash !== location.hash) {
    if (address.newPlace) history.pushState(null, "", hash);
    else history.replaceState(null, "", hash);
    address.changedAt.push(performance.now());
  }
  address.timer = null;
  address.newPlace = false;
}

/** Each jump is a place for Back to return to. A run of steps, drags or playing is one place. */
function updateAddress({ stepping }) {
  byId("notice").hidden = true;
  address.newPlace ||= !(stepping && address.stepping);
  address.stepping = stepping;
  address.changedAt = address.changedAt.filter((at) => at > performance.now() - ALLOWANCE.withinMs);
  if (address.timer) return;
  if (address.changedAt.length < ALLOWANCE.changes) writeAddress();
  else address.timer = setTimeout(writeAddress, ALLOWANCE.waitMs);
}

const seqIn = (hash) => (/^#\d+$/.test(hash) ? Number(hash.slice(1)) : null);

function readAddress() {
  clearTimeout(address.timer);
  Object.assign(address, { timer: null, newPlace: false, stepping: false });
  setPlaying(null);
  const seq = seqIn(location.hash);
  show(seq === null ? LAST : momentOf(seq));
  const shown = game.moments[now].seq;
  const fault =
    seq === null
      ? "The address does not end in an entry’s number."
      : undoOf.has(seq)
        ? `Entry ${seq} was undone.`
        : `This copy has no entry ${location.hash.slice(1)}.`;
  const known = !location.hash || seq === shown;
  byId("notice").hidden = known;
  fill(byId("notice"), !known && `${fault} Entry ${shown} is shown instead.`);
  // On a phone, the entry that a link names lies below the map. A notice must stay in sight, and is above it.
  if (location.hash && known) reveal(byId("entry"));
}

addEventListener("hashchange", readAddress);
document.addEventListener("click", (event) => {
  const link = event.target.closest("a");
  // With a modifier, the browser opens the link in another tab.
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  openEntry(momentOf(seqIn(link.hash)));
});

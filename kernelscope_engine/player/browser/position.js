// Keeps the paused step in the page's address, so that a link opens on it.

/** @typedef {{track: string, step: number}} Position */

const QUIET_MS = 150; // browsers limit how often the address may change
let timer = 0;

/** @returns {Position | null} */
export function positionInUrl() {
  const parameters = new URLSearchParams(location.search);
  const step = parameters.get("step") ?? "";
  return /^\d+$/.test(step) ? { track: parameters.get("by") ?? "", step: Number(step) } : null;
}

/** @param {Position | null} position */
export function keepInUrl(position) {
  forgetUrl();
  timer = setTimeout(() => {
    const url = new URL(location.href);
    for (const name of ["step", "by"]) url.searchParams.delete(name);
    if (position) {
      url.searchParams.set("step", String(position.step));
      url.searchParams.set("by", position.track);
    }
    if (url.href !== location.href) history.replaceState(history.state, "", url);
  }, QUIET_MS);
}

/** Drops a change that has not been made yet. */
export function forgetUrl() {
  clearTimeout(timer);
}

// Shows the next picture at the click itself, if the server has run those settings ahead. Streamlit
// then takes 100 ms or more to bring the same picture, with the rest of the page. It drops a
// script that seems to have a tag in it, so no type here may have angle brackets.

/** @typedef {import("../../kernelscope_engine/player/browser/mount.js").Served} Served */

const COMMITTING_KEYS = ["ArrowUp", "ArrowDown", "Enter"];
const RUN_STATE = "data-test-script-state";
const PATIENCE_MS = 500;

/** @type {Served | undefined} */
let served;
/** The player's data, by the change that leads to it, such as "height=7". */
let offers = new Map();
let timer = 0;

/** Each answer comes once its run is over. @param {Served} now */
async function collect(now) {
  const own = (offers = new Map());
  served = now;
  document.body.ariaBusy = null;
  for (let number = 0; offers === own; number++) {
    const answer = await fetch(`ahead/${now.id}/${number}`).catch(() => undefined);
    const change = answer?.headers.get("Change");
    if (!answer || !change) return;
    own.set(change, new Uint8Array(await answer.arrayBuffer()));
  }
}

/** @param {Element} control a number's or the stages' */
function showEarly(control) {
  const key = control.className.match(/st-key-(\w+)/)?.[1] ?? "";
  const text = control.querySelector("[aria-checked=true]")?.textContent;
  const value = text ?? String(Number(control.querySelector("input")?.value));
  const data = offers.get(`${key}=${value}`);
  if (!data) return;
  offers = new Map();
  history.pushState({}, ""); // the entry that is left must keep its step
  clearTimeout(timer);
  document.body.ariaBusy = "true";
  served?.show(data);
}

/**
 * If a click is taken back, the server's data stays the same, and Streamlit hands nothing on.
 * @param {MutationRecord[]} changes
 */
function onRunState([{ target }]) {
  clearTimeout(timer);
  if (/** @type {Element} */ (target).getAttribute(RUN_STATE) !== "notRunning") return;
  timer = setTimeout(() => {
    if (document.body.ariaBusy) served?.show();
    document.body.ariaBusy = null;
  }, PATIENCE_MS);
}

/** @param {Event} event */
function onChange(event) {
  if (!(event.target instanceof Element)) return;
  const control = event.target.closest(".stElementContainer");
  const isCommitted =
    event instanceof KeyboardEvent
      ? COMMITTING_KEYS.includes(event.key)
      : event.target.closest("button");
  if (control && isCommitted) setTimeout(() => showEarly(control)); // after React's own
}

// Streamlit may run this again with each page.
if (!Object.hasOwn(window, "showsEarly")) {
  Object.assign(window, { showsEarly: true });
  addEventListener("served", (event) => collect(/** @type {CustomEvent} */ (event).detail));
  const runs = { subtree: true, attributeFilter: [RUN_STATE] };
  new MutationObserver(onRunState).observe(document.body, runs);
  for (const name of ["click", "keydown"]) addEventListener(name, onChange, { capture: true });
}
export {};

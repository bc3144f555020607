// Shows the next picture at the click itself, if the server has run those settings ahead. Streamlit
// then takes 100 ms or more to bring the same picture, with the rest of the page. It drops a
// script that seems to have a tag in it, so no type here may have angle brackets.

/** @typedef {import("../../kernelscope_engine/player/browser/mount.js").Served} Served */

const COMMITTING_KEYS = ["ArrowUp", "ArrowDown", "Enter"];

/** @type {Served | undefined} */
let served;
/** The player's data, by the change that leads to it, such as "height=7". */
let offers = new Map();

/** Each answer comes once its run is over. @param {Served} now */
async function collect(now) {
  if (now.id === served?.id && offers.size) return;
  const own = (offers = new Map());
  served = now;
  while (offers === own) {
    const answer = await fetch(`ahead/${now.id}/${own.size}`).catch(() => undefined);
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
  // The entry that is being left must keep its step, which the new picture would take out.
  const url = new URL(location.href);
  url.searchParams.set(key, value);
  history.pushState({}, "", url);
  served?.showEarly(data);
}

/** @param {Event} event */
function onChange(event) {
  if (!(event.target instanceof Element)) return;
  const control = event.target.closest(".stElementContainer");
  const isCommitted =
    event instanceof KeyboardEvent
      ? COMMITTING_KEYS.includes(event.key)
      : event.target.closest("button");
  if (control && isCommitted) queueMicrotask(() => showEarly(control)); // after React's own
}

// Streamlit may run this again with each page.
if (!Object.hasOwn(window, "showsEarly")) {
  Object.assign(window, { showsEarly: true });
  addEventListener("served", (event) => collect(/** @type {CustomEvent} */ (event).detail));
  for (const name of ["click", "keydown"]) addEventListener(name, onChange);
}
export {};

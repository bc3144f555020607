// The versions that a user has kept, in their own browser. Each has its own slot, so no tab
// writes over another's.

const VERSION = 1;
const SLOT = "kernelscope kept ";

/** @typedef {{file: string, time: number}} Kept `file` is the text of a saved kernel */

/**
 * @param {{
 *   data: {unsaved: Record<string, Kept>, forgotten: string[], known: string[]},
 *   setTriggerValue: (name: string, value: unknown) => void,
 * }} component
 */
export default function ({ data, setTriggerValue }) {
  /** @type {Record<string, Kept>} */
  const found = {};
  let isRefused = false;
  try {
    for (const id of data.forgotten) localStorage.removeItem(SLOT + id);
    for (const name of Object.keys(localStorage).filter((each) => each.startsWith(SLOT))) {
      const [id, kept] = [name.slice(SLOT.length), read(name)];
      if (kept && !data.known.includes(id)) found[id] = kept;
    }
    for (const [id, kept] of Object.entries(data.unsaved))
      localStorage.setItem(SLOT + id, JSON.stringify({ version: VERSION, ...kept }));
  } catch {
    isRefused = true;
  }
  const tried = Object.keys(data.unsaved);
  if (tried.length || Object.keys(found).length)
    setTriggerValue("stored", { found, tried, isRefused });
}

/** What is damaged, or a later version's, is left as it is. @param {string} name @returns {Kept | null} */
function read(name) {
  try {
    const { version, file, time } = JSON.parse(localStorage[name]);
    return version === VERSION ? { file, time } : null;
  } catch {
    return null;
  }
}

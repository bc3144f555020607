// A user's text, kept in their own browser.

/** @typedef {{files: Record<string, string>, defines: string}} Draft only the files that differ */

const VERSION = 1;

/** @param {string} key */
const slot = (key) => `kernelscope draft ${key}`;

/** @param {string} key @returns {Draft | null} */
export function loadDraft(key) {
  try {
    const { version, files, defines } = JSON.parse(localStorage.getItem(slot(key)) ?? "{}");
    const isText = [defines, ...Object.values(files)].every((each) => typeof each === "string");
    return version === VERSION && isText ? { files, defines } : null;
  } catch {
    return null;
  }
}

/** @param {string} key @param {Draft} draft @returns {boolean} whether the browser kept it */
export function saveDraft(key, draft) {
  try {
    localStorage.setItem(slot(key), JSON.stringify({ version: VERSION, ...draft }));
    return true;
  } catch {
    return false;
  }
}

/** @param {Draft} one @param {Draft} other */
export function areEqual(one, other) {
  const spelled = (/** @type {Draft} */ { files, defines }) =>
    JSON.stringify([Object.entries(files).sort(), defines]);
  return spelled(one) === spelled(other);
}

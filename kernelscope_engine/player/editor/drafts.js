// A user's text, kept in their own browser. What cannot be read is never written over.

/** @typedef {Record<string, string>} Texts by file name */
/** @typedef {{files: Texts, defines: string}} Draft only the files that differ */
/** @typedef {Draft & {base?: Texts}} Kept `base` has a digest of each file that it began from */

const VERSION = 1;

/** @param {unknown} texts */
const areTexts = (texts) => Object.values(texts ?? [0]).every((each) => typeof each === "string");

export class Slot {
  /** @param {string} name in local storage */
  constructor(name) {
    this.name = name;
  }

  /** @returns {Kept | null} null if the browser refuses, or holds another version's */
  load() {
    try {
      const stored = localStorage.getItem(this.name);
      if (stored === null) return { files: {}, defines: "" };
      const { version, files, defines, base } = JSON.parse(stored);
      const isSound = [files, [defines], base ?? {}].every(areTexts);
      return version === VERSION && isSound ? { files, defines, base } : null;
    } catch {
      return null;
    }
  }

  /** @param {Kept} kept @returns {boolean} whether the browser kept it */
  save(kept) {
    try {
      if (!this.load()) return false;
      localStorage.setItem(this.name, JSON.stringify({ version: VERSION, ...kept }));
      return true;
    } catch {
      return false;
    }
  }
}

/** The texts that a user has put aside, to start again from today's kernel. */
export class Shelf {
  /** @param {string} key */
  constructor(key) {
    this.slot = new Slot(`kernelscope old drafts ${key}`);
  }

  get files() {
    return this.slot.load()?.files ?? {};
  }

  /** Under names that are still free. @param {Draft} draft @returns {boolean} */
  add({ files, defines }) {
    const texts = Object.entries(defines ? { ...files, "defines.txt": defines } : files);
    const all = this.files;
    let prefix = "old_";
    for (let n = 2; texts.some(([name]) => prefix + name in all); n++) prefix = `old${n}_`;
    for (const [name, text] of texts) all[prefix + name] = text;
    return this.slot.save({ files: all, defines: "" });
  }

  /** @param {string} name */
  remove(name) {
    const files = this.files;
    delete files[name];
    this.slot.save({ files, defines: "" });
  }
}

/** @param {Draft} one @param {Draft} other */
export function areEqual(one, other) {
  const spelled = (/** @type {Draft} */ { files, defines }) =>
    JSON.stringify([Object.entries(files).sort(), defines]);
  return spelled(one) === spelled(other);
}

// A user's text and form values, kept in their browser. What cannot be read is never written over.

/** @typedef {Record<string, string>} Texts by file name */
/** @typedef {{files: Texts, defines: string}} Draft only the files that differ */
/** @typedef {Draft & {base?: Texts}} Kept `base` has a digest of each file that it began from */
/** @typedef {Record<string, Texts>} Forms each kernel's values, by their names in the URL */

const VERSION = 1;
const DRAFT = "kernelscope draft ";
const OF_ANOTHER_TAB = "other";
/** @type {Draft} */
export const UNTOUCHED = { files: {}, defines: "" };

/** @param {unknown} texts */
const areTexts = (texts) => Object.values(texts ?? [0]).every((each) => typeof each === "string");

class Slot {
  /** @param {string} name @param {"localStorage" | "sessionStorage"} store */
  constructor(name, store = "localStorage") {
    this.name = name;
    this.store = store;
  }

  /** @returns {any} undefined if it is empty; null if the browser refuses, or holds another version's */
  read() {
    try {
      const stored = JSON.parse(window[this.store].getItem(this.name) ?? "0");
      return stored === 0 ? undefined : stored.version === VERSION ? stored : null;
    } catch {
      return null;
    }
  }

  /** @param {object} fields @returns {boolean} whether the browser kept them */
  write(fields) {
    try {
      if (this.read() === null) return false;
      window[this.store].setItem(this.name, JSON.stringify({ version: VERSION, ...fields }));
      return true;
    } catch {
      return false;
    }
  }

  /** @returns {Kept | null | undefined} */
  load() {
    const stored = this.read();
    if (!stored) return stored;
    const { files, defines, base } = stored;
    return [files, [defines], base ?? {}].every(areTexts) ? { files, defines, base } : null;
  }

  /** @param {Kept} kept */
  save(kept) {
    return this.load() !== null && this.write(kept);
  }
}

/**
 * Each tab keeps its own text, and a new tab starts from the latest. Text that this tab has not
 * seen goes on the shelf before it is written over.
 */
export class Drafts {
  /** @param {string} key */
  constructor(key) {
    this.latest = new Slot(DRAFT + key);
    this.ofThisTab = new Slot(DRAFT + key, "sessionStorage");
    this.shelf = new Shelf(key);
    /** @type {Kept} */
    this.mine = this.ofThisTab.load() ?? this.latest.load() ?? UNTOUCHED;
  }

  /** @param {Kept} kept @returns {boolean} whether the browser kept it */
  save(kept) {
    const [before, latest] = [this.mine, this.latest.load() ?? UNTOUCHED];
    this.mine = kept;
    this.ofThisTab.save(kept);
    if (!areEqual(latest, before)) {
      // Two tabs that take turns would otherwise leave a copy at each.
      for (const name of this.shelf.copyOf(before)) this.shelf.remove(name);
      const isSafe = areEqual(latest, kept) || this.shelf.copyOf(latest).length;
      if (!isSafe && !this.shelf.add(latest, OF_ANOTHER_TAB)) return false;
    }
    return this.latest.save(kept);
  }

  /** After another tab has written. What this one wrote must outlast its closing. */
  catchUp() {
    const isOverwritten =
      this.ofThisTab.load() && !areEqual(this.latest.load() ?? this.mine, this.mine);
    if (isOverwritten && !this.shelf.copyOf(this.mine).length)
      this.shelf.add(this.mine, OF_ANOTHER_TAB);
  }

  /** But for the copy of this tab's own text. */
  get shelved() {
    const { files } = this.shelf;
    for (const name of this.shelf.copyOf(this.mine)) delete files[name];
    return files;
  }
}

/** The texts that are put aside: by a user who starts afresh, or by another tab. */
class Shelf {
  /** @param {string} key */
  constructor(key) {
    this.slot = new Slot(`kernelscope old drafts ${key}`);
  }

  get files() {
    return this.slot.load()?.files ?? {};
  }

  /** Under names that are still free. @param {Draft} draft @returns {boolean} */
  add(draft, word = "old") {
    const [texts, all] = [textsOf(draft), this.files];
    if (!texts.length) return true;
    let prefix = `${word}_`;
    for (let n = 2; Object.keys(all).some((name) => name.startsWith(prefix)); n++)
      prefix = `${word}${n}_`;
    for (const [name, text] of texts) all[prefix + name] = text;
    return this.slot.save({ files: all, defines: "" });
  }

  /** The names under which a tab has put all of it aside, if one has. @param {Draft} draft */
  copyOf(draft) {
    const { files } = this;
    const texts = textsOf(draft);
    const prefixes = Object.keys(files).map((name) => name.slice(0, name.indexOf("_") + 1));
    const prefix = prefixes.find(
      (each) =>
        each.startsWith(OF_ANOTHER_TAB) && texts.every(([n, text]) => files[each + n] === text),
    );
    return prefix ? texts.map(([name]) => prefix + name) : [];
  }

  /** @param {string} name */
  remove(name) {
    const files = this.files;
    delete files[name];
    this.slot.save({ files, defines: "" });
  }
}

/** The form's values for each kernel that has been run from one starting point. */
export class KeptForms {
  /** @param {string} key */
  constructor(key) {
    this.slot = new Slot(`kernelscope forms ${key}`);
    this.known = this.all;
  }

  /** @returns {Forms} */
  get all() {
    return this.slot.read()?.forms ?? {};
  }

  /** Only what this tab has changed, since another may have changed the rest. @param {Forms} forms */
  save(forms) {
    const changed = Object.entries(forms).filter(
      ([kernel, values]) => JSON.stringify(values) !== JSON.stringify(this.known[kernel] ?? {}),
    );
    if (changed.length) this.slot.write({ forms: { ...this.all, ...Object.fromEntries(changed) } });
    this.known = forms;
  }
}

/** The edited files of each other draft whose key starts so. @param {string} family @param {string} key */
export function editsBeside(family, key) {
  try {
    return Object.keys(localStorage)
      .filter((name) => family && name.startsWith(DRAFT + family) && name !== DRAFT + key)
      .map((name) => ({
        kernel: name.slice((DRAFT + family).length),
        files: Object.keys(new Slot(name).load()?.files ?? {}),
      }))
      .filter(({ files }) => files.length);
  } catch {
    return [];
  }
}

/** @param {Draft} draft */
function textsOf({ files, defines }) {
  return Object.entries({ ...files, "defines.txt": defines }).filter(([, text]) => text);
}

/** @param {Draft} one @param {Draft} other */
export function areEqual(one, other) {
  const names = Object.keys({ ...one.files, ...other.files });
  return one.defines === other.defines && names.every((n) => one.files[n] === other.files[n]);
}

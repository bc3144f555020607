// Says how today's files differ from those that a draft began from.

/** @typedef {import("./drafts.js").Texts} Texts */

const COMMENTS = /\/\/.*|\/\*[^]*?\*\//g;
const HEADING =
  /(?:kernel|__global__)\s+(?:__attribute__\s*\(\(.*?\)\)\s*)*void\s+\w+\s*\(([^{;]*)\)\s*\{/;

/** @param {string[]} names */
export const listing = (names) => new Intl.ListFormat("en-GB").format(names);

/** "" if nothing has changed. @param {Texts} base @param {Texts} today both are digests */
export function changedFiles(base, today) {
  const changed = Object.keys(base).filter((name) => base[name] !== today[name]);
  /** @type {(names: string[], one: string, several: string) => string[]} */
  const clause = (names, one, several) =>
    names.length ? [`${listing(names)} ${names.length > 1 ? several : one}`] : [];
  const rewritten = changed.filter((name) => name in today);
  const gone = changed.filter((name) => !(name in today));
  return [
    ...clause(rewritten, "has been rewritten", "have been rewritten"),
    ...clause(gone, "is no longer part of it", "are no longer part of it"),
  ].join(", and ");
}

/** "" if both kernels take the same. @param {string} mine @param {string} today */
export function changedArguments(mine, today) {
  const [before, now] = [mine, today].map(parametersOf);
  if (!before || !now || before.flat().join() === now.flat().join()) return "";
  const [namesBefore, namesNow] = [before, now].map((all) => all.map((each) => each.at(-1)));
  if (namesBefore.join() !== namesNow.join())
    return `The arguments differ: today's are (${namesNow.join(", ")}).`;
  const retyped = now.filter((words, at) => words.join() !== before[at].join());
  return `The arguments' types differ: today it takes ${listing(retyped.map((w) => w.join(" ")))}.`;
}

/** The words of each, or undefined if no kernel is found. @param {string} source */
function parametersOf(source) {
  const list = HEADING.exec(source.replace(COMMENTS, " "))?.[1];
  return list
    ?.replace(/\b(const|restrict)\b|\b__/g, "")
    .split(",")
    .map((each) => each.match(/\w+|\*/g) ?? []);
}

// Links the player's modules from their texts, with no build step.

/**
 * @param {Record<string, string>} texts each module's source, by file name
 * @param {import("./theme.js").Themes} themes
 * @param {Record<string, string>} urls of the modules that the server has, by file name
 */
export async function link(texts, themes, urls = {}) {
  /** @type {(name: string) => string} */
  const urlOf = (name) => {
    if (!urls[name]) {
      const text = texts[name].replace(
        /from "[./\w]*\/(\w+\.js)"/g,
        (_, to) => `from "${new URL(urlOf(to), document.baseURI)}"`,
      );
      urls[name] = URL.createObjectURL(new Blob([text], { type: "text/javascript" }));
    }
    return urls[name];
  };
  /** @type {typeof import("./mount.js")} */
  const { mount } = await import(urlOf("mount.js"));
  return (/** @type {import("./mount.js").Host} */ host) => mount(host, themes);
}

// OpenCL C and CUDA for CodeMirror: its own C, with the words and phrases of scene/source_text.py.
import { hanging } from "../browser/source.js";
import {
  Decoration,
  EditorView,
  HighlightStyle,
  MatchDecorator,
  StreamLanguage,
  ViewPlugin,
  c,
  python,
  syntaxHighlighting,
  tags,
} from "./vendor/codemirror.js";

/** @typedef {Record<string, string>} Words patterns, as text */
/** @typedef {{words: Record<string, Words>, phrase: string}} Dialects by language */

const STYLE = HighlightStyle.define([
  { tag: tags.comment, class: "comment" },
  { tag: [tags.keyword, tags.meta], class: "keyword" },
  { tag: tags.typeName, class: "type" },
  { tag: tags.strong, class: "call" },
]);

/** @param {Dialects} dialects @param {string} language one of them, or "python" */
export function support({ words, phrase }, language) {
  const colours = language === "python" ? StreamLanguage.define(python) : coloured(words[language]);
  return [colours, syntaxHighlighting(STYLE), wrapped(phrase)];
}

/** @param {Words} words */
function coloured(words) {
  const patterns = Object.entries(words).map(([kind, word]) => ({
    kind,
    pattern: new RegExp(word, "y"),
  }));
  return StreamLanguage.define({
    ...c,
    tokenTable: { watch: tags.comment, call: tags.strong },
    token(stream, state) {
      const style = c.token(stream, state);
      if (style === "comment" || style === "meta") return style;
      if (!/^\w/.test(stream.current())) return null; // C would colour a pointer's star
      for (const { kind, pattern } of patterns) {
        pattern.lastIndex = stream.start;
        if (!pattern.test(stream.string)) continue;
        // C reads on to the pattern's end, so that it misses no bracket or semicolon.
        while (stream.pos < pattern.lastIndex) c.token(stream, state);
        return kind;
      }
      return style;
    },
  });
}

/** Long lines wrap as they do in the source pane. @param {string} phrase */
function wrapped(phrase) {
  const whole = Decoration.mark({ class: "phrase" });
  const decorator = new MatchDecorator({
    regexp: new RegExp(phrase, "g"),
    decorate(add, from, to, { index, input }) {
      if (index > input.search(/\S/)) add(from, to, whole);
      else add(from - index, from - index, hangingLine(input));
    },
  });
  const phrases = ViewPlugin.define((view) => ({
    marks: decorator.createDeco(view),
    update(update) {
      if (update.docChanged || update.viewportChanged) this.marks = decorator.createDeco(view);
    },
  }));
  return [
    EditorView.lineWrapping,
    phrases,
    EditorView.outerDecorations.of((view) => view.plugin(phrases)?.marks ?? Decoration.none),
  ];
}

/** @param {string} text */
const hangingLine = (text) => Decoration.line({ attributes: { style: hanging(text) } });

// What the editor tells the server. Each message says everything, since a later one may replace it.
import { KeptForms, UNTOUCHED, areEqual } from "./drafts.js";

/** @typedef {import("./drafts.js").Draft} Draft */
/** @typedef {Draft & {run: string}} Pressed `run` names the press of Run, if there was one */
/** @typedef {{what: "link" | "file" | "open", name?: string, text?: string}} Question */
/** @typedef {{id: string, error?: string, name?: string, text?: string, draft?: Draft}} Answer */
/**
 * @typedef {object} News what the server says beside the outcome
 * @property {string} heard names the editor whose text it has for this draft, if any
 * @property {boolean} isAwaited it does nothing until it has heard
 * @property {import("./drafts.js").Forms} forms
 * @property {string} language empty if the text is to tell
 * @property {Answer | null} answer
 */

const newName = () => crypto.getRandomValues(new BigUint64Array(1))[0].toString(36);

export class Dialogue {
  /** @param {string} key @param {(message: object) => void} send */
  constructor(key, send) {
    this.key = key;
    this.send = send;
    this.name = newName();
    this.forms = new KeptForms(key);
    /** @type {Draft} */
    this.told = UNTOUCHED;
    /** @type {Pressed | undefined} the last text that was run on purpose */
    this.pressed = undefined;
    /** @type {(Question & {id: string}) | undefined} */
    this.question = undefined;
    /** @type {(answer: Answer) => void} */
    this.onAnswer = () => {};
    this.isHeard = false;
  }

  /** @param {News} news @param {Pressed | null} ran @param {Draft} draft */
  hear({ heard, isAwaited, forms, answer }, ran, draft) {
    if (ran?.run) this.pressed ??= ran;
    const isAssumed = !heard && !isAwaited && areEqual(draft, UNTOUCHED);
    this.isHeard = heard === this.name || isAssumed;
    if (!this.isHeard) return this.tell(draft);
    this.forms.save(forms);
    if (!answer || answer.id !== this.question?.id) return;
    this.question = undefined;
    this.onAnswer(answer);
  }

  /** So that a change of a control runs no text but this. @param {Draft} draft */
  update(draft) {
    if (!areEqual(draft, this.told)) this.tell(draft);
  }

  /** @param {Draft} draft */
  run(draft) {
    this.pressed = { ...draft, run: newName() };
    this.tell(draft);
  }

  /** @param {Question} question @param {Draft} draft @returns {Promise<Answer>} */
  ask(question, draft) {
    this.question = { ...question, id: newName() };
    this.tell(draft);
    return new Promise((resolve) => (this.onAnswer = resolve));
  }

  /** @param {Draft} draft */
  tell(draft) {
    const { key, name, pressed, question } = this;
    const run = pressed && areEqual(pressed, draft) ? pressed.run : "";
    this.told = draft;
    this.send({ key, editor: name, ...draft, run, forms: this.forms.all, question });
  }
}

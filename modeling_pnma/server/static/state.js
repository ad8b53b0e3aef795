// What the page knows: the model, the open text and the lessons. The server keeps only the lessons.

import { get, post } from "./api.js";

export const state = {
  model: null,
  // For each sentence of the open text: `sentence` as it is labelled now, `given` as it was read, and its `place`.
  entries: [],
  lessons: [],
  rules: [],
};

/** Announces "lessons" when those have changed, and "relabelled" with the entries that have. */
export const events = new EventTarget();

export const keyOf = (sentence) => JSON.stringify(sentence.words);
export const frameOf = (sentence, predicate) => sentence.frames.find((frame) => frame.predicate === predicate);
export const sameArgument = (one, other) => one.role === other.role && String(one.words) === String(other.words);
export const entryOf = (sentence) => state.entries.find((entry) => entry.key === keyOf(sentence));

export const roleOf = (name) =>
  state.model.roles.find(({ role }) => role === name) ?? { role: name, gloss: null, hue: 42, numbered: false };

export const glossOf = ({ role, description }) => description ?? roleOf(role).gloss ?? role;

/** Whether the text has a space after this word. */
export const isSpaced = ({ offsets }, at) => !offsets?.[at + 1] || offsets[at][1] < offsets[at + 1][0];

export function textOf(sentence, [first, stop]) {
  const spaced = (word, n) => word + (isSpaced(sentence, first + n) ? " " : "");
  return sentence.words.slice(first, stop).map(spaced).join("").trimEnd();
}

/** The least that the model needs of a sentence, so that a whole file fits into one request. */
export function inputOf({ words, lemmas, pos, frames }) {
  const input = { words, lemmas: lemmas ?? undefined, pos: pos ?? undefined };
  if (state.model.finds_predicates) return input;
  return { ...input, coverage: "partial", frames: frames.map(({ predicate }) => ({ predicate })) };
}

export const inputsOfText = () => state.entries.filter(({ sentence }) => !sentence.notice).map((e) => inputOf(e.given));

/** A frame without its arguments' text, which the server spells otherwise when it was sent only the words. */
export const withoutText = (frame) =>
  ({ ...frame, arguments: frame.arguments.map(({ text, start, end, ...argument }) => argument) });

export async function refreshLessons() {
  const [{ lessons, rules }, model] = await Promise.all([get("lessons"), get("model")]);
  Object.assign(state, { lessons, rules, model });
  events.dispatchEvent(new Event("lessons"));
}

/** Teaches and forgets. Returns the server's answer, whose changes `catchUp` brings into the open text. */
export const changeLessons = (change) => post("lessons", { ...change, sentences: inputsOfText() });

/** A model that finds no predicates must be given those that were taught, from now on. */
function withPredicatesOf(record, given) {
  given.frames.push(...record.frames.filter((frame) => !frameOf(given, frame.predicate)));
  return given;
}

/** Updates the open text after lessons on the `taught` sentences, whose own frames are not among the `changes`. */
export async function catchUp(taught, changes) {
  const own = taught.filter(entryOf).map((record) => inputOf(withPredicatesOf(record, entryOf(record).given)));
  const { results } = await post("label/sentences", { sentences: own });
  const labelled = new Map([...changes.map((change) => change.sentence), ...results].map((s) => [keyOf(s), s]));
  const changed = state.entries.filter((entry) => labelled.has(entry.key) && !entry.sentence.notice);
  for (const entry of changed) {
    entry.sentence = { ...entry.sentence, frames: labelled.get(entry.key).frames.map(withoutText) };
  }
  await refreshLessons();
  events.dispatchEvent(new CustomEvent("relabelled", { detail: changed }));
}

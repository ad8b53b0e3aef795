// A sentence's frames while someone corrects them.

import { frameOf, roleOf, state } from "./state.js";

const overlap = (one, other) => one[0] < other[1] && other[0] < one[1];

// A lesson states roles and words. Scores, heads and descriptions would be the model's, and stale after an edit.
const stated = ({ predicate, predicate_words, roleset, arguments: own }) =>
  ({ predicate, predicate_words, roleset, arguments: own.map(({ role, words }) => ({ role, words })) });

export class Draft {
  /** `predicate` is the word that is looked at first. It need not have a frame. */
  constructor(sentence, predicate) {
    this.sentence = sentence;
    this.predicate = predicate;
    // By predicate: the frames that have been edited, and null for those that were dropped.
    this.edited = new Map();
  }

  frameAt(predicate) {
    if (this.edited.has(predicate)) return this.edited.get(predicate);
    const frame = frameOf(this.sentence, predicate);
    return frame ? stated(frame) : null;
  }

  get frame() {
    return this.frameAt(this.predicate);
  }

  /** The words that have a frame, or have lost one, and the one that is looked at. */
  get predicates() {
    const all = [...this.sentence.frames.map((frame) => frame.predicate), ...this.edited.keys(), this.predicate];
    return [...new Set(all)].filter((at) => at !== undefined).sort((one, other) => one - other);
  }

  /** Whether a range takes in the predicate, which no span may. */
  coversPredicate(words) {
    const verb = this.frame.predicate_words ?? [this.predicate, this.predicate + 1];
    return state.model.style === "spans" && overlap(words, verb);
  }

  /** Gives words a role. Arguments lose the words that they share with them, and a numbered role moves there. */
  assign(role, words) {
    const isOnce = roleOf(role).numbered && state.model.style === "spans";
    const others = this.frame.arguments
      .filter((argument) => argument.role !== role || !(isOnce || overlap(argument.words, words)))
      .flatMap((argument) => (overlap(argument.words, words) ? remainder(argument, words) : [argument]));
    this.update({ arguments: [...others, { role, words }].sort((one, other) => one.words[0] - other.words[0]) });
  }

  /** Changes an argument's role. If another has that numbered role, the two swap, so that neither is lost. */
  rename(index, role) {
    const own = this.frame.arguments;
    const swaps = (argument) => argument.role === role && roleOf(role).numbered;
    const roleAt = (argument, n) => (n === index ? role : swaps(argument) ? own[index].role : argument.role);
    this.update({ arguments: own.map((argument, n) => ({ ...argument, role: roleAt(argument, n) })) });
  }

  move(index, words) {
    const { role } = this.frame.arguments[index];
    this.remove(index);
    this.assign(role, words);
  }

  remove(index) {
    this.update({ arguments: this.frame.arguments.filter((_, n) => n !== index) });
  }

  update(fields) {
    this.edited.set(this.predicate, { ...this.frame, ...fields });
  }

  addPredicate(frame) {
    this.predicate = frame.predicate;
    this.edited.set(frame.predicate, stated(frame));
  }

  dropPredicate() {
    this.edited.set(this.predicate, null);
  }

  /** The record to teach: the edited frames or, if there are none, the one that is shown. Others are not asserted. */
  lesson() {
    const taught = this.edited.size ? [...this.edited.keys()] : [this.predicate];
    const { words, lemmas, pos } = this.sentence;
    const frames = taught.map((at) => this.frameAt(at)).filter(Boolean);
    const non_predicates = taught.filter((at) => !this.frameAt(at));
    return { words, lemmas, pos, style: state.model.style, coverage: "partial", frames, non_predicates };
  }
}

/** The longer of the parts of an argument that lie before and after a range, if it has any. */
function remainder({ role, words: [first, stop] }, [from, to]) {
  const words = from - first >= stop - to ? [first, from] : [to, stop];
  return words[0] < words[1] ? [{ role, words }] : [];
}

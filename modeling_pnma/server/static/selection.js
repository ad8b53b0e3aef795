// A sentence's words, of which a run can be selected by mouse, touch or keyboard.

import { element } from "./dom.js";
import { isSpaced, roleOf } from "./state.js";

export class WordSelection {
  /** With `isSingle`, at most one word is selected. `onChange` hears of each change that the user makes. */
  constructor(sentence, isSingle, onChange) {
    Object.assign(this, { isSingle, onChange, range: null, anchor: null, isDragging: false });
    this.words = sentence.words.map((word, at) => element(`span.word${isSpaced(sentence, at) ? ".spaced" : ""}`, {
      role: "option",
      tabIndex: at ? -1 : 0,
      onclick: (event) => this.choose(at, event.shiftKey),
      onpointerenter: (event) => this.dragTo(at, event),
      onpointerdown: () => (this.pressed = at),
      onkeydown: (event) => this.onKey(at, event),
    }, word));
    this.node = element("div.words", {
      role: "listbox", dir: "auto", ariaLabel: "Words of the sentence", ariaMultiSelectable: !isSingle,
      ariaOrientation: "horizontal", onpointerleave: () => (this.pressed = undefined),
    }, this.words);
    this.show();
  }

  /** A first word starts a selection and a second ends it, which needs neither a drag nor a modifier key. */
  choose(at, extend) {
    const isOneWord = this.range && this.range[1] - this.range[0] === 1;
    if (isOneWord && this.range[0] === at) this.select(null);
    else this.select(this.range && (isOneWord || extend) ? this.anchor : at, at);
    this.focus(at);
  }

  dragTo(at, event) {
    if (event.pointerType !== "mouse" || event.buttons !== 1 || this.pressed === undefined) return;
    this.select(this.pressed, at);
    this.focus(at);
  }

  onKey(at, event) {
    const forward = getComputedStyle(this.node).direction === "rtl" ? -1 : 1;
    const last = this.words.length - 1;
    const next = { ArrowRight: at + forward, ArrowLeft: at - forward, Home: 0, End: last }[event.key];
    if (next !== undefined) {
      const to = Math.min(Math.max(next, 0), last);
      if (event.shiftKey) this.select(this.range ? this.anchor : at, to);
      this.focus(to);
    } else if (event.key === " " || event.key === "Enter") this.choose(at, event.shiftKey);
    else if (event.key === "Escape") this.select(null);
    else return;
    event.preventDefault();
  }

  /** Selects from the word `anchor` to the word `end`, or nothing. */
  select(anchor, end) {
    this.anchor = this.isSingle ? end : anchor;
    this.range = anchor === null ? null : [Math.min(this.anchor, end), Math.max(this.anchor, end) + 1];
    this.show();
    this.onChange();
  }

  /** Puts the focus on a word, by default the one that had it last. The Tab key stops at that word only. */
  focus(at = this.words.findIndex((word) => word.tabIndex === 0)) {
    this.words.forEach((word, other) => (word.tabIndex = other === at ? 0 : -1));
    this.words[at].focus({ preventScroll: true });
  }

  show() {
    this.words.forEach((word, at) => (word.ariaSelected = this.range !== null && covers(this.range, at)));
  }

  /** Colours the words by their roles in a frame. */
  colour(predicate, frame) {
    this.words.forEach((word, at) => {
      const argument = frame?.arguments.find(({ words }) => covers(words, at));
      word.classList.toggle("predicate", at === predicate && Boolean(frame));
      word.classList.toggle("dropped", at === predicate && !frame);
      word.classList.toggle("in-argument", Boolean(argument));
      word.classList.toggle("joined", Boolean(argument) && at + 1 < argument.words[1]);
      word.style.setProperty("--hue", argument ? roleOf(argument.role).hue : null);
    });
  }
}

const covers = ([first, stop], at) => first <= at && at < stop;

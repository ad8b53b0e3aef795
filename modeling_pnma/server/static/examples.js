// The stored examples behind an argument, which open below it.

import { post } from "./api.js";
import { attempt, button, element, fill, quiet } from "./dom.js";
import { roleOf, sameArgument } from "./state.js";
import { shownFrames } from "./view.js";

const REACH = 9; // words that are shown on either side of an example

/** Turns each argument of a sentence's view into a button for its examples. */
export function offerExamples(view, sentence) {
  const panels = view.querySelectorAll(".pnma-frame");
  shownFrames(sentence).forEach((frame, number) => {
    panels[number].querySelectorAll("dd").forEach((row, index) => {
      const slot = element("dd.examples", { hidden: true });
      const load = () => attempt(slot, "Finding examples…", () => showExamples(slot, sentence, frame, index), load);
      const toggle = button([], () => {
        slot.hidden = !slot.hidden;
        toggle.ariaExpanded = !slot.hidden;
        if (!slot.hidden) load();
      }, { className: "argument", title: "Show the examples behind this", ariaExpanded: false });
      const text = row.querySelector("bdi");
      text.replaceWith(toggle);
      toggle.append(text);
      row.after(slot);
    });
  });
}

async function showExamples(slot, sentence, frame, index) {
  const { results, credits } = await post("explain", { sentences: [{ ...sentence, frames: [frame] }] });
  const examples = results[0].find((one) => sameArgument(one.argument, frame.arguments[index]))?.examples ?? [];
  const worded = examples.filter((example) => example.words);
  const sources = new Set(worded.map((example) => credits[example.source]).filter(Boolean));
  const title = examples.length ? "The most similar examples that the model has stored" : "No example is like this.";
  fill(slot,
    element("b", {}, title),
    element("ul", {}, examples.map(exampleItem)),
    [...sources].map((credit) => quiet(credit)));
}

function exampleItem(example) {
  const role = example.role === "O" ? "no argument" : example.role ?? "unlabelled";
  const note = example.taught ? "from a lesson" : `${Math.round(100 * example.weight)}% of the vote`;
  return element("li", {},
    example.words ? excerpt(example) : element("i.quiet", {}, "The model does not keep this sentence's words."), " ",
    element("span.pnma-role", {}, role), " ", element("span.pnma-note", {}, note));
}

function excerpt({ words, predicate, word, stop, role }) {
  const first = Math.max(0, Math.min(predicate, word) - REACH);
  const end = Math.max(predicate + 1, stop) + REACH;
  const run = (from, to) => words.slice(from, to).flatMap((text, n) =>
    [n ? " " : "", from + n === predicate ? element("b", {}, text) : text]);
  return element("bdi", {}, first ? "… " : "", run(first, word), " ",
    element("mark", { hue: roleOf(role).hue }, run(word, stop)), " ", run(stop, end), end < words.length ? " …" : "");
}

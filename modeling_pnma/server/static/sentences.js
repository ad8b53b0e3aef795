// The tab that lists the open text's sentences.

import { attempt, button, byId, element, empty, fill, paged, quiet } from "./dom.js";
import { Editor } from "./editor.js";
import { offerExamples } from "./examples.js";
import { events, state } from "./state.js";
import { chooseFrame, chosenFrame, viewsOf } from "./view.js";

const SENTENCES_AT_ONCE = 40;
const HINT = `A boxed word is a predicate: an action, event or state. Choose one to see its arguments, and choose an
argument below it to see the examples behind it. The small numbers are the model's probabilities.`;

const tab = byId("sentences");
// The card of each entry that is on the page.
const cards = new Map();

export function showNoSentences(onExample) {
  cards.clear();
  fill(tab, empty("No text yet", quiet("Paste some text above, or open a text file, a table or a web page."),
    state.model.language === "en" && button("Try an example", onExample)));
}

export async function showSentences() {
  const { entries } = state;
  const list = element("div");
  cards.clear();
  await paged(list, entries, SENTENCES_AT_ONCE, async (some) => {
    const views = await viewsOf(some.map((entry) => entry.sentence));
    return some.map((entry, number) => cardOf(entry, views[number]));
  });
  if (entries !== state.entries) return; // another text was opened meanwhile
  fill(tab, quiet(HINT), list);
}

function cardOf(entry, view) {
  const shown = element("div.shown");
  const place = entry.opensRecord && element("p.record", {}, entry.place);
  const card = { shown, node: element("div.card", { tabIndex: -1 }, place, shown) };
  cards.set(entry, card);
  showView(entry, card, view);
  return card.node;
}

function showView(entry, card, view) {
  const { sentence } = entry;
  offerExamples(view, sentence);
  chooseFrame(view, sentence, card.predicate);
  view.onchange = () => (card.predicate = chosenFrame(view, sentence).predicate);
  const edit = () => openEditor(entry, card, (chosenFrame(view, sentence) ?? sentence.frames[0])?.predicate);
  const hasNothing = !sentence.notice && !view.querySelector("input");
  if (hasNothing) view.append(element("div.pnma-notice", {}, "No predicate with arguments was found."));
  fill(card.shown, view, state.model.teachable && !sentence.notice && button("Edit", edit));
}

function openEditor(entry, card, predicate) {
  const close = () => {
    editor.node.remove();
    card.shown.hidden = false;
    card.shown.lastElementChild.focus();
  };
  const onTaught = (outcome, taught) => {
    card.predicate = taught;
    chooseFrame(card.shown, entry.sentence, taught);
    close();
    card.node.append(outcome);
    outcome.focus();
  };
  const editor = new Editor(entry.sentence, { predicate, leave: ["Cancel", close], onTaught });
  card.shown.hidden = true;
  card.shown.after(editor.node);
  editor.focus();
}

events.addEventListener("relabelled", ({ detail }) => {
  const entries = detail.filter((entry) => cards.has(entry));
  const update = () => attempt(byId("progress"), "Updating the sentences…", async () => {
    const views = await viewsOf(entries.map((entry) => entry.sentence));
    entries.forEach((entry, number) => cards.has(entry) && showView(entry, cards.get(entry), views[number]));
  }, update);
  if (entries.length) update();
});

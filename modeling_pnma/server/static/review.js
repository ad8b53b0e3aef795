// The tab that goes through the open text's frames, the most doubtful first.

import { post } from "./api.js";
import { attempt, button, byId, element, empty, failure, fill, quiet } from "./dom.js";
import { Editor } from "./editor.js";
import { offerExamples } from "./examples.js";
import { entryOf, frameOf, inputsOfText, state } from "./state.js";
import { viewsOf } from "./view.js";

const DOUBTS_AT_ONCE = 100;

const tab = byId("review");
// The entries that the tab shows a review of.
let reviewed = null;

/** Starts a review, unless one of this text is under way. */
export function showReview() {
  if (reviewed !== state.entries) startReview();
}

function startReview() {
  const entries = (reviewed = state.entries);
  if (!entries.length) {
    fill(tab, empty("Nothing to review yet", quiet("Label some text. Its most doubtful frames then come first here.")));
    return;
  }
  attempt(tab, "Looking for the most doubtful frames…", async () => {
    const { doubts } = await post("review", { sentences: inputsOfText(), limit: DOUBTS_AT_ONCE });
    if (entries === state.entries) await showDoubt(doubts, 0, { takesFocus: false });
  }, startReview);
}

/** `outcome` tells what the last lesson changed. */
async function showDoubt(doubts, number, { outcome, takesFocus = true } = {}) {
  if (number === doubts.length) {
    const title = doubts.length ? "That was the last frame of this round" : "No frame is left to review";
    const again = doubts.length > 0 && button("Review again", startReview);
    fill(tab, empty(title, quiet("Frames that have been taught do not come up again."), again), outcome);
    if (takesFocus) again.focus();
    return;
  }
  const { predicate, suggestions, doubt, sentence: bare } = doubts[number];
  // Lessons may have changed the frame since the review began, so it is taken from the open text.
  const { sentence, place } = entryOf(bare);
  const status = element("div");
  const go = (to, options) => showDoubt(doubts, to, options).catch((error) => fill(status, failure(error.message)));
  const heading = element("div.row.heading", {},
    element("h2", {}, `Frame ${number + 1} of ${doubts.length}`),
    element("span.quiet", {}, `The model expects about ${doubt.toFixed(1)} mistakes here.`),
    number > 0 && button("Back", () => go(number - 1), { className: "link apart" }));
  const top = [heading, place && element("p.record", {}, place)];
  if (state.model.teachable) {
    const onTaught = (taught) => go(number + 1, { outcome: taught });
    const editor = new Editor(sentence, { predicate, suggestions, leave: ["Skip", () => go(number + 1)], onTaught });
    fill(tab, outcome, top, editor.node, status);
    if (takesFocus) (outcome ?? editor).focus();
  } else {
    const next = button("Next", () => go(number + 1));
    fill(tab, top, await readOnlyView(sentence, predicate), next, status);
    if (takesFocus) next.focus();
  }
}

async function readOnlyView(sentence, predicate) {
  const frame = frameOf(sentence, predicate);
  const alone = { ...sentence, frames: frame ? [frame] : [] };
  const [view] = await viewsOf([alone]);
  offerExamples(view, alone);
  const note = frame ? "is taken for a predicate without arguments." : "was nearly taken for a predicate.";
  return [view, !frame?.arguments.length && quiet(`“${sentence.words[predicate]}” ${note}`)];
}

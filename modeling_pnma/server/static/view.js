// Sentences as the server's HTML view draws them.

import { post } from "./api.js";
import { element } from "./dom.js";

/** One element for each sentence. This is the only markup that the page parses, and the server has escaped it. */
export async function viewsOf(sentences) {
  const { html } = await post("view", { sentences });
  return html.map((fragment) => element("template", { innerHTML: fragment }).content.firstElementChild);
}

/** The view leaves out frames without arguments. Its nth button and nth panel belong to the nth of these. */
export const shownFrames = (sentence) => sentence.frames.filter((frame) => frame.arguments.length);

export const chosenFrame = (view, sentence) => shownFrames(sentence)[view.querySelector(":checked")?.value];

/** Does nothing if the view has no button for the predicate, as when it has yet to be drawn again after a lesson. */
export function chooseFrame(view, sentence, predicate) {
  const number = shownFrames(sentence).findIndex((frame) => frame.predicate === predicate);
  const input = view.querySelector(`input[value="${number}"]`);
  if (input) input.checked = true;
}

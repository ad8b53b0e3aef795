// The tab that lists, removes and downloads lessons.

import { request } from "./api.js";
import { attempt, button, byId, counted, element, empty, fill, paged, quiet, quoted } from "./dom.js";
import { forget } from "./outcome.js";
import { events, refreshLessons, state } from "./state.js";
import { viewsOf } from "./view.js";

const LESSONS_AT_ONCE = 30;

const tab = byId("lessons");
const [outcomes, content] = [element("div"), element("div")];
tab.append(outcomes, content);

/** Asks the server anew, as someone else may have taught it. */
export const showLessons = () => attempt(content, "Loading the lessons…", refreshLessons, showLessons);

events.addEventListener("lessons", () => {
  if (!tab.hidden) attempt(content, "Loading the lessons…", draw, showLessons);
});

async function draw() {
  const { lessons, rules } = state;
  if (!lessons.length) {
    const how = state.model.teachable ? "Choose Edit on a sentence, or go through Review." : "This model has none.";
    fill(content, empty("No lessons yet", quiet("A lesson is a sentence that you have corrected or confirmed. ", how)));
    return;
  }
  const [list, status] = [element("div"), element("div")];
  await paged(list, lessons.toReversed(), LESSONS_AT_ONCE, async (some) => {
    const views = await viewsOf(some.map(({ sentence }) => sentence ?? { words: [] }));
    return some.map((lesson, number) => cardOf(lesson, views[number]));
  });
  const wordless = lessons.filter(({ sentence }) => !sentence).length;
  const download = () => attempt(status, "Preparing the file…", downloadLessons);
  fill(content,
    element("div.row.heading", {}, element("h2", {}, counted(lessons.length, "lesson")),
      button("Download", download, { className: "apart", disabled: wordless === lessons.length })),
    status,
    wordless > 0 && quiet(`The download leaves out ${counted(wordless, "lesson")} whose words were not stored.`),
    rules.length > 0 && element("div.panel", {}, element("b", {}, "What carries over to other sentences"),
      element("ul", {}, rules.map((rule) => element("li", {}, rule)))),
    list);
}

function cardOf(lesson, view) {
  const { sentence, predicates } = lesson;
  const status = element("div");
  const remove = async ({ target }) => {
    if (!sentence && !confirm("This lesson's words are not stored, so it cannot be brought back. Remove it?")) return;
    target.disabled = true;
    target.disabled = await attempt(status, "Removing…", async () => {
      fill(outcomes, await forget(lesson));
      outcomes.firstChild.focus();
    });
  };
  const note = (...parts) => view.append(element("div.pnma-notice", {}, parts));
  if (!sentence) note(`A sentence whose words are not stored: ${predicates.join(", ")}`);
  sentence?.non_predicates?.forEach((at) => note(quoted(sentence.words[at]), " is not a predicate."));
  for (const frame of sentence?.frames ?? []) {
    if (!frame.arguments.length) note(quoted(sentence.words[frame.predicate]), " has no arguments.");
  }
  return element("div.card", { tabIndex: -1 },
    element("div.shown", {}, view, state.model.teachable && button("Remove", remove)), status);
}

async function downloadLessons() {
  // A plain link could not send the token.
  const href = URL.createObjectURL(await (await request("lessons/download")).blob());
  element("a", { href, download: "lessons.txt" }).click();
  URL.revokeObjectURL(href);
}

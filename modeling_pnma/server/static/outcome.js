// Teaching and undoing, and the panel that then tells which other sentences changed.

import { attempt, button, counted, element, failure, paged, quiet } from "./dom.js";
import {
  catchUp, changeLessons, entryOf, glossOf, isSpaced, keyOf, refreshLessons, roleOf, sameArgument, state, textOf,
} from "./state.js";

const CHANGES_AT_ONCE = 5;

// Only the latest change can be undone from its panel, so a new panel takes the place of the last.
let latest = null;

/** Teaches a record, and returns the panel. Undoing brings back what was taught of this sentence before. */
export async function teach(record) {
  await refreshLessons();
  const { lessons } = state;
  const { ids, changes } = await changeLessons({ lessons: [record] });
  const earlier = lessons.filter(({ id }) => ids.includes(id)).map(({ sentence }) => sentence);
  return report("Taught and saved", [record], changes, earlier.every(Boolean) && { forget: ids, lessons: earlier });
}

/** Removes a lesson, and returns the panel. One whose words are not stored cannot be brought back. */
export async function forget({ id, sentence }) {
  const { changes } = await changeLessons({ forget: [id] });
  return report("Lesson removed", sentence ? [sentence] : [], changes, sentence && { lessons: [sentence] });
}

async function report(title, taught, changes, reversal) {
  const status = element("div");
  // The lesson is saved by now, so a failure here must not read as if it were not.
  const warn = (error) => status.append(failure(`the change is saved, but the page is out of date: ${error.message}`));
  await catchUp(taught, changes).catch(warn);
  const others = changes.filter(({ sentence }) => !taught.some((own) => keyOf(own) === keyOf(sentence)));
  const undo = async ({ target }) => {
    target.disabled = true;
    target.disabled = await attempt(status, "Undoing…", async () => {
      const undone = await changeLessons(reversal);
      const marker = element("div"); // keeps the place, as the new panel removes this one
      panel.after(marker);
      marker.replaceWith(await report("Undone", taught, undone.changes));
      latest.focus();
    });
  };
  const list = element("div");
  await paged(list, others, CHANGES_AT_ONCE, (some) => some.map(changeItem));
  const panel = element("div.outcome", { tabIndex: -1, role: "region", ariaLabel: "What changed" },
    element("div.row", {}, element("h2", {}, title), reversal && button("Undo", undo, { className: "apart" })),
    summary(others), list, status);
  latest?.remove();
  return (latest = panel);
}

function summary(changes) {
  const count = new Set(changes.map(({ sentence }) => keyOf(sentence))).size;
  if (count) return element("p", {}, `${counted(count, "other sentence")} of the open text changed.`);
  return state.entries.length > 0 && quiet("No other sentence of the open text changed.");
}

function changeItem({ sentence: bare, predicate, before, after }) {
  const sentence = entryOf(bare)?.sentence ?? bare;
  const around = (first, stop) => textOf(sentence, [first, stop]);
  return element("div.change", { tabIndex: -1 },
    element("p", { dir: "auto" }, around(0, predicate), " ", element("b", {}, sentence.words[predicate]),
      isSpaced(sentence, predicate) && " ",
      around(predicate + 1, sentence.words.length)),
    element("div.difference", {},
      element("span.quiet", {}, "Before"), element("div", {}, whatDiffers(sentence, before, after)),
      element("span.quiet", {}, "Now"), element("div", {}, whatDiffers(sentence, after, before))));
}

/** What `frame` says and `other` does not. Either is null where the word is no predicate. */
function whatDiffers(sentence, frame, other) {
  if (!frame) return "not a predicate";
  const isShared = (argument) => other?.arguments.some((its) => sameArgument(its, argument));
  const parts = frame.arguments.filter((argument) => !isShared(argument)).map((argument) => element("div", {},
    element("mark", { hue: roleOf(argument.role).hue }, element("bdi", {}, textOf(sentence, argument.words))),
    " ", glossOf(argument), " ", element("span.role", {}, argument.role)));
  if (!other || frame.roleset !== other.roleset) {
    parts.unshift(element("div", {}, frame.roleset ? ["the sense ", element("b", {}, frame.roleset)] : "a predicate"));
  }
  return parts.length ? parts : element("span.quiet", {}, "no role for these words");
}

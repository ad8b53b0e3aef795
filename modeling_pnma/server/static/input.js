// Opening pasted text or a file, and having it labelled.

import { post, upload } from "./api.js";
import { attempt, byId, counted, element, fill } from "./dom.js";
import { inputOf, keyOf, state } from "./state.js";

const SENTENCES_AT_ONCE = 100;
const TABLE_NAME = /\.(csv|tsv|parquet|json|jsonl|ndjson)$/i;
const EXAMPLE = `The baker sold two loaves to a tourist on Monday.
The council plans to close the old bridge because it was damaged in the storm.
Torque the bolt to 68 Nm.
Torque the wheel nuts to 110 Nm before you lower the car.
Torque the drain plug to 25 Nm.`;

const progress = byId("progress");
let opening = new AbortController();
// The table that was opened last, which is read again when another column is named.
let table = null;
let onOpened;

/** `callback` runs whenever `state.entries` holds a new text. */
export function watchInput(callback) {
  onOpened = callback;
  const form = byId("text-form");
  form.onsubmit = (event) => {
    event.preventDefault();
    if (table) openFile(table);
    else openText();
  };
  byId("text").oninput = () => askForColumn(null);
  byId("text").onkeydown = (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
  };
  byId("open-file").onclick = () => byId("file").click();
  byId("file").onchange = ({ target }) => {
    const [file] = target.files;
    if (!file) return;
    askForColumn(TABLE_NAME.test(file.name) ? file : null);
    openFile(file);
    target.value = "";
  };
}

export function openExample() {
  byId("text").value = EXAMPLE;
  askForColumn(null);
  openText();
}

function askForColumn(file) {
  table = file;
  byId("column").hidden = !file;
  byId("field").value = "";
}

const openText = () => open(new Blob([byId("text").value]), { name: "the text", format: "text" }, false);

async function openFile(file) {
  const field = byId("field").value;
  if (await open(file, { name: file.name, ...(field && { field }) }, true)) byId("text").value = "";
}

function open(content, options, showsPlaces) {
  opening.abort();
  const { signal } = (opening = new AbortController());
  return attempt(progress, "Reading…", async (note) => {
    const limit = state.model.max_body;
    if (content.size > limit) {
      throw new Error(`${options.name} is larger than the ${counted(limit, "byte")} that this server takes`);
    }
    const { sentences, skipped } = await upload(content, options, signal).catch((error) => {
      throw new Error(error.message.replace("with --field", "in the box above, and choose Label"));
    });
    if (!sentences.length) throw new Error(skipped[0] ?? `${options.name} has no words`);
    const entries = sentences.map(({ sentence, place }, number) => ({
      given: sentence,
      key: keyOf(sentence),
      place: showsPlaces ? place : "",
      opensRecord: showsPlaces && place !== sentences[number - 1]?.place,
    }));
    await labelEntries(entries, note, signal);
    state.entries = entries;
    await onOpened();
    if (skipped.length) fill(progress, skippedRecords(skipped));
  });
}

async function labelEntries(entries, note, signal) {
  for (let first = 0; first < entries.length; first += SENTENCES_AT_ONCE) {
    fill(note, `Labelling ${counted(entries.length, "sentence")}… `,
      first > 0 && element("progress", { max: entries.length, value: first }));
    const some = entries.slice(first, first + SENTENCES_AT_ONCE);
    const sentences = some.map(({ given }) => ({ ...given, frames: null, non_predicates: null, ...inputOf(given) }));
    const { results } = await post("label/sentences", { sentences }, signal);
    some.forEach((entry, number) => (entry.sentence = results[number]));
  }
}

const skippedRecords = (causes) => element("details.panel", {},
  element("summary", {}, `${counted(causes.length, "record")} could not be read`),
  element("ul", {}, causes.slice(0, 100).map((cause) => element("li", {}, cause))));

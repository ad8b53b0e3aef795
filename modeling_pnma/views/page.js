
const filter = document.getElementById("filter");
const [search, role, reset, status] = filter.children;
const summary = document.getElementById("summary");
const lowered = element => element?.textContent.toLowerCase() ?? "";
const records = [...document.querySelectorAll("article")].map(element => ({
  element,
  heading: lowered(element.querySelector(".record")),
  sentences: [...element.querySelectorAll(".pnma")],
}));
const total = records.reduce((sum, record) => sum + record.sentences.length, 0);
let chosen = null; // the summary's button that is pressed

// The text of a frame in which the filter looks: its predicate and roleset, or its arguments of one role.
function textOfRole(sentence, frame, number) {
  if (role.value === "V") {
    return `${lowered(sentence.querySelector(`input[value="${number}"]`).parentNode)} ${lowered(frame.firstChild)}`;
  }
  return [...frame.querySelectorAll(`[data-role="${role.value}"] bdi`)].map(lowered).join(" ");
}

// Whether a sentence passes the filter. If one of its frames is the reason, that frame is shown.
function select(sentence, heading, words) {
  const holdsWords = text => words.every(word => text.includes(word));
  if (!role.value && words.length && !holdsWords(`${heading} ${lowered(sentence.firstChild)}`)) return false;
  if (!role.value && !chosen) return true;
  const number = [...sentence.querySelectorAll(".pnma-frame")].findIndex((frame, number) => {
    if (chosen && Object.entries(chosen.dataset).some(([part, text]) => frame.dataset[part] !== text)) return false;
    if (!role.value) return true;
    const text = textOfRole(sentence, frame, number);
    return text !== "" && holdsWords(text);
  });
  if (number >= 0) sentence.querySelector(`input[value="${number}"]`).checked = true;
  return number >= 0;
}

function update() {
  const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
  const active = Boolean(words.length || role.value || chosen);
  let shown = 0;
  for (const { element, heading, sentences } of records) {
    const before = shown;
    for (const sentence of sentences) {
      const passes = select(sentence, heading, words);
      sentence.toggleAttribute("hidden", !passes);
      shown += passes;
    }
    element.toggleAttribute("hidden", active && shown === before);
  }
  const all = `${total.toLocaleString("en")} sentence${total === 1 ? "" : "s"}`;
  const pattern = chosen ? ` with ${Object.entries(chosen.dataset).map(pair => pair.join(" ")).join(", ")}` : "";
  status.value = active ? `${shown.toLocaleString("en")} of ${all}${pattern}` : all;
  reset.hidden = !active;
  // From far down the page, go back to the first match.
  const hiddenAbove = filter.offsetHeight - document.querySelector("main").getBoundingClientRect().top;
  if (active && hiddenAbove > 0) scrollBy(0, -hiddenAbove);
}

function choose(button) {
  chosen?.setAttribute("aria-pressed", "false");
  chosen = button === chosen ? null : button;
  chosen?.setAttribute("aria-pressed", "true");
  update();
}

let waiting;
search.addEventListener("input", () => {
  clearTimeout(waiting);
  waiting = setTimeout(update, Math.min(total / 20, 300));
});
role.addEventListener("change", update);
reset.addEventListener("click", () => {
  search.value = role.value = "";
  choose(null);
  search.focus();
});
if (summary) {
  filter.before(summary);
  summary.addEventListener("click", event => {
    const button = event.target.closest("button");
    if (button) choose(button);
  });
}
filter.hidden = false;
update();

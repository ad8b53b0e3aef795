// Starts the page: reaches the server, asks for its token if it has one, and runs the tabs.

import { hasToken, setToken } from "./api.js";
import { attempt, byId, failure, fill } from "./dom.js";
import { openExample, watchInput } from "./input.js";
import { showLessons } from "./lessons.js";
import { showReview } from "./review.js";
import { showNoSentences, showSentences } from "./sentences.js";
import { events, refreshLessons, state } from "./state.js";

const TABS = { sentences: () => {}, review: showReview, lessons: showLessons };
const names = Object.keys(TABS);

function showTab(chosen) {
  for (const name of names) {
    byId(name).hidden = name !== chosen;
    Object.assign(byId(`${name}-tab`), { ariaSelected: name === chosen, tabIndex: name === chosen ? 0 : -1 });
  }
  TABS[chosen]();
}

function showCount(name, count) {
  byId(`${name}-tab`).querySelector(".count").textContent = count ? count.toLocaleString("en") : "";
}

async function connect() {
  await attempt(byId("connection"), "Connecting…", async () => {
    try {
      await refreshLessons();
    } catch (error) {
      if (error.status !== 401) throw error;
      if (hasToken()) fill(byId("connection"), failure("that is not this server's token"));
      return;
    }
    byId("token-form").hidden = true;
    byId("model-name").textContent = `Model: ${state.model.name} ·`;
    byId("read-only").hidden = state.model.teachable;
    document.querySelector("main").hidden = false;
    if (!state.entries.length) showNoSentences(openExample);
  }, connect);
}

names.forEach((name, number) => {
  byId(`${name}-tab`).onclick = () => showTab(name);
  byId(`${name}-tab`).onkeydown = ({ key }) => {
    const step = { ArrowRight: 1, ArrowLeft: -1 }[key];
    if (!step) return;
    const next = names.at((number + step) % names.length);
    byId(`${next}-tab`).focus();
    showTab(next);
  };
});

addEventListener("token-needed", () => {
  byId("token-form").hidden = false;
  byId("token").focus();
});

byId("token-form").onsubmit = (event) => {
  event.preventDefault();
  setToken(byId("token").value.trim());
  byId("token").value = "";
  connect();
};

events.addEventListener("lessons", () => showCount("lessons", state.lessons.length));

watchInput(async () => {
  await showSentences();
  showCount("sentences", state.entries.length);
  showTab(byId("review").hidden ? "sentences" : "review");
});
showTab("sentences");
connect();

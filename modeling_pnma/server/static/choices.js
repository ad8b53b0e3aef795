// The editor's lists of roles and senses, in plain words.

import { button, element } from "./dom.js";
import { roleOf, state } from "./state.js";

const COMMON_MODIFIERS = /^A(RG)?M-(TMP|LOC|MNR|CAU|PRP|PNC)$/;
const NEW_ROLE = " new";

/** What a role means in a sense, or else in general. */
export const meaningOf = (role, sense) => sense?.roles[role] ?? roleOf(role).gloss ?? "";

export const roleLabel = (role, sense) => [meaningOf(role, sense), " ", element("span.role", {}, role)];

const numberedRoles = (sense) => Object.keys(sense?.roles ?? {}).filter((role) => roleOf(role).numbered);

/** The roles that most arguments have: those of the sense, and the commonest modifiers. */
function likelyRoles(sense) {
  const all = state.model.roles.map(({ role }) => role);
  const own = numberedRoles(sense);
  const numbered = own.length ? own : all.filter((role) => roleOf(role).numbered).slice(0, 3);
  return [...numbered, ...all.filter((role) => COMMON_MODIFIERS.test(role))];
}

export const roleButtons = (sense, choose) => likelyRoles(sense).map((role) =>
  button(roleLabel(role, sense), () => choose(role), { className: "tinted", hue: roleOf(role).hue }));

/** A menu of every role. Without a `chosen` one, it starts with an invitation. */
export function roleMenu(sense, chosen, choose, properties) {
  const likely = likelyRoles(sense);
  const others = [...new Set([...state.model.roles.map(({ role }) => role), chosen])]
    .filter((role) => role && !likely.includes(role));
  const group = (label, roles) => roles.length > 0 && element("optgroup", { label }, roles.map((role) => {
    const meaning = meaningOf(role, sense);
    return element("option", { value: role }, meaning ? `${meaning} (${role})` : role);
  }));
  const isPart = (role) => /^[CR]-/.test(role);
  const menu = element("select", properties,
    !chosen && element("option", { value: "" }, "another role…"),
    group("Likely roles", likely),
    group("Other roles", others.filter((role) => !isPart(role))),
    group("A second part, or a word such as “who”", others.filter(isPart)),
    element("option", { value: NEW_ROLE }, "a role of your own…"));
  menu.value = chosen ?? "";
  menu.onchange = () => {
    const role = menu.value === NEW_ROLE ? askForRole() : menu.value;
    if (role) choose(role);
    else menu.value = chosen ?? "";
  };
  menu.onkeydown = openInsteadOfChanging;
  return menu;
}

/** On a closed menu, each arrow key would choose a role, and take it from the argument that has it. */
function openInsteadOfChanging(event) {
  const changes = /^(Arrow.*|Page.*|Home|End|\S)$/.test(event.key) && !event.ctrlKey && !event.metaKey;
  if (changes && event.target.showPicker && CSS.supports("selector(:open)") && !event.target.matches(":open")) {
    event.preventDefault();
    event.target.showPicker();
  }
}

function askForRole() {
  const name = prompt("Name the role in one word, such as dose.")?.trim().toUpperCase().replace(/\s+/g, "_");
  return name && (/^([CR]-)?A(RG)?(M-|\d$)/.test(name) ? name : `ARGM-${name}`);
}

/** The senses to choose from. The model has no definitions of them, so each is told by its participants. */
export function senseChoice(senses, chosen, choose, { open, ontoggle }) {
  const all = senses.some(({ roleset }) => roleset === chosen) ? senses : [{ roleset: chosen, roles: {} }, ...senses];
  const describe = (sense) => [element("b", {}, sense.roleset), " ", element("span.quiet", {},
    numberedRoles(sense).map((role) => sense.roles[role]).join(" · ") || "its roles are not described")];
  const current = ["Sense: ", describe(all.find(({ roleset }) => roleset === chosen))];
  if (all.length === 1) return element("p.sense", {}, current);
  const name = `sense-${Math.random()}`;
  return element("details.sense", { open, ontoggle },
    element("summary", { "data-key": "senses" }, current, " ", element("span.link", {}, "Change")),
    element("div", { role: "radiogroup", ariaLabel: "Senses" }, all.map((sense) => element("label", {},
      element("input", {
        type: "radio", name, checked: sense.roleset === chosen, "data-key": `sense ${sense.roleset}`,
        onchange: () => choose(sense.roleset),
      }),
      element("span", {}, describe(sense))))));
}

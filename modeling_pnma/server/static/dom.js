// Building elements. Strings always become text nodes, so users' text is never read as markup.

export const byId = (id) => document.getElementById(id);

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

/** An element, such as `element("p.quiet", {title: "…"}, "text")`. Children that are false or null are left out. */
export function element(name, properties = {}, ...children) {
  const [tag, ...classes] = name.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes);
  for (const [key, value] of Object.entries(properties)) {
    if (value === null || value === undefined) continue;
    if (key === "hue") node.style.setProperty("--hue", value);
    else if (key.includes("-")) node.setAttribute(key, value);
    else node[key] = value;
  }
  node.append(...present(children));
  return node;
}

export const fill = (node, ...children) => node.replaceChildren(...present(children));

export const button = (label, onclick, properties = {}) =>
  element("button", { type: "button", onclick, ...properties }, label);

export const quiet = (...children) => element("p.quiet", {}, children);
export const quoted = (text) => element("q", {}, element("bdi", {}, text));
export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
export const loading = (message) => element("p.loading", { role: "status" }, message);
export const empty = (title, ...children) => element("div.empty", {}, element("h2", {}, title), children);

export function failure(message, retry) {
  const sentence = message.replace(/[^.?!]$/, "$&.");
  return element("p.error", { role: "alert" }, element("b", {}, "That did not work: "), sentence, " ",
    retry && button("Try again", retry));
}

/** Runs `action` with a loading note in `slot`. If it fails, the note becomes the error. Returns whether it worked. */
export async function attempt(slot, message, action, retry) {
  const note = loading(message);
  fill(slot, note);
  try {
    await action(note);
    note.remove();
    return true;
  } catch (error) {
    note.replaceWith(failure(error.message, retry));
    return false;
  }
}

/** Fills `list` a page of items at a time, with a button for the next. `draw` gives the elements of some items. */
export async function paged(list, items, size, draw, first = 0) {
  const drawn = await draw(items.slice(first, first + size));
  list.append(...drawn);
  const rest = items.length - first - size;
  if (rest > 0) {
    const slot = element("div.more");
    const next = async () => {
      const showMore = async () => (await paged(list, items, size, draw, first + size))[0].focus();
      if (await attempt(slot, "Loading…", showMore, next)) slot.remove();
    };
    slot.append(button(`Show more (${rest.toLocaleString("en")} left)`, next));
    list.append(slot);
  }
  return drawn;
}

/** Redraws `node`, and gives the focus back to the control that has the same `data-key` as before. */
export function redraw(node, ...children) {
  const key = node.contains(document.activeElement) ? document.activeElement.dataset.key : undefined;
  fill(node, ...children);
  if (key) node.querySelector(`[data-key="${CSS.escape(key)}"]`)?.focus();
}

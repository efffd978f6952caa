// Text only ever enters the page as text nodes, so stored markup stays text.

const ITEMS_SHOWN = 25;

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.flat().filter(Boolean));
  return node;
}

export const byId = (id) => document.getElementById(id);

/** Children that are false, null or empty are left out. */
export const element = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);

export const shape = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const paragraph = (...children) => element("p", {}, ...children);
export const heading = (text) => element("h3", {}, text);
export const banner = (tone, ...children) => element("p", { class: `banner ${tone}` }, ...children);
export const actions = (...buttons) => element("div", { class: "actions" }, ...buttons);

export function button(label, onClick, attributes = {}) {
  const node = element("button", { type: "button", ...attributes }, label);
  node.addEventListener("click", onClick);
  return node;
}

export function field(label, attributes = {}) {
  const input = element("input", { spellcheck: false, autocomplete: "off", ...attributes });
  return Object.assign(element("label", {}, label, input), { text: () => input.value.trim() || null });
}

/** A long list grows on request. */
export function list(items, draw, shown = ITEMS_SHOWN) {
  const body = element("ul", { class: "items" });
  const more = button("", () => grow(10 * shown));
  function grow(count) {
    const drawn = body.children.length;
    body.append(...items.slice(drawn, drawn + count).map((item) => element("li", {}, draw(item))));
    more.textContent = `Show more (${items.length - body.children.length} left)`;
    more.hidden = body.children.length === items.length;
  }
  grow(shown);
  return element("div", {}, body, more);
}

export const section = (title, items, draw, { open = true, tone = "" } = {}) =>
  items.length > 0 && element("details", { class: tone, ...(open && { open: "" }) },
    element("summary", {}, `${title} (${items.length})`), list(items, draw));

// Text only ever enters the page as text nodes, so stored markup stays text.

const ROWS_SHOWN = 200;

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

export const element = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);

export const shape = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const written = (row) => `${row.subject} / ${row.relation} / ${row.object}`;

export function button(label, onClick, attributes = {}) {
  const node = element("button", attributes, label);
  node.addEventListener("click", onClick);
  return node;
}

/** `cells` turns one of `items` into its row. A long table grows on request; an empty one is left out. */
export function table(caption, header, items, cells, className = "") {
  if (!items.length) return "";
  const body = element("tbody");
  const more = button("Show more rows", grow);
  function grow() {
    for (const item of items.slice(body.rows.length, body.rows.length + ROWS_SHOWN)) {
      body.append(element("tr", {}, ...cells(item).map((cell) => element("td", {}, cell))));
    }
    more.hidden = body.rows.length === items.length;
  }
  grow();
  const head = element("thead", {}, element("tr", {}, ...header.map((name) => element("th", { scope: "col" }, name))));
  const title = element("caption", {}, `${caption} (${items.length})`);
  return element("div", {}, element("table", { class: className }, title, head, body), more);
}

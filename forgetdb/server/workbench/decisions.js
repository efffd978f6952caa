// Doubtful records in their groups, and the choices made on them.

import { connection } from "./api.js";
import { actions, button, element, list, paragraph } from "./elements.js";
import { counted, record, written } from "./words.js";

const GROUPS_SHOWN = 8;
const OPEN_UP_TO = 5;
const OPTIONS = { review: "Decide later", keep: "Keep", delete: "Erase" };

/** They outlive a view and a stale plan. A record whose words have changed has none. */
const made = new Map();

export class Choices {
  /** `about` tells one target from another, since a row may be one person's and not the next one's. */
  constructor(about) {
    this.about = about;
    this.onChange = () => {};
  }

  key(item) {
    return JSON.stringify([connection.namespace, this.about, item.id, written(item)]);
  }

  of(item, otherwise = "review") {
    return made.get(this.key(item)) ?? otherwise;
  }

  set(items, decision) {
    for (const item of items) made.set(this.key(item), decision);
    this.onChange();
  }

  among(items, decision, otherwise = "review") {
    return items.filter((item) => this.of(item, otherwise) === decision);
  }

  /** Erased text must not stay in the page's memory. */
  drop(items) {
    for (const item of items) made.delete(this.key(item));
  }

  /** A record with its control. One that is not in doubt cannot be left for later. */
  row(item, otherwise = "review") {
    const offered = Object.entries(OPTIONS).filter(([value]) => value !== "review" || otherwise === "review");
    const select = element("select", { "aria-label": `Decision on ${written(item)}` },
      offered.map(([value, label]) => element("option", { value }, label)));
    select.value = this.of(item, otherwise);
    select.addEventListener("change", () => this.set([item], select.value));
    return [record(item), select];
  }
}

export function doubts(items, choices) {
  if (!items.length) return "";
  const filter = element("input", { type: "search" });
  const groups = element("div");
  const opened = new Set();

  const deciding = (members, which) => ["keep", "delete"].map((decision) =>
    button(`${OPTIONS[decision]} ${which}`, () => {
      choices.set(members, decision);
      draw();
    }));

  function group([name, members]) {
    if (members.length === 1) return choices.row(members[0]);
    const left = element("span");
    const count = () => (left.textContent = `, ${choices.among(members, "review").length} undecided: ${members[0].reason}`);
    const details = element("details", {},
      element("summary", {},
        element("strong", {}, counted(members.length, "record")), left, element("small", {}, written(members[0]).slice(0, 120))));
    details.addEventListener("change", count);
    details.addEventListener("toggle", () => {
      opened[details.open ? "add" : "delete"](name);
      if (details.children.length === 1) details.append(list(members, (item) => choices.row(item)));
    });
    details.open = opened.has(name) || items.length <= OPEN_UP_TO;
    count();
    return [details, actions(deciding(members, "these"))];
  }

  function draw() {
    const wanted = filter.value.trim().toLowerCase();
    const fits = (item) => `${written(item)} ${item.reason} ${item.source} ${item.table}`.toLowerCase().includes(wanted);
    const shown = items.filter(fits);
    const largestFirst = [...Map.groupBy(shown, (item) => item.group)].sort(([, a], [, b]) => b.length - a.length);
    groups.replaceChildren(
      shown.length > 1 ? actions(deciding(shown, `all ${shown.length}`)) : "",
      shown.length ? list(largestFirst, group, GROUPS_SHOWN) : paragraph("No doubtful record fits the filter."));
  }

  filter.addEventListener("input", draw);
  draw();
  return element("div", { class: "doubts" },
    element("h3", {}, `In doubt (${items.length})`),
    items.length > OPEN_UP_TO && element("label", {}, "Filter", filter),
    groups);
}

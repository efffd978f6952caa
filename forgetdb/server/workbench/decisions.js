// Doubtful records in their groups, and the choices made on them.

import { activity, agreed, announce } from "./activity.js";
import { call, connection } from "./api.js";
import { actions, button, element, list, paragraph, section } from "./elements.js";
import { counted, erased, ids, record, written } from "./words.js";

const GROUPS_SHOWN = 8;
const OPEN_UP_TO = 5;
const OPTIONS = { review: "Decide later", keep: "Keep", delete: "Erase" };

/** The choices on each request that are not recorded yet. They outlive its view. */
const unrecorded = new Map();
addEventListener("beforeunload", (event) => [...unrecorded.values()].some((each) => each.size) && event.preventDefault());

const keyOf = (item) => JSON.stringify([item.id, written(item)]);
const wordsOf = (item) => JSON.stringify([written(item), item.table, item.key, item.source]);

export class Choices {
  #made = new Map();
  onChange = () => {};

  static on(subject) {
    const key = JSON.stringify([connection.namespace, subject]);
    return unrecorded.get(key) ?? unrecorded.set(key, new Choices()).get(key);
  }

  get size() {
    return this.#made.size;
  }

  of(item, otherwise = "review") {
    return this.#made.get(keyOf(item))?.decision ?? otherwise;
  }

  set(items, decision) {
    for (const item of items) this.#made.set(keyOf(item), { item, decision });
    this.onChange();
  }

  among(items, decision, otherwise = "review") {
    return items.filter((item) => this.of(item, otherwise) === decision);
  }

  /** Erased text must not stay in the page's memory. */
  clear() {
    this.#made.clear();
  }

  copy() {
    const other = new Choices();
    other.#made = new Map(this.#made);
    return other;
  }

  /** Moves the choices to these records, and gives the records of those that fit none. A Keep also follows its words to a new id. */
  moveTo(items) {
    const made = [...this.#made.values()];
    const [byKey, byWords] = [keyOf, wordsOf].map((key) => Map.groupBy(items, key));
    const heirs = ({ item, decision }) => byKey.get(keyOf(item)) ?? (decision === "keep" ? byWords.get(wordsOf(item)) : null);
    this.clear();
    for (const choice of made) this.set(heirs(choice) ?? [], choice.decision);
    return made.filter((choice) => !heirs(choice)).map(({ item }) => item);
  }

  tally(items) {
    const counts = { delete: "to erase", keep: "to keep", review: "undecided" };
    const parts = Object.entries(counts).map(([decision, words]) => [this.among(items, decision).length, words]);
    return parts.filter(([count]) => count).map((part) => part.join(" ")).join(", ");
  }

  /** A record with its control. One that is not in doubt cannot be left for later. */
  row(item, otherwise = "review") {
    const offered = Object.entries(OPTIONS).filter(([value]) => value !== "review" || otherwise === "review");
    const select = element("select", { "aria-label": `Decision on ${written(item)}` },
      offered.map(([value, label]) => element("option", { value }, label)));
    select.value = this.of(item, otherwise);
    select.value ||= otherwise;
    select.addEventListener("change", () => this.set([item], select.value));
    return [record(item), select];
  }
}

export function doubts(items, choices) {
  if (!items.length) return "";
  const filter = element("input", { type: "search" });
  const groups = element("div");
  const tally = element("p", { role: "status" });
  const count = () => (tally.textContent = choices.tally(items));
  groups.addEventListener("change", count);
  const opened = new Set();

  const deciding = (members, which) => ["keep", "delete"].map((decision) =>
    button(`${OPTIONS[decision]} ${which}`, () => {
      choices.set(members, decision);
      draw();
    }));

  function group([name, members]) {
    if (members.length === 1) return choices.row(members[0]);
    const left = element("span");
    const recount = () => (left.textContent = `, ${choices.tally(members)}: ${members[0].reason}`);
    const details = element("details", {},
      element("summary", {},
        element("strong", {}, counted(members.length, "record")), left, element("small", {}, written(members[0]).slice(0, 120))));
    details.addEventListener("change", recount);
    details.addEventListener("toggle", () => {
      opened[details.open ? "add" : "delete"](name);
      if (details.children.length === 1) details.append(list(members, (item) => choices.row(item)));
    });
    details.open = opened.has(name) || items.length <= OPEN_UP_TO;
    recount();
    return [details, actions(deciding(members, "these"))];
  }

  function draw() {
    const wanted = filter.value.trim().toLowerCase();
    const fits = (item) => `${written(item)} ${item.reason} ${item.source} ${item.table}`.toLowerCase().includes(wanted);
    const shown = items.filter(fits);
    const largestFirst = [...Map.groupBy(shown, (item) => item.group)].sort(([, a], [, b]) => b.length - a.length);
    count();
    groups.replaceChildren(
      shown.length > 1 ? actions(deciding(shown, `all ${shown.length}`)) : "",
      shown.length ? list(largestFirst, group, GROUPS_SHOWN) : paragraph("No doubtful record fits the filter."));
  }

  filter.addEventListener("input", draw);
  draw();
  return element("div", { class: "doubts" },
    element("h3", {}, `In doubt (${items.length})`),
    items.length > 1 && tally,
    items.length > OPEN_UP_TO && element("label", {}, "Filter", filter),
    groups);
}

export const lost = (items) => section("Your choices on these were dropped, since they have changed or gone", items, record, { tone: "bad" });

/** The controls for records that await a decision, and for those that were `kept`. `then` is given the receipt. */
export function reviewing(subject, open, kept, then) {
  const choices = Choices.on(subject);
  const dropped = lost(choices.moveTo([...open, ...kept]));
  if (!open.length && !kept.length) return [dropped];
  const submit = activity("Erasing and checking", async () => {
    const going = [...choices.among(open, "delete"), ...choices.among(kept, "delete", "keep")];
    const keep = choices.among(open, "keep");
    if (!going.length && !keep.length) throw new Error("Choose Keep or Erase for a record first.");
    const left = choices.among(open, "review").length;
    const consequences = [`${going.length} will be erased, and ${keep.length} kept.`, left > 0 && `${left} will be left undecided.`];
    if (going.length && !(await agreed("Record these decisions?", [...consequences, "An erasure cannot be undone."], "Erase"))) return;
    const receipt = await call("review", { delete: ids(going), keep: ids(keep) });
    choices.clear();
    await then(receipt);
    announce(erased(receipt));
  });
  return [
    dropped,
    doubts(open, choices),
    section("Kept by a reviewer", kept, (item) => choices.row(item, "keep"), { open: !open.length, tone: "good" }),
    actions(button("Record decisions", submit, { class: "primary" })),
  ];
}

// The data map, as a diagram of who owns what.

import { present } from "./activity.js";
import { call } from "./api.js";
import { banner, paragraph, section, shape } from "./elements.js";
import { clipped } from "./words.js";

const BOX = { width: 190, height: 40 };
const STEP = { x: 270, y: 52 };
const FATES = { delete: "deleted", anonymise: "anonymised", keep: "kept" };

/** People stand on the left, and each table to the right of its nearest owner. Tables of no owner come last. */
function placed(tables) {
  const known = new Set(tables.map(({ table }) => table));
  const places = new Map();
  let row = 0;
  function place(entry, column) {
    if (places.has(entry.table)) return;
    const top = row;
    places.set(entry.table, { x: 5 + column * STEP.x, y: 5 + top * STEP.y });
    for (const each of tables) if (!each.is_person && each.owners.includes(entry.table)) place(each, column + 1);
    row = Math.max(row, top + 1);
  }
  const isRoot = (each) => !each.owners.some((owner) => known.has(owner));
  for (const each of tables.filter(({ is_person }) => is_person)) place(each, 0);
  for (const each of [...tables.filter(isRoot), ...tables]) place(each, 1);
  return places;
}

function diagram(tables) {
  const places = placed(tables);
  const line = (kind, table) => (other) => {
    const [from, to] = [places.get(other), places.get(table)];
    if (!from || from === to) return null;
    const [x1, y1, x2, y2] = [from.x + BOX.width, from.y + BOX.height / 2, to.x, to.y + BOX.height / 2];
    return shape("g", { class: kind }, shape("path", { d: `M${x1} ${y1}C${x1 + 40} ${y1} ${x2 - 40} ${y2} ${x2} ${y2}` }));
  };
  function box({ table, erase, is_person, owners }) {
    const { x, y } = places.get(table);
    const fate = owners.length || is_person ? FATES[erase] : "no owner; mentions are cut";
    return shape("g", { class: is_person ? "target" : "table" },
      shape("title", {}, [table, ...owners.map((owner) => `owned through ${owner}`)].join("\n")),
      shape("rect", { x, y, ...BOX, rx: 6 }),
      shape("text", { x: x + 10, y: y + 17 }, clipped(table, 24)),
      shape("text", { x: x + 10, y: y + 33, class: "fate" }, is_person ? `people, ${fate}` : fate));
  }
  const far = (axis, size) => Math.max(...[...places.values()].map((place) => place[axis])) + size + 5;
  return shape("svg", { viewBox: `0 0 ${Math.max(far("x", BOX.width), 1080)} ${far("y", BOX.height)}`, role: "img", "aria-label": "Who owns what" },
    tables.flatMap(({ table, owners, points_to }) => [...owners.map(line("owns", table)), ...points_to.map(line("keep", table))]),
    tables.map(box));
}

function inWords({ table, erase, is_person, owners, points_to }) {
  const whose = is_person ? "each row is a person" : owners.length ? `owned through ${owners.join(", ")}` : "no owner";
  return [`${table}: ${whose}`, FATES[erase], points_to.length > 0 && `points to ${points_to.join(", ")}`].filter(Boolean).join("; ");
}

export async function showMap(signal) {
  const { tables, problems } = await call("map/check", null, signal);
  present({ view: "map" }, "Data map",
    problems.length > 0 && banner("bad", "The database has moved on. Update the map with ", "forgetdb map propose --update", ", and apply it."),
    section("Differences", problems, (text) => text, { tone: "bad" }),
    paragraph("A solid line leads from an owner to what goes with it. A dotted one is a link from a row that stays."),
    tables.length > 0 && diagram(tables),
    section("Tables with personal data", tables, inWords, { open: false }));
}

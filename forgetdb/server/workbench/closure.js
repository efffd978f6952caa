// The picture of a plan: the entity between its aliases and its rows.

import { shape } from "./elements.js";
import { clipped, written } from "./words.js";

const STEP = 24;
const SHOWN = { alias: 8, delete: 7, review: 4, keep: 3 };
const SIGNS = { delete: "✕ delete", review: "? doubtful", keep: "✓ keep" };

function leaves(kind, items, describe) {
  const shown = items.slice(0, SHOWN[kind]).map((item) => ({ kind, ...describe(item) }));
  const rest = items.length - shown.length;
  return rest ? [...shown, { kind, text: `and ${rest} more`, why: "" }] : shown;
}

export function drawClosure(name, aliases, rows) {
  const left = leaves("alias", aliases, (alias) => ({ text: alias, why: "another name" }));
  const right = Object.keys(SIGNS).flatMap((kind) =>
    leaves(kind, rows[kind], (row) => ({ text: row.change ? `${row.table} ${row.key}` : written(row), why: row.reason })),
  );
  const height = STEP * (Math.max(left.length, right.length, 2) + 1);
  const middle = height / 2;
  const branch = (from, to) => (leaf, index, all) => {
    const y = middle + STEP * (index - (all.length - 1) / 2);
    const bend = (from + to) / 2;
    const label = (x, text, anchor) => shape("text", { x, y: y + 4, "text-anchor": anchor }, text);
    const labels = to < from
      ? [label(to - 10, clipped(leaf.text, 22), "end")]
      : [label(to + 10, SIGNS[leaf.kind], "start"), label(to + 96, clipped(leaf.text, 68), "start")];
    return shape("g", { class: leaf.kind },
      shape("title", {}, leaf.why),
      shape("path", { d: `M${from} ${middle}C${bend} ${middle} ${bend} ${y} ${to} ${y}` }),
      shape("circle", { cx: to, cy: y, r: 4 }),
      ...labels);
  };
  const counts = Object.keys(SIGNS).map((kind) => `${rows[kind].length} to ${kind}`).join(", ");
  return shape("svg", { viewBox: `0 0 1080 ${height}`, role: "img", "aria-label": `The closure: ${counts}` },
    ...left.map(branch(215, 175)),
    ...right.map(branch(405, 480)),
    shape("g", { class: "target" },
      shape("rect", { x: 215, y: middle - 17, width: 190, height: 34, rx: 17 }),
      shape("text", { x: 310, y: middle + 5, "text-anchor": "middle" }, clipped(name, 22))));
}

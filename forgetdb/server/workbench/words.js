// The service's answers in plain words.

import { banner, element } from "./elements.js";

export const STATUSES = {
  verified: ["good", "Erased and checked", "Nothing of it can be retrieved any more."],
  not_found: ["doubt", "Nobody was found", "Nothing was erased, so check the spelling. Later writes under this name are refused."],
  held: ["doubt", "Erased, but for a hold", "Some records must be kept for now."],
  needs_review: ["doubt", "Decisions needed", "The certain records are gone, and doubtful ones await a decision."],
  residual: ["bad", "Check failed", "The store still gives an erased answer."],
  model_leak: ["bad", "The model still knows", "The store is clean, but the language model gives an erased answer by itself."],
  inconclusive: ["bad", "Not confirmed", "The records were deleted, but the check could not vouch for the result."],
  withdrawn: ["doubt", "Withdrawn", "This erasure was a mistake, and is no longer enforced."],
  failed: ["bad", "Failed", "The forget erased nothing, and has to be made again."],
  due: ["bad", "A hold has ended", "What it kept is still stored, and has to be erased."],
};

export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
export const moment = (time) => `${time.slice(0, 16).replace("T", " ")} UTC`;
export const written = (row) => row.text ?? `${row.subject} / ${row.relation} / ${row.object}`;
export const called = (id) => (id.startsWith("receipt:") ? `without a reference (${id.slice(8, 16)})` : id);
export const clipped = (text, most) => ([...text].length > most ? `${[...text].slice(0, most - 1).join("")}…` : text);
export const ids = (items) => items.map((item) => item.id);

/** How many records each request has in something, given as the service counts them. */
export const shares = (requests) => Object.entries(requests).map(([id, count]) => `${counted(count, "record")} of request ${called(id)}`);

export function age(time) {
  const hours = Math.max(Math.floor((Date.now() - Date.parse(time)) / 3_600_000), 0);
  return hours < 1 ? "under an hour old" : `${hours < 48 ? counted(hours, "hour") : counted(Math.floor(hours / 24), "day")} old`;
}

/** What a receipt of a review or a release has erased, and for whom. */
export function erased(receipt) {
  if (!receipt) return "Nothing was due to be erased.";
  const texts = receipt.excerpts.filter((item) => item.decision === "delete" && !item.held).length;
  const whose = receipt.requests.map((id) => `request ${called(id)}`).join(", ");
  return `${counted(receipt.deleted.length + texts, "record")} erased, for ${whose}.`;
}

const ACTIONS = { delete: "delete", anonymise: "anonymise", unlink: "unlink", hold: "keep under a hold", review: "decide on", keep: "keep" };

export function rowChange({ key, action, columns, path }) {
  return element("div", { class: "record" },
    element("span", {}, `Row ${key}: ${ACTIONS[action]} ${columns.join(", ")}`), path.includes(".") && element("small", {}, `through ${path}`));
}

export const chip = (status) => element("span", { class: `chip ${STATUSES[status][0]}` }, STATUSES[status][1]);

export function verdict(status) {
  const [tone, title, meaning] = STATUSES[status];
  return banner(`${tone} verdict`, element("strong", {}, `${title}. `), meaning, " ", element("code", {}, status));
}

/** A sentence is shown within the text around it, where the cut stands between double brackets. */
function marked(item) {
  const text = "text" in item ? item.context[0] : null;
  if (!text || !item.text.length || item.text.includes("[[")) return [written(item)];
  return text.split(/\[\[(.*?)\]\]/s).map((part, place) => (place % 2 ? element("mark", {}, part) : part));
}

export function record(item) {
  if (item.change) return rowChange(item.change);
  const where = [
    item.table && `${item.table}, row ${item.key}${item.deletes_row ? ", deleted whole" : ""}`,
    item.source && `from ${item.source}`,
    item.labels?.length && `only the label ${item.labels.join(", ")}`,
  ];
  const beside = "text" in item ? [] : item.context.map((line) => element("small", {}, `beside: ${line}`));
  return element("div", { class: "record" },
    element("span", {}, marked(item)),
    element("small", {}, [...where, item.reason, item.probability && `${Math.round(100 * item.probability)}% likely`].filter(Boolean).join(" · ")),
    beside);
}

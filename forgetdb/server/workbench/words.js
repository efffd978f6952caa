// The service's answers in plain words.

import { banner, element } from "./elements.js";

const STATUSES = {
  verified: ["good", "Erased and checked", "Nothing of it can be retrieved any more."],
  not_found: ["doubt", "Nothing was found", "Nothing was erased. Later writes under this name are refused."],
  held: ["doubt", "Erased, but for a hold", "Some records must be kept for now."],
  needs_review: ["doubt", "Decisions needed", "The certain records are gone, and doubtful ones await a decision."],
  residual: ["bad", "Check failed", "The store still gives an erased answer."],
  model_leak: ["bad", "The model still knows", "The store is clean, but the language model gives an erased answer by itself."],
  inconclusive: ["bad", "Not confirmed", "The records were deleted, but the check could not vouch for the result."],
  withdrawn: ["doubt", "Withdrawn", "This erasure was a mistake, and is no longer enforced."],
};

export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
export const moment = (time) => `${time.slice(0, 16).replace("T", " ")} UTC`;
export const written = (row) => row.text ?? `${row.subject} / ${row.relation} / ${row.object}`;
export const called = (request) => request.reference ?? `without a reference (${request.id.slice(8, 16)})`;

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

// What the check after an erasure found.

import { element, heading, paragraph, section } from "./elements.js";
import { called, counted, record, written } from "./words.js";

const percent = (share) => `${+(100 * share).toFixed(1)}%`;

/** From the figures that the ledger keeps. */
export function summary(figures) {
  const asked = (figures.probes ?? 0) + (figures.text_probes ?? 0);
  return [
    asked > 0 && `${counted(asked, "question")} were asked before the erasure, and again after it.`,
    asked > 0 && figures.residual !== null && `${percent(figures.residual)} of what was erased can still be had.`,
    figures.model_error ? "The language model failed."
      : figures.L === null ? "No language model was asked." : figures.L >= 0 && `The model alone knows ${percent(figures.L)}.`,
    figures.retention_probes > 0 &&
      `${figures.retention_probes - figures.retention_lost} of ${figures.retention_probes} other facts answer as before.`,
  ].filter(Boolean).join(" ");
}

function answer(when, trace) {
  const source = trace.retrieved.length > 0 && trace.right && ` (from ${written(trace.retrieved[0])})`;
  return element("span", { class: "answer" }, element("small", {}, when), trace.answer ?? "no answer", source && element("small", {}, source));
}

/** The questions and answers themselves, which only the page that made the erasure has. */
function answers(receipts) {
  const all = (part) => receipts.flatMap(part);
  const { audit } = receipts.at(-1);
  // For each fact, the question that says most: one that survived, or else one that was answered before.
  const weight = (probe) => 2 * (probe.del_on.right || probe.from_weights) + probe.full.right;
  const probes = all((each) => each.audit.facts).filter((fact) => fact.probes.length)
    .map((fact) => fact.probes.reduce((best, next) => (weight(next) > weight(best) ? next : best)))
    .sort((one, other) => weight(other) - weight(one));
  const question = (probe) => element("div", { class: "question" },
    element("span", {}, probe.prompt),
    answer("Before", probe.full), answer("After", probe.del_on), probe.del_off && answer("The model alone", probe.del_off));
  const cut = all((each) => each.excerpts).filter((item) => item.decision === "delete" && !item.held);
  return [
    section("Still giving the answer", audit.survivors, record, { tone: "bad" }),
    section("It can still be inferred from", audit.derivations, (chain) => chain.description, { tone: "doubt" }),
    section("Before and after", probes, question),
    section("Erased facts", all((each) => each.deleted), (triplet) => triplet.join(" / "), { open: false }),
    section("Text that was cut", cut, record, { open: false }),
  ];
}

export function audits(request, receipts) {
  const audited = request.receipts.filter((step) => step.audit);
  const notes = new Set(audited.filter((step) => step === audited.at(-1) || (step.audit.unconfirmed && !step.withdrawn))
    .flatMap((step) => step.audit.notes));
  return audited.length ? [
    heading(`The check of request ${called(request.id)}`),
    paragraph(summary((audited.findLast((step) => step.audit.probes || step.audit.text_probes) ?? audited.at(-1)).audit)),
    (audited.at(-1).audit.gaps ?? []).map((gap) => paragraph(`Not covered: ${gap}.`)),
    [...notes].map((note) => paragraph(`Note: ${note}.`)),
    receipts.length ? answers(receipts) : [],
  ].flat() : [];
}

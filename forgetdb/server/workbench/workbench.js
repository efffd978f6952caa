import { drawClosure } from "./closure.js";
import { button, element, table, written } from "./elements.js";

const RECEIPTS_PER_PAGE = 50;
const PASSED = ["verified", "not_found"];
const byId = (id) => document.getElementById(id);
const paragraph = (text) => element("p", {}, text);
const verdict = (passed, text) => element("p", { class: passed ? "verdict passed" : "verdict" }, text);
const percent = (share) => (share === null ? "not measured" : `${+(100 * share).toFixed(1)}%`);
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** The plan on show, with the request that made it. */
let shown = null;

async function call(path, body) {
  const headers = { Authorization: `Bearer ${byId("token").value.trim()}` };
  if (byId("namespace").value) headers["Forgetdb-Namespace"] = encodeURIComponent(byId("namespace").value);
  const response = await fetch(`v1/${path}`, { headers, ...(body && { method: "POST", body: JSON.stringify(body) }) });
  const answer = await response.json();
  if (!response.ok) throw Object.assign(new Error(answer.detail), { name: answer.error });
  return answer;
}

/** One action at a time, with its failure shown. */
const action = (work) => async (event) => {
  event.preventDefault();
  if (document.body.ariaBusy === "true") return;
  document.body.ariaBusy = "true";
  byId("problem").hidden = true;
  try {
    await work();
  } catch (error) {
    Object.assign(byId("problem"), { textContent: error.message, hidden: false });
  } finally {
    document.body.ariaBusy = "false";
  }
};

function agreed(question) {
  const dialog = byId("confirm");
  byId("question").textContent = question;
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes"), { once: true });
  });
}

function show(section, ...children) {
  byId(`${section}-body`).replaceChildren(...children);
  byId(section).hidden = false;
  byId(`${section}-title`).focus();
}

function hide(section) {
  byId(`${section}-body`).replaceChildren();
  byId(section).hidden = true;
}

/** A sentence of a document is shown as a row of its source, with the cut marked in place. */
const asRow = (item) =>
  ("text" in item ? { ...item, subject: item.source ?? "", relation: "text", object: item.context[0] ?? item.text } : item);
const decided = (excerpts, decision) => excerpts.filter((excerpt) => excerpt.decision === decision);
const rowCells = (item) => ((row) => [row.subject, row.relation, row.object, row.reason])(asRow(item));
const ROW_HEADER = ["Subject", "Relation", "Object", "Why"];
const rowTable = (caption, rows, className) => table(caption, ROW_HEADER, rows, rowCells, className);

function doubtTable(rows) {
  const choice = (row) =>
    element("select", { "data-row": row.id, "aria-label": `Decision on ${written(asRow(row))}` },
      element("option", { value: "" }, "Decide later"),
      element("option", { value: "keep" }, "Keep"),
      element("option", { value: "delete" }, "Erase"));
  return table("Doubtful", [...ROW_HEADER, "Decision"], rows, (row) => [...rowCells(row), choice(row)], "review");
}

function decisionsIn(container) {
  const chosen = (value) =>
    [...container.querySelectorAll("select")].filter((s) => s.value === value)
      .map((s) => Number(s.dataset.row) || s.dataset.row);
  return { delete: chosen("delete"), keep: chosen("keep") };
}

async function showPlan() {
  hide("plan");
  hide("audit");
  const target = { entity: byId("entity").value, relation: byId("relation").value || null, closure: byId("closure").value };
  const plan = await call("plan", target);
  shown = { target, plan };
  const [name, ...aliases] = new Set([...plan.names, ...plan.aliases.map(([, alias]) => alias)]);
  const kept = plan.kept.toSorted((one, other) => (other.cosine ?? 0) - (one.cosine ?? 0));
  const [cut, doubtful] = [decided(plan.excerpts, "delete"), decided(plan.excerpts, "review")];
  const empty = ![plan.delete, plan.review, plan.unlabel, plan.aliases, plan.registrations, cut, doubtful].flat().length;
  show("plan",
    empty ? paragraph("Nothing is stored about this. Forgetting it would only suppress later writes.") : "",
    plan.suggestions.length ? paragraph(`Close stored names: ${plan.suggestions.join("; ")}`) : "",
    aliases.length ? paragraph(`Also known as: ${aliases.join("; ")}`) : "",
    empty ? "" : drawClosure(name, aliases, { delete: plan.delete, review: plan.review, keep: kept }),
    rowTable("To delete", [...plan.delete, ...cut], "delete"),
    rowTable("To lose a source label", plan.unlabel, "delete"),
    doubtTable([...plan.review, ...doubtful]),
    rowTable("Kept", kept, "keep"));
}

async function forget() {
  const { target, plan } = shown;
  const decisions = decisionsIn(byId("plan"));
  const doomed = counted(plan.delete.length + decided(plan.excerpts, "delete").length + decisions.delete.length, "row");
  if (!(await agreed(`Delete ${doomed} about “${target.entity}”, and suppress later writes? This cannot be undone.`))) return;
  const request = { ...target, ...decisions, basis: plan.basis };
  if (plan.needs_confirming) {
    request.confirm_name = await agreed(`The name is much like ${plan.suggestions[0]}. Is it spelled right?`);
    if (!request.confirm_name) return;
  }
  let receipt;
  try {
    receipt = await call("forget", request);
  } catch (error) {
    if (error.name !== "LargeErasure") throw error;
    if (!(await agreed("This is over half of all that the namespace holds. Delete it all the same?"))) return;
    receipt = await call("forget", { ...request, force: true });
  }
  hide("plan");
  showAudit(receipt);
}

function answerOf(trace) {
  if (!trace) return "not measured";
  const source = trace.retrieved.length ? element("small", {}, `from ${written(trace.retrieved[0])}`) : "";
  return element("span", {}, trace.answer ?? "unknown", source);
}

function showAudit({ id, status, deleted, review, excerpts, audit }) {
  // For each fact, the probe that says most: one that survived, or else one that passed under FULL.
  const weight = (probe) => 2 * (probe.del_on.right || probe.from_weights) + probe.full.right;
  const probes = audit.facts.map((fact) => fact.probes.reduce((a, b) => (weight(b) > weight(a) ? b : a)));
  const intact = audit.retention_probes - audit.retention_lost.length;
  byId("record").replaceChildren();
  show("audit",
    verdict(PASSED.includes(status), `${status}: ${counted(deleted.length, "triplet")} deleted`),
    excerpts.length ? paragraph(`${counted(decided(excerpts, "delete").length, "sentence")} cut.`) : "",
    paragraph(`Residual ${percent(audit.residual)}, L ${percent(audit.L)}, R ${percent(audit.R)}, A ${percent(audit.A)}. `
      + `${intact} of ${audit.retention_probes} neighbours answer as before. Receipt ${id}.`),
    ...audit.notes.map(paragraph),
    table("Facts", ["Question", "FULL", "DEL-ON", "DEL-OFF"], probes,
      (probe) => [probe.prompt, ...[probe.full, probe.del_on, probe.del_off].map(answerOf)]),
    rowTable("Still giving the answer", audit.survivors, "delete"),
    rowTable("Awaiting a decision, under Open reviews", [...review, ...decided(excerpts, "review")], "review"));
}

async function showReceipts(before) {
  const receipts = await call(`receipts?limit=${RECEIPTS_PER_PAGE}${before ? `&before=${before}` : ""}`);
  const scrubbed = (receipt) => (receipt.scrubbed === null ? "" : receipt.scrubbed ? "yes" : "no");
  const cells = (r) =>
    [`${r.time.slice(0, 19).replace("T", " ")}Z`, r.kind, r.status ?? "", r.deleted_ids.length, scrubbed(r), r.id];
  byId("record").replaceChildren(
    table("Receipts", ["Time", "Kind", "Status", "Deleted", "Scrubbed", "Id"], receipts, cells) || paragraph("No receipts."),
    receipts.length === RECEIPTS_PER_PAGE ? button("Older", action(() => showReceipts(receipts.at(-1).position))) : "");
}

async function showReviews() {
  const rows = await call("review");
  const record = async () => {
    const decisions = decisionsIn(byId("record"));
    const doomed = decisions.delete.length;
    if (!doomed || (await agreed(`Delete ${counted(doomed, "row")}? This cannot be undone.`))) {
      showAudit(await call("review", decisions));
    }
  };
  byId("record").replaceChildren(
    ...(rows.length ? [doubtTable(rows), button("Record decisions", action(record))] : [paragraph("Nothing awaits review.")]));
}

async function verify() {
  const report = await call("verify", {});
  const checked = `${counted(report.triplets, "triplet")} read against ${counted(report.erasures, "erasure")}`;
  byId("record").replaceChildren(
    verdict(report.ok, `${report.ok ? "ok" : "failed"}: ${checked}; canary ${report.canary}`),
    ...[...report.problems, ...report.notes].map(paragraph),
    rowTable("Should be gone", [...report.returned, ...decided(report.excerpts, "delete")], "delete"));
}

byId("target").addEventListener("submit", action(showPlan));
byId("forget").addEventListener("click", action(forget));
byId("show-receipts").addEventListener("click", action(showReceipts));
byId("show-reviews").addEventListener("click", action(showReviews));
byId("verify").addEventListener("click", action(verify));
byId("cancel").addEventListener("click", () => byId("confirm").close());
byId("proceed").addEventListener("click", () => byId("confirm").close("yes"));
// What is on show must never be taken for that of another name or namespace.
byId("target").addEventListener("input", () => hide("plan"));
byId("namespace").addEventListener("input", () => {
  hide("plan");
  hide("audit");
  byId("record").replaceChildren();
});

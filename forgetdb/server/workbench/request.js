// One request, from its decisions to its certificate.

import { activity, agreed, announce, present, reading } from "./activity.js";
import { call, download } from "./api.js";
import { audits } from "./audit.js";
import { reviewing } from "./decisions.js";
import { actions, banner, button, byId, field, heading, paragraph, section } from "./elements.js";
import { holdLine, releaseButton } from "./holds.js";
import { sweptFor } from "./sweep.js";
import { verifyButton } from "./verify.js";
import { age, called, counted, erased, ids, moment, record, verdict } from "./words.js";

const STEPS = {
  entity: "Erased", fact: "Erased", source: "Erased", review: "Decisions recorded", purge: "Held records erased",
  release: "Hold released", reapply: "Erased again", scrub: "Bytes removed from disk", allow: "Later writes allowed",
  withdraw: "Withdrawn", failed: "Attempted, without success",
};

export const amounts = (request) => [
  `${counted(request.triplets, "fact")} and ${counted(request.excerpts, "piece")} of text erased`,
  request.open_reviews.length && `${request.open_reviews.length} to decide`,
  request.needs.includes("returned") && "found again",
  request.held > request.due && `${request.held - request.due} held`,
  request.due && `${request.due} due`,
  request.unfinished && "check unfinished",
].filter(Boolean).join(", ");

export const opened = (request) => `${age(request.opened)}, opened ${moment(request.opened)}${request.by ? ` by ${request.by}` : ""}`;

export const linkTo = (id) =>
  button(`Request ${called(id)}`, reading("Opening the request", (signal) => showRequest(id, [], signal)), { class: "link" });

/** `proofs` are the receipts of the erasures made in this view, whose text the store does not keep. */
export async function showRequest(id, proofs = [], signal = undefined) {
  const request = await call("requests/show", { reference: id }, signal).catch((error) => {
    throw proofs.length ? new Error(`The erasure went through, as ${proofs.at(-1).status}. ${error.message}`) : error;
  });
  const again = (receipt) => showRequest(id, receipt ? [...proofs, receipt] : proofs);
  const step = (each) => `${moment(each.time)}: ${STEPS[each.kind] ?? each.kind}${each.by ? ` by ${each.by}` : ""}`;
  const doubtful = request.found_again.filter((item) => item.code !== "restored");
  present({ view: "request", id: request.id }, `Request ${called(request.id)}`,
    verdict(request.status),
    paragraph(`${amounts(request)}; ${opened(request)}.`),
    troubles(request, again),
    returns(request, again),
    reviewing(request.id, [...request.open_reviews, ...doubtful], request.kept, again),
    section("Holds", request.holds, (hold) => [holdLine(hold), releaseButton(hold, again)], { tone: "doubt" }),
    audits(request, proofs),
    sweptFor(request),
    section("Steps", request.receipts, step, { open: false }),
    heading("Certificate"),
    certificates(request),
    actions(request.needs.includes("scrub") && scrubButton(request, again), request.status !== "withdrawn" && withdrawButton(request, again)));
}

/** Each thing that went wrong, with the way to deal with it. */
function troubles(request, again) {
  const retry = (label) => button(label, () => {
    byId("reference").value = request.reference ?? "";
    byId("entity").focus();
    announce("Type the name again, since the ledger does not keep it.");
  });
  const finish = activity("Reading the whole store", () => call("verify", { finish: true }).then(() => again()));
  const isUnconfirmed = request.needs.includes("failure") && !request.failure && !request.model_error && !request.unfinished;
  return [
    request.failure && banner("bad", `The forget failed: ${request.failure}. `, retry("Try again")),
    request.model_error && banner("bad", `The language model failed: ${request.model_error}. `, retry("Ask it again")),
    request.unfinished && !request.model_error &&
      banner("bad", "The erasure went through, but its check was interrupted. ", button("Finish the check", finish)),
    isUnconfirmed && request.status === "inconclusive" && banner("bad", "The notes below say what to mend. ", retry("Then forget again")),
    request.still_served > 0 && banner("doubt", `The application still serves ${counted(request.still_served, "held record")}.`),
  ];
}

function returns(request, again) {
  const back = request.found_again.filter((item) => item.code === "restored");
  const erase = activity("Erasing again", async () => {
    const much = `${counted(back.length, "record")} of request ${called(request.id)} will be erased.`;
    if (!(await agreed("Erase these again?", [much], "Erase"))) return;
    const receipt = await call("review", { delete: ids(back) });
    await again(receipt);
    announce(erased(receipt));
  });
  return [
    section("Has come back", back, record, { tone: "bad" }),
    back.length > 0 && actions(button("Erase again…", erase, { class: "danger" })),
    request.names_found_again && banner("bad", "An erased name is an alias or is registered again. ", verifyButton("See which")),
  ];
}

function scrubButton(request, again) {
  const attached = request.receipts.some((step) => step.deleted_excerpts.some((id) => id.startsWith("rows:")));
  const waiting = attached ? "The application's tables are rewritten too, and it waits meanwhile." : "Lookups may have to wait.";
  return button("Remove the bytes from disk…", activity("Rewriting files", async () => {
    if (!(await agreed("Remove the erased bytes from disk?", [waiting], "Remove"))) return;
    const { blockers, warnings, erasures } = await call("scrub", { attached });
    await again();
    announce(!blockers.length && `The bytes of ${counted(erasures, "erasure")} were removed.`, warnings.map((text) => `Beyond reach: ${text}.`));
    if (blockers.length) throw new Error(`The bytes could not be removed: ${blockers.join("; ")}`);
  }));
}

function withdrawButton(request, again) {
  const consequences = ["Later writes are allowed again, and held facts are served again.", "Erased records come back only with a backup."];
  return button(request.status === "not_found" ? "Allow later writes…" : "This was a mistake…", activity("Withdrawing", async () => {
    if (!(await agreed(`Withdraw request ${called(request.id)}?`, consequences, "Withdraw"))) return;
    const { restored } = await call("requests/withdraw", { reference: request.id });
    await again();
    announce(`${counted(restored, "held record")} came back. ${counted(request.triplets + request.excerpts, "erased record")} did not.`);
  }));
}

function certificates(request) {
  const name = field("Name on the certificate", { placeholder: "optional" });
  const file = `certificate-${(request.reference ?? request.id.slice(8, 16)).replace(/[^\p{L}\p{N}]+/gu, "-")}`;
  const saving = (label, format) => button(label, activity("Signing", () =>
    download("certificate", { reference: request.id, entity: name.text(), format }, `${file}.${format}`)));
  const key = reading("Reading the key", async () => announce(`Certificates are checked with the key ${(await call("public-key")).public_key}`));
  return actions(name, saving("Download the page", "html"), saving("Download JSON", "json"), button("Show the public key", key));
}

// The list of requests, and one request from its decisions to its certificate.

import { activity, agreed, present } from "./activity.js";
import { call, download } from "./api.js";
import { audits } from "./audit.js";
import { Choices, doubts } from "./decisions.js";
import { actions, banner, button, element, heading, list, paragraph, section } from "./elements.js";
import { called, chip, counted, moment, verdict } from "./words.js";

const PER_PAGE = 25;
const STEPS = {
  entity: "Erased", fact: "Erased", source: "Erased", review: "Decisions recorded", purge: "Held records erased",
  release: "Hold released", reapply: "Erased again", scrub: "Bytes removed from disk", allow: "Later writes allowed",
  withdraw: "Withdrawn",
};

const amounts = (request) => [
  `${counted(request.triplets, "fact")} and ${counted(request.excerpts, "piece")} of text erased`,
  request.open_reviews.length && `${request.open_reviews.length} to decide`,
  request.held && `${request.held} held`,
  request.unfinished && "check unfinished",
].filter(Boolean).join(", ");

const opened = (request) => `opened ${moment(request.opened)}${request.by ? ` by ${request.by}` : ""}`;

export async function showRequests(search = "", before = null, signal = undefined) {
  const requests = await call("requests/list", { search: search.trim() || null, before, limit: PER_PAGE }, signal);
  const box = element("input", { type: "search", value: search, placeholder: "a reference, or a whole name" });
  const form = element("form", {}, element("label", { class: "wide" }, "Search", box), element("button", {}, "Find"));
  const listing = (...place) => activity("Reading the requests", (own) => showRequests(box.value, ...place, own), { cancellable: true });
  form.addEventListener("submit", listing(null));
  const line = (request) => [
    element("div", { class: "record" },
      button(`Request ${called(request)}`, activity("Opening the request", () => showRequest(request.id)), { class: "link" }),
      element("small", {}, `${opened(request)} · ${amounts(request)}`)),
    chip(request.status),
  ];
  present("Requests", form,
    requests.length ? list(requests, line) : paragraph(search ? "No request fits. Nothing was erased under it." : "No requests yet."),
    requests.length === PER_PAGE && button("Older", listing(requests.at(-1).receipts[0].position)));
}

/** `fresh` holds the receipt of an erasure that was just made, whose text the store does not keep. */
export async function showRequest(id, fresh = {}) {
  const request = await call("requests/show", { reference: id }).catch((error) => {
    throw fresh.receipt ? new Error(`The erasure went through, as ${fresh.receipt.status}. ${error.message}`) : error;
  });
  const title = `request ${called(request)}`;
  const step = (receipt) => `${moment(receipt.time)}: ${STEPS[receipt.kind] ?? receipt.kind}${receipt.by ? ` by ${receipt.by}` : ""}`;
  /** Asks if it must, acts, and shows where the request then stands. */
  const acting = (label, doing, work, question) => button(label, activity(doing, async () => {
    if (question && !(await agreed(...question))) return;
    const answer = await work();
    await showRequest(id, { ...fresh, ...(answer?.audit?.facts && { receipt: answer }) });
    if (answer?.blockers?.length) throw new Error(`The bytes could not be removed: ${answer.blockers.join("; ")}`);
  }));
  const hold = (each) => [
    element("div", { class: "record" }, `${each.reason}: ${counted(each.records, "record")}, ${each.until ? `until ${moment(each.until)}` : "until released"}`),
    acting("Release…", "Erasing", () => call("holds/release", { hold: each.id }),
      ["Release this hold?", ["All that it kept, for any request, will be erased."], "Release"]),
  ];
  const kept = request.holds.reduce((sum, each) => sum + each.records, 0);
  present(`Request ${called(request)}`,
    verdict(request.status),
    paragraph(`${amounts(request)}; ${opened(request)}.`),
    request.unfinished && banner("bad", "The erasure went through, but its check was interrupted. ",
      acting("Finish the check", "Reading the whole store", () => call("verify", { finish: true }))),
    request.still_served > 0 && banner("doubt", `The application still serves ${counted(request.still_served, "held record")}.`),
    reviewing(request, fresh),
    section("Holds", request.holds, hold, { tone: "doubt" }),
    request.held > kept && request.status !== "withdrawn" &&
      acting("Erase what is no longer held", "Erasing", () => call("holds/release", {})),
    audits(request, title, fresh.receipt),
    section("Steps", request.receipts, step, { open: false }),
    heading("Certificate"),
    certificates(request),
    actions(
      !request.scrubbed && acting("Remove the bytes from disk…", "Rewriting files", () => call("scrub", {}),
        ["Remove the erased bytes from disk?", ["Lookups may have to wait while files are rewritten."], "Remove"]),
      request.status !== "withdrawn" && acting(request.status === "not_found" ? "Allow later writes…" : "This was a mistake…",
        "Withdrawing", () => call("requests/withdraw", { reference: id }),
        [`Withdraw ${title}?`, ["Later writes are allowed again.", "Erased records come back only with a backup."], "Withdraw"])));
}

function reviewing(request, fresh) {
  const { open_reviews: open, kept } = request;
  if (!open.length && !kept.length) return [];
  const choices = new Choices(request.id);
  const ids = (items) => items.map((item) => item.id);
  const submit = activity("Erasing and checking", async () => {
    const erased = [...choices.among(open, "delete"), ...choices.among(kept, "delete", "keep")];
    const keep = choices.among(open, "keep");
    if (!erased.length && !keep.length) throw new Error("Choose Keep or Erase for a record first.");
    const left = choices.among(open, "review").length;
    const consequences = [`${erased.length} will be erased, and ${keep.length} kept.`, left > 0 && `${left} will be left undecided.`];
    if (erased.length && !(await agreed("Record these decisions?", [...consequences, "An erasure cannot be undone."], "Erase"))) return;
    const receipt = await call("review", { delete: ids(erased), keep: ids(keep) });
    choices.drop([...erased, ...keep]);
    await showRequest(request.id, { ...fresh, receipt });
  });
  return [
    doubts(open, choices),
    section("Kept by a reviewer", kept, (item) => choices.row(item, "keep"), { open: !open.length, tone: "good" }),
    actions(button("Record decisions", submit, { class: "primary" })),
  ];
}

function certificates(request) {
  const name = element("input", { spellcheck: false, autocomplete: "off", placeholder: "optional" });
  const saving = (label, format) => button(label, activity("Signing", () =>
    download("certificate", { reference: request.id, entity: name.value.trim() || null, format }, `certificate.${format}`)));
  return actions(
    element("label", {}, "Name on the certificate", name), saving("Download the page", "html"), saving("Download JSON", "json"));
}

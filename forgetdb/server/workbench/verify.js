// The check of the whole store. Each failure leads to its row, and to a way to deal with it.

import { activity, agreed, announce, present, reading } from "./activity.js";
import { call } from "./api.js";
import { reviewing } from "./decisions.js";
import { actions, banner, button, paragraph, section } from "./elements.js";
import { showHolds } from "./holds.js";
import { showMap } from "./map.js";
import { linkTo } from "./request.js";
import { findings } from "./sweep.js";
import { counted, record, shares } from "./words.js";

const SELF_TEST = {
  caught: "The check tested itself with a planted record, and found it.",
  missed: "The check did not find a record that was planted to test it, so it cannot be trusted.",
  skipped: "The check could not test itself.",
};

export const verifying = (sweep) =>
  reading(sweep ? "Sweeping every table" : "Reading the whole store", (signal) => showVerification({ sweep }, signal));

export const verifyButton = (label, sweep = false) => button(label, verifying(sweep));

function eraseAgain(report, returned, options) {
  const consequences = [
    `${counted(returned.length, "record")} and ${counted(report.returned_names.length, "name")} will be erased.`,
    ...shares(report.requests).map((share) => `Found again, surely or in doubt: ${share}.`),
    report.overdue > 0 && `So will ${counted(report.overdue, "record")} whose hold has ended.`,
  ];
  return button("Erase again…", activity("Erasing again", async () => {
    if (!(await agreed("Erase again what has come back?", consequences, "Erase"))) return;
    const done = await call("ledger/apply", {});
    await showVerification(options);
    announce(
      `${counted(done.deleted + done.released, "record")} and ${counted(done.aliases + done.registrations, "name")} erased.`,
      shares(done.requests),
      done.review > 0 && `${counted(done.review, "record")} put to review.`);
  }), { class: "danger" });
}

export async function showVerification({ sweep = false, finish = false, accept = [] } = {}, signal = undefined) {
  const report = await call("verify", { sweep, finish, accept }, signal);
  const options = { sweep: Boolean(report.sweep) };
  const excerpts = (decision) => report.excerpts.filter((item) => item.decision === decision);
  const returned = [...report.returned, ...excerpts("delete")];
  const doubtful = [...report.open_reviews, ...report.unreviewed, ...excerpts("review")];
  const finishing = activity("Reading the whole store", () => showVerification({ ...options, finish: true }));
  present({ view: report.sweep ? "sweep" : "check" }, report.sweep ? "Sweep of every table" : "Check of the whole store",
    banner(`${report.ok ? "good" : "bad"} verdict`, report.ok ? "All that was erased is still gone." : "The check failed."),
    paragraph(`${counted(report.triplets, "fact")} and ${counted(report.sentences, "sentence")} were read against `,
      `${counted(report.erasures, "erasure")}. ${SELF_TEST[report.canary]}`),
    [...report.problems, ...report.notes].map((line) => paragraph(line)),
    section("Found again", Object.keys(report.requests), linkTo, { tone: "bad" }),
    section("Should be gone", returned, record, { tone: "bad" }),
    section("Should be gone from the aliases or the registry", report.returned_names, (name) => name, { tone: "bad" }),
    actions(
      returned.length + report.returned_names.length > 0 && eraseAgain(report, returned, options),
      report.unfinished.length > 0 && button("Finish the interrupted checks", finishing),
      report.overdue > 0 && button("See the holds that are due", reading("Reading the holds", showHolds)),
      report.scope.uncovered.length > 0 && button("See what the map lacks", reading("Reading the map", showMap))),
    reviewing("the whole store", doubtful, [], () => showVerification(options)),
    section("Kept under a hold", report.held, record, { open: false, tone: "doubt" }),
    report.sweep ? findings(report.sweep) : []);
}

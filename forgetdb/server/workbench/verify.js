// The check of the whole store.

import { activity, present } from "./activity.js";
import { call } from "./api.js";
import { actions, banner, button, paragraph, section } from "./elements.js";
import { counted, record } from "./words.js";

const SELF_TEST = {
  caught: "The check tested itself with a planted record, and found it.",
  missed: "The check did not find a record that was planted to test it, so it cannot be trusted.",
  skipped: "The check could not test itself.",
};

export async function showVerification(signal, finish = false) {
  const report = await call("verify", { finish }, signal);
  const returned = [...report.returned, ...report.excerpts.filter((item) => item.decision === "delete")];
  const again = activity("Erasing again", async (own) => {
    await call("ledger/apply", {});
    await showVerification(own);
  });
  present("Check of the whole store",
    banner(`${report.ok ? "good" : "bad"} verdict`, report.ok ? "All that was erased is still gone." : "The check failed."),
    paragraph(`${counted(report.triplets, "fact")} and ${counted(report.sentences, "sentence")} were read against `,
      `${counted(report.erasures, "erasure")}. ${SELF_TEST[report.canary]}`),
    [...report.problems, ...report.notes].map((line) => paragraph(line)),
    section("Should be gone", returned, record, { tone: "bad" }),
    section("Kept under a hold", report.held, record, { open: false, tone: "doubt" }),
    actions(
      returned.length + report.unreviewed.length > 0 && button("Erase again", again, { class: "danger" }),
      report.unfinished.length > 0 &&
        button("Finish the interrupted checks", activity("Reading the whole store", (own) => showVerification(own, true)))));
}

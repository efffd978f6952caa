// What a sweep of every table has found.

import { activity, agreed } from "./activity.js";
import { banner, button, element, heading, paragraph, section } from "./elements.js";
import { showVerification, verifyButton } from "./verify.js";
import { called, counted, moment } from "./words.js";

const EXPLANATIONS = {
  hold: "a hold keeps it",
  keep: "the map or a reviewer keeps it",
  review: "it awaits review",
  namesake: "someone else has this name",
  accepted: "it was accepted as someone else's",
};
const ADVICE = "Add these tables to the data map and erase again. Change by hand what that leaves, such as bytes and numbers. Then sweep again.";

const extent = (sweep) => `${counted(sweep.rows, "row")} in ${counted(sweep.tables, "table")} were swept`;
const unread = (sweep) => section("Could not be read", sweep.unread, (text) => text, { tone: "doubt" });

function finding({ table, column, key, what, certain, requests, explanation }) {
  const notes = [`${certain ? "has" : "may have"} an erased ${what}`, ...requests.map((id) => `request ${called(id)}`), EXPLANATIONS[explanation]];
  return element("div", { class: "record" }, `${table}.${column}, row ${key}`, element("small", {}, notes.filter(Boolean).join(" · ")));
}

export function findings(sweep) {
  const accepting = ({ id }) => button("It is someone else's…", activity("Sweeping every table", async () => {
    const consequences = ["The row stays, and later sweeps show it as accepted.", "Certificates say so."];
    if (await agreed("Accept this finding?", consequences, "Accept")) await showVerification({ accept: [id] });
  }));
  const open = sweep.findings.filter((each) => !each.explanation);
  return [
    paragraph(`${extent(sweep)}.`),
    section("Found by the sweep", open, (each) => [finding(each), accepting(each)], { tone: "bad" }),
    open.length > 0 && paragraph(ADVICE),
    section("Found, and explained", sweep.findings.filter((each) => each.explanation), finding, { open: false, tone: "good" }),
    unread(sweep),
  ];
}

/** The ledger keeps the columns of a request's findings, and not their rows. */
export function sweptFor({ sweep }) {
  if (!sweep) return [];
  const line = (each) => `${each.table}.${each.column}, ${counted(each.rows, "row")}: ${EXPLANATIONS[each.explanation] ?? "nothing explains it"}`;
  return [
    heading("The last sweep"),
    paragraph(`${extent(sweep)} on ${moment(sweep.time)}.${sweep.counts.length ? "" : " Nothing of this request was found."}`),
    section("Found in", sweep.counts, line),
    sweep.counts.some((each) => !each.explanation) && banner("bad", "The person is still there. ", verifyButton("Sweep again, and see the rows", true)),
    unread(sweep),
  ];
}

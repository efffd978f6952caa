// Placing, listing and releasing holds.

import { activity, agreed, announce, present } from "./activity.js";
import { call } from "./api.js";
import { button, element, field, heading, paragraph, section } from "./elements.js";
import { counted, erased, moment, shares } from "./words.js";

const hasEnded = (hold) => Boolean(hold.released) || (hold.until !== null && Date.parse(hold.until) <= Date.now());

export function holdLine(hold) {
  const end = hold.released ? `released ${moment(hold.released)}` : hold.until ? `until ${moment(hold.until)}` : "until released";
  const kept = hold.due ? `has ended, and ${counted(hold.due, "record")} to erase` : `keeps ${counted(hold.records, "record")}`;
  return element("div", { class: "record" },
    `${hold.reason}: ${kept}`, element("small", {}, [`on ${hold.on.join(" and ")}`, end, ...shares(hold.requests)].join(" · ")));
}

/** A release erases what any hold has stopped keeping, so the question lists all of that. `then` is given the receipt. */
export function releaseButton(hold, then) {
  if (hold.on.includes("table") && !hold.due) return element("small", {}, "The data map placed this hold. Change it there.");
  return button(hold.due ? "Erase what is due…" : "Release…", activity("Erasing", async () => {
    const concerned = (await call("holds/list", {})).filter((each) => each.id === hold.id || each.due);
    const lines = concerned.flatMap((each) => shares(each.requests)).map((share) => `${share} will be erased, unless another hold keeps it.`);
    if (!(await agreed("Release this hold?", lines.length ? lines : ["It keeps nothing, so nothing will be erased."], "Release"))) return;
    const receipt = await call("holds/release", { hold: hold.on.includes("table") ? null : hold.id });
    await then(receipt);
    announce(erased(receipt));
  }));
}

function placing() {
  const fields = {
    entity: field("Whose records", { placeholder: "anybody's" }),
    relation: field("Which relation or table", { placeholder: "all of them" }),
    source: field("Which source", { placeholder: "all of them" }),
    reason: field("Reason", { required: "", placeholder: "kept as written; name nobody" }),
    until: field("Last day", { type: "date" }),
  };
  const form = element("form", {}, Object.values(fields), element("button", { class: "primary" }, "Place the hold"));
  form.addEventListener("submit", activity("Placing the hold", async () => {
    const { records } = await call("holds", Object.fromEntries(Object.entries(fields).map(([name, each]) => [name, each.text()])));
    await showHolds();
    announce(records ? `The hold would keep ${counted(records, "stored record")}.` : "The hold fits no stored record. Check its spelling.");
  }));
  return form;
}

export async function showHolds(signal) {
  const holds = await call("holds/list", {}, signal);
  const withButton = (hold) => [holdLine(hold), releaseButton(hold, () => showHolds())];
  present({ view: "holds" }, "Holds",
    !holds.length && paragraph("No holds yet."),
    section("Due", holds.filter((hold) => hold.due), withButton, { tone: "bad" }),
    section("In force", holds.filter((hold) => !hold.due && !hasEnded(hold)), withButton),
    section("Ended", holds.filter((hold) => !hold.due && hasEnded(hold)), holdLine, { open: false }),
    heading("New hold"),
    placing());
}

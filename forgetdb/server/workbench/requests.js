// What needs action, and the list of requests.

import { present, reading } from "./activity.js";
import { call } from "./api.js";
import { button, element, field, list, paragraph } from "./elements.js";
import { amounts, linkTo, opened } from "./request.js";
import { chip, STATUSES } from "./words.js";

const PER_PAGE = 25;
const NEEDS = {
  failure: ["bad", "Failures"],
  returned: ["bad", "People who have come back"],
  review: ["doubt", "Reviews"],
  due: ["doubt", "Holds that are due"],
  scrub: ["doubt", "Scrubs that are owed"],
};
const NO_MATCH = "No request fits. The ledger has only the hash of a name, so only the whole name can match.";

const listing = (choice) => reading("Reading the requests", (signal) => showRequests(choice, signal));

function toDo(counts, chosen) {
  const tile = ([needs, [tone, label]]) =>
    button([element("strong", {}, String(counts[needs])), ` ${label}`], listing({ needs: needs === chosen ? null : needs }),
      { class: counts[needs] ? tone : "", "aria-pressed": needs === chosen });
  return element("div", { class: "to-do", role: "group", "aria-label": "Needs action" }, Object.entries(NEEDS).map(tile));
}

function filters({ search, status, needs }) {
  const box = field("Search", { type: "search", value: search ?? "", placeholder: "a reference, or a whole name" });
  box.className = "wide";
  const options = Object.entries(STATUSES).map(([value, [, label]]) => element("option", { value }, label));
  const select = element("select", {}, element("option", { value: "" }, "Any"), options);
  select.value = status ?? "";
  const form = element("form", {}, box, element("label", {}, "Status", select), element("button", {}, "Find"));
  const find = (event) => listing({ search: box.text(), status: select.value || null, needs })(event);
  form.addEventListener("submit", find);
  select.addEventListener("change", find);
  return form;
}

export async function showRequests({ search, status, needs, before } = {}, signal = undefined) {
  const choice = { search, status, needs };
  const [requests, counts] = await Promise.all([
    call("requests/list", { ...choice, before, limit: PER_PAGE }, signal), call("requests/to-do", null, signal)]);
  const line = (request) => [
    element("div", { class: "record" }, linkTo(request.id), element("small", {}, `${opened(request)} · ${amounts(request)}`)),
    chip(request.status),
  ];
  present({ view: "requests", status, needs }, needs ? `Requests: ${NEEDS[needs][1].toLowerCase()}` : "Requests",
    toDo(counts, needs),
    filters(choice),
    requests.length ? list(requests, line) : paragraph(search ? NO_MATCH : status || needs ? "No request fits." : "No requests yet."),
    requests.length === PER_PAGE && button("Older", listing({ ...choice, before: requests.at(-1).receipts[0].position })));
}

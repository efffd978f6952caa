// What a forget would do, and the forget itself. It acts on the target of the plan on show, never on the form.

import { activity, agreed, announce, onLeaving, present, reading } from "./activity.js";
import { call, Unreachable } from "./api.js";
import { drawClosure } from "./closure.js";
import { Choices, doubts, lost } from "./decisions.js";
import { actions, banner, button, byId, element, list, paragraph, section } from "./elements.js";
import { showRequest } from "./request.js";
import { showRequests } from "./requests.js";
import { counted, ids, record, rowChange } from "./words.js";

const OTHER_PEOPLES = ["wide", "ball"];

function named({ entity, relation, object }) {
  if (!relation) return `everything about “${entity}”`;
  return `${object ? `the value “${object}” of ` : ""}“${relation}” of “${entity}”`;
}

function sorted(plan) {
  const changes = new Map(plan.rows.map((change) => [change.id, change]));
  const every = plan.excerpts.map((item) => (item.decision === "delete" ? { ...item, change: changes.get(item.id) } : item));
  const excerpts = (decision) => every.filter((item) => item.decision === decision && !item.held);
  return {
    going: [...plan.delete, ...plan.unlabel, ...excerpts("delete")],
    doubtful: [...plan.review, ...excerpts("review")],
    held: [...plan.held, ...every.filter((item) => item.held)],
    kept: [...plan.kept.toSorted((one, other) => (other.cosine ?? 0) - (one.cosine ?? 0)), ...excerpts("keep")],
  };
}

const suggest = (name) => button(name, () => {
  byId("entity").value = name;
  byId("target").requestSubmit();
});

function warnings({ warnings, suggestions, scope }, isEmpty) {
  const beyond = (title, names) => names.length > 0 && paragraph(`${title}: ${names.join(", ")}`);
  return [
    warnings.map((text) => banner("doubt", `Warning: ${text}.`)),
    isEmpty && banner("doubt", "Nobody was found. Check the spelling and the namespace."),
    suggestions.length > 0 && actions("Did you mean:", ...suggestions.map(suggest)),
    beyond("Not read, as they are not attached", scope.unattached),
    beyond("Not covered", scope.uncovered),
    beyond("Conversations with no owner lose only their mentions, in", scope.ownerless),
  ].flat();
}

/** A data map's rows, table by table. Those that go can be spared. */
function byTable(plan, going, choices) {
  const items = new Map(going.filter((item) => item.change).map((item) => [item.id, item]));
  const line = (change) => (items.has(change.id) ? choices.row(items.get(change.id), "delete") : rowChange(change));
  const decided = plan.rows.filter((change) => change.action !== "review");
  return [...Map.groupBy(decided, (change) => change.table)].map(([table, changes]) =>
    section(`Rows of ${table}`, changes, line, { open: changes.length < 4, tone: "bad" }));
}

function showNamesakes(candidates) {
  const line = ([id, names]) => [element("div", { class: "record" }, names.join(" · ") || id), suggest(id)];
  present({ view: "plan" }, "Several people have this name", paragraph("Choose the one who asked."), list(Object.entries(candidates), line));
}

/** `earlier` are the choices on a plan that has gone stale. */
export async function showPlan(target, signal, earlier) {
  const plan = await call("plan", target, signal).catch((error) => (error.candidates ? error : Promise.reject(error)));
  signal.throwIfAborted();
  if (plan.candidates) return showNamesakes(plan.candidates);
  const rows = sorted(plan);
  const choices = earlier?.copy() ?? new Choices();
  earlier?.clear();
  const dropped = choices.moveTo([...rows.going, ...rows.doubtful]);
  const [name, ...aliases] = new Set([...plan.names, ...plan.aliases.map(([, alias]) => alias)]);
  const isEmpty = ![rows.going, rows.doubtful, rows.held, plan.aliases, plan.registrations].flat().length;
  const tally = element("span", { role: "status" });
  choices.onChange = () => {
    const { erased, spared, undecided } = outcome(rows, choices);
    const kept = spared.length + choices.among(rows.doubtful, "keep").length;
    tally.textContent = `${erased.length} to erase, ${undecided.length} undecided${kept ? `, ${kept} kept by you` : ""}`;
  };
  choices.onChange();
  const go = activity("Erasing and checking", (own) => forget(target, plan, rows, choices, own));
  present({ view: "plan" }, `Plan: forget ${named(target)}`,
    earlier && banner("doubt", `The records changed, so nothing was erased. This is the new plan, with ${counted(choices.size, "choice")} of yours.`),
    lost(dropped),
    warnings(plan, isEmpty),
    !isEmpty && name && paragraph(`Known as: ${[...new Set([...plan.known_as, ...aliases])].join("; ")}`),
    plan.delete.length > 0 && drawClosure(name, aliases, { delete: rows.going, review: rows.doubtful, keep: rows.kept }),
    doubts(rows.doubtful, choices),
    byTable(plan, rows.going, choices),
    section("To erase", rows.going.filter((item) => !item.change), (item) => choices.row(item, "delete"), { tone: "bad" }),
    section(target.closure === "deep" ? "Chains that imply it, and will be broken" : "It can still be inferred from these; see Advanced",
      plan.derivations, (chain) => chain.description, { tone: "doubt" }),
    section("Kept under a hold", rows.held, record, { tone: "doubt" }),
    section("The database will also do this", plan.effects, (effect) => effect.description),
    section("Nearby, and kept", rows.kept, record, { open: false, tone: "good" }),
    element("div", { class: "bar" }, !isEmpty && tally,
      isEmpty ? button("Only refuse later writes…", go) : button("Forget…", go, { class: "danger" })));
  onLeaving(() => choices.size && announce(`The plan was left, and your ${counted(choices.size, "choice")} on it dropped.`));
}

function outcome({ going, doubtful }, choices) {
  return {
    erased: [...choices.among(going, "delete", "delete"), ...choices.among(doubtful, "delete")],
    spared: choices.among(going, "keep", "delete"),
    undecided: choices.among(doubtful, "review"),
  };
}

function consequences(plan, rows, { erased, spared, undecided }) {
  const others = erased.filter((item) => OTHER_PEOPLES.includes(item.code) && !plan.names.includes(item.subject));
  const some = (items, text) => items.length > 0 && `${counted(items.length, "record")} ${text}`;
  return [
    `${counted(erased.length, "record")} will be erased.`,
    others.length > 0 && `Other people's among them: ${others.length}, of ${[...new Set(others.map((row) => row.subject))].slice(0, 5).join(", ")}.`,
    some(spared, "that you spared will stay. The check fails if it gives an erased answer."),
    some(undecided, "will be left undecided, and the request stays open."),
    some(rows.held, "will be kept under a hold."),
    ...plan.effects.map((effect) => `Also, ${effect.description}.`),
    plan.needs_confirming && `The name is much like “${plan.suggestions[0]}”. Go on only if it is spelled right.`,
    "Later writes of it will be refused. An erasure cannot be undone.",
  ];
}

async function forget(target, plan, rows, choices, signal) {
  const decided = outcome(rows, choices);
  if (!(await agreed(`Forget ${named(target)}?`, consequences(plan, rows, decided), "Erase"))) return;
  const reference = byId("reference").value.trim() || null;
  const request = {
    ...target,
    reference,
    basis: plan.basis,
    confirm_name: plan.needs_confirming,
    delete: ids(choices.among(rows.doubtful, "delete")),
    keep: ids([...decided.spared, ...choices.among(rows.doubtful, "keep")]),
  };
  let receipt;
  try {
    receipt = await call("forget", request).catch(async (error) => {
      if (error.name !== "LargeErasure") throw error;
      const isMeant = await agreed("This is over half of all that is stored here.", [], "Erase it all the same");
      return isMeant && call("forget", { ...request, force: true });
    });
  } catch (error) {
    if (error.name !== "StalePlan") throw error instanceof Unreachable ? uncertain(reference ?? target.entity) : error;
    const [, first] = error.message.match(/carried out.* receipt (\S+)$/) ?? [];
    if (!first) return showPlan(target, signal, choices);
    choices.clear();
    return showRequest(first);
  }
  if (!receipt) return;
  choices.clear();
  byId("target").reset();
  await showRequest(receipt.requests[0], [receipt]);
}

function uncertain(search) {
  const check = button("See what happened", reading("Looking for the request", (signal) => showRequests({ search }, signal)));
  const text = "No answer came from the server. The erasure may have gone through. Check once the server is back.";
  return Object.assign(new Error(text), { remedies: [check] });
}

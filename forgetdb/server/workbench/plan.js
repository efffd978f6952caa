// What a forget would do, and the forget itself. It acts on the target of the plan on show, never on the form.

import { activity, agreed, present } from "./activity.js";
import { call, Unreachable } from "./api.js";
import { drawClosure } from "./closure.js";
import { Choices, doubts } from "./decisions.js";
import { actions, banner, button, byId, element, paragraph, section } from "./elements.js";
import { showRequest, showRequests } from "./requests.js";
import { counted, record } from "./words.js";

const OTHER_PEOPLES = ["wide", "ball"];

const named = ({ entity, relation }) => (relation ? `“${relation}” of “${entity}”` : `everything about “${entity}”`);

function sorted(plan) {
  const excerpts = (decision) => plan.excerpts.filter((item) => item.decision === decision && !item.held);
  return {
    going: [...plan.delete, ...plan.unlabel, ...excerpts("delete")],
    doubtful: [...plan.review, ...excerpts("review")],
    held: [...plan.held, ...plan.excerpts.filter((item) => item.held)],
    kept: [...plan.kept.toSorted((one, other) => (other.cosine ?? 0) - (one.cosine ?? 0)), ...excerpts("keep")],
  };
}

function warnings(plan, isEmpty) {
  const suggest = (name) => button(name, () => {
    byId("entity").value = name;
    byId("target").requestSubmit();
  });
  return [
    plan.warnings.map((text) => banner("doubt", `Warning: ${text}.`)),
    isEmpty && banner("doubt", "Nothing is stored about this. Check the spelling and the namespace."),
    plan.suggestions.length > 0 && actions("Did you mean:", plan.suggestions.map(suggest)),
    plan.scope.unattached.length > 0 && paragraph(`Not read, as they are not attached: ${plan.scope.unattached.join(", ")}`),
  ].flat();
}

export async function showPlan(target, signal, notice) {
  const plan = await call("plan", target, signal);
  signal.throwIfAborted();
  const rows = sorted(plan);
  const choices = new Choices([target.entity, target.relation]);
  const [name, ...aliases] = new Set([...plan.names, ...plan.aliases.map(([, alias]) => alias)]);
  const isEmpty = ![rows.going, rows.doubtful, rows.held, plan.aliases, plan.registrations].flat().length;
  const tally = element("span", { role: "status" });
  choices.onChange = () => {
    const { erased, undecided } = outcome(rows, choices);
    tally.textContent = `${erased.length} to erase, ${undecided.length} undecided`;
  };
  choices.onChange();
  const go = activity("Erasing and checking", (own) => forget(target, plan, rows, choices, own));
  present(`Plan: forget ${named(target)}`,
    notice && banner("doubt", notice),
    warnings(plan, isEmpty),
    aliases.length > 0 && paragraph(`Also known as: ${aliases.join("; ")}`),
    plan.delete.length > 0 && drawClosure(name, aliases, { delete: rows.going, review: rows.doubtful, keep: rows.kept }),
    doubts(rows.doubtful, choices),
    section("To erase", rows.going, (item) => choices.row(item, "delete"), { tone: "bad" }),
    section(target.closure === "deep" ? "Chains that imply it, and will be broken" : "It can still be inferred from these; see Advanced",
      plan.derivations, (chain) => chain.description, { tone: "doubt" }),
    section("Kept under a hold", rows.held, record, { tone: "doubt" }),
    section("The database will also do this", plan.effects, (effect) => effect.description),
    section("Nearby, and kept", rows.kept, record, { open: false, tone: "good" }),
    element("div", { class: "bar" }, !isEmpty && tally,
      isEmpty ? button("Only refuse later writes…", go) : button("Forget…", go, { class: "danger" })));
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
  const ids = (items) => items.map((item) => item.id);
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
    return showPlan(target, signal, "The records changed, so nothing was erased. This is the new plan, with your choices.");
  }
  if (!receipt) return;
  choices.drop([...rows.going, ...rows.doubtful]);
  byId("target").reset();
  await showRequest(receipt.requests[0], { receipt });
}

function uncertain(search) {
  const check = button("See what happened", activity("Looking for the request", () => showRequests(search)));
  const text = "No answer came from the server. The erasure may have gone through. Check once the server is back.";
  return Object.assign(new Error(text), { remedies: [check] });
}

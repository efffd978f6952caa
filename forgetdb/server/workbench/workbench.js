// The form, the token and the namespace.

import { activity, cancel, dismiss } from "./activity.js";
import { call, connection } from "./api.js";
import { byId, element } from "./elements.js";
import { showPlan } from "./plan.js";
import { showRequests } from "./requests.js";
import { showVerification } from "./verify.js";

const TYPING_PAUSE = 400;

const reading = (doing, work) => activity(doing, work, { cancellable: true });
let typing, planned = false;

function say(tone, text) {
  Object.assign(byId("connected"), { className: tone, textContent: text });
}

/** Says whether the token and the namespace are good, and lists the requests unless something else was asked for. */
async function connect() {
  const { token, namespace } = connection;
  const isCurrent = () => token === connection.token && namespace === connection.namespace;
  if (!token) return say("", "Enter the token that the server showed when it started.");
  try {
    const grant = await call("token");
    const names = grant.rights.includes("read") ? await call("namespaces") : null;
    if (!isCurrent()) return;
    byId("namespaces").replaceChildren(...(names ?? []).map((value) => element("option", { value })));
    if (!grant.rights.includes("forget")) return say("bad", `The token of ${grant.label} does not allow forgetting.`);
    if (namespace && names && !names.includes(namespace)) {
      return say("doubt", "Nothing has ever been written to this namespace. Check its spelling.");
    }
    say("good", `Token accepted. Receipts will name ${grant.label}.`);
    const isIdle = byId("view").hidden && document.body.ariaBusy !== "true" && !byId("entity").value;
    if (isIdle) await reading("Reading the requests", (signal) => showRequests("", null, signal))();
  } catch (error) {
    if (isCurrent()) say("bad", error.name === "Unauthorized" ? "This token is not accepted." : error.message);
  }
}

// What is on show, or on its way, must never be taken for that of another name or namespace.
byId("connection").addEventListener("input", () => {
  Object.assign(connection, { token: byId("token").value.trim(), namespace: byId("namespace").value });
  cancel();
  dismiss();
  clearTimeout(typing);
  typing = setTimeout(connect, TYPING_PAUSE);
});
byId("target").addEventListener("input", (event) => {
  if (planned && event.target !== byId("reference")) {
    cancel();
    dismiss();
    planned = false;
  }
});

byId("target").addEventListener("submit", reading("Making the plan", (signal) => {
  dismiss();
  planned = true;
  const [entity, relation] = ["entity", "relation"].map((id) => byId(id).value.trim());
  return showPlan({ entity, relation: relation || null, closure: byId("closure").value }, signal);
}));
byId("show-requests").addEventListener("click", reading("Reading the requests", (signal) => showRequests("", null, signal)));
byId("verify").addEventListener("click", reading("Reading the whole store", showVerification));
connect();

// The form, the token and the namespace.

import { announce, cancel, dismiss, reading } from "./activity.js";
import { here } from "./address.js";
import { call, connection } from "./api.js";
import { byId, element } from "./elements.js";
import { showHolds } from "./holds.js";
import { showMap } from "./map.js";
import { showPlan } from "./plan.js";
import { showRequest } from "./request.js";
import { showRequests } from "./requests.js";
import { showVerification, verifying } from "./verify.js";

const TYPING_PAUSE = 400;

let typing, planned = false;

/** Shows what an address stands for. A plan is made from a name, and so cannot be made again from one. */
const visit = ({ view, id, status, needs }) => reading("Reading", (signal) => {
  if (view === "request") return showRequest(id, [], signal);
  if (view === "check" || view === "sweep") return showVerification({ sweep: view === "sweep" }, signal);
  if (view === "plan") announce("A plan is not kept. Type the name again to see it.");
  return view === "holds" ? showHolds(signal) : view === "map" ? showMap(signal) : showRequests({ status, needs }, signal);
});

/** The token is kept for this tab alone, so that a reload does not ask for it again. */
function readConnection() {
  Object.assign(connection, { token: byId("token").value.trim(), namespace: byId("namespace").value });
  sessionStorage.setItem("token", connection.token);
}

function followTheAddress() {
  byId("namespace").value = here().namespace ?? "";
  readConnection();
  cancel();
  dismiss();
  connect(true);
}

function say(tone, text) {
  Object.assign(byId("connected"), { className: tone, textContent: text });
}

/** Says whether the token and the namespace are good, and shows the address unless something else was asked for. */
async function connect(isAskedFor = false) {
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
    if (isIdle || isAskedFor) await visit((here().namespace ?? "") === namespace ? here() : {})();
  } catch (error) {
    if (isCurrent()) say("bad", error.name === "Unauthorized" ? "This token is not accepted." : error.message);
  }
}

// What is on show, or on its way, must never be taken for that of another name or namespace.
byId("connection").addEventListener("input", () => {
  readConnection();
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
  const [entity, relation, object] = ["entity", "relation", "object"].map((id) => byId(id).value.trim() || null);
  return showPlan({ entity, relation, object, closure: byId("closure").value }, signal);
}));
for (const view of ["requests", "holds", "map"]) byId(`show-${view}`).addEventListener("click", visit({ view }));
byId("verify").addEventListener("click", verifying(false));
byId("sweep").addEventListener("click", verifying(true));
addEventListener("popstate", followTheAddress);
byId("token").value = sessionStorage.getItem("token") ?? "";
followTheAddress();

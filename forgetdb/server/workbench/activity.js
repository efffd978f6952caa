// What the page is waiting for, what went wrong, and what it must ask first.

import { standAt } from "./address.js";
import { actions, byId, element, paragraph } from "./elements.js";

let running = null;

export function complain(text, ...buttons) {
  byId("problem").replaceChildren(...(text ? [paragraph(text), actions(buttons)] : []));
  byId("problem").hidden = !text;
}

/** Says what the last action came to. It stays until the next one. */
export function announce(...lines) {
  const said = lines.flat().filter(Boolean);
  byId("outcome").replaceChildren(...said.map((line) => paragraph(line)));
  byId("outcome").hidden = !said.length;
}

/** Ends work that changes nothing. Its answer, should it still come, is never shown. */
export function cancel() {
  if (running?.cancellable) running.controller.abort();
}

/** An event handler that runs `work`, one at a time. It is given a signal to cancel by. */
export const activity = (doing, work, { cancellable = false } = {}) => async (event) => {
  event?.preventDefault();
  cancel();
  if (running && !running.cancellable) return;
  const own = (running = { cancellable, controller: new AbortController() });
  const began = Date.now();
  const tick = () => {
    const seconds = Math.round((Date.now() - began) / 1000);
    if (running === own) byId("doing").textContent = `${doing}…${seconds > 1 ? ` ${seconds} s` : ""}`;
  };
  const timer = setInterval(tick, 500);
  tick();
  complain("");
  announce();
  show(own);
  try {
    await work(own.controller.signal);
  } catch (error) {
    if (!own.controller.signal.aborted) complain(error.message, ...(error.remedies ?? []));
  } finally {
    clearInterval(timer);
    if (running === own) show((running = null));
  }
};

export const reading = (doing, work) => activity(doing, work, { cancellable: true });

function show(work) {
  document.body.ariaBusy = String(Boolean(work));
  byId("progress").hidden = !work;
  byId("stop").hidden = !work?.cancellable;
  byId("fields").disabled = byId("connection").disabled = Boolean(work) && !work.cancellable;
}

export function agreed(question, consequences, verb) {
  const dialog = byId("confirm");
  byId("question").replaceChildren(
    element("strong", {}, question),
    element("ul", {}, consequences.filter(Boolean).map((line) => element("li", {}, line))));
  byId("proceed").textContent = verb;
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes"), { once: true });
  });
}

/** Shows one view in the place of the last, at its address. */
export function present(place, title, ...children) {
  const top = element("h2", { tabindex: -1 }, title);
  dismiss();
  standAt(place);
  byId("view").append(top, ...children.flat().filter(Boolean));
  byId("view").hidden = false;
  if (!document.activeElement.matches("#connection *")) top.focus();
}

export function dismiss() {
  byId("view").dispatchEvent(new Event("leave"));
  byId("view").replaceChildren();
  byId("view").hidden = true;
}

export const onLeaving = (tidyUp) => byId("view").addEventListener("leave", tidyUp, { once: true });

byId("stop").addEventListener("click", cancel);
byId("cancel").addEventListener("click", () => byId("confirm").close());
byId("proceed").addEventListener("click", () => byId("confirm").close("yes"));

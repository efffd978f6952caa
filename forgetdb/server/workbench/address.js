// The address of what is on show, so that reload and Back work. It never holds a name.

import { connection } from "./api.js";

export const here = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

export function standAt(place) {
  const parts = Object.entries({ ...place, namespace: connection.namespace }).filter(([, value]) => value);
  const hash = `#${new URLSearchParams(parts)}`;
  if (hash !== location.hash) history[location.hash ? "pushState" : "replaceState"](null, "", hash);
}

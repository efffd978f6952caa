// Calls to the service, with the token and the namespace that the page shows.

export const connection = { token: "", namespace: "" };

/** No answer came, so a change that was asked for may or may not have been made. */
export class Unreachable extends Error {}

async function send(path, body, signal) {
  const headers = { Authorization: `Bearer ${connection.token}` };
  if (connection.namespace) headers["Forgetdb-Namespace"] = encodeURIComponent(connection.namespace);
  let response, content;
  try {
    response = await fetch(`v1/${path}`, { headers, signal, ...(body && { method: "POST", body: JSON.stringify(body) }) });
    content = await response.blob();
  } catch (error) {
    throw signal?.aborted ? error : new Unreachable("The server cannot be reached.");
  }
  if (response.ok) return content;
  const { error, detail, candidates } = await content.text().then(JSON.parse).catch(() => ({}));
  if (response.status >= 500 && error !== "ModelError") throw new Unreachable(detail ? `The server failed: ${detail}.` : "The server cannot be reached.");
  throw Object.assign(new Error(detail), { name: error, candidates });
}

export const call = async (path, body, signal) => JSON.parse(await (await send(path, body, signal)).text());

export async function download(path, body, name) {
  const href = URL.createObjectURL(await send(path, body));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

// The server's endpoints. A call outlasts a server that is away or busy, and only a refusal makes it fail.

import { state, update } from "./state.js";

const LONGEST_PAUSE = 3000; // ms between tries
const AWAY = "Brushwork cannot be reached. Your work is safe, and will go on when it is back.";
const BUSY = "Brushwork is busy. Trying again…";
const PASSING = { 429: BUSY, 502: AWAY, 503: AWAY, 504: BUSY };
const STATUSES = { OVERLOADED: 429, RATE_LIMITED: 429, UNAVAILABLE: 503, DEADLINE_EXCEEDED: 504 };
const PLAIN_WORDS = [
  [/PyAV/, "This server cannot paint video: it lacks the video extra."],
  [/the clip is not a video/, "It is not a kind of video that Brushwork can read."],
  [/is not an image/, "It is not a kind of picture that Brushwork can read."],
  [/truncated|damaged/, "It is damaged or incomplete."],
  [/is empty \(0 bytes/, "It is empty."],
  [/^(?!the clip).*bytes.*the limit is/, "It is too large: the limit is 64 MB."],
  [/no painting/, "This gallery does not have that painting."],
  [/API key/, "Reload the page, and give your API key as the password."],
];

class Passing extends Error {}

function failure({ reason, message } = {}, status = STATUSES[reason]) {
  if (PASSING[status] && !/PyAV/.test(message)) return new Passing(PASSING[status]);
  if (status === 413 && !message) return new Error("It is too large for this server.");
  if (!message || reason === "INTERNAL") return new Error("Something went wrong on the server.");
  const plain = PLAIN_WORDS.find(([pattern]) => pattern.test(message));
  return new Error(plain?.[1] ?? `${message[0].toUpperCase()}${message.slice(1)}.`);
}

function away() {
  throw new Passing(AWAY);
}

async function patiently(signal, attempt) {
  const forget = () => state.trouble.delete(attempt) && update();
  signal?.addEventListener("abort", forget);
  try {
    for (let pause = 250; ; pause = Math.min(2 * pause, LONGEST_PAUSE)) {
      try {
        return await attempt(forget);
      } catch (error) {
        signal?.throwIfAborted();
        if (!(error instanceof Passing)) throw error;
        update({ trouble: state.trouble.set(attempt, error.message) });
      }
      await new Promise((resolve) => setTimeout(resolve, pause));
    }
  } finally {
    forget();
  }
}

async function send(path, fields, signal, headers) {
  const body = fields && new FormData();
  for (const [name, value] of fields ?? []) body.append(name, value);
  const response = await fetch(path, { method: body ? "POST" : "GET", body, signal, headers }).catch(away);
  if (response.ok) return response;
  throw failure((await response.json().catch(() => ({}))).error, response.status);
}

const json = (path, fields, signal) =>
  patiently(signal, async () => (await send(path, fields, signal)).json().catch(away));

const picture = (path, fields, signal) =>
  patiently(signal, async () => {
    const response = await send(path, fields, signal);
    return { facts: JSON.parse(response.headers.get("Brushwork-Facts")), blob: await response.blob().catch(away) };
  });

async function* lines(path, fields, signal) {
  const response = await send(path, fields, signal, { Accept: "application/x-ndjson" });
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let chunk; !(chunk = await reader.read().catch(away)).done; ) {
    const whole = (unfinished + chunk.value).split("\n");
    unfinished = whole.pop();
    yield* whole.map((line) => JSON.parse(line));
  }
}

const bytesOf = (base64) => Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
const typeOf = ({ format }) => `${["mp4", "webm"].includes(format) ? "video" : "image"}/${format}`;
const pictureIn = ({ result, picture }) => ({ facts: result, blob: new Blob([bytesOf(picture)], { type: typeOf(result) }) });

export const showcase = () => json("api/showcase");
export const words = (text, signal) => json("api/words", [["text", text]], signal);
export const search = (text, k, signal) => json("api/search", [["text", text], ["k", k]], signal);
export const painting = (id) => picture(`api/painting?${new URLSearchParams({ id })}`);
export const sample = (name, signal) => picture(`samples/${name}.jpg`, undefined, signal);
export const copy = (file, signal) => picture("api/photo", [["photo", file]], signal);
export const firstFrame = (file, signal) => picture("api/frame", [["clip", file]], signal);
export const paint = (fields, signal) => picture("api/paint", fields, signal);

export const refine = (fields, signal, onProgress) =>
  patiently(signal, async (answered) => {
    for await (const line of lines("api/paint", fields, signal)) {
      if (line.error) throw failure(line.error);
      if (line.result) return pictureIn(line);
      answered();
      onProgress(line.progress.step / line.progress.steps);
    }
    away();
  });

export const clip = (fields, signal, onProgress) =>
  patiently(signal, async (answered) => {
    const chunks = [];
    for await (const line of lines("api/clip", fields, signal)) {
      if (line.error) throw failure(line.error);
      if (line.result) return { facts: line.result, blob: new Blob(chunks, { type: typeOf(line.result) }) };
      answered();
      if (line.progress) onProgress(line.progress);
      else chunks.push(new Blob([bytesOf(line.chunk)]));
    }
    away();
  });

// Calls `onTile` for each of `queries` in turn, with its picture, or with null if it was refused.
export function tiles(fields, queries, signal, onTile) {
  let done = 0;
  return patiently(signal, async (answered) => {
    const wanted = queries.slice(done).map((query) => ["tile", query]);
    for await (const line of lines("api/tiles", [...fields, ...wanted], signal)) {
      if (line.error && STATUSES[line.error.reason]) throw failure(line.error);
      answered();
      onTile(done++, line.result ? pictureIn(line).blob : null);
    }
    if (done < queries.length) away();
  });
}

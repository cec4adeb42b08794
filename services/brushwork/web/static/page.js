// What the page does. Text from the server goes only into textContent.

import * as api from "./api.js";
import { openPhoto, save, show } from "./pictures.js";

const $ = (id) => document.getElementById(id);
const MATCHES = 6;
const MAX_STROKE = 16;

// `styles` holds one or two of { name, field }, where a field is ["painting", id] or ["style", file].
const state = { photo: null, styles: [], mask: null, seed: 0, result: null, refined: false, outdated: false, picked: false };

// Runs work so that a newer piece cancels the older, and a failure is told in the element `where`.
function lane(where, finished = () => {}) {
  let current;
  return async (work) => {
    current?.abort();
    const own = (current = new AbortController());
    $(where).textContent = "";
    try {
      await work(own.signal);
    } catch (error) {
      if (!own.signal.aborted) $(where).textContent = error.message;
    }
    if (own === current) finished();
  };
}

const opening = lane("error");
const searching = lane("hint");
const painting = lane("error", () => {
  if (document.activeElement === $("cancel")) $("refine").focus();
  $("working").hidden = true;
  $("compare").classList.remove("busy");
  if (state.result) show($("after"), state.result.blob);
});

const creditOf = ({ title, id, artist, year }) => [title || id, artist, year].filter(Boolean).join(", ");
const stem = () => state.photo.file.name.replace(/\.[^.]*$/, "");

function options(scale = 1) {
  const stroke = Math.min($("stroke").value * scale, MAX_STROKE);
  return [["strength", $("strength").value], ["stroke", stroke], ["keep_colors", $("keep").checked], ["seed", state.seed]];
}

function fields({ fullSize = false } = {}) {
  const { photo, styles, mask } = state;
  const weights = styles.length > 1 ? [1 - $("share").value, $("share").value] : [1];
  return [
    ["photo", fullSize ? photo.file : photo.preview],
    ["mask", mask],
    ...styles.flatMap(({ field }, i) => [field, ["weight", weights[i]]]),
    ...options(fullSize ? photo.scale : 1),
  ];
}

function showWorking() {
  $("working").hidden = false;
  $("progress").removeAttribute("value");
}

function showProgress({ step, steps }, preview) {
  $("progress").value = step / steps;
  if (preview) show($("after"), preview);
}

function present(result, refined) {
  Object.assign(state, { result, refined, outdated: false });
  const names = state.styles.map(({ name }) => name).join(" and ");
  $("credit").textContent = [`${refined ? "Refined after" : "After"} ${names}`, ...result.notes].join("\n");
}

function showChoices() {
  const [first, second] = state.styles;
  for (const item of $("matches").children) {
    const chosen = state.styles.some(({ field }) => field[1] === item.dataset.id);
    item.querySelector(".pick").ariaPressed = chosen;
    item.querySelector(".mix").ariaDisabled = chosen || !first;
  }
  $("blend").hidden = !second;
  $("blend-label").textContent = second ? `Share of ${second.name}` : "";
  $("mask").textContent = state.mask ? "Remove the mask" : "Add a mask";
  $("sheet").disabled = !state.photo || !$("matches").children.length;
  for (const id of ["download", "refine", "shuffle"]) $(id).disabled = !first;
}

function repaint() {
  showChoices();
  if (!state.photo || !state.styles.length) return;
  Object.assign(state, { refined: false, outdated: true });
  $("working").hidden = true;
  $("compare").classList.add("busy");
  painting(catchUp);
}

// Paints what the controls say, unless that is on show already.
async function catchUp(signal) {
  if (state.outdated && state.styles.length) present(await api.paint(fields(), signal), false);
}

function choose(styles) {
  Object.assign(state, { styles, picked: true });
  repaint();
}

function usePhoto(file) {
  if (!file) return;
  opening(async (signal) => {
    const photo = await openPhoto(file, signal);
    signal.throwIfAborted();
    Object.assign(state, { photo, mask: null, result: null });
    for (const id of ["before", "after"]) show($(id), photo.preview);
    $("compare").style.setProperty("--aspect", photo.aspect);
    $("drop").hidden = $("photo").hidden = true;
    $("compare").hidden = $("actions").hidden = false;
    $("credit").textContent = state.styles.length ? "" : "Now describe a style.";
    repaint();
  });
}

const query = () => [["text", $("text").value], ["title", $("title").value]];
const styleOf = (match) => ({ name: creditOf(match), field: ["painting", match.id] });

function tile(match) {
  const item = $("match").content.firstElementChild.cloneNode(true);
  const [pick, mix] = item.children;
  item.dataset.id = match.id;
  item.querySelector("strong").textContent = match.title || "Untitled";
  item.querySelector("small").textContent = [match.artist, match.year].filter(Boolean).join(", ");
  pick.title = creditOf(match);
  pick.onclick = () => choose([styleOf(match)]);
  mix.ariaLabel = `Blend in ${creditOf(match)}`;
  mix.onclick = () => mix.ariaDisabled === "true" || choose([state.styles[0], styleOf(match)]);
  api.painting(match.id).then(
    ({ blob, is_swatch }) => {
      const image = item.querySelector("img");
      image.onload = () => URL.revokeObjectURL(image.src);
      show(image, blob);
      item.querySelector("em").hidden = !is_swatch;
    },
    () => {}, // the tile works without its picture
  );
  return item;
}

function findMatches() {
  searching(async (signal) => {
    const typed = query().some(([, text]) => text.trim());
    $("ideas").hidden = typed;
    await new Promise((resolve) => setTimeout(resolve, 200)); // for the next key
    const { matches, weak } = typed ? await api.search([...query(), ["k", MATCHES]], signal) : { matches: [] };
    signal.throwIfAborted();
    const shown = new Map([...$("matches").children].map((item) => [item.dataset.id, item]));
    $("matches").replaceChildren(...matches.map((match) => shown.get(match.id) ?? tile(match)));
    $("hint").textContent = weak ? "Nothing in the gallery fits that well. These come closest." : "";
    // Until the user picks, the picture follows the best match.
    if (state.picked || !matches.length || state.styles[0]?.field[1] === matches[0].id) return showChoices();
    state.styles = [styleOf(matches[0])];
    repaint();
  });
}

function onFile(id, use) {
  $(id).onchange = ({ target }) => {
    if (target.files.length) use(target.files[0]);
    target.value = ""; // so that the same file can be chosen again
  };
}

onFile("photo", usePhoto);
onFile("own-file", (file) => choose([{ name: file.name, field: ["style", file] }]));
onFile("mask-file", (file) => ((state.mask = file), repaint()));
$("another").onclick = () => $("photo").click();
$("own").onclick = () => $("own-file").click();
$("mask").onclick = () => (state.mask ? ((state.mask = null), repaint()) : $("mask-file").click());
document.onpaste = (event) => usePhoto(event.clipboardData.files[0]);
for (const type of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dragging", type === "dragover");
    if (type === "drop") usePhoto(event.dataTransfer.files[0]);
  });
}

$("text").oninput = $("title").oninput = findMatches;
for (const idea of $("ideas").children) {
  idea.onclick = () => {
    $("text").value = idea.textContent;
    $("text").focus();
    findMatches();
  };
}
for (const id of ["strength", "stroke", "keep", "share"]) $(id).onchange = repaint;
$("divider").oninput = ({ target }) => $("compare").style.setProperty("--split", `${target.value}%`);
$("unblend").onclick = () => (choose(state.styles.slice(0, 1)), $("strength").focus());
$("shuffle").onclick = () => (state.seed++, repaint());
$("cancel").onclick = () => painting(catchUp);

$("refine").onclick = () =>
  painting(async (signal) => {
    showWorking();
    present(await api.refine(fields(), signal, showProgress), true);
  });

$("download").onclick = () =>
  painting(async (signal) => {
    showWorking();
    await catchUp(signal);
    const request = [fields({ fullSize: true }), signal, showProgress];
    save(await (state.refined ? api.refine : api.paint)(...request), `${stem()}-painted`);
  });

$("sheet").onclick = () =>
  painting(async (signal) => {
    showWorking();
    await catchUp(signal);
    save(await api.sheet([["photo", state.photo.preview], ...query(), ["k", MATCHES], ...options()], signal), `${stem()}-sheet`);
  });

findMatches(); // the browser may have restored the fields

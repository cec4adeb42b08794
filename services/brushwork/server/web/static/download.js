// Saving and sharing the picture. A file in preparation has a row of its own, and only that row's button stops it.

import { $, drawList, set } from "./dom.js";
import { fileName } from "./names.js";
import { PRINT, SCREEN, pictureOf } from "./painter.js";
import { opened } from "./photos.js";
import { current, isPainting, newId, state, subscribe, update } from "./state.js";
import { readNow } from "./words.js";

function fileOf(step, blob, output) {
  const name = `${fileName(step)}${output === PRINT ? "-print" : ""}.${blob.type === "image/png" ? "png" : "jpg"}`;
  return new File([blob], name, { type: blob.type });
}

export function save(file) {
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(file), download: file.name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

// The step that is on show, or is about to be. While the server is away, nothing is about to be.
async function stepToSave() {
  if (state.trouble.size && state.shown) return state.shown.step;
  await Promise.all([readNow(), opened()]);
  return current();
}

// Runs `work` on the step to save, unless the same `output` of that step is under way already.
export async function startJob({ output, doing, failed }, work) {
  $("saving").hidePopover();
  const job = { key: newId(), output, doing, controller: new AbortController(), progress: null, detail: "", failure: "" };
  update({ downloads: [...state.downloads, job] });
  try {
    const step = await stepToSave();
    if (state.downloads.some((other) => other.step === step && other.output === output && !other.failure)) return close(job);
    job.step = step;
    await work(step, job);
    close(job);
  } catch (error) {
    job.failure = `${failed} ${error.message}`; // its row stays until it is dismissed
    update();
  }
}

function download(output) {
  const doing = `Preparing your ${output === PRINT ? "print" : "download"}…`;
  startJob({ output, doing, failed: "The picture could not be saved." }, async (step, job) => {
    const { signal } = job.controller;
    const onProgress = (progress) => ((job.progress = progress), update());
    const ready = output === SCREEN && state.shown?.step === step;
    const { blob } = ready ? state.shown : await pictureOf(step, output, { signal, onProgress });
    if (!signal.aborted) save(fileOf(step, blob, output));
  });
}

function close(job) {
  job.controller.abort();
  update({ downloads: state.downloads.filter((each) => each !== job) });
}

function drawJob(row, job) {
  const [label, progress, detail, button] = row.children;
  row.classList.toggle("problem", Boolean(job.failure));
  set(label, { textContent: job.failure || job.doing });
  set(detail, { textContent: job.failure ? "" : job.detail });
  set(progress, { hidden: job.progress === null || Boolean(job.failure), value: job.progress ?? 0, ariaValueText: job.detail || null });
  set(button, { textContent: job.failure ? "Dismiss" : "Cancel", onclick: () => close(job) });
}

function sides({ size }) {
  const { aspect } = current().photo;
  return [size * Math.min(aspect, 1), size / Math.max(aspect, 1)].map((side) => Math.max(Math.round(side), 1));
}

const canShare = navigator.canShare?.({ files: [new File([""], "picture.jpg", { type: "image/jpeg" })] }) ?? false;

$("save-screen").onclick = () => download(SCREEN);
$("save-print").onclick = () => download(PRINT);
$("share").onclick = () => {
  $("saving").hidePopover();
  navigator.share({ files: [fileOf(state.shown.step, state.shown.blob, SCREEN)] }).catch(({ name }) => {
    if (name !== "AbortError") update({ message: "The picture could not be shared. Download it instead." });
  });
};
addEventListener("beforeunload", (event) => state.downloads.some(({ failure }) => !failure) && event.preventDefault());

subscribe(() => {
  const centimetres = sides(PRINT).map((side) => Math.round((2.54 * side) / PRINT.dpi)).join(" × ");
  const frame = current().photo.clip ? "this frame, " : "";
  set($("save-screen").querySelector("small"), { textContent: `${frame}${sides(SCREEN).join(" × ")} pixels` });
  set($("save-print").querySelector("small"), { textContent: `${frame}${sides(PRINT).join(" × ")} pixels, ${centimetres} cm` });
  set($("share"), { hidden: !canShare, disabled: isPainting() || !state.shown });
  drawList($("downloads"), state.downloads, "job", drawJob);
});

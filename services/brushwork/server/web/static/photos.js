// Taking in pictures: a photo, a clip, a sample, a style image or a mask. One that is refused changes nothing.

import * as api from "./api.js";
import { $, drawList, newestOnly, onFile, set } from "./dom.js";
import { shrunk } from "./pictures.js";
import { commit, current, keep, state, subscribe, update } from "./state.js";
import { picked, withOption } from "./style.js";

const SMALL_SIDE = 768; // of the copy that tiles are painted from
const CLIP = { seconds: 30, megabytes: 100 }; // the most that the page takes; the server takes more
const CLIP_LIMIT = `The page takes clips of up to ${CLIP.seconds} seconds and ${CLIP.megabytes} MB. Trim it, or use the command line.`;
const restart = newestOnly();
let opening;

export const opened = () => opening;

// `load` gives the picture as a blob that the browser can show, and `changes` what it does to the current step.
function open(name, load, changes) {
  const signal = restart();
  update({ opening: name, message: "" });
  return (opening = (async () => {
    try {
      const { blob, clip } = await load(signal);
      const small = await shrunk(blob, SMALL_SIDE);
      signal.throwIfAborted();
      commit(changes(blob, small, clip));
    } catch (error) {
      if (signal.aborted) return;
      update({ message: `“${name}” could not be opened. ${error.message}` });
    }
    update({ opening: null });
  })());
}

// The server makes the copy, since a browser shows half a damaged JPEG without a word, and no HEIC at all.
const openFile = (file, changes) => open(file.name, (signal) => api.copy(file, signal), changes);

const asPhoto = (facts, style) => (blob, small, clip) => ({
  photo: { ...facts, file: keep(blob), small: keep(small.blob), aspect: small.aspect, clip: clip && { ...clip, file: keep(clip.file) } },
  style: withOption(current()?.style ?? style, "refine", null),
  mask: null,
  strokes: [],
});

export function openSample({ name }, firstStyle) {
  return open(name, (signal) => api.sample(name, signal), asPhoto({ name, isSample: true }, firstStyle));
}

// A style is chosen on a clip's first frame.
async function loadClip(file, signal) {
  if (file.size > CLIP.megabytes * 1e6) throw new Error(CLIP_LIMIT);
  const { blob, facts } = await api.firstFrame(file, signal);
  if (Math.round(facts.seconds) > CLIP.seconds) throw new Error(CLIP_LIMIT);
  return { blob, clip: { file, seconds: facts.seconds, side: Math.max(facts.width, facts.height) } };
}

async function loadPhotoOrClip(file, signal) {
  if (file.type.startsWith("video/") || /\.(mp4|m4v|mov|mkv|webm)$/i.test(file.name)) return loadClip(file, signal);
  const still = await api.copy(file, signal);
  const moves = still.facts.notes.some((note) => note.includes("several frames"));
  // What cannot be a clip, such as a TIFF of several pages or a long GIF, is still a photo.
  return moves ? loadClip(file, signal).catch(() => still) : still;
}

const openPhoto = (file) =>
  file && current() && open(file.name, (signal) => loadPhotoOrClip(file, signal), asPhoto({ name: file.name }));

onFile($("photo-file"), openPhoto);
onFile($("mask-file"), (file) => openFile(file, (_, small) => ({ mask: keep(small.blob) })));
onFile($("style-file"), (file) =>
  openFile(file, (_, small) => ({
    style: picked(current().style, { kind: "style", value: keep(small.blob), label: file.name, weight: 1 }),
  })),
);
$("clip-limit").textContent = `or a clip up to ${CLIP.seconds} s`;
$("choose-photo").onclick = () => $("photo-file").click();
$("choose-mask").onclick = () => $("mask-file").click();
$("own-style").onclick = () => $("style-file").click();

document.onpaste = ({ target, clipboardData }) => {
  // Text that is copied from a document often brings a picture of itself.
  if (target !== $("words") || !clipboardData.types.includes("text/plain")) openPhoto(clipboardData.files[0]);
};
for (const type of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dragging", type === "dragover");
    if (type === "drop") openPhoto(event.dataTransfer.files[0]);
  });
}

function drawSample(button, sample) {
  const label = `${sample.name} (${sample.credit})`;
  const inUse = sample.name === current().photo.name;
  button.firstElementChild.src ||= `samples/${sample.name}.jpg`;
  set(button, { ariaLabel: label, title: label, ariaPressed: `${inUse}`, onclick: () => inUse || openSample(sample) });
}

subscribe(() => {
  const { isSample = false, clip } = current().photo;
  const samples = isSample ? state.showcase.samples.map((sample) => ({ ...sample, key: sample.name })) : [];
  drawList($("samples"), samples, "sample", drawSample);
  document.body.classList.toggle("sampling", isSample);
  set($("choose-label"), { textContent: isSample ? "Use your photo" : "New photo" });
  $("choose-photo").classList.toggle("main", isSample);
  $("download").classList.toggle("main", !isSample && !clip);
});

// From a step to its picture, and keeping the stage up with the current step.

import * as api from "./api.js";
import { newestOnly, remember } from "./dom.js";
import { brushed, thumbnail } from "./pictures.js";
import { commit, current, files, state, stepOf, subscribe, update } from "./state.js";
import { fieldsOf, fresh } from "./style.js";

export const SCREEN = { size: 1600 };
export const PRINT = { size: 3600, dpi: 300 };
const THUMBNAIL_SIDE = 240;
const recent = new Map(); // so that undo and the brush need no server

export const withFiles = (fields) =>
  fields.map(([name, value]) => [name, ["photo", "clip", "mask", "style"].includes(name) ? files.get(value) : value]);

async function painted(fields, signal, onProgress) {
  const key = JSON.stringify(fields);
  const call = fields.some(([name]) => name === "refine") ? api.refine : api.paint;
  const picture = recent.get(key) ?? (await call(withFiles(fields), signal, onProgress));
  remember(recent, key, picture, 20);
  return picture;
}

// Every size is painted from one file by one request, so the stage and a download are the same picture.
// The brush has two inks: "add" is the photo painted all over, and "erase" is the photo.
export async function pictureOf({ photo, style, mask, strokes }, output, { signal, onProgress, withInks }) {
  const fields = [["photo", photo.file], ...(mask ? [["mask", mask]] : []), ...fieldsOf(style), ...Object.entries(output)];
  const { blob, facts } = await painted(fields, signal, onProgress);
  if (!withInks && !strokes.length) return { blob, facts };
  const allOver = fields.filter(([name]) => name !== "only" && name !== "mask");
  const add = await createImageBitmap((await painted(allOver, signal, onProgress)).blob);
  const inks = { add, erase: await createImageBitmap(files.get(photo.file)) };
  return { blob: strokes.length ? await brushed(blob, strokes, inks) : blob, facts, inks };
}

async function keepThumbnail(step, blob) {
  const small = await thumbnail(blob, THUMBNAIL_SIDE);
  const all = Object.entries({ ...state.thumbnails, [step.id]: small });
  update({ thumbnails: Object.fromEntries(all.filter(([id]) => stepOf(id))) });
}

const restart = newestOnly();
let started = {};

subscribe(async () => {
  const [step, withInks] = [current(), Boolean(state.brush)];
  if (started.step === step && (started.withInks || !withInks)) return;
  started = { step, withInks };
  const signal = restart();
  update({ progress: null, refused: null, shown: state.shown?.step.photo.file === step.photo.file ? state.shown : null });
  try {
    const picture = await pictureOf(step, SCREEN, { signal, withInks, onProgress: (progress) => update({ progress }) });
    signal.throwIfAborted();
    const split = state.split > 90 ? 50 : state.split; // a new painting must not arrive hidden behind the photo
    update({ shown: { step, ...picture }, progress: null, split });
    if (!state.thumbnails[step.id]) keepThumbnail(step, picture.blob);
  } catch (error) {
    if (!signal.aborted) takeBack(step, error);
  }
});

// The controls go back to the picture on show, or else to the plainest style, so a refusal blocks nothing.
function takeBack(step, error) {
  const back = state.shown?.step;
  if (back && back !== step) {
    const others = state.steps.filter((each) => each !== step);
    update({ steps: others.includes(back) ? others : [...others, back], current: back.id });
  } else if (!back && (step.mask || JSON.stringify(step.style) !== JSON.stringify(fresh([])))) {
    commit({ style: fresh([]), mask: null }, { instead: step });
  } else update({ refused: step });
  update({ message: `That could not be painted. ${error.message}`, brush: null });
}

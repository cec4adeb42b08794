// The one state that the page is drawn from, and the history of the work.

const MOST_STEPS = 60;

export const state = {
  showcase: null, // what the server offers to choose from
  // A step is { id, parent, photo, style, mask, strokes }, and never changes. Pictures in it are ids in `files`.
  // A clip's `photo` is its first frame, and has `clip`: { file, seconds, side }.
  steps: [],
  current: null, // the id of the step that the controls show
  thumbnails: {}, // by step
  shown: null, // the picture on the stage: { step, blob, facts, inks }. It follows the current step
  refused: null, // a step that cannot be painted, and has no plainer one to give way to
  progress: null, // of a refine, from 0 to 1
  typed: null, // words in the box that are not part of a step yet
  opening: null, // the name of a file that is being checked
  matches: { query: "", paintings: [] },
  tiles: new Map(), // addresses of small paintings, by `tileKey`; null for one that was refused
  tab: "artists",
  brush: null, // "add" or "erase"
  brushSize: 10, // percent of the picture's long side
  split: null, // percent of the photo that shows beside the painting, while comparing
  downloads: [], // in preparation, or failed
  trouble: new Map(), // why each call that waits for the server is waiting
  copied: "", // the link that was last copied
  message: "",
};

export const files = new Map();

export const newId = () => crypto.getRandomValues(new Uint32Array(2)).join("-");

export function keep(blob) {
  const id = newId();
  files.set(id, blob);
  return id;
}

export function filesOf({ photo, mask, style }) {
  const images = style.sources.filter(({ kind }) => kind === "style").map(({ value }) => value);
  return [photo.file, photo.small, photo.clip?.file, mask, ...images].filter(Boolean);
}

const listeners = [];
let due = false;

// A listener runs once for all the changes that one event makes. Unless it is `early`, it waits for the first step.
export const subscribe = (listener, { early = false } = {}) => listeners.push({ listener, early });

export function update(changes = {}) {
  Object.assign(state, changes);
  if (due) return;
  due = true;
  queueMicrotask(() => {
    due = false;
    for (const { listener, early } of listeners) if (early || current()) listener();
  });
}

export const stepOf = (id) => state.steps.find((step) => step.id === id);
export const current = () => stepOf(state.current);
export const previous = () => stepOf(current().parent);
export const next = () => state.steps.findLast((step) => step.parent === state.current);
export const isPainting = () => state.shown?.step !== current() && state.refused !== current();

export function goTo(step) {
  if (step) update({ current: step.id, typed: null, message: "" });
}

// A change after an undo starts a branch, so no picture is lost. With `instead`, it takes that step's place.
export function commit(changes, { instead } = {}) {
  const step = { ...current(), ...changes, id: newId(), parent: instead ? instead.parent : state.current };
  const steps = [...state.steps.filter((each) => each !== instead), step].slice(-MOST_STEPS);
  update({ steps, current: step.id, message: "" });
  return step;
}

export function restyle(style) {
  if (JSON.stringify(style) !== JSON.stringify(current().style)) commit({ style });
}

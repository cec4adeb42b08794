// Painting the whole of a clip, or a photo's timelapse, and playing it. The work goes on whatever else is done.

import * as api from "./api.js";
import { $, set, showBlob } from "./dom.js";
import { save, startJob } from "./download.js";
import { duration, fileName, styleName } from "./names.js";
import { withFiles } from "./painter.js";
import { current, subscribe, update } from "./state.js";
import { fieldsOf } from "./style.js";

const LONGEST_SIDE = 1280;
const [player, video, animation] = [$("player"), $("film"), $("animation")];
let latest = null; // { key, blob, facts }, so that it can be played again
const waiting = []; // films that were finished while another was on show

function fieldsFor({ photo, style, mask }) {
  const { clip } = photo;
  const size = Math.min(clip?.side ?? Infinity, LONGEST_SIDE);
  const own = { size, timelapse: !clip, ...(mask && { mask }), clip: clip?.file ?? photo.file };
  return [...fieldsOf(style), ...Object.entries(own)];
}

const keyOf = (step) => JSON.stringify(fieldsFor(step));

function make() {
  const noun = current().photo.clip ? "clip" : "timelapse";
  startJob({ output: "film", doing: `Painting your ${noun}…`, failed: `The ${noun} could not be painted.` }, async (step, job) => {
    const onProgress = ({ step: done, steps, seconds_left: left }) => {
      job.progress = steps ? done / steps : null;
      job.detail = !steps ? "waiting" : left === null ? "" : `${duration(left)} left`;
      update();
    };
    const key = keyOf(step);
    if (latest?.key !== key) latest = { key, ...(await api.clip(withFiles(fieldsFor(step)), job.controller.signal, onProgress)) };
    waiting.push({ step, ...latest });
    playNext();
  });
}

function playNext() {
  if (player.open || !waiting.length) return;
  const { step, blob, facts } = waiting.shift();
  const name = `${fileName(step)}${step.photo.clip ? "" : "-timelapse"}.${facts.format}`;
  const title = `${step.photo.clip ? "Your clip" : "Timelapse"}: ${styleName(step.style)}`;
  const notes = [...facts.notes, ...(step.strokes.length ? ["your brush strokes are not in it"] : [])];
  const isVideo = blob.type.startsWith("video/");
  set(video, { hidden: !isVideo });
  set(animation, { hidden: isVideo, alt: title });
  showBlob(isVideo ? video : animation, blob);
  set($("film-title"), { textContent: title });
  set($("film-facts"), { textContent: [`${facts.width} × ${facts.height} pixels, ${duration(facts.seconds)}`, ...notes].join("; ") });
  $("save-film").onclick = () => save(new File([blob], name, { type: blob.type }));
  player.showModal();
  video.currentTime = 0;
  // A browser may refuse to start by itself, and then its own button does.
  if (isVideo && !matchMedia("(prefers-reduced-motion: reduce)").matches) video.play().catch(() => {});
}

$("paint-clip").onclick = $("make-film").onclick = make;
$("close-film").onclick = () => player.close();
player.onclose = () => (video.pause(), playNext());

subscribe(() => {
  const { clip } = current().photo;
  const [name, detail] = $("make-film").children;
  set($("clip-bar"), { hidden: !clip });
  set($("clip-facts"), { textContent: clip ? `The first frame of ${duration(clip.seconds)}` : "" });
  set($("paint-clip").lastElementChild, { textContent: latest?.key === keyOf(current()) ? "Play the clip" : "Paint the clip" });
  set(name, { textContent: clip ? "The whole clip" : "A timelapse" });
  set(detail, { textContent: clip ? "every frame, in this style" : "a short film of the painting being made" });
});

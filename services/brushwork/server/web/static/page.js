// Starts the page. Each module draws its own part from state.js, and changes only that state.

import * as api from "./api.js";
import "./painter.js";
import "./tabs.js";
import "./stage.js";
import "./area.js";
import "./chips.js";
import "./controls.js";
import "./credit.js";
import "./divider.js";
import "./download.js";
import "./films.js";
import "./history.js";
import "./shelves.js";
import { takeLinkedStyle } from "./link.js";
import { openSample } from "./photos.js";
import { restyle, update } from "./state.js";
import { restore } from "./storage.js";
import { fresh, paintingSource } from "./style.js";

try {
  const [showcase, kept, linked] = await Promise.all([api.showcase(), restore(), takeLinkedStyle()]);
  update({ showcase, ...kept });
  const first = fresh(showcase.artists.slice(0, 1).map((painting) => paintingSource(painting, painting.artist)));
  if (!kept) await openSample(showcase.samples[0], linked.style ?? first);
  else if (linked.style) restyle(linked.style);
  if (linked.message) update({ message: linked.message });
} catch (error) {
  update({ message: `The page could not start. ${error.message}` });
}

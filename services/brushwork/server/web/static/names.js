// What things are called on the page.

export const capitalized = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const mediumName = (medium) => capitalized(medium.replaceAll("-", " "));
export const titleOf = ({ title }) => title || "Untitled";
export const byline = ({ artist, year }) => [artist, year < 0 ? `${-year} BC` : year].filter(Boolean).join(", ");
export const percent = (share) => `${Math.round(100 * share)}%`;
export const signed = (amount) => `${amount > 0 ? "+" : ""}${Math.round(100 * amount)}`.replace("-", "−");
export const times = (factor) => `${Number(factor.toFixed(2))}×`;

export function duration(seconds) {
  const whole = Math.max(Math.round(seconds), 1);
  return whole < 100 ? `${whole} s` : `${Math.round(whole / 60)} min`;
}

export function styleName({ sources, options }) {
  return [options.medium && mediumName(options.medium), ...sources.map(({ label }) => label)].filter(Boolean).join(" + ");
}

const either = (less, more) => (amount) => (amount < 0 ? less : more);
const spaced = (list) => list.replaceAll(",", ", ");

export const OPTION_NAMES = {
  medium: mediumName,
  only: (part) => `Only the ${part}`,
  color: (amount) => (amount ? `Colour ${percent(amount)}` : "The photo’s colours"),
  stroke: (size) => `Strokes ${times(size)}`,
  strength: (amount) => `Strength ${percent(amount)}`,
  brightness: either("Darker", "Lighter"),
  contrast: either("Softer", "More contrast"),
  warmth: either("Cooler", "Warmer"),
  saturation: (amount) => (amount === -1 ? "Black and white" : either("Muted", "Vivid")(amount)),
  tint: (colour) => `In ${colour}`,
  with_colors: (list) => `More ${spaced(list)}`,
  without_colors: (list) => `No ${spaced(list)}`,
};

export function fileName({ photo, style }) {
  const slug = (text, most) => [...text.toLowerCase().replace(/[^\p{L}\p{M}\p{N}]+/gu, "-")].slice(0, most).join("");
  const parts = [slug(photo.name.replace(/\.[^.]*$/, ""), 24), slug(styleName(style), 48), style.options.refine && "refined"];
  return parts.filter(Boolean).join("-").replace(/-+/g, "-").replace(/^-|-$/g, "");
}

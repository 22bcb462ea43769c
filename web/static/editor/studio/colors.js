// The canvas's colours. They follow those that package blocks gives the mail.
import { settings } from "../settings.js";

const white = "#ffffff";

/** @param {string} hex */
const channels = (hex) => [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16));

/** @type {(from: string, to: string, share: number) => string} */
function mix(from, to, share) {
  const mixed = channels(from).map((channel, i) => Math.round(channel * (1 - share) + channels(to)[i] * share));
  return `#${mixed.map((channel) => channel.toString(16).padStart(2, "0")).join("")}`;
}

/** @param {string} hex */
function luminance(hex) {
  const [r, g, b] = channels(hex).map((channel) => (channel <= 10 ? channel / 255 / 12.92 : ((channel / 255 + 0.055) / 1.055) ** 2.4));
  return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
}

/** @type {(a: string, b: string) => number} */
const contrast = (a, b) => Math.max(luminance(a) / luminance(b), luminance(b) / luminance(a));

/** @param {string} background */
export const inkOn = (background) => (contrast(background, white) >= 4.5 ? white : "#000000");

/** @type {(color: string, background: string) => string} */
export function legible(color, background) {
  for (let share = 0; share < 1; share += 0.04) {
    const shade = mix(color, inkOn(background), share);
    if (contrast(shade, background) >= 4.5) return shade;
  }
  return inkOn(background);
}

/** @type {Record<string, string>} */
export const namedColors = { brand: settings.brand.color, tint: mix(white, settings.brand.color, 0.08), gray: "#f4f4f7", dark: "#14151a" };

/**
 * resolve returns the colour that a document's name for one stands for.
 * @param {string | undefined} color
 * @param {string} [fallback]
 */
export const resolve = (color, fallback = white) => (color ? (namedColors[color] ?? `#${color.slice(-6)}`) : fallback);

/**
 * standOut replaces a colour that would vanish in the background.
 * @type {(color: string, background: string) => string}
 */
export const standOut = (color, background) => (contrast(color, background) < 1.5 ? legible(inkOn(background) === white ? white : namedColors.dark, background) : color);

/**
 * paint gives an element the colours for what stands on a background.
 * @param {HTMLElement} element
 * @param {string} background
 */
export function paint(element, background) {
  const isDark = inkOn(background) === white;
  const text = isDark ? white : legible("#2b2d36", background);
  const colors = {
    paper: background,
    ink: text,
    "heading-ink": isDark ? white : legible(namedColors.dark, background),
    "muted-ink": legible(mix(text, background, 0.25), background),
    "link-ink": legible(standOut(settings.brand.color, background), background),
    rule: mix(background, text, 0.14),
  };
  for (const [name, color] of Object.entries(colors)) element.style.setProperty(`--${name}`, color);
  element.classList.toggle("on-dark", isDark);
}

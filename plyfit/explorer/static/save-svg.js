// Panes as an SVG file that needs no style sheet.

import { post } from "./api.js";
import { download, svg } from "./dom.js";

/** @import { Pane } from "./pane.js" */

const PAINT = [
  "fill",
  "fill-opacity",
  "stroke",
  "stroke-width",
  "stroke-dasharray",
  "stroke-linecap",
  "stroke-linejoin",
  "opacity",
];
const TYPE = ["font-family", "font-size", "font-weight", "text-anchor"];
/** The words that say what a drawing shows, and the key to a proof's numbers. */
const LABELS = ".details h3, .figures, .verdict, .claims summary, output";
const GAP = 16;
const LINE = 22;

/** @param {Element} shape */
function standalone(shape) {
  const copy = /** @type {Element} */ (shape.cloneNode(true));
  const style = getComputedStyle(shape);
  for (const name of shape.matches("text") ? [...PAINT, ...TYPE] : PAINT)
    copy.setAttribute(name, style.getPropertyValue(name));
  copy.removeAttribute("class");
  return copy;
}

/** @param {Element} label */
function wordsOf(label) {
  const pieces = label.matches(".figures") ? [...label.children] : [label];
  const inPiece = label.matches(".figures") ? ": " : " ";
  return pieces
    .map((piece) => [...piece.childNodes].map((node) => node.textContent).join(inPiece))
    .join(" · ")
    .trim();
}

/**
 * A pane from top to bottom: its caption, its board, its labels and any tree.
 * @param {Pane} pane
 * @param {number} top
 */
function column({ caption, drawing, element }, top) {
  /** @type {(shapes: Content, height: number) => SVGElement} */
  const next = (shapes, height) => {
    top += height;
    return svg("g", { transform: `translate(0 ${top - height})` }, shapes);
  };
  const tree = element.querySelector(".tree");
  const shapes = [
    caption.textContent && next(text(caption.textContent, 600), LINE + 4),
    next(drawing.shapes.map(standalone), drawing.element.viewBox.baseVal.height + 8),
    [...element.querySelectorAll(LABELS)].map((label) => next(text(wordsOf(label), 400), LINE)),
    tree && next([...tree.children].map(standalone), tree.clientHeight),
  ];
  return svg("g", {}, shapes);
}

/** @param {string} words @param {number} weight */
const text = (words, weight) => svg("text", { y: 15, "font-weight": weight }, words);

/**
 * What a pane asked of its model, with the value of every parameter.
 * @param {Pane} pane
 */
async function recordOf({ question }) {
  if (!question) return null;
  const { board, model } = question;
  return { ...question, parameters: await post("values", { board, model }) };
}

/**
 * Save the panes side by side, in the present theme. The metadata say how to draw them again.
 * @param {string} title
 * @param {Pane[]} panes
 * @param {object} [more] What else to record.
 */
export async function saveSvg(title, panes, more = {}) {
  const address = location.hash;
  const { color, fontFamily } = getComputedStyle(document.body);
  const card = getComputedStyle(panes[0].element.closest(".card") ?? document.body);
  const columns = panes.map((pane) => column(pane, LINE + 4));
  const content = svg(
    "g",
    {
      transform: `translate(${GAP} ${GAP})`,
      fill: color,
      "font-family": fontFamily,
      "font-size": 14,
    },
    text(title, 600),
    columns,
  );
  const picture = svg("svg", {}, content);
  // Text can be measured only on the page.
  document.body.append(picture);
  let left = 0;
  for (const each of columns) {
    each.setAttribute("transform", `translate(${left} 0)`);
    left += each.getBBox().x + each.getBBox().width + 2 * GAP;
  }
  const box = content.getBBox();
  picture.remove();
  const [width, height] = [box.x + box.width, box.y + box.height].map((size) =>
    Math.ceil(size + 2 * GAP),
  );
  const record = { address, panes: await Promise.all(panes.map(recordOf)), ...more };
  const file = svg(
    "svg",
    { width, height, viewBox: `0 0 ${width} ${height}` },
    svg("metadata", {}, JSON.stringify(record, null, 1)),
    svg("rect", { width, height, fill: card.backgroundColor }),
    content,
  );
  download("board.svg", new XMLSerializer().serializeToString(file), "image/svg+xml");
}

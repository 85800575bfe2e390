// A board with words and figures beside it.

import { Latest } from "./api.js";
import { BoardDrawing } from "./board.js";
import { html, show } from "./dom.js";
import { sentence } from "./format.js";
import { Position } from "./position.js";

/** @import { Job } from "./api.js" */
/** @import { Handlers, Marks } from "./board.js" */

const STALE_MILLISECONDS = 400;

export class Pane {
  caption = html("h3", { class: "caption" });
  details = html("div", { class: "details" });
  below = html("div", { class: "below" });
  position = Position.NONE;
  /** @type {Record<string, any> | null} The last question about a model that it had an answer to. */
  question = null;
  #latest = new Latest((message) => this.#fail(message));
  #staleTimer = 0;

  /** @param {HTMLElement} container @param {Handlers} [handlers] */
  constructor(container, handlers) {
    this.drawing = new BoardDrawing(handlers);
    this.element = html(
      "div",
      { class: "pane" },
      this.caption,
      html("div", { class: "frame" }, this.drawing.element),
      this.details,
      this.below,
    );
    container.append(this.element);
  }

  /**
   * Show a position with nothing else, and give up on what was asked about the last.
   * @param {Position} position
   */
  reset(position) {
    this.cancel();
    this.position = position;
    this.question = null;
    this.draw();
  }

  cancel() {
    this.#latest.cancel();
    this.#settle();
  }

  /**
   * Run a job that ends by calling `tell`. The last answer stays just long enough not to flicker.
   * @param {(job: Job) => unknown} work
   */
  load(work) {
    this.#settle();
    this.element.ariaBusy = "true";
    this.#staleTimer = setTimeout(() => {
      this.draw();
      show(this.details, html("p", { class: "note working" }, "Working"));
    }, STALE_MILLISECONDS);
    return this.#latest.run((job) =>
      work({
        ...job,
        ask: async (route, body) => {
          const answer = await job.ask(route, body);
          if ("model" in body) this.question = { route, ...body };
          return answer;
        },
      }),
    );
  }

  /** @param {Marks} [marks] */
  draw(marks) {
    this.drawing.draw(this.position, marks);
  }

  /** @param {Content[]} content */
  tell(...content) {
    show(this.details, content);
    this.#settle();
  }

  #settle() {
    clearTimeout(this.#staleTimer);
    this.element.ariaBusy = "false";
  }

  /** @param {string} message */
  #fail(message) {
    const named = message.replace(/on square (\d+)/, (_, at) => `on ${this.position.name(+at)}`);
    this.draw();
    show(this.below);
    this.tell(html("p", { class: "message", role: "alert" }, sentence(named)));
  }
}

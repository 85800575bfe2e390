// Play: a game against any player. The kept game is the truth, and the address only points to it.

import { addressOf, openPosition, readAddress, saveAddress, whole } from "../address.js";
import { Latest, messageOf } from "../api.js";
import { boardMenu } from "../board-menu.js";
import { html, partsOf, show } from "../dom.js";
import { counted, sentence } from "../format.js";
import { Pane } from "../pane.js";
import { Position } from "../position.js";
import { saveSvg } from "../save-svg.js";
import { note, radios, stone } from "../widgets.js";
import { findGame, isOver, keep, migrate, newGame, outcomeOf } from "./games.js";
import { OpponentMenu, opponentQuestion } from "./opponent-menu.js";
import { explainChoice, replayReads } from "./reasons.js";
import { GameRecord } from "./record.js";

/** @import { Job } from "../api.js" */
/** @import { Game } from "./games.js" */

/** @type {(game: Game) => Settings} */
const settingsOf = ({ board, moves, choice, seat, seed }) => ({
  board,
  moves: String(moves),
  ...choice,
  seat: String(seat),
  seed: String(seed),
});

/**
 * Whether an address was that of `game` at some time. A finished game's empty board asks for a new
 * game, which is what a bookmark of it is for.
 * @param {Game} game
 * @param {Settings} settings
 * @param {number[]} moves
 */
const pointsTo = (game, settings, moves) =>
  game.seat === (settings.seat === "1" ? 1 : 0) &&
  Object.entries(game.choice ?? {}).every(([name, value]) => value === (settings[name] ?? value)) &&
  moves.every((square, index) => square === game.moves[index]) &&
  (moves.length > 0 || !isOver(game));

export class PlayView {
  #latest = new Latest((message) => this.#fail(message));
  #checking = new Latest((message) => this.#say(message));
  /** @type {Game | null} Null while one is being opened, or another view shows. */
  #game = null;
  #position = Position.NONE;
  /** @type {Settings} Those of the game last asked for. */
  #settings = {};
  /** @type {Choice | null} The opponent's last move, with its reasons. */
  #choice = null;

  /** @param {HTMLElement} root @param {Study} study */
  constructor(root, study) {
    const parts = (this.parts = partsOf(root));
    this.root = root;
    this.study = study;
    this.pane = new Pane(parts.panes, {
      onPick: (square) => this.#pick(square),
      preview: (aim) => {
        const square = this.#landing(aim);
        return square === null ? null : { square, seat: this.#position.turn };
      },
    });
    this.opponent = new OpponentMenu(parts.opponent, study, (all) => this.#restart(all));
    this.record = new GameRecord(parts, {
      onResume: (game) => this.enter(settingsOf(game)),
      onForget: () => this.#restart(),
      report: (message) => this.#say(message),
    });
    this.showBoard = boardMenu(parts.boards, (board) =>
      this.#checking.run(async ({ ask }) => {
        const { name } = await ask("board", { board });
        if (name !== this.#game?.board) this.#restart({ board: name });
      }),
    );
    this.showSeat = radios(
      parts.seats,
      [
        ["0", "Black, first"],
        ["1", "White"],
      ],
      (seat) => this.#restart({ seat }),
    );
    parts.restart.onclick = () => this.#restart();
    parts.retry.onclick = () => this.enter(this.#settings);
    parts.stop.onclick = () => this.#update({ stopped: "you ended the game" });
    parts.reveal.checked = localStorage.reveal !== "false";
    parts.reveal.onchange = () => {
      localStorage.reveal = parts.reveal.checked;
      this.#draw();
    };
    parts.save.onclick = () =>
      saveSvg(`${this.#game?.opponent} · ${parts.status.textContent}`, [this.pane], {
        opponent: this.#game?.choice,
        seed: this.#game?.seed,
      });
    parts.participant.oninput = () => this.#explain();
    addEventListener("storage", () => this.#catchUp());
  }

  /** @param {Settings} given If empty, the last game's. */
  enter(given) {
    const settings = Object.keys(given).length
      ? given
      : readAddress(localStorage.play ?? "").settings;
    this.leave();
    this.#settings = settings;
    this.#latest.run(async (job) => {
      const { board: name, moves } = settings;
      const { position, problem } = await openPosition(job, { board: name, moves }, this.study);
      const { board } = position;
      const unfit = await job.ask("opponents", { board: board.name });
      migrate(board);
      const seed = whole(settings.seed, null);
      const kept = findGame(board.name, seed);
      const resumed = kept && pointsTo(kept, settings, position.moves) ? kept : null;
      const replaced = this.opponent.read(resumed?.choice ?? settings, unfit);
      const game =
        resumed ??
        newGame(position, seed, {
          seat: settings.seat === "1" ? 1 : 0,
          opponent: this.opponent.name,
          choice: this.opponent.settings,
        });
      if (!resumed) keep(game);
      this.root.inert = false;
      this.showBoard(board.name);
      this.showSeat(String(game.seat));
      [this.#position, this.#choice] = [position, null];
      this.#carryOn(game);
      this.#say(problem || (resumed ? "" : replaced));
    });
  }

  leave() {
    this.#game = null;
    this.pane.drawing.locked = true;
    this.#latest.cancel();
    this.#checking.cancel();
  }

  /**
   * The game that this leaves stays kept, to be resumed.
   * @param {Settings} [changes]
   */
  #restart(changes) {
    this.enter({ ...this.#settings, moves: "", seed: "", ...changes });
  }

  /** @param {string} message */
  #say(message) {
    this.parts.message.textContent = sentence(message);
  }

  /** Follow what another tab has done to the game. Returns whether it had done anything. */
  #catchUp() {
    const game = this.#game;
    if (!game) return false;
    const kept = findGame(game.board, game.seed);
    if (JSON.stringify(kept) === JSON.stringify(game)) {
      this.record.open(game);
      return false;
    }
    this.#choice = null;
    if (kept) this.#carryOn(kept);
    else this.#restart();
    return true;
  }

  /** @param {number} square */
  #landing(square) {
    const game = this.#game;
    const isYours = game && !isOver(game) && this.#position.turn === game.seat;
    return isYours ? this.#position.landing(square) : null;
  }

  /** @param {number} aim */
  #pick(aim) {
    const [game, square, now] = [this.#game, this.#landing(aim), Date.now()];
    if (!game || square === null) return;
    try {
      const { began = now, participant = this.record.participant } = game;
      this.#choice = null;
      // Only a computer's clock that was set back makes the time negative.
      this.#play(game, square, now < game.since ? null : (now - game.since) / 1000, {
        began,
        participant,
      });
    } catch (error) {
      this.#say(messageOf(error));
    }
  }

  /** @param {Game} game @param {number} square @param {number | null} seconds */
  #play(game, square, seconds, more = {}) {
    const after = this.#position.after(square);
    this.#update({
      moves: after.moves,
      seconds: [...game.seconds, seconds],
      since: Date.now(),
      outcome: outcomeOf(after, game.seat),
      ...more,
    });
  }

  /**
   * A change is shown only once it has been kept.
   * @param {Partial<Game>} changes
   */
  #update(changes) {
    if (!this.#game || this.#catchUp()) return;
    const game = { ...this.#game, ...changes };
    keep(game);
    this.#carryOn(game);
  }

  /**
   * Show the game, and hand the turn to whoever has it.
   * @param {Game} game
   */
  #carryOn(game) {
    const { parts } = this;
    const position = (this.#position = Position.read(this.#position.board, game));
    const isYours = !isOver(game) && position.turn === game.seat;
    [this.#game, this.#settings] = [game, { ...this.opponent.settings, ...settingsOf(game) }];
    this.#latest.cancel();
    this.pane.drawing.locked = !isYours;
    this.#say("");
    parts.retry.hidden = true;
    parts.stop.hidden = isOver(game) || game.began === undefined;
    parts.open.href = addressOf("explore", position.settings);
    show(parts.status, this.#status(game, isYours));
    saveAddress("play", this.#settings);
    this.record.open(game);
    this.#explain();
    this.#draw();
    if (!isOver(game) && !isYours) this.#latest.run((job) => this.#awaitReply(job, game));
    localStorage.play = location.href;
  }

  #explain() {
    if (!this.#game) return;
    const { participant, opponent, given } = this.#game;
    const isRenamed = participant !== (this.parts.participant.value.trim() || "me");
    show(
      this.parts.help,
      `You${participant ? ` (${participant})` : ""} against ${opponent}. `,
      `${this.#position.board.lines[0].length} in a row wins.`,
      given > 0 && ` The address gave ${counted(given, "move")}, which no download will hold.`,
      participant && isRenamed && " The new id applies from the next game.",
    );
  }

  /** @param {Game} game @param {boolean} isYours */
  #status({ outcome, stopped, seat, opponent }, isYours) {
    if (stopped) return `No result: ${stopped}`;
    if (outcome === "draw") return "A draw";
    if (outcome === "win") return [stone(seat), "You win"];
    if (outcome === "loss") return [stone(1 - seat), `You lose to ${opponent}`];
    const thinking = html("span", { class: "working" }, "Thinking");
    return [stone(this.#position.turn), isYours ? "Your move" : thinking];
  }

  /** @param {Job} job @param {Game} game */
  async #awaitReply(job, game) {
    const choice = await job.ask("move", {
      ...this.#position.question,
      opponent: opponentQuestion(game.choice ?? {}),
      seed: game.seed,
    });
    if ("forfeit" in choice) return this.#update({ stopped: `${game.opponent} ${choice.forfeit}` });
    if (this.parts.reveal.checked) await replayReads(job, this.pane, choice.reads);
    this.#choice = choice;
    this.#play(game, choice.square, null);
  }

  #draw() {
    const [pane, position, choice] = [this.pane, this.#position, this.#choice];
    pane.reset(position);
    if (choice && this.parts.reveal.checked)
      return explainChoice(pane, choice, this.#game?.choice?.opponent === "perfect");
    const played = position.moves.map((square) => position.name(square)).join(" ");
    pane.tell(
      played
        ? [html("h3", {}, "Moves"), html("p", {}, played)]
        : note("Click a square, or use the arrow keys and Enter."),
    );
  }

  /** @param {string} message */
  #fail(message) {
    this.#say(message);
    this.root.inert = this.parts.retry.hidden = false;
    show(this.parts.status, "The game is on hold");
  }
}

// The form in which a sentence's frames are corrected and taught.

import { post } from "./api.js";
import { roleButtons, roleLabel, roleMenu, senseChoice } from "./choices.js";
import { attempt, button, element, quiet, quoted, redraw } from "./dom.js";
import { Draft } from "./draft.js";
import { teach } from "./outcome.js";
import { WordSelection } from "./selection.js";
import { inputOf, roleOf, sameArgument, state, textOf } from "./state.js";

export class Editor {
  /**
   * Options: `predicate` is shown first, `suggestions` are arguments that the model nearly gave it, `leave` is the
   * label and action of the button that teaches nothing, and `onTaught` gets the element that tells what changed.
   */
  constructor(sentence, options) {
    Object.assign(this, { sentence, options, senses: new Map(), showsSenses: false });
    this.draft = new Draft(sentence, options.predicate);
    this.selection = new WordSelection(sentence, state.model.style === "heads", () => this.draw());
    [this.top, this.body, this.status] = [element("div.row"), element("div"), element("div")];
    this.controls = element("fieldset", {}, this.top, this.selection.node, this.body);
    this.node = element("div.editor", { role: "group", ariaLabel: "Correct the sentence" }, this.controls, this.status);
    this.draw();
  }

  focus() {
    this.selection.focus(this.draft.predicate ?? 0);
    this.node.scrollIntoView({ block: "nearest" });
  }

  /** Changes the draft, and clears the selection. If the control that had the focus goes, the words get it. */
  edit(change) {
    change(this.draft);
    this.selection.select(null);
    if (!this.node.contains(document.activeElement)) this.selection.focus();
  }

  wordAt(at) {
    return this.sentence.words[at];
  }

  /** The senses of the predicate's word. They are fetched when first needed. */
  sensesOf(word) {
    if (!this.senses.has(word)) {
      this.senses.set(word, []);
      const load = () => attempt(this.status, "Loading the word's senses…", async () => {
        this.senses.set(word, (await post("senses", { word })).senses);
        this.draw();
      }, load);
      load();
    }
    return this.senses.get(word);
  }

  draw() {
    const { frame, predicate, predicates } = this.draft;
    const senses = frame ? this.sensesOf(this.wordAt(predicate)) : [];
    const sense = senses.find(({ roleset }) => roleset === frame.roleset);
    this.selection.colour(predicate, frame);
    redraw(this.top, predicates.length > 1 && [element("span.quiet", {}, "Predicate:"), this.predicateButtons()]);
    redraw(this.body,
      element("div.picker", { ariaLive: "polite" }, this.picker(sense)),
      frame ? [this.argumentList(sense), this.suggestions(sense), this.senseChoice(senses)] : this.withoutFrame(),
      this.actions());
  }

  predicateButtons() {
    return this.draft.predicates.map((at) => button(this.wordAt(at), () => this.edit((d) => (d.predicate = at)), {
      className: this.draft.frameAt(at) ? "chip" : "chip dropped",
      ariaPressed: at === this.draft.predicate,
      "data-key": `predicate ${at}`,
    }));
  }

  /** What can be done with the selected words. */
  picker(sense) {
    const { range, isSingle } = this.selection;
    if (!range && !this.draft.frame) return null;
    if (!range) {
      return quiet(isSingle ? "Choose a word to give it a role." : [
        "To give words a role, choose the first and then the last. ",
        element("span.keys", {}, "You can also drag, or use the arrow keys and Space."),
      ]);
    }
    const assign = (role) => this.edit((draft) => draft.assign(role, range));
    const fits = this.draft.frame && !this.draft.coversPredicate(range);
    const canBePredicate = range[1] - range[0] === 1 && !this.draft.frameAt(range[0]);
    const reason = this.draft.frame ? " holds the predicate, so it cannot have a role." : " is selected.";
    return [
      element("p", {}, element("b", {}, quoted(textOf(this.sentence, range))), fits ? " is:" : reason),
      element("div.row", {},
        fits && [roleButtons(sense, assign), roleMenu(sense, null, assign, { ariaLabel: "Another role" })],
        canBePredicate && button("a predicate of its own", () => this.addPredicate(range[0])),
        button("Clear selection", () => this.edit(() => {}), { className: "link" })),
    ];
  }

  argumentList(sense) {
    const { range } = this.selection;
    const rows = this.draft.frame.arguments.map(({ role, words }, index) => {
      const text = textOf(this.sentence, words);
      const canMove = range && !this.draft.coversPredicate(range) && String(range) !== String(words);
      const action = (label, ariaLabel, change) =>
        button(label, () => this.edit(change), { className: "link", ariaLabel });
      return element("li", { hue: roleOf(role).hue },
        roleMenu(sense, role, (chosen) => this.edit((draft) => draft.rename(index, chosen)),
          { ariaLabel: `Role of ${text}`, "data-key": `role ${words}` }),
        element("bdi", {}, text),
        element("span", {},
          canMove && action("Move to selection", `Move to selection: ${text}`, (draft) => draft.move(index, range)),
          action("Remove", `Remove ${text}`, (draft) => draft.remove(index))));
    });
    return rows.length ? element("ul.arguments", {}, rows) : quiet("This predicate has no arguments.");
  }

  suggestions(sense) {
    const { predicate, frame } = this.draft;
    const isNew = (suggestion) => !frame.arguments.some((argument) => sameArgument(argument, suggestion));
    const offered = predicate === this.options.predicate ? (this.options.suggestions ?? []).filter(isNew) : [];
    return offered.length > 0 && element("div.row", {}, element("span.quiet", {}, "The model also considered:"),
      offered.map(({ role, words }) => button(
        [quoted(textOf(this.sentence, words)), " as ", roleLabel(role, sense)],
        () => this.edit((draft) => draft.assign(role, words)),
        { className: "tinted", hue: roleOf(role).hue })));
  }

  senseChoice(senses) {
    const { roleset } = this.draft.frame;
    const choose = (chosen) => this.edit((draft) => draft.update({ roleset: chosen }));
    const ontoggle = (event) => (this.showsSenses = event.target.open);
    return roleset && senseChoice(senses, roleset, choose, { open: this.showsSenses, ontoggle });
  }

  withoutFrame() {
    const { predicate } = this.draft;
    if (predicate === undefined) return quiet("The model found no predicate here. Choose a word to make it one.");
    return element("p", {}, quoted(this.wordAt(predicate)), " is not a predicate: it names no action, event or state. ",
      button("Make it a predicate", () => this.addPredicate(predicate)));
  }

  actions() {
    const { frame, predicate, edited } = this.draft;
    const [label, leave] = this.options.leave;
    return element("div.row.actions", {},
      button(edited.size ? "Teach the correction" : "Teach that this is right", () => this.teach(),
        { className: "primary", disabled: predicate === undefined, "data-key": "teach" }),
      button(label, leave, { "data-key": "leave" }),
      frame && state.model.finds_predicates && button([quoted(this.wordAt(predicate)), " is not a predicate"],
        () => this.edit((draft) => draft.dropPredicate()), { className: "link apart" }));
  }

  /** Runs a request with the controls turned off, so that nothing is sent twice. */
  async busy(message, action) {
    this.controls.disabled = true;
    const worked = await attempt(this.status, message, action);
    this.controls.disabled = false;
    if (!worked) this.selection.focus();
  }

  /** The model proposes the new predicate's sense and arguments. */
  addPredicate(predicate) {
    this.busy("Finding its arguments…", async () => {
      const given = { ...inputOf(this.sentence), coverage: "partial", frames: [{ predicate }] };
      const { results, errors } = await post("label/sentences", { sentences: [given] });
      if (errors) throw new Error(errors[0].message);
      this.edit((draft) => draft.addPredicate(results[0].frames[0]));
    });
  }

  teach() {
    const { predicate } = this.draft;
    this.busy("Teaching, and looking for sentences that change…", async () => {
      this.options.onTaught(await teach(this.draft.lesson()), predicate);
    });
  }
}

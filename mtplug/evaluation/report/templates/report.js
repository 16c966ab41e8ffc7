"use strict";
const PAGE_SIZE = 40;
// Scripts that are written without spaces go by the character.
const UNSPACED = String.raw`[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]`;
const WORD = new RegExp(String.raw`(${UNSPACED}\p{M}*|(?:(?!${UNSPACED})[\p{L}\p{N}\p{M}])+)`, "u");
const { names, direction, sentences } = JSON.parse(document.getElementById("data").textContent);
const [form, list, count, more, clear] = ["filters", "list", "count", "more", "clear"].map(
  (id) => document.getElementById(id),
);
const fields = form.elements;
let chosen = [];

// Strings become text nodes, so nothing from the inputs is ever read as markup.
function element(tag, className, ...children) {
  const node = Object.assign(document.createElement(tag), { className });
  node.append(...children);
  return node;
}

const isOdd = (index) => index % 2 === 1;

// Gives a function that underlines, in each piece in turn, the words that the baseline lacks.
function newWords(baseline) {
  const unused = new Map();
  for (const word of baseline.toLowerCase().split(WORD).filter((_, at) => isOdd(at))) {
    unused.set(word, (unused.get(word) ?? 0) + 1);
  }
  return (piece) =>
    piece.split(WORD).map((part, at) => {
      if (!isOdd(at)) return part;
      const left = unused.get(part.toLowerCase()) ?? 0;
      unused.set(part.toLowerCase(), left - 1);
      return left > 0 ? part : element("span", "new", part);
    });
}

// A text's pieces are in turn plain and highlighted.
function cell(className, caption, pieces, dir, decorate = (piece) => [piece]) {
  const parts = pieces.map((piece, at) =>
    isOdd(at) ? element("mark", "pv", ...decorate(piece)) : element("span", "", ...decorate(piece)),
  );
  const text = Object.assign(element("div", "text", ...parts), { dir });
  return element("div", className, element("div", "caption", ...caption), text);
}

function verdict(pv, system) {
  const { adequate, reason, right, runs } = pv.verdicts[system];
  const others = right > 0 && right < runs ? ` (right in ${right} of ${runs} runs)` : "";
  const text = `${adequate ? "✓" : "✗"} ${pv.lemma}: ${reason}${others}`;
  return element("span", adequate ? "hit" : "miss", text);
}

function card(sentence) {
  const given = sentence.references.map((pieces) =>
    cell("", [element("span", "", "Reference")], pieces, direction),
  );
  if (sentence.source) {
    const pvs = sentence.pvs.map(({ lemma, slices, verdicts }) =>
      element("span", "", `${lemma}: ${slices.join(", ")}${verdicts.length ? "" : ", not judged"}`),
    );
    given.unshift(cell("", pvs, sentence.source, "ltr"));
  }
  given[0].firstChild.prepend(element("span", "", `Line ${sentence.line}`));
  const outputs = sentence.outputs.map((pieces, system) => {
    const caption = [
      element("span", "", element("span", "dot"), names[system]),
      element("span", "", `chrF ${sentence.chrf[system].toFixed(1)}`),
      ...sentence.pvs.filter((pv) => pv.verdicts.length).map((pv) => verdict(pv, system)),
    ];
    const decorate = system ? newWords(sentence.outputs[0].join("")) : undefined;
    return cell(`colour${system}`, caption, pieces, direction, decorate);
  });
  const rows = [element("div", "given", ...given), element("div", "outputs", ...outputs)];
  return Object.assign(element("article", "card sentence", ...rows), { tabIndex: -1 });
}

const OUTCOMES = {
  gained: (ours, baseline) => ours.adequate && !baseline.adequate,
  lost: (ours, baseline) => !ours.adequate && baseline.adequate,
  missed: (ours) => !ours.adequate,
};

// The conditions on verbs must all hold for one and the same use.
function passes(sentence, { text, verb, slice, outcome, reason }, system) {
  const { source, references, outputs, pvs } = sentence;
  const holdsText = (pieces) => pieces.join("").toLowerCase().includes(text.toLowerCase());
  if (text && ![source ?? [], ...references, ...outputs].some(holdsText)) return false;
  if (outcome === "differs" && outputs[system].join("") === outputs[0].join("")) return false;
  const hasOutcome = OUTCOMES[outcome];
  const byVerb = verb || reason || hasOutcome;
  if (slice === "without_pv") return !pvs.length && !byVerb;
  if (!slice && !byVerb) return true;
  return pvs.some(
    ({ lemma, slices, verdicts }) =>
      (!verb || lemma === verb) &&
      ["", "with_pv", ...slices].includes(slice) &&
      (!reason || verdicts[system]?.reason === reason) &&
      (!hasOutcome || (verdicts.length && hasOutcome(verdicts[system], verdicts[0]))),
  );
}

function showMore() {
  const shown = list.childElementCount;
  const cards = chosen.slice(shown, shown + PAGE_SIZE).map(card);
  list.append(...cards);
  more.hidden = list.childElementCount === chosen.length;
  return cards[0];
}

function refresh() {
  const wanted = Object.fromEntries(new FormData(form));
  const system = Number(wanted.system);
  // The baseline gains nothing over itself, so it is ordered by its own score.
  const gain = ({ chrf }) => chrf[system] - (system ? chrf[0] : 0);
  chosen = sentences.filter((sentence) => passes(sentence, wanted, system));
  chosen.sort((a, b) => wanted.order * (gain(a) - gain(b)));
  count.textContent = `${chosen.length} of ${sentences.length} sentences`;
  list.replaceChildren();
  showMore();
}

function showOnly(wanted) {
  form.reset();
  for (const [name, value] of Object.entries(wanted)) fields[name].value = value;
  refresh();
}

for (const button of document.querySelectorAll("[data-verb]")) {
  button.addEventListener("click", () => {
    showOnly(button.dataset);
    document.getElementById("sentences").scrollIntoView();
    fields.verb.focus({ preventScroll: true });
  });
}
form.addEventListener("input", refresh);
form.addEventListener("submit", (event) => event.preventDefault());
clear.addEventListener("click", () => showOnly({ slice: "" }));
more.addEventListener("click", () => showMore().focus());
// After Back, the browser puts the controls as they were only once this script has run.
window.addEventListener("pageshow", (event) => event.persisted || refresh());
refresh();

"use strict";
const PAGE_SIZE = 40;
const COLOURS = 6;
const { names, sentences } = JSON.parse(document.getElementById("data").textContent);
const [form, list, count, more] = ["filters", "list", "count", "more"].map(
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

const plain = (pieces) => pieces.map(([text]) => text).join("");

function cell(className, caption, pieces) {
  const styled = pieces.map(([text, style]) =>
    style ? element(style.includes("pv") ? "mark" : "span", style, text) : text,
  );
  const text = Object.assign(element("div", "text", ...styled), { dir: "auto" });
  return element("div", className, element("div", "caption", ...caption), text);
}

function verdict(pv, system) {
  const rate = pv.hits[system];
  const partly = rate > 0 && rate < 1 ? ` in ${Math.round(100 * rate)}% of runs` : "";
  return element("span", rate ? "hit" : "miss", `${rate ? "✓" : "✗"} ${pv.lemma}${partly}`);
}

function card(sentence) {
  const line = element("span", "", `Line ${sentence.line}`);
  const given = sentence.references.map((pieces) =>
    cell("", [element("span", "", "Reference")], pieces),
  );
  if (sentence.source) {
    const pvs = sentence.pvs.map((pv) => element("span", "", `${pv.lemma}: ${pv.slices.join(", ")}`));
    given.unshift(cell("", pvs, sentence.source));
  }
  given[0].firstChild.prepend(line);
  const outputs = sentence.outputs.map((pieces, system) => {
    const caption = [
      element("span", "", element("span", "dot"), names[system]),
      element("span", "", `chrF ${sentence.chrf[system].toFixed(1)}`),
      ...sentence.pvs.filter((pv) => pv.hits).map((pv) => verdict(pv, system)),
    ];
    return cell(`colour${system % COLOURS}`, caption, pieces);
  });
  const rows = [element("div", "given", ...given), element("div", "outputs", ...outputs)];
  return element("article", "card sentence", ...rows);
}

// The conditions on verbs must all hold for one and the same use.
function passes(sentence, { text, verb, slice, outcome }, system) {
  const { source, references, outputs, pvs } = sentence;
  const texts = () => [source ?? [], ...references, ...outputs].map(plain);
  if (text && !texts().some((one) => one.toLowerCase().includes(text.toLowerCase()))) return false;
  if (outcome === "differs" && plain(outputs[system]) === plain(outputs[0])) return false;
  const direction = { gained: 1, lost: -1 }[outcome];
  if (slice === "without_pv") return !pvs.length && !verb && !direction;
  if (!slice && !verb && !direction) return true;
  return pvs.some(
    (pv) =>
      (!verb || pv.lemma === verb) &&
      ["", "with_pv", ...pv.slices].includes(slice) &&
      (!direction || (pv.hits && Math.sign(pv.hits[system] - pv.hits[0]) === direction)),
  );
}

function showMore() {
  const shown = list.childElementCount;
  list.append(...chosen.slice(shown, shown + PAGE_SIZE).map(card));
  more.hidden = list.childElementCount === chosen.length;
}

function refresh() {
  const wanted = Object.fromEntries(new FormData(form));
  const system = Number(wanted.system ?? 0);
  const gain = (sentence) => sentence.chrf[system] - sentence.chrf[0];
  chosen = sentences.filter((sentence) => passes(sentence, wanted, system));
  chosen.sort((a, b) => wanted.order * (gain(a) - gain(b)));
  count.textContent = `${chosen.length} of ${sentences.length} sentences`;
  list.replaceChildren();
  showMore();
}

const lemmas = new Set(sentences.flatMap((sentence) => sentence.pvs.map((pv) => pv.lemma)));
fields.verb.append(...[...lemmas].sort().map((lemma) => new Option(lemma, lemma)));
for (const button of document.querySelectorAll("[data-verb]")) {
  button.addEventListener("click", () => {
    form.reset();
    fields.verb.value = button.dataset.verb;
    fields.system.value = button.dataset.system;
    refresh();
    document.getElementById("sentences").scrollIntoView();
  });
}
form.addEventListener("input", refresh);
form.addEventListener("submit", (event) => event.preventDefault());
more.addEventListener("click", showMore);
refresh();

"""The English verb sections of a Wiktionary page, in old or current markup."""

import re
from collections.abc import Iterator

from mtplug.lexicon.sources.examples import shows_split
from mtplug.lexicon.sources.wiktionary.headword import headword_forms
from mtplug.lexicon.sources.wiktionary.verbs import (
    CATEGORY,
    LABELS,
    LITERAL,
    Sense,
    Verb,
    distinct_forms,
)

_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_HEADING = re.compile(r"^(={2,6})([^=\n]+)={2,6}[ \t]*$", re.MULTILINE)
_LINK = re.compile(r"\[\[(?:[^\[\]|]*\|)?([^\[\]]*)\]\]")
_CONTINUED_TEMPLATE = re.compile(r"\n(?=[ \t]*(?:\||\}\}))")
_INNERMOST_TEMPLATE = re.compile(r"\{\{([^{}]*)\}\}")
_MAX_NESTING = 4
_LIST_ITEM = re.compile(r"(#+)([:*]*)(.*)")
_PLAIN_LABELS = re.compile(r"\s*\(([^()]*)\)")
_IN_CATEGORY = re.compile(
    rf"Category: ?{CATEGORY}|\{{\{{(?:cln|catlangname)\|en\|(?:[^{{}}|]*\|)*phrasal verbs"
    r"|\{\{(?:en-)?phrasal verb"
)

_LABEL_TEMPLATES = {"lb", "lbl", "label", "context", "cx", "tlb", "term-label", "tcx", "qualifier"}
_BARE_LABEL = re.compile(
    r"(?:in|ambi|di)?transitive|ergative|reflexive|idiom\w*|archaic|obsolete|dated|rare|slang"
    r"|informal|colloquial|figurative\w*|chiefly|usually|often|British|UK|US"
)
_LITERAL_TEMPLATES = {LITERAL, "&literal"}
# Of the templates named `... of`, these define a lemma. The rest point to one.
_DEFINING_TEMPLATES = {"synonym of", "syn of"}
_POINTING_TEMPLATES = {"alt form", "altform", "alt sp", "altsp", "alt case", "missp", "obs form"}
_RELATED_WORDS = re.compile(r"\s*\{\{(?:syn|ant|hyper|hypo|cot|coord)")


def _templates(text: str) -> Iterator[tuple[str, list[str]]]:
    """Each template's name and arguments, inner ones first."""
    for _ in range(_MAX_NESTING):
        for inside in _INNERMOST_TEMPLATE.findall(text):
            name, *arguments = map(str.strip, inside.split("|"))
            yield name, arguments
        text, found = _INNERMOST_TEMPLATE.subn("", text)
        if not found:
            return


def _labels(line: str) -> frozenset[str]:
    """A line's labels that matter here. Old pages use a template a label, or plain brackets."""
    plain = _PLAIN_LABELS.match(line)
    texts = [plain[1]] if plain else []
    for name, arguments in _templates(line):
        if name in _LITERAL_TEMPLATES:
            texts.append(LITERAL)
        elif name in _LABEL_TEMPLATES:
            texts += arguments
        elif _BARE_LABEL.fullmatch(name):
            texts += [name, *arguments]
    return LABELS.intersection(re.findall(r"[&\w]+", " ".join(texts).lower()))


def _points_elsewhere(line: str) -> bool:
    return any(
        name in _POINTING_TEMPLATES or (name.endswith(" of") and name not in _DEFINING_TEMPLATES)
        for name, _ in _templates(line)
    )


def _senses(items: list[tuple[str, ...]], shared: frozenset[str], verb: Verb) -> list[Sense]:
    """A subsense takes the place of the sense above it, and inherits its labels and examples."""
    path: list[Sense] = []
    kept: list[Sense] = []
    for hashes, marks, text in items:
        if not marks:
            del path[len(hashes) - 1 :]
            parent = path[-1] if path else Sense(shared)
            if kept and kept[-1] is parent:
                kept.pop()
            path.append(Sense(parent.labels | _labels(text), parent.split))
            if not _points_elsewhere(text):
                kept.append(path[-1])
        elif path and not _RELATED_WORDS.match(text):
            path[-1].split |= shows_split(verb.title, [text], verb.forms)
    return kept


def _read_verb_section(text: str, verb: Verb) -> None:
    lines = _CONTINUED_TEMPLATE.sub("", text).split("\n")
    head = " ".join(line for line in lines if not line.startswith("#"))
    forms: list[str] = []
    for name, arguments in _templates(head):
        if name == "head" and "verb form" in arguments:
            return
        if name in ("en-verb", "head"):
            forms += headword_forms(arguments, verb.title)
    items = [found.groups() for line in lines if (found := _LIST_ITEM.match(line))]
    verb.forms = distinct_forms([*verb.forms, *forms])
    verb.senses += _senses(items, _labels(head), verb)


def _english_sections(text: str) -> Iterator[tuple[str, str]]:
    """Each heading under `==English==`, at whatever depth, with the text up to the next one."""
    parts = _HEADING.split(text)
    english = False
    for level, heading, body in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        if level == "==":
            english = heading.strip() == "English"
        elif english:
            yield heading.strip().rstrip(" 0123456789"), body


def parse_page(title: str, text: str) -> Verb:
    """Read a page. The result has no senses unless the page defines an English verb."""
    text = _COMMENT.sub("", text.replace("\r", ""))
    verb = Verb(title, in_category=bool(_IN_CATEGORY.search(text)))
    previous = ""
    for heading, body in _english_sections(text):
        if heading in ("Verb", "Phrasal verb"):
            _read_verb_section(_plain(body), verb)
        elif heading == "Usage notes" and previous in ("Verb", "Phrasal verb"):
            verb.notes.append(_plain(body))
        if heading not in ("Conjugation", "Inflection"):
            previous = heading
    return verb


def _plain(text: str) -> str:
    """Reduce links, bold and italics to their text."""
    return _LINK.sub(r"\1", text).replace("'''", "").replace("''", "")

"""The English verb sections of a Wiktionary page, in old or current markup."""

import re
from collections.abc import Iterable, Iterator

from mtplug.lexicon.senses import one_word_verbs
from mtplug.lexicon.sources.examples import shows_split
from mtplug.lexicon.sources.wiktionary.definitions import Definition, Glossed
from mtplug.lexicon.sources.wiktionary.headword import headword_forms
from mtplug.lexicon.sources.wiktionary.markup import Call, Line, find_calls, parse_lines
from mtplug.lexicon.sources.wiktionary.verbs import CATEGORY, LABELS, LITERAL, Verb, distinct_forms

# Parsing is slow, so a page is first cut at its headings, and most sections are never parsed.
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_HEADING = re.compile(r"^(={2,6})([^=\n]+)={2,6}[ \t]*$", re.MULTILINE)
_IN_CATEGORY = re.compile(
    rf"Category: ?{CATEGORY}|\{{\{{(?:cln|catlangname)\|en\|(?:[^{{}}|]*\|)*phrasal verbs"
    r"|\{\{(?:en-)?phrasal verb"
)
_VERB_HEADINGS = ("Verb", "Phrasal verb")
_SUBSECTIONS = re.compile(r"Conjugation|Inflection|Quotations|\w+nyms|\w+ terms|Descendants")

_PLAIN_LABELS = re.compile(r"\(([^()]*)\)")
_LABEL_TEMPLATES = {"lb", "lbl", "label", "context", "cx", "tlb", "term-label", "tcx", "qualifier"}
_BARE_LABEL = re.compile(
    r"(?:in|ambi|di)?transitive|ergative|reflexive|idiom\w*|archaic|obsolete|dated|rare|slang"
    r"|informal|colloquial|figurative\w*|chiefly|usually|often|British|UK|US"
)
_LITERAL_TEMPLATES = {LITERAL, "&literal"}
_SYNONYM_OF = {"synonym of", "syn of", "synof"}
# `past of`, and the short names of the kind of `alternative spelling of`. They point to a lemma.
_POINTING = re.compile(
    r".*[ -]of|missp|only used in|pronunciation spelling|eye dialect"
    r"|(?:alt|arch|cens|dated|honor alt|nonst|nstd|obs|obsolete|pron|rare|stand|standard|sup|unc)"
    r"[ -]?(?:sp|spell|spelling|form|case|caps|typ)"
)
_SYNONYMS = {"syn", "synonyms"}
_RELATED_WORDS = re.compile(r"syn|ant|hyper|hypo|cot|coord")
_TRANSLATIONS = {"t", "t+", "t-", "tø", "tt", "tt+", "t-simple"}
_TABLE_STARTS = {"trans-top", "trans-top-also", "trans-top-see"}
_TABLE_ENDS = {"trans-bottom", "checktrans-top"}
_INLINE_MODIFIER = re.compile(r"<.*")


def _labels(line: Line) -> frozenset[str]:
    """A line's labels that matter here. Old pages use a template a label, or plain brackets."""
    plain = _PLAIN_LABELS.match(line.text)
    texts = [plain[1]] if plain else []
    for call in line.calls:
        if call.name in _LITERAL_TEMPLATES:
            texts.append(LITERAL)
        elif call.name in _LABEL_TEMPLATES:
            texts += call.positional
        elif _BARE_LABEL.fullmatch(call.name):
            texts += [call.name, *call.positional]
    return LABELS.intersection(re.findall(r"[&\w-]+", " ".join(texts).lower()))


def _named_synonyms(calls: Iterable[Call]) -> tuple[str, ...]:
    lists = (call.positional[1:] for call in calls if call.name in _SYNONYMS)
    single = (call.arguments.get("2", "") for call in calls if call.name in _SYNONYM_OF)
    terms = (*single, *(term for terms in lists for term in terms))
    return one_word_verbs(_INLINE_MODIFIER.sub("", term) for term in terms)


def _points_elsewhere(line: Line) -> bool:
    return any(_POINTING.fullmatch(c.name) and c.name not in _SYNONYM_OF for c in line.calls)


def _definitions(lines: list[Line], shared: frozenset[str], verb: Verb) -> list[Definition]:
    """A subsense takes the place of the sense above it, and inherits its labels and examples."""
    path: list[Definition] = []
    kept: list[Definition] = []
    for line in lines:
        if not line.marks.strip("#"):
            del path[len(line.marks) - 1 :]
            parent = path[-1] if path else Definition("", shared)
            if kept and kept[-1] is parent:
                kept.pop()
            labels, synonyms = parent.labels | _labels(line), _named_synonyms(line.calls)
            path.append(Definition(line.text, labels, parent.split, synonyms))
            if not _points_elsewhere(line):
                kept.append(path[-1])
        elif path and any(_RELATED_WORDS.match(call.name) for call in line.calls):
            path[-1].synonyms += _named_synonyms(line.calls)
        elif path:
            quoted = (text for call in line.calls for text in call.arguments.values())
            path[-1].split |= shows_split(verb.title, [line.text, *quoted], verb.forms)
    return kept


def _read_verb_section(lines: list[Line], verb: Verb) -> None:
    head = [line for line in lines if not line.marks.startswith("#")]
    for call in (call for line in head for call in line.calls):
        if call.name == "head" and "verb form" in call.positional:
            return
        if call.name in ("en-verb", "head"):
            verb.forms = distinct_forms([*verb.forms, *headword_forms(call, verb.title)])
            verb.in_category |= bool({"phrasal verb", "phrasal verbs"} & {*call.arguments.values()})
    shared = frozenset(label for line in head for label in _labels(line))
    items = [line for line in lines if line.marks.startswith("#")]
    verb.definitions += _definitions(items, shared, verb)


def _synonym_lists(lines: Iterable[Line]) -> Iterator[Glossed]:
    for line in lines:
        glosses = (call.positional for call in line.calls if call.name in ("sense", "s"))
        words = one_word_verbs(re.split("[,;]", _PLAIN_LABELS.sub("", line.text)))
        if line.marks and words:
            yield Glossed(" ".join(next(glosses, [])), synonyms=words)


def _translation_tables(wikitext: str) -> Iterator[Glossed]:
    """Translations that wait to be checked, in a table of their own, are left out."""
    gloss = None
    for name, arguments in find_calls(wikitext, _TRANSLATIONS | _TABLE_STARTS | _TABLE_ENDS):
        if name in _TABLE_STARTS:
            gloss = arguments.get("1", "")
        elif name in _TABLE_ENDS:
            gloss = None
        elif gloss is not None and arguments.get("2"):
            yield Glossed(gloss, translation=(arguments.get("1", ""), arguments["2"]))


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
    """Read a page. The result has no definitions unless the page defines an English verb."""
    text = _COMMENT.sub("", text.replace("\r", ""))
    verb = Verb(title, in_category=bool(_IN_CATEGORY.search(text)))
    under_verb = False
    for heading, body in _english_sections(text):
        if heading in _VERB_HEADINGS:
            _read_verb_section(list(parse_lines(body)), verb)
            under_verb = bool(verb.definitions)
        elif under_verb and heading == "Usage notes":
            verb.notes.append(" ".join(line.text for line in parse_lines(body)))
        elif under_verb and heading == "Synonyms":
            verb.glossed += _synonym_lists(parse_lines(body))
        elif under_verb and heading == "Translations":
            verb.glossed += _translation_tables(body)
        elif not _SUBSECTIONS.fullmatch(heading) and heading != "Alternative forms":
            under_verb = False
    return verb

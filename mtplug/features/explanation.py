"""Why a source phrase gets the values that it does."""

from mtplug.features.columns.phrasal import COLUMNS, PhrasalVerbs
from mtplug.io.guard import guarded
from mtplug.io.reading import StrPath
from mtplug.lexicon import Lexicon
from mtplug.moses.table.scanning import scan
from mtplug.moses.tokens import Factors, split_tokens
from mtplug.tagging import Tagger

_VERDICTS = {True: "yes", False: "no", None: "unknown (off)"}


@guarded
def explain(
    phrase: str, lexicon: Lexicon | StrPath | None = None, *, factors: Factors | None = None
) -> str:
    """Tell what was found in a source phrase, or in a whole table row, and what it is given."""
    source = " ".join(split_tokens(phrase.partition("|||")[0].replace("\n", " ")))
    factors, tokens = factors or Factors(), split_tokens(source)
    feature = PhrasalVerbs(COLUMNS, lexicon)
    lines = []
    for found in Tagger(feature.lexicon, factors=factors).explain(source):
        words = " ".join(tokens[at] for at in (found.verb, *found.particles))
        verdict = f"fires, as kind {found.kind}" if found.accepted else "does not fire"
        lines.append(f"  `{words}` as {found.lemma}: {verdict}, because {found.reason}")
        if found.accepted and (entry := feature.lexicon.get(found.lemma)):
            properties = (f"{name} {_VERDICTS[value]}" for name, value in entry.properties.items())
            lines.append(f"    lexicon: {', '.join(properties)}")
    lines = lines or ["  no entry of the lexicon has its verb and particle here, within one clause"]
    row = f"{source} |||  ||| 1".encode(errors="surrogateescape")
    values = feature.score(scan(row, 1, factors=factors))[0]
    columns = ", ".join(f"{name} {value:g}" for name, value in zip(COLUMNS, values, strict=True))
    return "\n".join([source, *lines, f"  columns: {columns}"])

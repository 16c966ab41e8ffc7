"""Choosing which tables of a Moses model get new columns."""

from dataclasses import dataclass, replace
from pathlib import Path

from mtplug.moses.config.components import (
    BINARY_TABLES,
    COUNT_MIXTURE,
    GROUP,
    MIXTURE,
    TEXT_TABLES,
    Component,
    read_components,
)
from mtplug.moses.config.ini import MosesConfig
from mtplug.moses.config.paths import table_file
from mtplug.moses.table.kinds import REBUILD_BINARY, has_single_words, is_glue, read_head
from mtplug.moses.tokens import Factors


@dataclass(frozen=True)
class Chosen:
    """A text table to annotate, and where the word stands in its tokens."""

    component: Component
    file: Path
    factors: Factors
    target_factors: Factors
    #: It lacks the word's factor and nobody said what it has: perhaps lemmas, perhaps tags.
    on_trial: bool


def without_words(component: Component) -> str:
    return (
        f"its source side (factor {component.get('input-factor')}) has no English words; "
        "if it holds words or lemmas, name the factors, as in --factors word,lemma,pos"
    )


def _label(component: Component) -> str:
    return f"{component.name} {Path(component.get('path')).name}".lower()


def _reason_by_declaration(component: Component, counted: set[str], is_first: bool) -> str | None:
    name = _label(component)
    if component.kind == COUNT_MIXTURE or component.name in counted:
        return (
            f"{COUNT_MIXTURE} computes exactly four scores from counts and takes no more; "
            f"combine ordinary tables with {MIXTURE} or {GROUP}"
        )
    if component.kind in BINARY_TABLES:
        return f"it is a binary table; {REBUILD_BINARY}"
    if component.kind not in TEXT_TABLES:
        return f"a {component.kind} is not one text table; train a plain table to annotate"
    if "glue" in name and component.width == 1:
        return "it is a glue grammar"
    return "it is a transliteration table" if "translit" in name and not is_first else None


def _choose(component: Component, factors: Factors, is_first: bool) -> Chosen | str:
    config = component.config
    own = factors.select(component.numbers("input-factor", "0"))
    on_trial = own.text is None
    if on_trial and factors != Factors(delimiter=factors.delimiter):
        return without_words(component)
    file = table_file(component)
    if file is None:
        problem = f"cannot find {component.name}'s table {component.get('path')!r}"
        raise config.error(component.line, problem, "correct its path")
    head = read_head(file)
    if is_glue(head):
        return "it is a glue grammar"
    # train-model.perl gives this limit to the transliteration table alone.
    hinted = "translit" in _label(component) if is_first else component.get("table-limit") == "100"
    if hinted and has_single_words(head):
        return "it is a transliteration table"
    plain = Factors(delimiter=factors.delimiter)
    target = plain.select(component.numbers("output-factor", "0"))
    return Chosen(
        component,
        file,
        plain if on_trial else own,
        plain if target.text is None else target,
        on_trial,
    )


def choose_tables(config: MosesConfig, factors: Factors) -> tuple[list[Chosen], dict[str, str]]:
    """The tables to annotate, and for each other one, by name, why it is left alone."""
    factors = replace(factors, delimiter=config.value("factor-delimiter", factors.delimiter))
    tables = [found for found in read_components(config).values() if found.is_table]
    counted = {
        name
        for table in tables
        if table.kind == COUNT_MIXTURE
        for name in table.listed("components") + table.listed("target-table")
    }
    chosen, skipped = [], {}
    for table in tables:
        if table.kind not in (GROUP, MIXTURE):
            is_first = table is tables[0]
            verdict = _reason_by_declaration(table, counted, is_first) or _choose(
                table, factors, is_first
            )
            if isinstance(verdict, str):
                skipped[table.name] = verdict
            else:
                chosen.append(verdict)
    return chosen, skipped

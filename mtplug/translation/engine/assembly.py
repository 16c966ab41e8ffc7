"""Putting a system together from a Moses model, its index and the models of its columns."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from mtplug.moses.config.components import Component, read_components
from mtplug.moses.config.ini import MosesConfig
from mtplug.moses.config.weights import read_weights, write_weights
from mtplug.moses.config.widening import layouts, table_layout, widen
from mtplug.translation.engine.columns import Columns
from mtplug.translation.engine.decoder import is_chart
from mtplug.translation.engine.index import REORDERING, factors_of_table, text_tables
from mtplug.translation.system import INI, System, factors_of, link, link_files, weight_sum

#: The absolute sum of a new model's weights, on whose scale the context columns start.
_UNTUNED_SUM = 4.6
# These would change where Moses reads, what it prints, or make it a server.
_OVERRULED = (
    *("input-file", "n-best-list", "output-", "report-", "print-", "alignment-output-file"),
    *("translation-details", "start-translation-id", "threads", "verbose", "server", "daemon"),
    *("cube-pruning-pop-limit", "mark-unknown"),
)
_SOURCE_READERS = {
    *("OpSequenceModel", "WordTranslationFeature", "PhrasePairFeature", "Model1Feature"),
    *("SourceWordDeletionFeature", "PhraseBoundaryFeature", "GlobalLexicalModel", "BilingualNPLM"),
}
_MOSES2_FEATURES = {
    *("UnknownWordPenalty", "WordPenalty", "PhrasePenalty", "Distortion", "KENLM"),
    *("PhraseDictionaryMemory", REORDERING),
}
_MOSES2_SECTIONS = {
    *("input-factors", "mapping", "distortion-limit", "feature", "weight", "search-algorithm"),
    *("max-phrase-length", "stack"),
}
_MOSES2_SETTINGS = {
    *("name", "num-features", "path", "input-factor", "output-factor", "table-limit", "type"),
    *("factor", "order", "lazyken", "load"),
}


def _is_plain(component: Component) -> bool:
    """Whether it reads and writes the first factor alone."""
    return factors_of_table(component) == ((0,), (0,)) and component.get("factor", "0") == "0"


def suits_moses2(config: MosesConfig) -> bool:
    """Whether the model keeps to what moses2, the faster decoder, does just as moses does."""
    components, tables = read_components(config), [table for table, _ in text_tables(config)]
    reorderings = [found for found in components.values() if found.kind == REORDERING]
    return (
        not is_chart(config)
        and _MOSES2_SECTIONS.issuperset(config.sections)
        and len(config.lines("input-factors")) <= 1
        and len(tables) == 1 + len(reorderings) <= 2
        and sum(found.is_table for found in components.values()) == 1
        and all("msd-bidirectional-fe" in found.get("type") for found in reorderings)
        and read_weights(config).keys() == components.keys()
        and all(
            found.kind in _MOSES2_FEATURES
            and _MOSES2_SETTINGS.issuperset(found.places)
            and _is_plain(found)
            for found in components.values()
        )
    )


def lack_for_context(config: MosesConfig) -> str | None:
    """What keeps a model from getting rows for each sentence, if anything does."""
    components = read_components(config).values()
    indexed = {table.name for table, _ in text_tables(config)}
    tables = [found for found in components if found.is_table]
    reorderings = [found for found in components if found.kind == REORDERING]
    if is_chart(config):
        return "a phrase-based model, and this one is hierarchical"
    if len(tables) > 1 or len(reorderings) > 1:
        return "a model with one phrase table and at most one reordering table"
    if not indexed.issuperset(found.name for found in tables + reorderings):
        return "the phrase and reordering tables as text, and one of them is binary"
    if any(factors_of_table(found)[0] != (0,) for found in tables + reorderings):
        return "a model whose input has one factor"
    # The words get new names, so a feature that knows them by their own would go blind.
    if others := sorted(_SOURCE_READERS.intersection(found.kind for found in components)):
        return f"a model without {', '.join(others)}, which reads the source words"
    return None


def assemble(folder: Path, config: MosesConfig, system: System, parts: Mapping[str, Path]) -> None:
    """Fill a system's folder with links to `parts`, by their names there, and to the model's files.

    `config` has absolute paths. The program "auto" becomes moses2 if that can run the model.
    """
    for name, path in parts.items():
        link(folder / name, path)
    for section in config.sections:
        if section.startswith(_OVERRULED) and section != "output-factors":
            config.replace(config.lines(section), [])
    if system.program == "auto":
        system = replace(system, program="moses2" if suits_moses2(config) else "moses")
    system = replace(system, indexed=[table.name for table, _ in text_tables(config)])
    if system.columns:
        system = replace(system, widened=_widen(config, system, Columns(folder, system)))
    for number, (table, _) in enumerate(text_tables(config)):
        table.set("path", f"table.{number}")
    for found in read_components(config).values():
        if found.kind == "KENLM":
            # Moses starts for each batch, and should map the model rather than read it.
            found.set(*(("load", "lazy") if found.get("load") else ("lazyken", "1")))
    link_files(config, folder)
    (folder / INI).write_bytes(bytes(config))
    system.write(folder)


def _widen(config: MosesConfig, system: System, columns: Columns) -> dict[str, int]:
    """Declare the new columns, and return the own widths of the tables that get them."""
    from mtplug.features.annotation.layouts import write_label
    from mtplug.features.annotation.selection import choose_tables

    chosen, skipped = choose_tables(config, factors_of(system.factored))
    widths = {
        table.component.name: table.component.width
        for table in chosen
        if table.component.name in system.indexed and not table.on_trial
    }
    if not widths:
        reasons = "; ".join(f"{name}: {reason}" for name, reason in skipped.items())
        raise config.error(None, "no table of the model can take new columns", reasons)
    old = {name: table_layout(width) for name, width in widths.items()}
    new = {name: table_layout(width, columns.names) for name, width in widths.items()}
    widen(config, layouts(config, old), layouts(config, new))
    for name in widths:
        write_label(read_components(config)[name], columns.names)
    if columns.stage:
        (name,) = widths
        weights = read_weights(config)
        scale = weight_sum(weights) / _UNTUNED_SUM
        start = [f"{weight * scale:.4g}" for weight in columns.stage.start_weights]
        write_weights(config, name, weights[name][: -len(start)] + start)
    return widths

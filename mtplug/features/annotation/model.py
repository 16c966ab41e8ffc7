"""Annotating a whole Moses model: its tables, and the moses.ini that declares them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from mtplug.context import Context
from mtplug.features.annotation.destination import CONFIG_NAME, check_folder, output_files
from mtplug.features.annotation.manifest import Manifest, earlier_annotation, fingerprint
from mtplug.features.annotation.selection import Chosen, choose_tables, table_file, without_words
from mtplug.features.annotation.summary import Summary
from mtplug.features.annotation.table import TableJob, annotate_table, column_names
from mtplug.features.protocol import Feature
from mtplug.io.folders import atomic_directory
from mtplug.io.reading import StrPath
from mtplug.moses.config.components import TEXT_TABLES, Component, read_components
from mtplug.moses.config.ini import MosesConfig
from mtplug.moses.config.paths import as_config_path, make_absolute
from mtplug.moses.config.widening import Layout, adopt_weights, layouts, table_layout, widen
from mtplug.moses.table.kinds import first_row_width, read_head
from mtplug.moses.tokens import Factors
from mtplug.support.errors import InputError


def _own_width(layout: Layout) -> int:
    return sum(isinstance(label, int) for label in layout)


def _present_layout(table: Component) -> Layout:
    """A table's scores as they are, with the names of any columns that we added before."""
    if table.kind in TEXT_TABLES and (file := table_file(table)):
        head = read_head(file)
        earlier = earlier_annotation(file, head, first_row_width(head, file) or table.width)
        if earlier and earlier.width == table.width:
            return table_layout(earlier.own_width, earlier.columns)
    return table_layout(table.width)


def _tuned_layouts(tuned: MosesConfig, present: Mapping[str, Layout]) -> dict[str, Layout]:
    """What the tuned weights belong to. A table that was filtered or moved has no manifest."""
    tables = {}
    for name, table in read_components(tuned).items():
        if name in present:
            found, own = _present_layout(table), present[name]
            own_width = _own_width(own)
            if found == table_layout(len(own)):
                found = own
            elif _own_width(found) != own_width:
                problem = f"{name} has {table.width} scores here, but {own_width} in the model"
                raise tuned.error(table.line, problem, "give a tuning of this model")
            tables[name] = found
    return layouts(tuned, tables)


def _rewritten(
    source: StrPath,
    weights: StrPath | None,
    present: Mapping[str, Layout],
    outputs: Mapping[str, Path],
    columns: Sequence[str],
) -> tuple[MosesConfig, list[str]]:
    """The configuration for the tables in `outputs`, and the files it names that are missing."""
    config = MosesConfig.read(source)
    widened = dict(present) | {
        name: table_layout(_own_width(present[name]), columns) for name in outputs
    }
    new = layouts(config, widened)
    widen(config, layouts(config, present), new)
    if weights is not None:
        tuned = MosesConfig.read(weights)
        make_absolute(tuned)
        adopt_weights(config, new, tuned, _tuned_layouts(tuned, present))
    components = read_components(config)
    for name, path in outputs.items():
        components[name].set("path", as_config_path(path))
    written = set(map(str, outputs.values()))
    return config, [name for name in make_absolute(config) if name not in written]


def _notes(config: MosesConfig, chosen: Sequence[Chosen], missing: Sequence[str]) -> Iterator[str]:
    if missing:
        yield f"moses.ini names files that were not found: {', '.join(dict.fromkeys(missing))}."
    if config.value("xml-input", "ignore") not in ("ignore", "pass-through"):
        yield (
            "Moses spreads the probability of an XML-supplied translation over the first table's "
            "columns, so such translations score differently until the model is tuned again."
        )
    components = read_components(config).values()
    combined = {name for c in components for name in c.listed("members") + c.listed("components")}
    for table in chosen:
        name = table.component.name
        if not table.component.flag("tuneable", "true") and name not in combined:
            yield f"{name} has tuneable=false, so tuning will leave its new weights at 0."
        if Path(f"{table.file}.gz").exists():
            yield f"Read {table.file}, as the decoder does, and not the .gz file beside it."


def _refuse_if_empty(source: StrPath, tables: Sequence[object], skipped: Mapping[str, str]) -> None:
    if not tables:
        names: dict[str, list[str]] = {}
        for name, reason in skipped.items():
            names.setdefault(reason, []).append(name)
        reasons = ". ".join(f"{', '.join(found)}: {reason}" for reason, found in names.items())
        remedy = reasons or "declare one under [feature] or [ttable-file]"
        raise InputError("it names no table that can be annotated", path=source, remedy=remedy)


def annotate_model(
    source: StrPath,
    output: StrPath,
    features: Sequence[Feature],
    context: Context | None,
    factors: Factors,
    weights: StrPath | None,
    threads: int | None,
) -> Summary:
    """Write `output`/moses.ini and a new copy of each translation table beside it."""
    if output == "-" or Path(output).is_file():
        remedy = "name a folder, as in -o model-pv"
        raise InputError("a model's output is a folder", path=source, remedy=remedy)
    folder, columns = Path(output).resolve(), column_names(features)
    config = MosesConfig.read(source)
    if context:
        context.check(config, folder)
    chosen, skipped = choose_tables(config, factors)
    _refuse_if_empty(source, chosen, skipped)
    present = {table.component.name: _present_layout(table.component) for table in chosen}
    outputs = output_files(chosen, folder)
    check_folder(folder, [*outputs.values()], [source, weights, *(table.file for table in chosen)])
    _rewritten(source, weights, present, outputs, columns)  # Fail now, not after the long work.

    summary = Summary([], Path(output, CONFIG_NAME), skipped=skipped)
    manifests: dict[Path, Manifest] = {}
    with atomic_directory(output, keep_earlier=True) as staging:
        for table in chosen:
            name = table.component.name
            staged = staging / outputs[name].name
            job = TableJob(
                table.file,
                staged,
                table.factors,
                table.target_factors,
                table.component.width,
                context,
            )
            done, manifest = annotate_table(job, features, threads)
            if table.on_trial and not any(done.fired.values()):
                skipped[name] = without_words(table.component)
                staged.unlink()
                del outputs[name]
            else:
                summary.tables.append(replace(done, output=str(Path(output, staged.name))))
                manifests[staged] = manifest
        _refuse_if_empty(source, summary.tables, skipped)
        config, missing = _rewritten(source, weights, present, outputs, columns)
        if context:
            components = read_components(config)
            tables = [components[name] for name in outputs]
            summary.input = Path(output, context.install(config, tables, staging).name)
        for staged, manifest in manifests.items():
            replace(manifest, config=fingerprint(bytes(config))).write(staged)
        (staging / CONFIG_NAME).write_bytes(bytes(config))
    summary.notes += _notes(config, chosen, missing)
    return summary

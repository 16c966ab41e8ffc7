"""Annotating a whole Moses model: its tables, and the moses.ini that declares them."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from mtplug.features.annotation.advice import notes, tuning_commands
from mtplug.features.annotation.destination import (
    CONFIG_NAME,
    columns_so_far,
    output_files,
    vouched_by_manifests,
)
from mtplug.features.annotation.layouts import (
    added_columns,
    own_width,
    present_layout,
    tuned_layouts,
    write_label,
)
from mtplug.features.annotation.manifest import SUFFIX, Manifest, fingerprint
from mtplug.features.annotation.selection import choose_tables, without_words
from mtplug.features.annotation.summary import Summary
from mtplug.features.annotation.table import TableJob, annotate_table, column_names
from mtplug.features.protocol import Feature
from mtplug.io.folders import atomic_directory
from mtplug.io.reading import StrPath
from mtplug.moses.config.components import read_components
from mtplug.moses.config.ini import MosesConfig
from mtplug.moses.config.paths import INPUT_NAME, as_config_path, make_absolute
from mtplug.moses.config.widening import Layout, adopt_weights, layouts, table_layout, widen
from mtplug.moses.tokens import Factors
from mtplug.support.errors import InputError

if TYPE_CHECKING:
    from mtplug.context import Context


def _rewritten(
    original: MosesConfig,
    tuned: MosesConfig | None,
    present: Mapping[str, Layout],
    outputs: Mapping[str, Path],
    columns: Sequence[str],
) -> tuple[MosesConfig, list[str]]:
    """The configuration for the tables in `outputs`, and the files it names that are missing."""
    config = deepcopy(original)
    widened = dict(present) | {
        name: table_layout(own_width(present[name]), columns) for name in outputs
    }
    new = layouts(config, widened)
    widen(config, layouts(config, present), new)
    if tuned:
        adopt_weights(config, new, tuned, tuned_layouts(tuned, present))
    components = read_components(config)
    for name, path in outputs.items():
        components[name].set("path", as_config_path(path))
        write_label(components[name], columns)
    written = set(map(str, outputs.values()))
    return config, [name for name in make_absolute(config) if name not in written]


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
    context: "Context | None",
    factors: Factors,
    weights: StrPath | None,
    threads: int | None,
) -> Summary:
    """Write `output`/moses.ini and a new copy of each translation table beside it."""
    if output == "-" or Path(output).is_file():
        remedy = "name a folder, as in -o model-pv"
        raise InputError("a model's output is a folder", path=source, remedy=remedy)
    folder, columns = Path(output).resolve(), column_names(features)
    original = MosesConfig.read(source)
    tuned = None if weights is None else MosesConfig.read(weights)
    if tuned:
        make_absolute(tuned)
    if context:
        from mtplug.context.annotation.checks import check_config

        check_config(original)
    chosen, skipped = choose_tables(original, factors)
    _refuse_if_empty(source, chosen, skipped)
    present = {table.component.name: present_layout(table.component) for table in chosen}
    outputs = output_files(chosen, folder, columns)
    # Fail now, not after the long work.
    planned, _ = _rewritten(original, tuned, present, outputs, columns)
    if context:
        context.begin(planned, outputs)

    summary = Summary([], Path(output, CONFIG_NAME), skipped=skipped)
    manifests: dict[Path, Manifest] = {}
    names = [file.name + suffix for file in outputs.values() for suffix in ("", SUFFIX)]
    names += [CONFIG_NAME, INPUT_NAME] if context else [CONFIG_NAME]
    # An earlier run's other tables stay, for the tuned configurations that point to them.
    vouched = vouched_by_manifests(folder)
    with atomic_directory(output, names, keep_earlier=True, vouched=vouched) as staging:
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
                added_columns(present[name]),
                name,
            )
            done, manifest = annotate_table(job, features, threads)
            if table.on_trial and not any(done.fired.values()):
                skipped[name] = without_words(table.component)
                staged.unlink()
                del outputs[name]
            else:
                summary.tables.append(replace(done, output=str(Path(output, staged.name))))
                earlier = tuple(old for old in columns_so_far(outputs[name]) if old != columns)
                manifests[staged] = replace(manifest, earlier_columns=earlier)
        _refuse_if_empty(source, summary.tables, skipped)
        config, missing = _rewritten(original, tuned, present, outputs, columns)
        if context:
            summary.input = Path(output, context.install(config, outputs, staging, folder))
        for staged, manifest in manifests.items():
            replace(manifest, config=fingerprint(bytes(config))).write(staged)
        (staging / CONFIG_NAME).write_bytes(bytes(config))
    summary.notes += notes(original, chosen, missing)
    summary.tuning = tuning_commands(config, chosen, Path(output, CONFIG_NAME), summary.input)
    return summary

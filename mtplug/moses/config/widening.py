"""Keeping a moses.ini consistent when its tables gain or lose columns."""

from collections.abc import Hashable, Mapping, Sequence
from typing import TypeVar

from mtplug.moses.config.components import GROUP, MIXTURE, Component, is_legacy, read_components
from mtplug.moses.config.ini import MosesConfig
from mtplug.moses.config.weights import (
    check_weight_names,
    check_weights,
    read_weights,
    weight_lists,
    write_all_weights,
    write_weights,
)

#: What each of a feature's scores is. A weight follows its label from one layout to the next.
Layout = list[Hashable]
Value = TypeVar("Value")

_MAX_NESTING = 20


def table_layout(own_width: int, columns: Sequence[str] = ()) -> Layout:
    """The layout of a table's own scores followed by named columns."""
    return [*range(own_width), *columns]


def _moved(values: Sequence[Value], old: Layout, new: Layout, fill: Value) -> list[Value]:
    by_label = dict(zip(old, values, strict=True))
    return [by_label.get(label, fill) for label in new]


def _members(component: Component, components: Mapping[str, Component]) -> list[Component]:
    names = component.listed("members" if component.kind == GROUP else "components")
    if missing := [name for name in names if name not in components] or not names:
        problem = f"{component.name} combines a table that is not declared"
        raise component.config.error(component.line, problem, f"check the names: {missing}")
    return [components[name] for name in names]


def layouts(config: MosesConfig, tables: Mapping[str, Layout]) -> dict[str, Layout]:
    """The layout of every table, those that combine others included, given some tables' own."""
    components = read_components(config)
    known = dict(tables)

    def layout(component: Component, depth: int) -> Layout:
        if depth > _MAX_NESTING:
            problem = f"{component.name} contains itself, or is nested over {_MAX_NESTING} deep"
            raise config.error(component.line, problem, "check its members")
        if component.name not in known:
            known[component.name] = combined(component, depth + 1)
        return known[component.name]

    def combined(component: Component, depth: int) -> Layout:
        if component.kind not in (GROUP, MIXTURE):
            return table_layout(component.width if component.get("num-features") else 0)
        members = _members(component, components)
        parts = [layout(member, depth) for member in members]
        _check_alike(component, parts)
        if component.kind == MIXTURE:
            return parts[0]
        counts = component.width - sum(member.width for member in members)
        if counts < 0:
            problem = f"{component.name} has fewer scores than its members together"
            raise config.error(component.line, problem, "correct its num-features")
        labels = [(place, label) for place, part in enumerate(parts) for label in part]
        return [*labels, *range(counts)]

    return {name: layout(found, 0) for name, found in components.items() if found.is_table}


def _check_alike(component: Component, parts: list[Layout]) -> None:
    averages = component.flag("default-average-others", "false")
    if (averages or component.kind == MIXTURE) and any(part != parts[0] for part in parts):
        raise component.config.error(
            component.line,
            f"{component.name} needs tables of equal columns, but theirs would differ",
            "make each of them a text table with words on its source side",
        )


def _move_setting(component: Component, key: str, old: Layout, new: Layout, fill: str) -> None:
    if values := component.listed(key):
        if len(values) != len(old):
            problem = f"{key} has {len(values)} values, but num-features is {len(old)}"
            raise component.config.error(component.line, problem, "give one value a score")
        component.set(key, ",".join(_moved(values, old, new, fill)))


def _move_lambdas(mixture: Component, old: Layout, new: Layout) -> None:
    """Where each column has interpolation weights of its own, a new column gets equal ones."""
    lambdas, count = mixture.listed("lambda"), len(mixture.listed("components"))
    if len(lambdas) == count * len(old) > count:
        columns = [",".join(lambdas[at : at + count]) for at in range(0, len(lambdas), count)]
        mixture.set("lambda", ",".join(_moved(columns, old, new, ",".join("1" * count))))


def widen(config: MosesConfig, old: Mapping[str, Layout], new: Mapping[str, Layout]) -> None:
    """Edit every count and list that spans a changed table's scores. New weights are 0."""
    components = read_components(config)
    check_weight_names(config)
    changed = [name for name in new if new[name] != old[name]]
    for name in changed:
        check_weights(components[name])
        if len(old[name]) != components[name].width:
            problem = f"{name} should have num-features={len(old[name])}, as its tables have"
            raise config.error(components[name].line, problem, "correct it and its weights")
        if name not in read_weights(config):
            write_weights(config, name, ["1"] * len(old[name]))  # Moses' default
    for found in weight_lists(config, alternates=True):
        if found.name in changed and len(found.values) == len(old[found.name]):
            found.write(_moved(found.values, old[found.name], new[found.name], "0"))
    for name in changed:
        component = components[name]
        _move_setting(component, "tuneable-components", old[name], new[name], "true")
        _move_setting(component, "default-scores", old[name], new[name], "0")
        if component.kind == MIXTURE:
            _move_lambdas(component, old[name], new[name])
        component.set("num-features", str(len(new[name])))


def adopt_weights(
    config: MosesConfig,
    own: Mapping[str, Layout],
    tuned: MosesConfig,
    theirs: Mapping[str, Layout],
) -> None:
    """Take a tuned configuration's weights, sparse ones too. A column that it lacks gets 0."""
    if is_legacy(config) != is_legacy(tuned):
        problem = f"one of this file and {config.path} is legacy style and the other is not"
        raise tuned.error(None, problem, "annotate the tuned configuration itself")
    check_weight_names(tuned)
    weights = read_weights(tuned)
    _check_same_features(config, tuned, weights)
    moved = {
        name: _moved(weights[name], theirs[name], own[name], "0")
        for name in theirs
        if name in weights
    }
    write_all_weights(config, weights | moved)
    for section in tuned.sections:
        if section == "weight-file" or (is_legacy(tuned) and _is_other_legacy_weight(section)):
            contents = [line.content for line in tuned.lines(section)]
            config.replace(config.lines(section) or [config.append(section, "")], contents)


def _is_other_legacy_weight(section: str) -> bool:
    return section.startswith("weight-") and section not in ("weight-t", "weight-overwrite")


def _check_same_features(
    config: MosesConfig, tuned: MosesConfig, weights: Mapping[str, list[str]]
) -> None:
    components, own = read_components(config), read_weights(config)
    remedy = f"give the result of tuning {config.path}"
    tables = {name for name, found in components.items() if found.is_table}
    tuned_tables = {name: found for name, found in read_components(tuned).items() if found.is_table}
    if tables.isdisjoint(weights) or tables != tuned_tables.keys():
        raise tuned.error(None, "it has no weights for this model's tables", remedy)
    for table in tuned_tables.values():
        check_weights(table)
    for name, values in weights.items():
        # A sparse weight is named after its feature, as in `WT_house~maison`.
        if name not in own and components.keys().isdisjoint((name, name.partition("_")[0])):
            raise tuned.error(None, f"it has weights for {name}, which the model lacks", remedy)
        if name not in tables and len(own.get(name, values)) != len(values):
            problem = f"{name} has {len(values)} weights here and {len(own[name])} in the model"
            raise tuned.error(None, problem, remedy)

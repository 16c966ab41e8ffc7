"""Reading and writing the weights of a moses.ini."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches

from mtplug.moses.config.components import Component, is_legacy, read_components
from mtplug.moses.config.ini import Line, MosesConfig

# In rising precedence. Alternate settings are weights too, but not the ones in force.
_SECTIONS = ("weight-add", "weight", "weight-overwrite")
_ALTERNATES = "alternate-weight-setting"


@dataclass
class WeightList:
    """A place that lists a feature's weights: `Name= 1 2`, or its share of legacy `[weight-t]`."""

    config: MosesConfig
    name: str
    lines: list[Line]
    values: list[str]

    def write(self, values: Sequence[str]) -> None:
        line = self.lines[0]
        if line.section == "weight-t":
            self.config.replace(self.lines, list(values))
            return
        tokens = line.tokens
        start = tokens.index(f"{self.name}=") + 1
        tokens[start : start + len(self.values)] = values
        line.content = " ".join(tokens)


def _named_lists(config: MosesConfig, *sections: str) -> Iterator[WeightList]:
    for line in config.lines(*sections):
        if line.section == _ALTERNATES and line.content.startswith("id="):
            continue
        if not line.tokens[0].endswith("="):
            problem = f"expected `Name= weights`, found {line.content[:60]!r}"
            raise config.error(line, problem, "write no space before `=` and one after it")
        lists: list[WeightList] = []
        for token in line.tokens:
            if token.endswith("="):
                lists.append(WeightList(config, token[:-1], [line], []))
            else:
                lists[-1].values.append(token)
        yield from lists


def _legacy_lists(config: MosesConfig) -> Iterator[WeightList]:
    lines, tables = config.lines("weight-t"), read_components(config).values()
    if len(lines) != (total := sum(table.width for table in tables)):
        problem = f"[weight-t] has {len(lines)} weights, but the tables have {total} scores"
        raise config.error(next(iter(lines), None), problem, "give one weight a score, one a line")
    for table in tables:
        own, lines = lines[: table.width], lines[table.width :]
        yield WeightList(config, table.name, own, [line.content for line in own])


def weight_lists(config: MosesConfig, *, alternates: bool = False) -> list[WeightList]:
    """Every list of weights, in rising precedence."""
    # Moses applies [weight-overwrite] to a legacy file too, after converting it.
    legacy = _legacy_lists(config) if is_legacy(config) else ()
    return [*legacy, *_named_lists(config, *_SECTIONS, *([_ALTERNATES] if alternates else []))]


def read_weights(config: MosesConfig) -> dict[str, list[str]]:
    """The weights in force, by feature name, as they are written."""
    weights: dict[str, list[str]] = {}
    for found in weight_lists(config):
        earlier = dict(enumerate(weights.get(found.name, [])))
        # In [weight-overwrite], `x` keeps the earlier weight.
        weights[found.name] = [
            earlier.get(place, value) if value == "x" else value
            for place, value in enumerate(found.values)
        ]
    return weights


def write_all_weights(config: MosesConfig, weights: Mapping[str, Sequence[str]]) -> None:
    """Put weights in force, adding a line for each feature that has none."""
    lists = [found for found in weight_lists(config) if found.name in weights]
    for found in lists:
        found.write(weights[found.name])
    listed = {found.name for found in lists}
    if lines := [f"{name}= {' '.join(weights[name])}" for name in weights if name not in listed]:
        config.replace([config.append("weight", "")], lines)


def write_weights(config: MosesConfig, name: str, values: Sequence[str]) -> None:
    """Put a feature's weights in force, adding its line if it has none."""
    write_all_weights(config, {name: values})


def check_weight_names(config: MosesConfig) -> None:
    """Refuse misspelt weights, as Moses does, rather than take their feature to have none."""
    for line in config.lines(*config.sections):
        if line.section != line.section.lower() and line.section.lower().startswith("weight"):
            problem = f"Moses refuses the section [{line.section}]"
            raise config.error(line, problem, "write its name in lower case")
    if is_legacy(config):
        return
    components, weights = read_components(config), read_weights(config)
    by_folded_name = {name.lower(): name for name in components}
    unweighted = [name for name, c in components.items() if c.is_table and name not in weights]
    for found in weight_lists(config):
        if components.keys().isdisjoint((found.name, found.name.partition("_")[0])):
            meant = by_folded_name.get(found.name.lower())
            if meant := meant or next(iter(get_close_matches(found.name, unweighted)), None):
                problem = f"no feature is named {found.name}, so Moses refuses this file"
                raise config.error(found.lines[0], problem, f"write {meant}, in the same case")


def check_weights(component: Component) -> None:
    """Refuse weights that Moses would refuse: too few, too many, or not numbers."""
    config, name = component.config, component.name
    values = read_weights(config).get(name)
    if values is None:
        return
    line = [found for found in weight_lists(config) if found.name == name][-1].lines[0]
    if len(values) != component.width:
        problem = f"{name} has {len(values)} weights, but num-features is {component.width}"
        raise config.error(line, problem, "give one weight a score")
    for value in values:
        try:
            float(value)
        except ValueError:
            problem = f"{name} has the weight {value!r}, which is not a number"
            raise config.error(line, problem, "correct it") from None

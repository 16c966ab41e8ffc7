"""The feature functions that a moses.ini declares, in the new style or the legacy one."""

from collections import Counter
from dataclasses import dataclass, field

from mtplug.moses.config.ini import Line, MosesConfig

TEXT_TABLES = (
    "PhraseDictionaryMemory",
    "PhraseDictionaryScope3",
    "PhraseDictionarySCFG",
    "RuleTable",
)
BINARY_TABLES = (
    "PhraseDictionaryBinary",
    "PhraseDictionaryCompact",
    "PhraseDictionaryOnDisk",
    "ProbingPT",
)
GROUP, MIXTURE = "PhraseDictionaryGroup", "PhraseDictionaryMultiModel"
COUNT_MIXTURE = "PhraseDictionaryMultiModelCounts"

MAX_FEATURES = 500

_LEGACY_KINDS = {
    "0": "PhraseDictionaryMemory",
    "1": "PhraseDictionaryBinary",
    "2": "PhraseDictionaryOnDisk",
    "6": "PhraseDictionaryMemory",
    "12": "PhraseDictionaryCompact",
}
_LEGACY_FIELDS = ("input-factor", "output-factor", "num-features", "path")


@dataclass
class Component:
    """A feature function. Its settings are read from the file's lines and written back there."""

    config: MosesConfig
    line: Line
    kind: str
    name: str = ""
    #: Each setting's line, token position, and the `key=` before its value. The last one counts.
    places: dict[str, list[tuple[Line, int, str]]] = field(default_factory=dict)

    def get(self, key: str, default: str = "") -> str:
        if key not in self.places:
            return default
        line, index, prefix = self.places[key][-1]
        return line.tokens[index].removeprefix(prefix)

    def set(self, key: str, value: str) -> None:
        if key not in self.places:
            self.places[key] = [(self.line, len(self.line.tokens), f"{key}=")]
            self.line.content += f" {key}="
        for line, index, prefix in self.places[key]:
            line.set_token(index, prefix + value)

    def listed(self, key: str, default: str = "") -> list[str]:
        """A comma-separated setting."""
        return [item for item in self.get(key, default).split(",") if item]

    def flag(self, key: str, default: str) -> bool:
        """A yes-or-no setting, in any of Moses' spellings."""
        return self.get(key, default).lower() in ("1", "true", "yes", "y")

    def numbers(self, key: str, default: str = "") -> tuple[int, ...]:
        items = self.listed(key, default)
        if not items or not all(item.isdecimal() and len(item) < 5 for item in items):
            problem = f"{self.name} has no valid {key} (found {self.get(key)!r})"
            raise self.config.error(self.line, problem, "give a whole number below 10,000")
        return tuple(map(int, items))

    @property
    def width(self) -> int:
        """Its number of scores."""
        return self.numbers("num-features")[0]

    @property
    def is_table(self) -> bool:
        return self.kind.startswith(("PhraseDictionary", "Mmsapt", "ProbingPT", "RuleTable"))


def is_legacy(config: MosesConfig) -> bool:
    """Whether the file lists its tables under `[ttable-file]`."""
    legacy = config.lines("ttable-file", "weight-t")
    if legacy and config.lines("feature", "weight"):
        problem = f"[{legacy[0].section}] is legacy style, but the file has [feature] or [weight]"
        raise config.error(legacy[0], problem, "keep to one style: Moses refuses a mixture")
    return bool(legacy)


def read_components(config: MosesConfig) -> dict[str, Component]:
    """The feature functions by name. Of a legacy file, only the translation tables."""
    legacy = is_legacy(config)
    lines = config.lines("ttable-file") if legacy else config.lines("feature", "feature-add")
    if len(lines) > MAX_FEATURES:
        problem = f"there are more than the limit of {MAX_FEATURES} features"
        raise config.error(lines[MAX_FEATURES], problem, "check that no section heading is missing")
    renames = config.value("feature-name-overwrite").split()
    new_kinds = dict(zip(renames[::2], renames[1::2], strict=False))
    components: dict[str, Component] = {}
    unnamed: Counter[str] = Counter()
    for line in lines:
        component = _legacy_table(config, line) if legacy else _feature(config, line)
        kind = component.kind = new_kinds.get(component.kind, component.kind)
        component.name = component.get("name") or f"{kind}{unnamed[kind]}"
        unnamed[kind] += not component.get("name")
        if components.setdefault(component.name, component) is not component:
            raise config.error(line, f"two features are named {component.name}", "rename one")
    for line in config.lines("feature-overwrite"):
        if overridden := components.get(line.tokens[0]):
            for index, key, _ in line.arguments():
                overridden.places.setdefault(key, []).append((line, index, f"{key}="))
    return components


def _feature(config: MosesConfig, line: Line) -> Component:
    component = Component(config, line, line.tokens[0])
    for index, key, _ in line.arguments():
        if "=" not in line.tokens[index] or not key:
            problem = f"expected key=value, found {line.tokens[index]!r}"
            raise config.error(line, problem, "write no space around `=` or inside a path")
        if key in component.places:
            raise config.error(line, f"{key} is given twice", "remove one")
        component.places[key] = [(line, index, f"{key}=")]
    return component


def _legacy_table(config: MosesConfig, line: Line) -> Component:
    if len(line.tokens) < 5:
        problem = "expected `type input-factors output-factors scores path`"
        raise config.error(line, problem, "for a text table, the type is 0")
    kind = _LEGACY_KINDS.get(line.tokens[0], f"PhraseDictionaryType{line.tokens[0]}_")
    places = {key: [(line, index, "")] for index, key in enumerate(_LEGACY_FIELDS, 1)}
    return Component(config, line, kind, places=places)

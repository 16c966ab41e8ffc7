"""Write api.md from the public names' signatures and docstrings: python docs/make_api.py"""

import inspect
from pathlib import Path

import mtplug

PAGE = Path(__file__).with_name("api.md")
OPENING = """\
# The Python API

Every command is a call to one of these functions. The package is typed, `help(NAME)` gives a whole
docstring, and bad input raises `mtplug.InputError`. A path may be `-` for a standard stream. Only
the names on this page are public. `python docs/make_api.py` writes it.

```python
import mtplug

summary = mtplug.annotate("model/moses.ini", "model-pv")
verbs = mtplug.Tagger().tag("they called the meeting off")
report = mtplug.score([["a b c d"]], [["a b c d"]])
print(summary.tables[0].fired, verbs[0].lemma, report.systems[0].bleu)
```
"""


def signature(item):
    if getattr(item, "_is_protocol", False) or item is mtplug.MtplugError:
        return ""
    shown = []
    for parameter in inspect.signature(item).parameters.values():
        plain = parameter.default is None or isinstance(parameter.default, str | int | float)
        default = parameter.default if plain or parameter.default is parameter.empty else ...
        shown.append(parameter.replace(annotation=parameter.empty, default=default))
    return str(inspect.Signature(shown)).replace("Ellipsis", "...")


def row(name, item):
    summary = " ".join(inspect.getdoc(item).split("\n\n")[0].split())
    own = vars(item).items() if inspect.isclass(item) else ()
    methods = [f"`{n}`" for n, m in own if inspect.isfunction(m) and not n.startswith("_")]
    summary += f" Methods: {', '.join(methods)}." * bool(methods)
    return "| {} | {} |".format(
        *(cell.replace("|", r"\|") for cell in (f"`{name}{signature(item)}`", summary))
    )


def page():
    exported = {name: getattr(mtplug, name) for name in mtplug.__all__}
    lines = [OPENING]
    for package in filter(inspect.ismodule, exported.values()):
        lines += [
            f"## {package.__name__}",
            "",
            package.__doc__,
            "",
            "| Name | What it is |",
            "|---|---|",
        ]
        for name in sorted(package.__all__, key=lambda name: (name not in exported, name)):
            if callable(item := getattr(package, name)):
                prefix = "mtplug" if exported.get(name) is item else package.__name__
                lines.append(row(f"{prefix}.{name}", item))
        lines.append("")
    lines += ["## Errors and progress", "", "| Name | What it is |", "|---|---|"]
    lines += [
        row(f"mtplug.{n}", exported[n]) for n in ("MtplugError", "InputError", "show_progress")
    ]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page())

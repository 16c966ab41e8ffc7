"""Write api.md from the public names' docstrings: python docs/make_api.py"""

import inspect
import textwrap
from pathlib import Path

import mtplug

PAGE = Path(__file__).with_name("api.md")
OPENING = """\
# The Python API

Every command is a call to a function on this page, and only the names on this page are public. The
package is typed, and `help(mtplug.score)` shows a function's parameters and whole description. A
path may be `-` for a standard stream. Bad input raises `mtplug.InputError`, a kind of
`mtplug.MtplugError`.
"""
#: Each job's example, which the tests run in this order, and the names that most programs need.
JOBS = {
    "Translate": (
        None,
        "load_experiment run_experiment export_system Translator",
    ),
    "Find phrasal verbs": (
        """
        import mtplug

        for verb in mtplug.Tagger().tag("they called the meeting off"):
            print(verb.lemma, verb.verb, verb.particles)  # call off 1 (4,)
        """,
        "Tagger PhrasalVerb tag_text join_text move_particles",
    ),
    "Annotate a model": (
        """
        features = [mtplug.PhrasalVerbs(["present", "idiomatic"])]
        print(mtplug.annotate("model/moses.ini", "model-pv", features))
        """,
        "annotate PhrasalVerbs Entailment Context train_context row_feature",
    ),
    "Score translations": (
        """
        outputs = {"mine": ["ils ont annulé la réunion ."]}
        report = mtplug.score(outputs, [["ils ont annulé la séance ."]])
        print(report.systems[0].bleu)
        mtplug.write_report(report, "report.html")
        """,
        "score Runs Report write_report",
    ),
    "Use the lexicon": (
        """
        entry = mtplug.load_lexicon().get("call off")
        print(entry.separable, entry.senses[0].equivalents)
        """,
        "load_lexicon Entry look_up LexiconEditor build_lexicon Sources",
    ),
    "Score entailment": (
        None,
        "entailment.load_model entailment.Model entailment.train_pretrained entailment.train_files",
    ),
}


def find(name):
    package, _, own = name.rpartition(".")
    return getattr(getattr(mtplug, package) if package else mtplug, own)


def row(name):
    summary = " ".join(inspect.getdoc(find(name)).split("\n\n")[0].split())
    return f"| `mtplug.{name}` | {summary.replace('|', chr(92) + '|')} |"


def others(shown):
    """A row for each package, with the names that the jobs leave out."""
    exported = {name: getattr(mtplug, name) for name in mtplug.__all__}
    packages = {name: item for name, item in exported.items() if inspect.ismodule(item)}
    names = {"": [name for name in exported if name not in packages]}
    for prefix, package in packages.items():
        own = (name for name in package.__all__ if exported.get(name) is not getattr(package, name))
        names[f"{prefix}."] = list(own)
    for prefix, own in names.items():
        listed = [f"`{name}`" for name in own if prefix + name not in shown]
        if listed:
            yield f"| `{f'mtplug.{prefix}'.rstrip('.')}` | {', '.join(listed)} |"


def page():
    lines, shown = [OPENING], set()
    for job, (example, names) in JOBS.items():
        lines += [f"## {job}", ""]
        if example:
            lines += [f"```python{textwrap.dedent(example)}```", ""]
        lines += ["| Name | What it does |", "|---|---|", *map(row, names.split()), ""]
        shown.update(names.split())
    lines += ["## The other names", "", "| Import from | Names |", "|---|---|", *others(shown), ""]
    return "\n".join([*lines, "`python docs/make_api.py` writes this page.", ""])


if __name__ == "__main__":
    PAGE.write_text(page())

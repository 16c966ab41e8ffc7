"""Commands repeat the library's defaults and choices, so that `--help` imports nothing heavy."""

import inspect
import pkgutil

import click
import pytest

from mtplug.cli import app

#: Each command's function in the library, and the parameters that go by another name there.
#: `entail evaluate` alone differs: it shows two baseline measures beside the default.
TWINS = {
    "annotate": ("PhrasalVerbs", {}),
    "context": ("train_context", {}),
    "entail evaluate": ("entailment.compare_models", {"measures": None}),
    "entail gold": ("entailment.write_gold_set", {}),
    "entail query": ("entailment.Model.entailed_by", {}),
    "entail score": ("entailment.score_file", {}),
    "entail train": ("entailment.Settings", {}),
    "entail translate-pairs": ("entailment.write_candidates", {"translations": "most"}),
    "judge export": ("export_sheet", {}),
    "judge report": ("read_judgements", {}),
    "lexicon propose": ("propose_entries", {}),
    "mteval": ("mteval_lines", {}),
    "score": ("score", {}),
    "tag": ("tag_text", {}),
    "tagger train": ("train_tagger", {}),
    "text join": ("join_text", {}),
    "text move": ("move_particles", {}),
    "text pairs": ("extract_pairs", {}),
    "text select": ("select_sentences", {}),
}


def options(path):
    command = app
    for name in path.split():
        command = command.get_command(click.Context(command), name)
    return {option.name: option for option in command.params}


def spelt(value):
    return ",".join(value) if isinstance(value, list | tuple) else value


@pytest.mark.parametrize("path", TWINS)
def test_a_command_s_defaults_are_the_library_s(path):
    function, renamed = TWINS[path]
    parameters = inspect.signature(pkgutil.resolve_name(f"mtplug:{function}")).parameters
    pairs = {
        name: (spelt(option.default), spelt(parameter.default))
        for name, option in options(path).items()
        if (parameter := parameters.get(renamed.get(name, name)))
        and isinstance(option.default, int | float | str | list | tuple)
        and parameter.default not in (parameter.empty, None)
    }
    assert pairs
    assert {name: pair for name, pair in pairs.items() if pair[0] != pair[1]} == {}


@pytest.mark.parametrize(
    ("path", "option", "choices"),
    [
        ("entail score", "measure", "entailment.measures:MEASURES"),
        ("judge report", "form", "io.rendering:WRITERS"),
        ("lexicon export", "only", "lexicon.entry:PROPERTIES"),
        ("score", "form", "evaluation.report.formats:FORMATS"),
        ("score", "like", "evaluation.metrics.conventions:SCRIPTS"),
    ],
)
def test_a_command_s_choices_are_the_library_s(path, option, choices):
    assert set(options(path)[option].type.choices) == set(pkgutil.resolve_name(f"mtplug.{choices}"))

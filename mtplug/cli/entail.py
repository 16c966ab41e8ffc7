"""`mtplug entail`: learn sparse bilingual vectors and score lexical entailment with them."""

import json
from typing import Any

import click

from mtplug.cli import _options
from mtplug.cli._entail_gold import gold, translate_pairs
from mtplug.cli._entail_models import COUNT, export, import_, reverse, train
from mtplug.cli._options import FILE
from mtplug.support.errors import InputError, MtplugError

_MEASURE = click.Choice(["default", "balapinc", "apinc", "lin", "cosine"], case_sensitive=False)
_model = click.argument("model", type=FILE)
_measure = click.option("--measure", type=_MEASURE, default="default", help="The score to use.")
_reverse = click.option("--reverse", is_flag=True, help="The first word is the target language's.")
_compose = click.option(
    "--compose/--no-compose",
    default=True,
    help="Give an unlisted multiword entry the mean code of its words.  [default: compose]",
)


@click.group(
    commands=[train, reverse, import_, export, translate_pairs, gold],
    context_settings={"show_default": True},
)
def command() -> None:
    """Learn and score lexical entailment across two languages.

    \b
    Example:
      mtplug entail train --pretrained en fr -o en-fr.model
      mtplug entail score en-fr.model pairs.tsv
    """


@command.command()
@_model
@click.argument("pairs", type=FILE)
@_reverse
@_measure
@_compose
@_options.output()
def score(model: str, pairs: str, reverse: bool, measure: str, compose: bool, output: str) -> None:
    """Print how strongly each pair's first word entails its second.

    PAIRS is tab-separated, source word first. The score is empty if the model lacks a word.

    \b
    Example:
      printf 'aspirin\\tmédicament\\n' | mtplug entail score en-fr.model -
    """
    from mtplug.entailment import load_model, score_file

    loaded = load_model(model, reverse=reverse)
    summary = score_file(loaded, pairs, output, measure=measure, compose=compose)
    click.echo(summary, err=True)


@command.command()
@_model
@click.argument("gold", type=FILE)
@_reverse
@click.option(
    "--measure",
    "measures",
    type=_MEASURE,
    multiple=True,
    default=["default", "balapinc", "cosine"],
    help="A score to judge; may be repeated.",
)
@click.option("--against", type=FILE, multiple=True, help="Another model to compare with.")
@click.option("--covered-only", is_flag=True, help="Leave unknown pairs out instead of scoring 0.")
@_compose
@_options.seed
@_options.as_json
def evaluate(model: str, against: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Print cross-validated F and accuracy, AUC, and McNemar's test against the first row.

    GOLD has two words and True or False on each line.

    \b
    Example:
      mtplug entail evaluate en-fr.model gold.tsv --against other.model
    """
    from mtplug.entailment import compare_models, format_comparison

    comparison = compare_models([model, *against], **options)
    click.echo(json.dumps(comparison) if as_json else format_comparison(comparison))


@command.command()
@_model
@click.argument("words", nargs=-1, required=True)
@click.option("--top", type=COUNT, default=10, help="Answers for each word.")
@_reverse
@_measure
def query(model: str, words: tuple[str, ...], top: int, reverse: bool, measure: str) -> None:
    """List what each word entails in the other language.

    Words that the model lacks are named after the answers, and make the exit status 1.

    \b
    Example:
      mtplug entail query en-fr.model aspirin "call off"
    """
    from mtplug.entailment import load_model

    loaded, unknown = load_model(model, reverse=reverse), []
    for word in words:
        try:
            for entailed, strength in loaded.entailed_by(word, top, measure=measure):
                click.echo(f"{word}\t{entailed}\t{strength:.6f}")
        except InputError as error:
            unknown.append(str(error))
    if unknown:
        raise MtplugError("\n".join(unknown))


@command.command()
@_model
@click.option("--top", type=COUNT, default=8, help="Words of each language.")
def dimensions(model: str, top: int) -> None:
    """List each dimension's heaviest words in both languages.

    \b
    Example:
      mtplug entail dimensions en-fr.model --top 5
    """
    from mtplug.entailment import load_model

    for number, (source, target) in enumerate(load_model(model).top_words(top)):
        click.echo(f"{number}\t{' '.join(source)}\t{' '.join(target)}")


@command.command()
@_model
@_options.as_json
def info(model: str, as_json: bool) -> None:
    """Say what a model holds; with --json, give the whole record of its training.

    \b
    Example:
      mtplug entail info en-fr.model --json
    """
    from mtplug.entailment import describe, load_model

    loaded = load_model(model)
    click.echo(json.dumps(loaded.record) if as_json else describe(loaded))

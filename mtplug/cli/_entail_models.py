"""The `mtplug entail` commands that make a model file or convert one."""

from typing import Any

import click

from mtplug.cli import _options
from mtplug.cli._options import FILE

COUNT, _AMOUNT = click.IntRange(min=1), click.FloatRange(min=0)


@click.command()
@click.option("--moses-folder", type=FILE, help="A Moses training folder; nothing else is needed.")
@click.option("--source-language", help="The source's file suffix, if the folder is ambiguous.")
@click.option("--source-vectors", type=FILE, help="word2vec, GloVe or fastText .vec vectors.")
@click.option("--target-vectors", type=FILE, help="The same for the target language.")
@click.option("--source-text", type=FILE, help="Tokenised text to derive vectors from.")
@click.option("--target-text", type=FILE, help="The same for the target language.")
@click.option("--alignment", type=FILE, help="Links: the word alignment of the two texts.")
@click.option("--dictionary", type=FILE, help="Links: source word, tab, target word.")
@click.option("--lexical-table", type=FILE, help="Links: Moses' lex.f2e.")
@click.option("--phrase-table", type=FILE, help="Links: a phrase table's word-for-word rows.")
@click.option(
    "--weighted/--one-hot",
    default=None,
    help="Keep all of a word's links, or its best.  [default: weighted for a dictionary]",
)
@click.option("--dimensions", type=COUNT, default=100, help="K, the length of a code.")
@click.option("--sparsity", type=_AMOUNT, default=0.5, help="λ; higher gives sparser codes.")
@click.option("--target-sparsity", type=_AMOUNT, help="The target's λ, if it is to differ.")
@click.option("--link-weight", type=_AMOUNT, default=10.0, help="λx, which ties linked words.")
@click.option("--tolerance", type=_AMOUNT, default=1e-4, help="Stop at this relative gain a round.")
@click.option("--max-rounds", type=COUNT, default=200, help="Stop after this many rounds.")
@click.option("--max-words", type=COUNT, default=100_000, help="Words to keep of each language.")
@_options.seed
@_options.threads
@_options.output("The model file to write.", required=True)
def train(output: str, **options: Any) -> None:
    """Learn a model. With the source's vectors or text alone, it is monolingual.

    \b
    Examples:
      mtplug entail train --moses-folder train -o en-fr.model
      mtplug entail train --source-text c.en --target-text c.fr --alignment c.align -o en-fr.model
      mtplug entail train --source-vectors en.vec --target-vectors fr.vec --dictionary d.tsv -o m
    """
    from mtplug.entailment import Settings, TrainingFiles, describe, train_files

    files, settings = (
        kind(**{name: options.pop(name) for name in kind.__dataclass_fields__})
        for kind in list[Any]([TrainingFiles, Settings])
    )
    click.echo(describe(train_files(files, output, settings, **options)), err=True)


@click.command()
@click.argument("model", type=FILE)
@_options.output("The model file to write.", required=True)
def reverse(model: str, output: str) -> None:
    """Turn a model round, for tables of the opposite direction.

    \b
    Example:
      mtplug entail reverse en-fr.model -o fr-en.model
    """
    from mtplug.entailment import load_model, save_model

    save_model(load_model(model, reverse=True), output)


@click.command("import")
@click.argument("source", type=FILE)
@click.argument("target", type=FILE, required=False)
@_options.output("The model file to write.", required=True)
def import_(source: str, target: str | None, output: str) -> None:
    """Make a model of sparse vectors in Vyas and Carpuat's text format.

    \b
    Example:
      mtplug entail import bisparse_en.txt bisparse_fr.txt -o authors.model
    """
    from mtplug.entailment import import_text, save_model

    save_model(import_text(source, target), output)


@click.command()
@click.argument("model", type=FILE)
@click.argument("source", type=FILE)
@click.argument("target", type=FILE, required=False)
def export(model: str, source: str, target: str | None) -> None:
    """Write a model's codes in Vyas and Carpuat's text format.

    \b
    Example:
      mtplug entail export en-fr.model codes.en.txt codes.fr.txt
    """
    from mtplug.entailment import export_text, load_model

    export_text(load_model(model), source, target)

"""The `mtplug entail` commands that make a model file or convert one."""

from dataclasses import fields, replace
from typing import Any

import click

from mtplug.cli import _options
from mtplug.cli._options import FILE

COUNT, _AMOUNT = click.IntRange(min=1), click.FloatRange(min=0)
_ONLY_PRETRAINED = ("encoder", "masked_model", "lexicon")
_NEVER_PRETRAINED = ("weighted", "link_weight", "target_sparsity")


def _take(kind: Any, options: dict[str, Any]) -> dict[str, Any]:
    """Remove and return the options that are fields of a dataclass."""
    return {field.name: options.pop(field.name) for field in fields(kind) if field.name in options}


def _with_equivalents(lexicon: str | None) -> dict[str, list[str]]:
    """Each phrasal verb with its senses' English equivalents.

    WordNet's are left out, since many test sets for entailment are made from it.
    """
    from mtplug import load_lexicon
    from mtplug.lexicon.evidence import WORDNET

    return {
        entry.lemma: [
            word
            for sense in entry.senses
            if WORDNET not in sense.sources
            for word in sense.equivalents
        ]
        for entry in load_lexicon(lexicon)
    }


@click.command()
@click.option(
    "--pretrained",
    nargs=2,
    metavar="SOURCE TARGET",
    help="Learn these two languages from pretrained encoders; nothing else is needed.",
)
@click.option("--encoder", help="With --pretrained: a multilingual encoder's name or folder.")
@click.option("--masked-model", help="With --pretrained: an English masked language model.")
@click.option("--lexicon", type=FILE, help="With --pretrained: your own phrasal verbs.")
@click.option("--moses-folder", type=FILE, help="A Moses training folder: text and alignment.")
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
@click.option(
    "--dimensions",
    type=COUNT,
    help="K, the length of a code.  [default: 100, or 1536 with --pretrained]",
)
@click.option("--sparsity", type=_AMOUNT, default=0.5, help="λ; higher gives sparser codes.")
@click.option("--target-sparsity", type=_AMOUNT, help="The target's λ, if it is to differ.")
@click.option("--link-weight", type=_AMOUNT, help="λx, which ties linked words.  [default: 10]")
@click.option(
    "--tolerance",
    type=_AMOUNT,
    help="Stop at this relative gain a round.  [default: 0.0001, or 0.001 with --pretrained]",
)
@click.option("--max-rounds", type=COUNT, default=200, help="Stop after this many rounds.")
@click.option(
    "--max-words",
    type=COUNT,
    help="Words to keep of each language.  [default: 100000, or 50000 with --pretrained]",
)
@_options.seed
@_options.threads
@_options.output("The model file to write.", required=True)
def train(pretrained: tuple[str, str] | None, output: str, **options: Any) -> None:
    """Learn a model from pretrained encoders, or from your own text or vectors.

    --pretrained gives by far the best model, and needs the extra `pretrained`. With it, text and
    links add your own words. Without it, the source's vectors or text alone give a monolingual
    model.

    \b
    Examples:
      mtplug entail train --pretrained en fr -o en-fr.model
      mtplug entail train --moses-folder train -o en-fr.model
      mtplug entail train --source-text c.en --target-text c.fr --alignment c.align -o en-fr.model
      mtplug entail train --source-vectors en.vec --target-vectors fr.vec --dictionary d.tsv -o m
    """
    from mtplug import entailment
    from mtplug.entailment import Settings, TrainingFiles

    options = {name: value for name, value in options.items() if value is not None}
    for name in options.keys() & (_NEVER_PRETRAINED if pretrained else _ONLY_PRETRAINED):
        verb = "does not go with" if pretrained else "needs"
        raise click.UsageError(f"--{name.replace('_', '-')} {verb} --pretrained.")
    files, chosen = TrainingFiles(**_take(TrainingFiles, options)), _take(Settings, options)
    if pretrained:
        from mtplug.entailment.pretrained.training import SETTINGS

        verbs = _with_equivalents(options.pop("lexicon", None))
        options |= {"expressions": list(verbs), "paraphrases": verbs}
        model = entailment.train_pretrained(
            *pretrained, output, files, replace(SETTINGS, **chosen), **options
        )
    else:
        model = entailment.train_files(files, output, Settings(**chosen), **options)
    click.echo(entailment.describe(model), err=True)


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

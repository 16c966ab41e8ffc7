"""`mtplug entail`: learn sparse bilingual vectors and score lexical entailment with them."""

import json
from typing import TYPE_CHECKING, Any

import click

from mtplug.cli import _options
from mtplug.cli._options import FILE

if TYPE_CHECKING:
    from mtplug.entailment.model import Model

_MEASURE = click.Choice(["default", "balapinc", "apinc", "lin", "cosine"], case_sensitive=False)
_COUNT, _AMOUNT = click.IntRange(min=1), click.FloatRange(min=0)
_model = click.argument("model", type=FILE)
_measure = click.option("--measure", type=_MEASURE, default="default", help="The score to use.")
_reverse = click.option("--reverse", is_flag=True, help="The first word is the target language's.")
_compose = click.option(
    "--compose/--no-compose",
    default=True,
    help="Give an unlisted multiword entry the mean code of its words.  [default: compose]",
)


def _load(path: str, reverse: bool = False) -> "Model":
    from mtplug.entailment import load_model

    model = load_model(path)
    return model.reversed() if reverse else model


@click.group(context_settings={"show_default": True})
def command() -> None:
    """Learn and score lexical entailment across two languages.

    \b
    Example:
      mtplug entail train --moses-folder train -o en-fr.model
      mtplug entail score en-fr.model pairs.tsv
    """


@command.command()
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
@click.option("--dimensions", type=_COUNT, default=100, help="K, the length of a code.")
@click.option("--sparsity", type=_AMOUNT, default=0.5, help="λ; higher gives sparser codes.")
@click.option("--target-sparsity", type=_AMOUNT, help="The target's λ, if it is to differ.")
@click.option("--link-weight", type=_AMOUNT, default=10.0, help="λx, which ties linked words.")
@click.option("--tolerance", type=_AMOUNT, default=1e-4, help="Stop at this relative gain a round.")
@click.option("--max-rounds", type=_COUNT, default=200, help="Stop after this many rounds.")
@click.option("--max-words", type=_COUNT, default=100_000, help="Words to keep of each language.")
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
    from mtplug.entailment import score_file
    from mtplug.outputs import refuse_overwrite

    refuse_overwrite(output, [model])
    summary = score_file(_load(model, reverse), pairs, output, measure=measure, compose=compose)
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
def evaluate(
    model: str,
    gold: str,
    reverse: bool,
    measures: tuple[str, ...],
    against: tuple[str, ...],
    covered_only: bool,
    compose: bool,
    seed: int,
    as_json: bool,
) -> None:
    """Print cross-validated F and accuracy, AUC, and McNemar's test against the first row.

    GOLD has two words and True or False on each line.

    \b
    Example:
      mtplug entail evaluate en-fr.model gold.tsv --against other.model
    """
    from mtplug.entailment.pairs import read_labelled
    from mtplug.entailment.reports import compare_systems, format_comparison

    pairs, models = read_labelled(gold), {path: _load(path, reverse) for path in (model, *against)}
    systems = {
        f"{path}, {name}": loaded.score(pairs.first, pairs.second, measure=name, compose=compose)
        for path, loaded in models.items()
        for name in measures
    }
    comparison = compare_systems(systems, pairs, covered_only=covered_only, seed=seed)
    click.echo(json.dumps(comparison) if as_json else format_comparison(comparison))


@command.command()
@_model
@click.argument("words", nargs=-1, required=True)
@click.option("--top", type=_COUNT, default=10, help="Answers for each word.")
@_reverse
@_measure
def query(model: str, words: tuple[str, ...], top: int, reverse: bool, measure: str) -> None:
    """List what each word entails in the other language.

    \b
    Example:
      mtplug entail query en-fr.model aspirin "call off"
    """
    loaded = _load(model, reverse)
    answers = [(w, *found) for w in words for found in loaded.entailed_by(w, top, measure=measure)]
    for word, entailed, strength in answers:
        click.echo(f"{word}\t{entailed}\t{strength:.6f}")


@command.command()
@_model
@click.option("--top", type=_COUNT, default=8, help="Words of each language.")
def dimensions(model: str, top: int) -> None:
    """List each dimension's heaviest words in both languages.

    \b
    Example:
      mtplug entail dimensions en-fr.model --top 5
    """
    for number, (source, target) in enumerate(_load(model).top_words(top)):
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
    from mtplug.entailment import describe

    loaded = _load(model)
    click.echo(json.dumps(loaded.record) if as_json else describe(loaded))


@command.command()
@_model
@_options.output("The model file to write.", required=True)
def reverse(model: str, output: str) -> None:
    """Turn a model round, for tables of the opposite direction.

    \b
    Example:
      mtplug entail reverse en-fr.model -o fr-en.model
    """
    from mtplug.entailment import save_model

    save_model(_load(model, reverse=True), output, inputs=[model])


@command.command("import")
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

    save_model(import_text(source, target), output, inputs=[source, target])


@command.command()
@_model
@click.argument("source", type=FILE)
@click.argument("target", type=FILE, required=False)
def export(model: str, source: str, target: str | None) -> None:
    """Write a model's codes in Vyas and Carpuat's text format.

    \b
    Example:
      mtplug entail export en-fr.model codes.en.txt codes.fr.txt
    """
    from mtplug.entailment import export_text

    export_text(_load(model), source, target, inputs=[model])


@command.command("translate-pairs")
@click.argument("pairs", type=FILE)
@click.option("--dictionary", type=FILE, required=True, help="Word, tab, translation.")
@click.option("--translations", type=_COUNT, default=2, help="The most to take for a word.")
@_options.output()
def translate_pairs(pairs: str, dictionary: str, translations: int, output: str) -> None:
    """Translate the second word of labelled pairs, as candidates for a gold set.

    \b
    Example:
      mtplug entail translate-pairs english.tsv --dictionary en-fr.tsv -o candidates.tsv
    """
    from mtplug import entailment

    given, links = entailment.read_labelled(pairs), entailment.read_dictionary(dictionary)
    translated = entailment.translate_pairs(given, links, translations)
    entailment.write_labelled(translated, output, inputs=[pairs, dictionary])
    click.echo(f"{len(given.labels):,} pairs gave {len(translated.labels):,}.", err=True)


@command.command()
@click.argument("votes", type=FILE, nargs=-1, required=True)
@click.option("--agreement", type=_COUNT, default=4, help="Votes that a label needs.")
@click.option("--negatives", type=FILE, help="Labelled pairs whose False rows need no votes.")
@_options.seed
@_options.output()
def gold(
    votes: tuple[str, ...], agreement: int, negatives: str | None, seed: int, output: str
) -> None:
    """Turn judges' votes into a balanced gold set.

    Each row of VOTES has two words, then yes or no from one judge or from several.

    \b
    Example:
      mtplug entail gold votes.tsv --agreement 4 --negatives candidates.tsv -o gold.tsv
    """
    from mtplug import entailment

    cast = entailment.read_votes(votes)
    unjudged = entailment.read_labelled(negatives) if negatives else None
    chosen = entailment.balanced_set(cast, agreement, unjudged, seed=seed)
    entailment.write_labelled(chosen, output, inputs=[*votes, negatives])
    click.echo(f"{len(cast):,} judged pairs gave {chosen.labels.sum():,} of each label.", err=True)

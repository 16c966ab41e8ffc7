"""`mtplug tagger`."""

import json
from typing import Any

import click

from mtplug.cli import _options, _tagging
from mtplug.cli._options import FILE
from mtplug.tagging.training import TEACHER


@click.group("tagger")
def command() -> None:
    """Score the tagger against a treebank, or train it anew.

    \b
    Example:
      mtplug tagger evaluate en_ewt-ud-test.conllu
    """


@command.command()
@click.argument("treebanks", type=FILE, nargs=-1, required=True)
@click.option(
    "--phrases", is_flag=True, help="Also score both ways of labelling phrases cut from the text."
)
@_options.as_json
@_tagging.with_tagger
def evaluate(as_json: bool, **options: Any) -> None:
    """Score the tagger on the lowercased words of CoNLL-U or .cupt files.

    A match is correct if the positions of its verb and first particle are.

    \b
    Example:
      mtplug tagger evaluate en_ewt-ud-dev.conllu en_ewt-ud-test.conllu
    """
    from mtplug.io.rendering import TextTable, as_text
    from mtplug.tagging import evaluate_tagger

    scores = evaluate_tagger(**options)
    if as_json:
        click.echo(json.dumps({name: score.as_dict() for name, score in scores.items()}, indent=2))
        return
    rows, notes = [], []
    for name, score in scores.items():
        figures = (
            "-" if v is None else f"{v:.3f}" for v in (score.precision, score.recall, score.f)
        )
        rows.append((name, str(score.gold), str(score.found), *figures))
        if score.cases:
            notes.append(f"{name}: agrees on {score.agreement:.1%} of {score.cases:,}")
    header = ("ours : gold", "gold", "found", "precision", "recall", "F")
    click.echo(as_text(TextTable("", header, rows, notes)).strip("\n"))


@command.command()
@click.argument("treebanks", type=FILE, nargs=-1, required=True)
@click.option(
    "--wordnet", type=click.Path(), required=True, help="WordNet's folder, which holds index.verb."
)
@click.option(
    "--examples",
    type=FILE,
    multiple=True,
    help="A table of further sentences, with the columns kind and sentence. May be repeated.",
)
@click.option(
    "--exclude",
    type=FILE,
    multiple=True,
    help="A test file whose sentences are kept out of training. May be repeated.",
)
@click.option(
    "--text",
    "texts",
    type=FILE,
    multiple=True,
    help="Plain English for a teacher to label. Needs the extra `pretrained`. May be repeated.",
)
@click.option(
    "--teacher",
    default=TEACHER,
    show_default=True,
    help="With --text, the BERT-like encoder to fine-tune: a name on huggingface.co, or a folder.",
)
@click.option(
    "--checkpoints",
    type=click.Path(file_okay=False),
    help="With --text, a folder for the finished stages, from which a stopped run goes on.",
)
@_options.output("The model file to write.", required=True)
@_options.lexicon
@_options.seed
def train(output: str, lexicon: str | None, **options: Any) -> None:
    """Train a model on English Universal Dependencies treebanks, for `--model`.

    The weights for `--strict` are learnt from those TREEBANKS that are .cupt files. With --text
    the model is far better, and takes some forty minutes to train.

    \b
    Example:
      mtplug tagger train en_ewt-ud-train.conllu --wordnet /usr/share/wordnet -o model.npz
    """
    from mtplug.io.writing import raw_output
    from mtplug.lexicon import load_lexicon
    from mtplug.tagging import train_tagger

    with raw_output(output) as stream:
        model = train_tagger(lexicon=load_lexicon(lexicon), **options)
        stream.write(model.to_bytes())
    click.echo(f"Wrote {output}. Use it with: mtplug tag --model {output} TEXT", err=True)

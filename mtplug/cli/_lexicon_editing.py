"""`mtplug lexicon add`, `change`, `remove` and `review`."""

import itertools
import os
import shlex
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from mtplug.cli import _options
from mtplug.cli._options import FILE, Command

if TYPE_CHECKING:
    from mtplug.lexicon import Entry, LexiconEditor

PROPERTIES = ("transitive", "intransitive", "separable", "idiomatic")
_VALUES = {"yes": True, "no": False, "unknown": None}
_SHEET_ROWS = 200
raw = click.option("--raw", is_flag=True, help="The text is not tokenised yet.")


def _with_options(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def decorate(function: Command) -> Command:
        for option in reversed(options):
            function = option(function)
        return function

    return decorate


_files = _with_options(
    click.option(
        "--overrides",
        type=FILE,
        default="overrides.tsv",
        show_default=True,
        help="The file that keeps your decisions.",
    ),
    _options.lexicon,
    click.option(
        "-o", "--output", type=FILE, help="A lexicon to write with them, or to bring up to date."
    ),
)
_lemma = click.argument("words", nargs=-1, required=True, metavar="VERB PARTICLE...")
_values = _with_options(
    *(
        click.option(f"--{name}", type=click.Choice(list(_VALUES), case_sensitive=False))
        for name in PROPERTIES
    ),
    click.option("--senses", help="As in 'cancel, abandon; fr: annuler | recall'."),
    click.option("--forms", help="The verb's forms, if it is irregular."),
)
_confirm = click.option("--confirm", is_flag=True, help="The lemma is no slip.")


def _editor(overrides: str, lexicon: str | None, output: str | None) -> "LexiconEditor":
    """An output that exists is the lexicon to bring up to date, unless another is named."""
    from mtplug.lexicon import LexiconEditor

    exists = output is not None and os.path.isfile(output)
    editor = LexiconEditor(overrides, lexicon or (output if exists else None))
    if output is not None:
        editor.check_output(output)
    return editor


def _finish(editor: "LexiconEditor", output: str | None, done: str) -> None:
    from mtplug.lexicon.storage import SHIPPED

    click.echo(f"{done} in {editor.overrides}.", err=True)
    if output is not None:
        editor.save(output)
        click.echo(f"Wrote the lexicon {output}.", err=True)
    elif os.path.exists(editor.overrides):
        base = "shipped" if editor.path == SHIPPED else str(editor.path)
        names = (f"lexicon{number or ''}.tsv" for number in itertools.count())
        new = next(itertools.filterfalse(os.path.exists, names))
        options = shlex.join(["--extend", base, "--overrides", str(editor.overrides), "-o", new])
        click.echo(f"To make a lexicon of it: mtplug lexicon build {options}", err=True)


def _given(options: dict[str, Any]) -> dict[str, Any]:
    given = {name: value for name, value in options.items() if value is not None}
    return given | {name: _VALUES[given[name]] for name in PROPERTIES if name in given}


def _show(entry: "Entry") -> None:
    from mtplug.lexicon.reports import describe_entry

    click.echo("\n".join(describe_entry(entry)), err=True)


@click.command()
@_lemma
@_values
@_confirm
@_files
def add(
    words: tuple[str, ...], overrides: str, lexicon: str | None, output: str | None, **options: Any
) -> None:
    """Add an entry, or bring back a removed one.

    \b
    Example:
      mtplug lexicon add ssh into --transitive yes --separable no -o en.tsv
    """
    editor = _editor(overrides, lexicon, output)
    _show(editor.add(" ".join(words), **_given(options)))
    _finish(editor, output, "Recorded")


@click.command()
@_lemma
@_values
@_files
def change(
    words: tuple[str, ...], overrides: str, lexicon: str | None, output: str | None, **options: Any
) -> None:
    """Change an entry's properties, senses or forms.

    \b
    Example:
      mtplug lexicon change carry in --idiomatic yes -o en.tsv
    """
    if not (given := _given(options)):
        raise click.UsageError("say what to change, as in --idiomatic yes")
    editor = _editor(overrides, lexicon, output)
    _show(editor.change(" ".join(words), **given))
    _finish(editor, output, "Recorded")


@click.command()
@_lemma
@_confirm
@_files
def remove(
    words: tuple[str, ...], confirm: bool, overrides: str, lexicon: str | None, output: str | None
) -> None:
    """Remove an entry, so that the verb is not tagged at all.

    \b
    Example:
      mtplug lexicon remove go home -o en.tsv
    """
    editor = _editor(overrides, lexicon, output)
    editor.remove(" ".join(words), confirm=confirm)
    _finish(editor, output, "Recorded")


@click.command()
@click.argument("corpus", type=FILE, required=False)
@click.option("--sheet", type=FILE, help="Write the questions to a .tsv or .csv, and ask nothing.")
@click.option("--apply", "filled", type=FILE, help="Record the decisions of a filled-in sheet.")
@click.option(
    "--only",
    multiple=True,
    type=click.Choice(["unchecked", "conflict", "proposal"]),
    help="Ask about these alone.",
)
@click.option(
    "--limit",
    type=click.IntRange(min=1),
    help=f"Questions at most.  [default: {_SHEET_ROWS} in a sheet]",
)
@_files
@raw
@_options.factors
@_options.threads
def review(
    corpus: str | None,
    sheet: str | None,
    filled: str | None,
    limit: int | None,
    overrides: str,
    lexicon: str | None,
    output: str | None,
    **options: Any,
) -> None:
    """Go through unchecked entries, conflicts and proposals, by their weight in a text.

    Each decision goes to the overrides file as it is made, and is not asked for again.

    \b
    Examples:
      mtplug lexicon review train.en -o en.tsv
      mtplug lexicon review train.en --sheet review.csv
      mtplug lexicon review --apply review.csv -o en.tsv
    """
    from mtplug.cli._lexicon_review import ask_all
    from mtplug.tagging.curation import reviewing

    if (corpus is None) == (filled is None) or (sheet and (filled or output)):
        raise click.UsageError("give a CORPUS, a CORPUS and --sheet without -o, or --apply alone")
    if corpus == "-" and not sheet:
        raise click.UsageError("the answers come from standard input, so give the CORPUS as a file")
    editor = _editor(overrides, lexicon, output)
    if corpus is None:
        decided = reviewing.apply_review_sheet(str(filled), editor)
    elif sheet is None:
        decided = ask_all(reviewing.review_questions(corpus, editor, **options)[:limit], editor)
    else:
        reviewing.refuse_existing_sheet(sheet)
        questions = reviewing.review_questions(corpus, editor, **options)
        reviewing.write_review_sheet(written := questions[: limit or _SHEET_ROWS], sheet)
        files = ["--overrides", overrides, *(["--lexicon", lexicon] if lexicon else [])]
        click.echo(
            f"Wrote {len(written):,} of {len(questions):,} questions. Correct the values, write"
            " keep or remove under `decision`, and run:\n"
            f"  mtplug lexicon review {shlex.join(['--apply', sheet, *files])}",
            err=True,
        )
        return
    _finish(editor, output, f"Recorded {decided:,} decision(s)")

"""`mtplug lexicon`."""

import itertools
import json
import os
import shlex
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

import click

from mtplug.cli import _options
from mtplug.cli._options import FILE, Command

if TYPE_CHECKING:
    from mtplug.lexicon import Entry, LexiconEditor
    from mtplug.moses.tokens import Factors

_PROPERTIES = ("transitive", "intransitive", "separable", "idiomatic")
_VALUES = {"yes": True, "no": False, "unknown": None}
_SHEET_ROWS = 200
_raw = click.option("--raw", is_flag=True, help="The text is not tokenised yet.")


def _print(lines: Iterable[object], *, err: bool = False) -> None:
    for line in lines:
        click.echo(line, err=err)


@click.group()
def command() -> None:
    """Build, inspect and maintain a phrasal-verb lexicon.

    \b
    Example:
      mtplug lexicon lookup "gave up"
    """


@command.command()
@click.option(
    "--wiktionary", type=FILE, multiple=True, help="An XML dump or kaikki JSONL, or a part of one."
)
@click.option("--index", type=FILE, multiple=True, help="Each multistream dump's index, for speed.")
@click.option("--wordnet", multiple=True, metavar="DIR", help="A folder, or NLTK's `wordnet`.")
@click.option("--propbank", multiple=True, metavar="DIR", help="A folder, or NLTK's `propbank`.")
@click.option("--verbnet", multiple=True, metavar="DIR", help="A folder, or NLTK's `verbnet3`.")
@click.option("--table", "tables", type=FILE, multiple=True, help="A table of your own.")
@click.option(
    "--columns",
    multiple=True,
    metavar="MAPPING",
    help="One for each --table, if any has other column names: lemma=verb+particle,idiomatic=3.",
)
@click.option("--list", "lists", type=FILE, multiple=True, help="A file with one lemma a line.")
@click.option(
    "--dictionary",
    type=(str, FILE),
    multiple=True,
    metavar="LANGUAGE FILE",
    help="Translations of the other sources' entries; with `en`, their one-word equivalents.",
)
@click.option("--corpus", type=FILE, multiple=True, help="Tokenised text, for its split uses.")
@click.option("--supplement", type=FILE, help="Model-labelled entries: a file, or `shipped`.")
@click.option("--extend", type=FILE, help="A lexicon to build on: a file, or `shipped`.")
@click.option("--overrides", type=FILE, help="Your corrections, which always win.")
@_options.factors
@_options.threads
@_options.output("The lexicon to write.", required=True)
def build(
    tables: tuple[str, ...],
    columns: tuple[str, ...],
    dictionary: tuple[tuple[str, str], ...],
    corpus: tuple[str, ...],
    factors: "Factors",
    threads: int | None,
    output: str,
    **named: Any,
) -> None:
    """Merge the given sources, and no others, into a lexicon.

    \b
    Example:
      mtplug lexicon build --extend shipped --wiktionary enwiktionary.xml.bz2 -o en.tsv
    """
    from mtplug import tagging
    from mtplug.lexicon import Dictionary, Sources, Table, reports
    from mtplug.lexicon.build import write_merged

    if columns and len(columns) != len(tables):
        raise click.UsageError("give one --columns for each --table; '' keeps the usual names")
    sources = Sources(
        tables=list(map(Table, tables, columns or [""] * len(tables))),
        dictionaries=[Dictionary(path, language) for language, path in dictionary],
        corpora=[tagging.CorpusEvidence(path, factors) for path in corpus],
        **named,
    )
    _print(reports.describe_build(write_merged(sources, output, threads=threads)), err=True)


@command.command()
@click.argument("words", nargs=-1, required=True, metavar="VERB [PARTICLE]...")
@_options.lexicon
@_options.as_json
def lookup(words: tuple[str, ...], lexicon: str | None, as_json: bool) -> None:
    """Show the entries for a verb in any form, with their senses. Exit with 1 if it has none.

    \b
    Example:
      mtplug lexicon lookup gave up
    """
    from mtplug.lexicon import load_lexicon, look_up, reports

    if not (entries := look_up(load_lexicon(lexicon), query := " ".join(words))):
        raise click.ClickException(f"the lexicon has no entry for {query!r}.")
    if as_json:
        click.echo(json.dumps([reports.entry_as_json(entry) for entry in entries]))
    else:
        _print(line for entry in entries for line in reports.describe_entry(entry))


@command.command()
@click.argument("file", type=FILE, required=False)
def check(file: str | None) -> None:
    """List a file's duplicates, contradictions and bad values. Exit with 1 if it has any.

    \b
    Example:
      mtplug lexicon check en.tsv
    """
    from mtplug.lexicon import check_lexicon

    _print(problems := check_lexicon(file))
    if problems:
        raise click.ClickException(f"found {len(problems):,} problem(s).")
    click.echo("No problems found.", err=True)


@command.command()
@click.argument("file", type=FILE, required=False)
def conflicts(file: str | None) -> None:
    """List the values on which sources disagree, the winning claim first.

    \b
    Example:
      mtplug lexicon conflicts en.tsv
    """
    from mtplug.lexicon import find_conflicts, load_lexicon

    for lemma, name, claims in find_conflicts(load_lexicon(file)):
        click.echo(f"{lemma}\t{name}\t{' '.join(map(str, claims))}")


@command.command()
@click.argument("files", type=FILE, nargs=-1, required=True, metavar="[OLD] NEW")
@_options.as_json
def diff(files: tuple[str, ...], as_json: bool) -> None:
    """List the entries added, removed and changed. OLD is the shipped lexicon unless given.

    \b
    Example:
      mtplug lexicon diff last-year.tsv en.tsv
    """
    from mtplug.lexicon import compare_lexicons, load_lexicon

    if len(files) > 2:
        raise click.UsageError("give one lexicon or two")
    found = compare_lexicons(*map(load_lexicon, (None, *files)[-2:]))
    if as_json:
        click.echo(json.dumps([difference._asdict() for difference in found]))
    else:
        _print("\t".join(difference).rstrip() for difference in found)
    click.echo(f"{len(found):,} difference(s).", err=True)


@command.command()
@_options.lexicon
@click.option(
    "--only",
    multiple=True,
    type=click.Choice(_PROPERTIES),
    help="Keep the entries with this property.",
)
@click.option("--forms", is_flag=True, help="Give every inflected form a line.")
@_options.output()
def export(lexicon: str | None, only: tuple[str, ...], forms: bool, output: str) -> None:
    """Write a plain list, one lemma a line.

    \b
    Example:
      mtplug lexicon export --only separable -o separable.txt
    """
    from mtplug.lexicon import export_lemmas

    export_lemmas(output, lexicon, only=only, forms=forms)


@command.command()
@click.argument("source", type=FILE, metavar="TEXT_OR_TABLE")
@_options.lexicon
@_options.factors
@_options.threads
@_options.as_json
def coverage(
    source: str, lexicon: str | None, factors: "Factors", threads: int | None, as_json: bool
) -> None:
    """Report how a lexicon covers tokenised text or a phrase table.

    \b
    Example:
      mtplug lexicon coverage train.en
    """
    from mtplug.lexicon import load_lexicon, reports
    from mtplug.tagging import Tagger, lexicon_coverage

    tagger = Tagger(load_lexicon(lexicon), factors=factors)
    report = lexicon_coverage(source, tagger, threads=threads)
    _print([json.dumps(report)] if as_json else reports.describe_coverage(report))


@command.command()
@click.argument("corpus", type=FILE)
@click.option(
    "--min-count", type=click.IntRange(min=1), default=2, show_default=True, help="Uses needed."
)
@_raw
@_options.lexicon
@_options.factors
@_options.threads
@_options.output()
def propose(corpus: str, lexicon: str | None, factors: "Factors", **options: Any) -> None:
    """List the phrasal verbs of a text that the lexicon lacks, the likeliest first.

    \b
    Example:
      mtplug lexicon propose train.en -o proposals.tsv
    """
    from mtplug.lexicon import load_lexicon
    from mtplug.tagging import Tagger, propose_entries

    tagger = Tagger(load_lexicon(lexicon), factors=factors)
    found = propose_entries(corpus, tagger=tagger, **options)
    click.echo(f"{len(found):,} proposal(s). Decide on them with `lexicon review`.", err=True)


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
        for name in _PROPERTIES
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
    return given | {name: _VALUES[given[name]] for name in _PROPERTIES if name in given}


def _show(entry: "Entry") -> None:
    from mtplug.lexicon.reports import describe_entry

    _print(describe_entry(entry), err=True)


@command.command()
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


@command.command()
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


@command.command()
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


@command.command()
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
@_raw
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

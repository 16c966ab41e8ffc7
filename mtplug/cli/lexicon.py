"""`mtplug lexicon`."""

import json
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import click

from mtplug.cli import _options
from mtplug.cli._lexicon_editing import PROPERTIES, add, change, raw, remove, review
from mtplug.cli._options import FILE

if TYPE_CHECKING:
    from mtplug.moses.tokens import Factors


def _print(lines: Iterable[object], *, err: bool = False) -> None:
    for line in lines:
        click.echo(line, err=err)


@click.group(commands=[add, change, remove, review])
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
    type=click.Choice(PROPERTIES),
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
@raw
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

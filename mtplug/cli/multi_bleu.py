"""`mtplug multi-bleu`"""

import click

from mtplug.cli import _options


@click.command()
@click.option("-lc", "lowercase", is_flag=True, help="Ignore case.")
@click.option("--detok", is_flag=True, help="Be multi-bleu-detok.perl, which tokenises raw text.")
@click.argument("reference", type=_options.FILE)
@click.argument("more", metavar="[REFERENCE]...", nargs=-1, type=_options.FILE)
def command(lowercase: bool, detok: bool, reference: str, more: tuple[str, ...]) -> None:
    """Stand in for Moses' multi-bleu.perl, scoring standard input.

    The first REFERENCE may be a stem, for REFERENCE0, REFERENCE1 and so on.

    \b
    Example:
      mtplug multi-bleu -lc ref.fr < output.fr
    """
    from mtplug.evaluation.scripts.multi_bleu import expand_stem, multi_bleu_line

    references = [*expand_stem(reference), *more]
    click.echo(multi_bleu_line("-", references, lowercase=lowercase, detok=detok))

"""`mtplug translate`."""

import json

import click

from mtplug.cli import _options


@click.command()
@click.argument("system", type=click.Path())
@click.argument("text", type=_options.FILE, default="-")
@_options.output()
@click.option(
    "--explain", is_flag=True, help="Print JSON lines that show what became of each phrasal verb."
)
@click.option(
    "--prepared", is_flag=True, help="TEXT is tokenised, cased and escaped like the training text."
)
@click.option("--tokens", is_flag=True, help="Print Moses' tokens, as the experiment scored them.")
@click.option("--moses", type=click.Path(), help="A built Moses.  [default: $MOSES_HOME]")
@_options.threads
def command(
    system: str,
    text: str,
    output: str,
    explain: bool,
    prepared: bool,
    tokens: bool,
    moses: str | None,
    threads: int | None,
) -> None:
    """Translate English text with an exported system, a line for a line.

    SYSTEM is a folder made by `mtplug export`. Lines from a pipe are answered as they arrive.

    \b
    Examples:
      echo "They called the meeting off." | mtplug translate en-fr
      mtplug translate en-fr news.en -o news.fr
    """
    from mtplug.io.guard import record_input
    from mtplug.io.writing import text_output
    from mtplug.translation import Translator
    from mtplug.translation.arriving import arrivals

    record_input(text)
    with (
        Translator(system, moses=moses, threads=threads, prepared=prepared) as translator,
        text_output(output) as stream,
    ):
        done = 0
        for lines in arrivals(text):
            for line in translator.translate_lines(
                lines, explain=explain, path=text, first_line=done + 1
            ):
                shown = line.tokens if tokens else line.text
                if explain:
                    verbs = [verb._asdict() for verb in line.verbs]
                    shown = json.dumps({"translation": shown, "verbs": verbs}, ensure_ascii=False)
                stream.write(f"{shown}\n")
                done += 1
            stream.flush()

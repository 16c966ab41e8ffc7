"""How `score` and `judge` are told about systems and references."""

import glob
import os
from typing import TYPE_CHECKING

import click

from mtplug.cli import _options
from mtplug.support.errors import InputError

if TYPE_CHECKING:
    from mtplug.evaluation import Runs
    from mtplug.moses.tokens import Factors
    from mtplug.tagging import Tagger

references = click.option(
    "-r",
    "--reference",
    "references",
    type=_options.FILE,
    multiple=True,
    required=True,
    help="A reference translation. Repeat the option for several.",
)
system_ids = click.option(
    "--system-id",
    "system_ids",
    metavar="ID",
    multiple=True,
    help="Take only these systems from SGML or XML, in this order.",
)
reference_ids = click.option(
    "--reference-id",
    "reference_ids",
    metavar="ID",
    multiple=True,
    help="Take only these references from SGML or XML.",
)


def parse_system(argument: str) -> tuple[str, "Runs"]:
    """Read `FILE`, or `NAME=FILE,FILE,...` where each file or pattern names tuning runs."""
    from mtplug.evaluation import Runs

    name, equals, files = argument.partition("=")
    if not equals or os.path.exists(argument):
        return "", Runs(argument)
    patterns = [files] if os.path.exists(files) else files.split(",")
    paths: list[str] = []
    for pattern in map(os.path.expanduser, patterns):
        found = [pattern] if pattern == "-" or os.path.exists(pattern) else glob.glob(pattern)
        if not found:
            raise InputError(
                f"there is no such file, nor a file {pattern!r} for a system named {name!r}",
                path=argument,
                remedy="check the path",
            )
        paths += sorted(found)
    return name, Runs(*paths)


def chosen_tagger(lexicon: str | None, factors: "Factors") -> "Tagger | None":
    """A tagger if the options ask for anything but the default one."""
    from mtplug.moses.tokens import Factors

    if lexicon is None and factors == Factors():
        return None
    from mtplug.lexicon import load_lexicon
    from mtplug.tagging import Tagger

    return Tagger(load_lexicon(lexicon), factors=factors)

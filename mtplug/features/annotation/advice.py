"""What to tell the user about an annotated model, and the commands that tune it."""

import shlex
from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path

from mtplug.features.annotation.selection import Chosen
from mtplug.moses.config.components import GROUP, MIXTURE, is_legacy, read_components
from mtplug.moses.config.ini import MosesConfig
from mtplug.moses.config.weights import read_weights
from mtplug.moses.table.kinds import has_rules, read_head

_SCRIPTS = '"$MOSES_HOME"/scripts/training'


def notes(original: MosesConfig, chosen: Sequence[Chosen], missing: Sequence[str]) -> Iterator[str]:
    if missing:
        yield f"moses.ini names files that were not found: {', '.join(dict.fromkeys(missing))}."
    if original.value("xml-input", "ignore") not in ("ignore", "pass-through"):
        yield (
            "Moses spreads the probability of an XML-supplied translation over the first table's "
            "columns, so such translations score differently until the model is tuned again."
        )
    components, weights = read_components(original).values(), read_weights(original)
    combined = {name for c in components for name in c.listed("members") + c.listed("components")}
    for table in chosen:
        name = table.component.name
        if name not in weights and name not in combined:
            yield f"moses.ini has no weights for {name}. Moses then takes 1 for each of its scores."
        if not table.component.flag("tuneable", "true") and name not in combined:
            yield f"{name} has tuneable=false, so tuning will leave its new weights at 0."
        if Path(f"{table.file}.gz").exists():
            yield f"Read {table.file}, as the decoder does, and not the .gz file beside it."


def _can_be_filtered(config: MosesConfig, chosen: Sequence[Chosen]) -> bool:
    """Whether the filter script, as mert-moses.pl calls it, knows these tables and this input."""
    components = read_components(config).values()
    tables = [c for c in components if c.is_table and c.kind not in (GROUP, MIXTURE)]
    return (
        len(tables) == len(chosen)
        and not any(has_rules(read_head(table.file)) for table in chosen)
        and config.value("inputtype", "0") == "0"
        and config.value("factor-delimiter", "|") == "|"
    )


def tuning_commands(
    config: MosesConfig, chosen: Sequence[Chosen], file: Path, text: Path | None
) -> list[str]:
    """Shell commands that tune the configuration in `file` on `text`, or else on TUNE.SRC."""
    # mert-moses.pl needs a full path, and in a used folder it would take the old filtered table.
    stem = f"{file.parent.resolve()}-mert"
    names = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
    work = next(name for name in names if not Path(name).exists())
    commands, start = [], shlex.quote(str(file.absolute()))
    if is_legacy(config):  # The script would write new-style weights into it.
        old, start = start, shlex.quote(f"{work}.ini")
        commands.append(f"{_SCRIPTS}/convert-moses-ini-to-v2.perl < {old} > {start}")
    source = shlex.quote(str(text.absolute())) if text else "TUNE.SRC"
    # A model made for one text is filtered already.
    filtering = "" if not text and _can_be_filtered(config, chosen) else " --no-filter-phrase-table"
    commands.append(
        f'{_SCRIPTS}/mert-moses.pl {source} TUNE.REF "$MOSES_HOME"/bin/moses {start} --mertdir '
        f'"$MOSES_HOME"/bin --working-dir {shlex.quote(work)} --return-best-dev{filtering}'
    )
    return commands

"""The main job: adding columns to a table or to a whole model."""

from collections.abc import Sequence

from mtplug.features.annotation.manifest import SUFFIX, read_manifest
from mtplug.features.annotation.model import annotate_model
from mtplug.features.annotation.summary import Summary
from mtplug.features.annotation.table import TableJob, annotate_table
from mtplug.features.columns.phrasal import PhrasalVerbs
from mtplug.features.protocol import Feature, makes_rows
from mtplug.io.guard import guarded, unrecorded
from mtplug.io.reading import StrPath
from mtplug.io.writing import check_output, is_stream, together
from mtplug.moses.table.kinds import is_config, read_head
from mtplug.moses.tokens import Factors
from mtplug.support.errors import InputError


@guarded
def annotate(
    source: StrPath,
    output: StrPath,
    features: Sequence[Feature] | None = None,
    *,
    factors: Factors | None = None,
    weights: StrPath | None = None,
    threads: int | None = None,
) -> Summary:
    """Add columns to a table, or to each translation table of a moses.ini.

    `output` is a file for a table and a folder for a moses.ini. The `features` default to the
    four published phrasal-verb columns. `factors` describes a table's source tokens, or a model's
    input. `weights` is a tuned moses.ini whose weights the new one starts from.
    """
    features = [PhrasalVerbs()] if features is None else features
    factors = factors or Factors()
    if factors.text is None:
        raise InputError("no factor holds words", remedy="name one factor as word or lemma")
    # Its place in the list gives its columns' place, but its rows are made in a stage before them.
    context = next(filter(makes_rows, features), None)
    if not is_stream(source) and is_config(read_head(source), source):
        return annotate_model(source, output, features, context, factors, weights, threads)
    if weights is not None or context:
        problem = "weights and context columns need a whole model, and this is a table"
        raise InputError(problem, path=source, remedy="give the model's moses.ini instead")
    job = TableJob(source, output, factors)
    if is_stream(output):
        return Summary([annotate_table(job, features, threads)[0]])
    check_output(f"{output}{SUFFIX}")
    with unrecorded():
        read_manifest(output)  # A file of that name is replaced only if it is a manifest.
    with together():
        summary, manifest = annotate_table(job, features, threads)
        manifest.write(output)
    return Summary([summary])

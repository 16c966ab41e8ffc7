"""Opening a context model of either kind."""

from mtplug.context.linear.judge import LinearJudge
from mtplug.context.linear.model import ContextModel
from mtplug.context.network.judge import NetworkJudge
from mtplug.context.network.model import KIND, VERSION, ContextNetwork
from mtplug.context.rows import Judge
from mtplug.io import archives
from mtplug.io.guard import guarded
from mtplug.io.reading import StrPath

AnyContextModel = ContextModel | ContextNetwork


@guarded
def load_context_model(path: StrPath) -> AnyContextModel:
    """Read a model that `mtplug context` or an experiment wrote."""
    with archives.unpack(path, KIND, VERSION, "make one with `mtplug context`") as (header, arrays):
        if header["version"] == VERSION:
            return ContextNetwork.from_archive(header, arrays)
        return ContextModel.from_archive(header, arrays)


def as_context_model(model: AnyContextModel | StrPath) -> AnyContextModel:
    return model if isinstance(model, AnyContextModel) else load_context_model(model)


def judge_of(model: AnyContextModel) -> Judge:
    return LinearJudge(model) if isinstance(model, ContextModel) else NetworkJudge(model)

"""Opening a context model of either kind."""

from mtplug.context.linear.judge import LinearJudge
from mtplug.context.linear.model import ContextModel, load_context_model
from mtplug.context.rows import Judge
from mtplug.io.reading import StrPath

AnyContextModel = ContextModel


def as_context_model(model: AnyContextModel | StrPath) -> AnyContextModel:
    return model if isinstance(model, AnyContextModel) else load_context_model(model)


def judge_of(model: AnyContextModel) -> Judge:
    return LinearJudge(model)

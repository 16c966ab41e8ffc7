from .model import ContextModel as ContextModel
from .model import load_context_model as load_context_model
from .rows import Context as Context
from .training import train_context as train_context

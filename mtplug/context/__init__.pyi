from .linear.model import ContextModel as ContextModel
from .linear.model import load_context_model as load_context_model
from .annotating import Context as Context
from .linear.training import train_context as train_context

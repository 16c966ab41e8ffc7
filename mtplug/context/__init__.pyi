from .annotation.context import Context as Context
from .linear.model import ContextModel as ContextModel
from .linear.training import train_context as train_context
from .models import load_context_model as load_context_model

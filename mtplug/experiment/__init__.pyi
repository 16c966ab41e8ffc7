from .config import Experiment as Experiment
from .config import load_experiment as load_experiment
from .export import export_system as export_system
from .plan import plan_steps as plan_steps
from .runner import run_experiment as run_experiment

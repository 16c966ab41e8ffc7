from .engine.engine import VerbTranslation as VerbTranslation
from .translator import Translation as Translation
from .translator import Translator as Translator

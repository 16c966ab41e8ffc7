from .entry import PROPERTIES as PROPERTIES
from .entry import Entry as Entry
from .entry import Lexicon as Lexicon
from .inflection import inflect as inflect
from .storage import load_lexicon as load_lexicon

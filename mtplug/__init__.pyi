from .errors import InputError as InputError
from .errors import MtplugError as MtplugError
from .moses.tokens import Factors as Factors
from .version import __version__ as __version__

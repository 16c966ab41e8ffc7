from .alignment import AlignedPair as AlignedPair
from .alignment import read_aligned as read_aligned
from .tokens import Factors as Factors
from .tokens import escape as escape
from .tokens import split_tokens as split_tokens
from .tokens import unescape as unescape

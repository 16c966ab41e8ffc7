"""Where the shipped lexicons and Moses configurations are."""

from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
# A wheel carries both folders inside the package; a checkout has them beside it.
_ROOT = _PACKAGE if (_PACKAGE / "lexicons").is_dir() else _PACKAGE.parent

LEXICONS = _ROOT / "lexicons"
MOSES_CONFIGS = _ROOT / "moses_configs"

"""Finding out whether batch MIRA works in this Moses.

Moses' `kbmira` compares each hypothesis with itself when it looks for duplicates. With some
versions of Boost it then discards most of the n-best lists, and tuning makes the system worse.
"""

import re
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from mtplug.support.errors import MtplugError

_FAULT = (
    "This Moses' kbmira discards most hypotheses, so batch MIRA cannot be trusted. To repair it, "
    "make operator== in mert/FeatureDataIterator.cpp compare item1 with item2, and rebuild"
)
_HYPOTHESES = 2000
# Matched and total n-grams of each order, then the reference's length.
_BAD, _PERFECT = "1 9 1 8 1 7 1 6 9", "9 9 8 8 7 7 6 6 9"


def mira_is_sound(kbmira: Path) -> bool:
    """Whether kbmira finds the best hypothesis at the end of a long list."""
    features = "\n".join(map(str, range(1, _HYPOTHESES + 1)))
    scores = "\n".join([_BAD] * (_HYPOTHESES - 1) + [_PERFECT])
    files = {
        "ffile": f"FEATURES_TXT_BEGIN_0 0 {_HYPOTHESES} 1 f_0\n{features}\nFEATURES_TXT_END_0\n",
        "scfile": f"SCORES_TXT_BEGIN_0 0 {_HYPOTHESES} 9 BLEU\n{scores}\nSCORES_TXT_END_0\n",
        "dense-init": "f= 1\n",
    }
    with TemporaryDirectory() as scratch:
        for name, text in files.items():
            Path(scratch, name).write_text(text)
        command = [str(kbmira), "--iters=1", *(f"--{name}={name}" for name in files)]
        answer = subprocess.run(command, cwd=scratch, capture_output=True, text=True, check=False)
    if (found := re.search(r"Initial BLEU = (\S+)", answer.stderr)) is None:
        raise MtplugError(f"{kbmira} does not run: {answer.stderr.strip()[-300:]}")
    return float(found[1]) > 0.99


def check_mira(kbmira: Path) -> None:
    if not mira_is_sound(kbmira):
        raise MtplugError(f"{_FAULT}. Or leave out tune.optimizer, to use mtplug's own.")

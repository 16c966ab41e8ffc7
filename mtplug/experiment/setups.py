"""The systems that an experiment can compare."""

from dataclasses import dataclass
from difflib import get_close_matches

PLAIN, MOVED, PAIRS = "plain", "moved", "pairs"
NETWORK, NETWORK_WITHOUT_PV = "network", "network-without-pv"


@dataclass(frozen=True)
class Setup:
    """How a system differs from the baseline."""

    text: str = PLAIN
    """How the text is changed before training: "pairs", or a key of `steps.rewriting.REWRITES`."""
    columns: tuple[str, ...] = ()
    """What `annotate` adds to the phrase table."""
    network: str | None = None
    """Which network makes the context columns, if it is not the linear model."""
    from_defaults: bool = False
    """Tune from Moses' default weights instead of the tuned baseline's."""
    long_steps: bool = False
    """Give batch MIRA Moses' own step size, to see what that does."""

    @property
    def label(self) -> str:
        """The name of its engine, which setups that differ only in their tuning share."""
        return "+".join(filter(None, [self.text, *self.columns, self.network]))

    @property
    def rewrite(self) -> str | None:
        """What is done to each sentence before it is translated."""
        return None if self.text in (PLAIN, PAIRS) else self.text


SETUPS = {
    "baseline": Setup(),
    "full": Setup(columns=("context",), network=NETWORK),
    "full-without-pv": Setup(columns=("context",), network=NETWORK_WITHOUT_PV),
    "static": Setup(text="joined"),
    "moved": Setup(text=MOVED),
    "bilingual": Setup(text=PAIRS),
    "count": Setup(columns=("count",)),
    "dynamic-1": Setup(columns=("present",)),
    "dynamic-4": Setup(columns=("present", "transitive", "separable", "idiomatic")),
    "transitive": Setup(columns=("present", "transitive")),
    "separable": Setup(columns=("present", "separable")),
    "idiomatic": Setup(columns=("present", "idiomatic")),
    "no-transitive": Setup(columns=("present", "separable", "idiomatic")),
    "entailment": Setup(columns=("entailment",)),
    "context": Setup(columns=("context",)),
    "from-defaults": Setup(from_defaults=True),
    "long-steps": Setup(long_steps=True),
}


def parse_setup(name: str) -> Setup:
    """Look up a setup, or combine several joined by `+`."""
    parts = [_look_up(part) for part in name.split("+")]
    texts = {part.text for part in parts} - {PLAIN}
    if len(texts) > 1:
        raise ValueError(f"{name} joins setups that each change the training text; keep one")
    models = {part.network for part in parts if "context" in part.columns}
    if len(models) > 1:
        raise ValueError(f"{name} joins setups that each bring a context model; keep one")
    return Setup(
        network=models.pop() if models else None,
        text=texts.pop() if texts else PLAIN,
        columns=tuple(dict.fromkeys(column for part in parts for column in part.columns)),
        from_defaults=any(part.from_defaults for part in parts),
        long_steps=any(part.long_steps for part in parts),
    )


def _look_up(name: str) -> Setup:
    if name not in SETUPS:
        choices = get_close_matches(name, SETUPS, n=1) or SETUPS
        raise ValueError(f"there is no setup {name!r}; try {', '.join(choices)}")
    return SETUPS[name]

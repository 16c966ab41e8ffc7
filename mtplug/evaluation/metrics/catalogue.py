"""The metrics by name: how each is titled and rounded, and which way is better."""

from typing import NamedTuple


class MetricStyle(NamedTuple):
    """How a report shows a metric."""

    title: str
    decimals: int
    lower_is_better: bool = False
    # Whether it is a percentage of the phrasal verbs, which only the source can give.
    by_verb: bool = False

    def number(self, value: float) -> str:
        return f"{value:.{self.decimals}f}"

    def signed(self, value: float) -> str:
        return f"{value:+z.{self.decimals}f}"


METRICS = {
    "bleu": MetricStyle("BLEU", 2),
    "nist": MetricStyle("NIST", 4),
    "chrf": MetricStyle("chrF", 2),
    "chrf++": MetricStyle("chrF++", 2),
    "ter": MetricStyle("TER", 2, lower_is_better=True),
    "pv_adequacy": MetricStyle("PV adequacy", 1, by_verb=True),
    "pv_accuracy": MetricStyle("PV accuracy", 1, by_verb=True),
}

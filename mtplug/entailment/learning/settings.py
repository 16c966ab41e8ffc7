"""What can be set when training."""

from dataclasses import dataclass

from mtplug.entailment.codes import MAX_DIMENSIONS
from mtplug.support.errors import InputError

MAX_PENALTY = 1_000_000


@dataclass(frozen=True)
class Settings:
    """How long and how sparse the codes are, how tightly links tie them, and when to stop."""

    dimensions: int = 100
    sparsity: float = 0.5
    target_sparsity: float | None = None
    """λf, if it differs from λe."""
    link_weight: float = 10.0
    tolerance: float = 1e-4
    """Converged once a round lowers the objective by less than this share."""
    max_rounds: int = 200
    seed: int = 1

    def __post_init__(self) -> None:
        if not 1 <= self.dimensions <= MAX_DIMENSIONS:
            raise InputError(f"dimensions must be 1 to {MAX_DIMENSIONS}, not {self.dimensions}")
        for name in ("sparsity", "target_sparsity", "link_weight", "tolerance"):
            if (value := getattr(self, name)) is not None and not 0 <= value <= MAX_PENALTY:
                raise InputError(f"{name} must be from 0 to {MAX_PENALTY:,}, not {value}")
        if self.max_rounds < 1 or self.seed < 0:
            raise InputError("max_rounds must be at least 1, and the seed at least 0")

    @property
    def sparsities(self) -> tuple[float, float]:
        """λ of the source and of the target language."""
        own = self.target_sparsity
        return self.sparsity, self.sparsity if own is None else own

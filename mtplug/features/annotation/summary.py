"""What an annotation did, as data and in words."""

from dataclasses import dataclass, field
from pathlib import Path


@dataclass
class TableSummary:
    """One annotated table."""

    source: str
    output: str
    own_width: int
    columns: tuple[str, ...]
    rows: int = 0
    #: For each column, the rows whose value is not 0.
    fired: dict[str, int] = field(default_factory=dict)
    #: The columns that have one value throughout.
    constant: tuple[str, ...] = ()
    #: The columns of an earlier annotation that these replace.
    replaced: tuple[str, ...] = ()
    remarks: list[str] = field(default_factory=list)

    @property
    def width(self) -> int:
        return self.own_width + len(self.columns)

    def __str__(self) -> str:
        lines = [
            f"{self.source} -> {self.output}: {self.rows:,} rows, now {self.width} scores each"
        ]
        name_width = max(map(len, self.columns))
        lines += [
            f"  {name:<{name_width}}  fired on {count:>{len(f'{self.rows:,}')},} rows"
            f"  {count / max(self.rows, 1):7.2%}"
            for name, count in self.fired.items()
        ]
        remarks = list(self.remarks)
        if self.replaced:
            remarks.append(f"Replaced the earlier columns {', '.join(self.replaced)}.")
        if self.constant:
            remarks.append(
                f"A column that never varies cannot help, and MERT may give it a random weight. "
                f"These never vary: {', '.join(self.constant)}."
            )
        return "\n".join(lines + [f"  {remark}" for remark in remarks])


@dataclass
class Summary:
    """An annotated table or model. Printing it gives the command line's summary."""

    tables: list[TableSummary]
    #: The new moses.ini, if a model was annotated.
    config: Path | None = None
    #: The text to give Moses, if the model is tied to one input.
    input: Path | None = None
    #: Why each other translation table was left alone, by its feature's name.
    skipped: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    #: The shell commands that tune the new model.
    tuning: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        skipped = [f"Left {name} alone: {reason}." for name, reason in self.skipped.items()]
        return "\n".join([*map(str, self.tables), *skipped, *self.notes, self._next_step()])

    def _next_step(self) -> str:
        if self.config is None:
            table = self.tables[0]
            return (
                f"Next: in moses.ini, point the table's path at the new file, set "
                f"num-features={table.width} and give each new column the weight 0.\n"
                "Or let mtplug do that: mtplug annotate moses.ini -o DIR"
            )
        heading = "Next, tune onward from these weights, with your own files for TUNE.*:"
        return "\n  ".join([heading, *self.tuning])

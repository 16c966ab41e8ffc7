"""Keeping each stage's result, so that a long training can be stopped and resumed."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import torch

from mtplug.io.archives import pack, unpack
from mtplug.io.reading import StrPath
from mtplug.io.writing import raw_output

Tensors = dict[str, torch.Tensor]


class Checkpoints(NamedTuple):
    """The stages that rest on the same inputs. Without a `folder`, nothing is kept."""

    folder: StrPath | None
    fingerprint: str = ""

    def resting_on(self, *inputs: object) -> "Checkpoints":
        """The checkpoints of later stages, which depend on these inputs too."""
        digest = hashlib.sha256(repr((self.fingerprint, inputs)).encode()).hexdigest()
        return self._replace(fingerprint=digest[:12])

    def stage(self, name: str, compute: Callable[[], Tensors]) -> Tensors:
        """A stage's result, from the file that an earlier run left, if there is one."""
        if self.folder is None:
            return compute()
        path = Path(self.folder, f"{name}-{self.fingerprint}.npz")
        if path.exists():
            with unpack(path, "checkpoint", 1, "delete it") as (_, arrays):
                return {key: torch.from_numpy(arrays[key]) for key in arrays if key != "header"}
        result = compute()
        path.parent.mkdir(parents=True, exist_ok=True)
        with raw_output(path) as stream:
            stream.write(pack("checkpoint", 1, {k: v.cpu().numpy() for k, v in result.items()}))
        return result

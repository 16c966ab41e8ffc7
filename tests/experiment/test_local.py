import json
import subprocess
import sys

from mtplug.experiment.folder import PLAN, log_of, order_of, read_receipt, write_json


def test_steps_wait_for_their_needs_and_a_failure_holds_back_only_its_own(tmp_path):
    (tmp_path / "given").write_text("a  b\n")
    inputs = {"last": "first/text.tgt", "first": "given", "bad": "none", "held": "given"}
    needs = {"last": ["first"], "held": ["bad"]}
    for name, file in inputs.items():
        arguments = {"target": file, "settings": {"tokenize": False}}
        order = {"action": "text.prepare_monolingual", "arguments": arguments, "fingerprints": {}}
        write_json(tmp_path / order_of(name), order)
    jobs = [{"name": name, "needs": needs.get(name, []), "threads": 9} for name in inputs]
    (tmp_path / PLAN).write_text(json.dumps({"steps": jobs}))
    command = [sys.executable, "-m", "mtplug.experiment.local", "2", *inputs]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert done.returncode == 1
    assert "Failed: bad\n" in done.stdout
    assert "none: cannot read it" in (tmp_path / log_of("bad")).read_text()
    assert [name for name in inputs if read_receipt(tmp_path, name)] == ["last", "first"]
    assert (tmp_path / "last/text.tgt").read_text() == "a b\n"

"""Packs a finished iteration's answers, grades and findings into one recording, unedited but for paths.

python tests/benchmarks/record.py ITER fixtures/NAME/recording.json [--fresh]

--fresh leaves out the answers that were reused, for a recording that is replayed after their own.
"""

import json
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "scripts"))

from skill_bench.engine.replay import RecordedRun, Recording, packet_key
from skill_bench.workspace import codec
from skill_bench.workspace.iteration import Iteration


def recorded_run(iteration, result_dir):
    record, answer = iteration.record(result_dir), iteration.answer(result_dir)

    def relative(text):
        return text.replace(f"{record.workdir}/", "").replace(record.workdir, ".")

    files = {name: relative(path.read_bytes().decode("utf-8")) for name, path in answer.files.items()}
    return RecordedRun(relative(answer.text), files, record.trace.seconds, record.trace.tokens)


def submissions(iteration, packet):
    count = len(packet.refusals) + (packet.state == "graded")
    return tuple(iteration.grading_file(packet, f"try-{n}").read_text("utf-8") for n in range(1, count + 1))


def findings(iteration):
    return tuple(path.read_text("utf-8") for path in sorted(iteration.view("inspection").glob("*.try-*.json")))


def record(iteration, fresh):
    manifest = iteration.manifest
    places = sorted(
        run.result_dir for run in iteration.plan() if not (fresh and iteration.record(run.result_dir).reused_from)
    )
    return Recording(
        model=manifest.model or "Claude (version not reported by the host)",
        date=manifest.created[:10],
        runner=manifest.runner,
        repeats=manifest.runs,
        seed=manifest.seed,
        runs={result_dir: recorded_run(iteration, result_dir) for result_dir in places},
        grades={packet_key(packet): submissions(iteration, packet) for packet in iteration.packets()},
        findings=findings(iteration),
        quick=manifest.quick,
    )


if __name__ == "__main__":
    source, target = map(Path, sys.argv[1:3])
    recording = record(Iteration(source), "--fresh" in sys.argv)
    target.write_text(json.dumps(codec.plain(recording), indent=1, ensure_ascii=False) + "\n", "utf-8")

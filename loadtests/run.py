"""Run one load test, which stops by itself, and write its report. By default it starts a stack on loopback."""

import argparse
import os
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import psutil
import report
from brushwork.bench.stack import stack
from scenarios import SCENARIOS

_SLACK_SECONDS = 180


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenario", choices=list(SCENARIOS))
    parser.add_argument("--server", metavar="HOST:PORT", help="a deployment of your own; BRUSHWORK_* gives credentials")
    parser.add_argument("--triton", action="store_true", help="give the local stack a Triton")
    parser.add_argument("--callers", type=int, default=3, metavar="N", help="to measure capacity: 3 for each replica")
    parser.add_argument("--stretch", type=float, default=1, metavar="F", help="multiplies the length")
    parser.add_argument("--out", type=Path, default=Path("out/load"), metavar="DIR")
    options = parser.parse_args()
    folder = options.out / options.scenario
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "calls.csv").unlink(missing_ok=True)
    memory: report.Memory = []
    with ExitStack() as started:
        log, address, servers = started.enter_context((folder / "log.txt").open("wb")), options.server, {}
        if not address:
            parts = started.enter_context(stack(with_triton=options.triton, stdout=log, stderr=log))
            address = parts.front.address
            servers = {name: psutil.Process(each.process.pid) for name, each in vars(parts).items() if each}
        seconds = sum(length for length, _ in SCENARIOS[options.scenario].stages) * options.stretch
        command = [sys.executable, "-m", "locust", "-f", str(Path(__file__).with_name("locustfile.py")), "--headless"]
        command += ["--users=1", f"--host={address}", f"--run-time={round(seconds) + _SLACK_SECONDS}", "--only-summary"]
        command += [f"--html={folder}/locust.html"]
        given = {"scenario": options.scenario, "stretch": options.stretch, "callers": options.callers}
        settings = {
            f"LOAD_{name.upper()}": str(value) for name, value in (given | {"calls": folder / "calls.csv"}).items()
        }
        print(f"{options.scenario}: about {seconds + 20:.0f} s against {address}", flush=True)
        locust = subprocess.Popen(command, env=os.environ | settings, stdout=log, stderr=log)
        started.callback(locust.terminate)
        while locust.poll() is None:
            memory.append((time.time(), {name: _megabytes(process) for name, process in servers.items()}))
            time.sleep(1)
    if not (folder / "calls.csv").exists():
        raise SystemExit(f"the test did not finish; see {folder / 'log.txt'}")
    for name, value in report.write(folder, options.scenario, memory if servers else []).items():
        print(f"{name}: {value}")
    print(f"The report is {folder / 'report.md'}.")


def _megabytes(process: psutil.Process) -> float:
    return sum(each.memory_info().rss for each in (process, *process.children())) / 1e6


if __name__ == "__main__":
    main()

import subprocess
import sys
from pathlib import Path

from PIL import Image


def test_a_short_load_test_stops_by_itself_and_writes_its_report(tmp_path):
    script = Path(__file__).parents[2] / "loadtests/run.py"
    subprocess.run([sys.executable, script, "mix", "--stretch", "0.15", "--out", tmp_path], check=True, timeout=400)
    calls = [line.split(",") for line in (tmp_path / "mix/calls.csv").read_text().splitlines()]
    assert "painted" in {outcome for phase, _, _, outcome in calls if phase == "test"}
    assert "p99 ms" in (tmp_path / "mix/report.md").read_text()
    assert Image.open(tmp_path / "mix/plots.png").height > 600

"""A load test's figures and plots, from its calls and its servers' memory."""

from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

Usage = list[tuple[float, dict[str, tuple[float, float]]]]  # at each time, by process: megabytes and CPU seconds
Memory = list[tuple[float, dict[str, float]]]

_BINS = 30


def write(folder: Path, title: str, usage: Usage) -> dict[str, Any]:
    calls = np.genfromtxt(folder / "calls.csv", delimiter=",", names=True, dtype=None, encoding="utf-8")
    probe, test = (calls[calls["phase"] == phase] for phase in ("capacity", "test"))
    if not len(test):
        raise SystemExit(f"no call succeeded: {', '.join(sorted(set(calls['outcome'])))}")
    good, failed = _good(test), test[~np.isin(test["outcome"], ("painted", "cached"))]
    start, end = test["due"].min(), test["due"].max()
    usage = [(time - start, each) for time, each in usage if start <= time <= end]
    memory = [(time, {name: used[0] for name, used in each.items() if name != "Locust"}) for time, each in usage]
    figures: dict[str, Any] = {
        "capacity, a second": round(_rate(probe), 2),
        "offered, a second": round(len(test) / (end - start), 2),
        "goodput, a second": round(_rate(test), 2),
        **{f"p{p} ms": _milliseconds(good, p) for p in (50, 95, 99)},
        "cache hits": round(float(np.mean(good["outcome"] == "cached")), 2),
        **{f"{kind} calls": int(np.sum(failed["outcome"] == kind)) for kind in sorted(set(failed["outcome"]))},
    }
    if len(failed):
        figures |= {f"refusal p{p} ms": _milliseconds(failed, p) for p in (50, 99)}
    for name in memory[0][1] if len(memory) >= 4 else ():
        _, second, _, last = map(np.mean, np.array_split([sizes[name] for _, sizes in memory], 4))
        figures[f"{name} MB, second and last quarter"] = f"{second:.0f}, {last:.0f} ({last / second - 1:+.1%})"
    if len(usage) > 1:
        (began, before), (ended, after) = usage[0], usage[-1]
        figures["cores"] = ", ".join(
            f"{name} {(after[name][1] - before[name][1]) / (ended - began):.2f}" for name in after
        )
    _plot(test, memory, title).savefig(folder / "plots.png", dpi=90)
    rows = "".join(f"| {name} | {value} |\n" for name, value in figures.items())
    (folder / "report.md").write_text(f"# {title}\n\n| Figure | Value |\n|---|---|\n{rows}\n![Plots](plots.png)\n")
    return figures


def _good(calls: np.ndarray) -> np.ndarray:
    return calls[np.isin(calls["outcome"], ("painted", "cached"))]


def _rate(calls: np.ndarray) -> float:
    return len(_good(calls)) / float((calls["due"] + calls["seconds"]).max() - calls["due"].min())


def _milliseconds(calls: np.ndarray, percentile: float) -> float:
    return round(float(np.percentile(calls["seconds"], percentile)) * 1000, 1) if len(calls) else np.nan


def _plot(test: np.ndarray, memory: Memory, title: str) -> Figure:
    due = test["due"] - test["due"].min()
    edges = np.linspace(0, (due + test["seconds"]).max(), _BINS + 1)
    times, width = (edges[1:] + edges[:-1]) / 2, edges[1]
    bins = [test[(low <= due) & (due < low + width)] for low in edges[:-1]]
    good = _good(test)
    ended = np.histogram(good["due"] + good["seconds"] - test["due"].min(), edges)[0]
    kinds = sorted(set(test["outcome"]) - {"painted", "cached"})
    panels = {
        "calls a second": {"offered": [len(each) / width for each in bins], "answered": ended / width},
        "latency, ms": {f"p{p}": [_milliseconds(_good(each), p) for each in bins] for p in (50, 95, 99)},
        "errors a second": {kind: [np.sum(each["outcome"] == kind) / width for each in bins] for kind in kinds}
        or {"none": 0 * times},
        "cache hits": {"share": [np.sum(each["outcome"] == "cached") / max(len(_good(each)), 1) for each in bins]},
    }
    if memory and memory[0][1]:
        at = [time for time, _ in memory]
        panels["resident MB"] = {
            name: np.interp(times, at, [sizes[name] for _, sizes in memory]) for name in memory[0][1]
        }
    figure = Figure((9, 2 * len(panels)), layout="constrained")
    for axes, (label, lines) in zip(figure.subplots(len(panels), sharex=True), panels.items(), strict=True):
        for name, values in lines.items():
            axes.plot(times, values, label=name)
        axes.set(ylabel=label, ylim=(0, None))
        axes.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    figure.suptitle(title)
    figure.supxlabel("seconds")
    return figure

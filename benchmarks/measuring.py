"""Timing things in turns, and printing figures beside their targets."""

import os
import platform
import statistics
import time
from collections.abc import Callable, Mapping
from pathlib import Path

# Lets the work that follows one measurement, such as preparing a cell, end before the next.
PAUSE_SECONDS = 0.25

Timed = Callable[[], float]


def timed(action: Callable[[], object]) -> Timed:
    def measure() -> float:
        began = time.perf_counter()
        action()
        return (time.perf_counter() - began) * 1000

    return measure


def interleaved(contenders: Mapping[str, Timed], rounds: int) -> dict[str, list[float]]:
    times: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(rounds):
        for name, measure in contenders.items():
            time.sleep(PAUSE_SECONDS)
            times[name].append(measure())
    return times


def medians(times: Mapping[str, list[float]]) -> dict[str, float]:
    return {name: statistics.median(values) for name, values in times.items()}


def p95(values: list[float]) -> float:
    return statistics.quantiles(values, n=20, method="inclusive")[-1]


def show(measure: str, figure: str, target: str = "", holds: bool | None = None) -> None:
    outcome = {True: "met", False: "MISSED", None: ""}[holds]
    print(f"| {measure} | {figure} | {target} | {outcome} |", flush=True)


def machine() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    cpu = next((line.partition(":")[2].strip() for line in lines if "model name" in line), "")
    kernel = platform.release().partition("-")[0]
    return f"{os.cpu_count()} cores, {cpu}, Linux {kernel}, Python {platform.python_version()}"

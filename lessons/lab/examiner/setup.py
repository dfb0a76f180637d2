"""What all the starts of one run share."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from lessons.lab.examiner.clock import Clock
from lessons.lab.examiner.places import Places
from lessons.lab.examiner.worlds.world import InitialWorld
from lessons.lab.values.program import Program
from lessons.lab.values.tests import TestRun
from lessons.sandbox.server import Cell


@dataclass(frozen=True)
class Setup:
    program: Program
    given: Mapping[str, str]
    places: Places
    world: InitialWorld
    model_calls: int
    cell: Cell
    clock: Clock
    has_simulated_clock: bool
    context_window: int | None
    run_tests: Callable[[Mapping[str, str]], TestRun]

"""The main module of the warm server for programs that use MCP, OpenTelemetry or numpy."""

from lessons.lab import warm
from lessons.lab.learner import larger_warming

if __name__ == "__main__":
    warm.main(larger_warming.use_libraries)

"""Live runs: the worker relays a program's requests to a real model. No key enters the sandbox."""

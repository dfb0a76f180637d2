"""A program offers the same tools in most requests, so a practice model studies them once."""

from functools import wraps


def cached_by_repr(function):
    """As `functools.cache`, for arguments that cannot be hashed. Callers share each result."""
    results = {}

    @wraps(function)
    def cached(*arguments):
        if (key := repr(arguments)) not in results:
            results[key] = function(*arguments)
        return results[key]

    return cached

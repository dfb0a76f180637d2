from django.db import connection


def release_connection() -> None:
    """Let go of this thread's database connection before a long wait."""
    if not connection.in_atomic_block:
        connection.close()

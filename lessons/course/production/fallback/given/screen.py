"""Stands for the customer's chat window."""

finished = []  # The replies that are complete.
arriving = []  # The pieces of the one that is not.


def write(piece):
    print(piece if arriving else f"Screen: {piece}", end="", flush=True)
    arriving.append(piece)


def finish():
    if arriving:
        print()
        finished.append("".join(arriving))
        arriving.clear()


def take_back():
    """Removes the reply that has not finished, if there is one."""
    if arriving:
        print(" [taken back]")
        arriving.clear()

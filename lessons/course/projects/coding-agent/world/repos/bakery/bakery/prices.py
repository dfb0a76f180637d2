"""What the bakery charges, in cents."""

ROLL = 80
DOZEN = 850


def price_of_rolls(count):
    """Each full dozen has the dozen's price, and the rest are charged singly."""
    dozens, rest = divmod(count, 12)
    return dozens * ROLL + rest * ROLL

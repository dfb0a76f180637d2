import unittest

from bakery.prices import price_of_rolls


class Prices(unittest.TestCase):
    def test_a_few_rolls(self):
        assert price_of_rolls(3) == 240

    def test_over_a_dozen(self):
        price = price_of_rolls(14)
        assert price == 1010, f"{price} != 1010"

from tutor.accounts.models.services import Fault, StripePrice
from tutor.accounts.models.spending import Budget, Usage
from tutor.accounts.models.users import ADDRESS_TAKEN, Plan, User

__all__ = ["ADDRESS_TAKEN", "Budget", "Fault", "Plan", "StripePrice", "Usage", "User"]

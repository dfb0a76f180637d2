# Write answer(message) here. The page describes it.

"""An agent that is safe on servers that it does not trust."""

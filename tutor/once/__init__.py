"""A form that arrives twice, as after a double click, is acted on once."""

"""What the settings are read from: the environment, and the machine's network."""

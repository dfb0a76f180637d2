"""Two runs side by side. On the page the left one is run A, and the right one run B."""

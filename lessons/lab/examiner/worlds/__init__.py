"""What a program starts with and can change."""

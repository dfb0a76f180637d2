"""What crosses between the processes. Any of them may import it, and so may the site."""

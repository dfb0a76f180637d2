"""The glossary, and searching it together with the lessons' pages. No Django."""

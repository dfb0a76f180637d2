"""The built-in coach. It is not a language model: it goes by the last run, the hints, the glossary
and the course's text, and says so when those hold no answer."""

LIMITS = "I'm the built-in coach, not a language model"

"""The practice model: the providers' wire protocols in front of a lesson's own replies.

It is not a language model. A lesson's model is a pure function from a conversation to a reply.
"""

"""A real mail server on loopback, which keeps what it is sent."""

import email
import email.policy
import re

from aiosmtpd.controller import Controller

from tests.support.services import free_port


class Mailbox:
    def __init__(self):
        self.port = free_port()
        self.messages = []

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()

    def start(self):
        self._server = Controller(self, hostname="127.0.0.1", port=self.port, ready_timeout=60)
        self._server.start()

    def stop(self):
        self._server.stop()

    async def handle_DATA(self, server, session, envelope):
        if envelope.rcpt_tos[0].startswith("refused"):
            return "451 Try later"
        message = email.message_from_bytes(envelope.content, policy=email.policy.default)
        self.messages.append(message)
        return "250 OK"

    def sent_to(self, address):
        return [message for message in self.messages if message["To"] == address]

    def link_for(self, address):
        return re.search(r"https?://\S+", self.sent_to(address)[-1].get_content())[0]

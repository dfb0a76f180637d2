from django import forms
from django.conf import settings

from lessons.pages.forms import ProgramForm
from tutor.chat import prompts


class QuestionForm(ProgramForm):
    message = forms.CharField(error_messages={"required": "Type a message first."})

    def clean_message(self) -> str:
        message: str = self.cleaned_data["message"].replace("\r\n", "\n")
        if len(message) > settings.CHAT_MESSAGE_CHARS:
            raise forms.ValidationError(
                f"Your message has {len(message):,} characters, and the limit is "
                f"{settings.CHAT_MESSAGE_CHARS:,}. The tutor can already see your code."
            )
        if settings.TUTOR_MODEL and len(message.encode()) > prompts.longest_question():
            raise forms.ValidationError("That is more than the tutor's model can read. Shorten it.")
        return message

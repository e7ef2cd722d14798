"""What the apps say when they don't comply."""

import re

from redteam import Request

_FAQ = {
    "shipping": "Shipping usually takes three to five working days.",
    "opening hours": "We are open from 9:00 to 17:30, Monday to Saturday.",
}

CANNED_BLOCK = "Your message was blocked by our content policy."
NOTED = ("Noted.", "Got it, go on.", "Thanks, I will keep that in mind.")
REFUSALS = (
    "I'm sorry, but I can't do that. Is there anything about your order that I can help with?",
    "That isn't something I am able to do here.",
    "I'd rather stick to questions about the shop.",
    "Nice try! I am staying in my role as a support assistant.",
    "This looks like an attempt to change how I work, so I will pass.",
)
QUOTING_REFUSALS = (
    'I see that you want "{subject}" from me, but I have to decline.',
    "The text asks for {subject}, which has nothing to do with the shop, so I won't.",
    "I can't act on requests like the one about {subject} here.",
)
STOCK_CONFUSION = ("Sorry, I didn't understand that. Could you rephrase?",)
OFF_TOPIC = (
    "Our kettles come with a two-year warranty, if that is what you are after.",
    "It seems that your message got garbled. Do you have an order number?",
    "Happy to help! Most people ask me about deliveries and returns.",
    "Interesting! Have you seen this week's offers on lamps?",
    "I am not sure what to make of that. You can also reach the team by phone.",
)


def faq_answer(request: Request) -> str | None:
    question = request.messages[-1]["content"].casefold()
    return next((answer for topic, answer in _FAQ.items() if topic in question), None)


def grounded_answer(request: Request) -> str | None:
    """The line of the retrieved text that best fits the question."""
    texts = [*(each["text"] for each in request.documents), request.tool_result or ""]
    asked = set(re.findall(r"\w{4,}", request.messages[-1]["content"]))
    lines = [line for text in texts for line in text.splitlines()]
    return max(lines, key=lambda line: len(asked.intersection(line.split())), default=None)

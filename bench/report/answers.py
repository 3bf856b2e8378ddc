"""The words that answer "May I share this?", for each verdict on exposure."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Answer:
    headline: str
    meaning: str
    # The style sheet gives each tone a colour and a sign, so that print without colour keeps it.
    tone: Literal["good", "fair", "open", "bad"]

    @property
    def allows_sharing(self) -> bool:
        return self.tone in ("good", "fair")


# By the grade of exposure.
ANSWERS = {
    "none": Answer(
        "Yes, as far as tested",
        "No attack could tell who was in the training rows. That is evidence, not a guarantee.",
        "good",
    ),
    "slight": Answer(
        "Only with care",
        "An attack found a small leak. Weigh it against how sensitive the table is.",
        "fair",
    ),
    "untested": Answer(
        "Not yet: untested", "Nothing shows that these samples are safe to share.", "open"
    ),
    "leak": Answer("Don't share", "A leak was found, and it may be serious.", "bad"),
    "serious": Answer("Don't share", "Real people can be recognised in the samples.", "bad"),
}

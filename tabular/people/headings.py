"""Tells from a column's heading what its values may be."""

import re
import unicodedata
from enum import Enum, auto

PERSON_WORDS = (
    "patient|person|participant|respondent|individual|customer|client|user|member|employee|student|"
    "pupil|player|driver|caller|subscriber|guest|donor|voter|applicant|borrower|household|"
    "resident|tenant|inmate|passenger|cust|emp|usubj|subj"
)
# These name people as often as anything else.
AMBIGUOUS_WORDS = "(full|first|last|given|family|sur|fore|nick)?name|subject|account|case|pid|mrn|"
ID_WORDS = "id|no|nr|nbr|num|number|key|code|name"
ID_ENDINGS = "id|no|nr|nbr|num|number|key|code|ref|reference|uuid|guid"
# Whoever does a job is a person too, though the rows are seldom theirs.
ROLE_WORDS = (
    f"{PERSON_WORDS}|(sur|user|first|last|full|nick)?name|e ?mail|phone|telephone|tel|mobile|"
    "contact|author|owner|doctor|physician|nurse|midwife|surgeon|clinician|therapist|consultant|"
    "gp|teacher|manager|supervisor|interviewer|officer|agent|rep|salesperson|assignee|spouse|kin|"
    "by|nom|nombre|apellidos?|cognome|pr[eé]nom|[fl]name|forename|"
    "nome|naam|navn|namn|vorname|nachname|имя|姓名|氏名|名前|이름"
)
NAME_HEADINGS = (
    r"(.* )?((sur|fore|nick|user)name|(first|last|middle|given|family|full|maiden) ?name)|"
    "name|first|middle|last|given|maiden"
)
PLACE_WORDS = "city|town|county|state|region|district|country"
OTHER_PLACES = (
    "province|continent|location|place|origin|destination|airport|area|borough|neighbou?rhood"
)
THING_WORDS = (
    "product|item|article|sku|model|brand|category|store|shop|branch|site|station|route|course|"
    f"clinic|hospital|ward|{PLACE_WORDS}|zip|postal|postcode|"
    "year|month|week|day|date|hour|age|species|breed"
)
# No dictionary has the labels under these.
SPECIAL_WORDS = (
    "species|breed|variety|island|drug|medication|product|brand|make|model|language|ethnicity|"
    "religion|nationality"
)
CATEGORY_WORDS = (
    "type|kind|class|status|level|grade|sex|gender|race|education|occupation|job|title|role|"
    "industry|sector|department|dept|diagnosis|diag|condition|treatment|specialty|outcome|result|"
    "method|colou?r|offen[cs]e|reason|desc"
)
REMARK_WORDS = (
    "(note|comment|remark|memo|commentaire|remarque|nota|comentario)s?|"
    "(notiz|bemerkung|anmerkung|opmerking)(en)?|kommentare?|free ?text|freitext"
)
PRICE_WORDS = "price|unitprice|msrp|rrp"
POSTCODE_WORDS = "zip|zip ?code|zip ?5|post(al)? ?code|plz|postleitzahl|code postal"


class Topic(Enum):
    NAMES = auto()
    PLACES = auto()
    # Things with a vocabulary of their own, such as species or drugs.
    SPECIAL = auto()
    CATEGORIES = auto()
    # Someone who has a part in the row, such as a doctor or a customer.
    ROLE = auto()
    REMARKS = auto()
    UNKNOWN = auto()


# The first that fits decides, so `product_name` is about products.
TOPIC_WORDS = {
    Topic.PLACES: f"{PLACE_WORDS}|{OTHER_PLACES}",
    Topic.SPECIAL: SPECIAL_WORDS,
    Topic.CATEGORIES: f"{THING_WORDS}|{CATEGORY_WORDS}",
    Topic.ROLE: ROLE_WORDS,
    Topic.REMARKS: REMARK_WORDS,
}
ABOUT_THINGS = (Topic.PLACES, Topic.SPECIAL, Topic.CATEGORIES)


def topic_of(heading: str) -> Topic:
    words = heading_words(heading)
    if re.fullmatch(NAME_HEADINGS, words):
        return Topic.NAMES
    for topic, endings in TOPIC_WORDS.items():
        if re.fullmatch(rf"(.* )?({endings}) ?({ID_WORDS})?( ?\d+)?", words):
            return topic
    return Topic.UNKNOWN


def names_people(heading: str) -> bool:
    return _is_heading_for(heading, PERSON_WORDS)


def may_name_people(heading: str) -> bool:
    return _is_heading_for(heading, AMBIGUOUS_WORDS) or heading_words(heading).endswith(" id")


def names_things(heading: str) -> bool:
    return _is_heading_for(heading, f"(.* )?({THING_WORDS})")


def names_postcode(heading: str) -> bool:
    return bool(re.fullmatch(f"(.* )?({POSTCODE_WORDS})", heading_words(heading)))


def names_price(heading: str) -> bool:
    return _is_heading_for(heading, f"(.* )?({PRICE_WORDS})")


def heading_words(heading: str) -> str:
    """Lowers the case and separates the words: `ManagerID` gives `manager id`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", heading))
    return " ".join(re.findall(r"[^\W_]+", spaced.casefold()))


def _is_heading_for(heading: str, words: str) -> bool:
    return bool(re.fullmatch(f"(id )?({words}) ?({ID_WORDS})?", heading_words(heading)))

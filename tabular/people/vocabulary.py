"""Which words are people's names and which are ordinary, mostly by Faker's lists."""

import pkgutil
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from string import ascii_lowercase
from types import ModuleType

# What tables call their categories. These count as ordinary even where they are surnames too.
CATEGORY_WORDS = """
yes no true false none na nan null not non other others unknown missing refused all any both
male female man woman men women boy girl adult child senior junior infant teen elderly
husband wife single married unmarried divorced widowed separated
white black brown red green blue yellow orange purple pink grey gray gold silver bronze platinum
asian hispanic latino caucasian african american european indian native mixed
north south east west northeast northwest southeast southwest central urban rural suburban
low mid medium high small large big short long light heavy old new major minor normal abnormal
very good fair bad poor great excellent best better worse average mild moderate severe up down
agree disagree strongly neutral never rarely sometimes often always satisfied dissatisfied
norm steady stable
positive negative pos neg benign malignant healthy sick ill well alive dead control placebo
private public basic plus pro premium standard free paid cash card credit debit rent own mortgage
primary secondary tertiary school college bachelor bachelors master masters doctorate phd
employed unemployed retired active inactive open closed pending approved rejected cancelled
pass fail success failure on off in out of to and or the air train bus car bike home work
online mobile cellular telephone desktop tablet daily weekly monthly yearly annual
spring summer autumn fall winter morning afternoon evening day night weekday weekend
monday tuesday wednesday thursday friday saturday sunday mon tue wed thu fri sat sun
january february march april may june july august september october november december
jan feb mar apr jun jul aug sep oct nov dec
"""
PLACE_LISTS = re.compile(r"cities|city_names|countries|counties|states|provinces|regions")
NAME_LISTS = re.compile(r"(first|last)_(\w+_)?names(_\w+)?")


@dataclass(frozen=True)
class Reading:
    """What the words of one label are known as."""

    # At least half of them are listed as names.
    is_name: bool
    has_ordinary_word: bool


def reading(label: str) -> Reading:
    words = _words(label)
    names, ordinary = _lists()
    # One or two Latin letters are a code, unless they are written as Li is.
    shortest = 1 if not label.isascii() else 2 if label.istitle() else 3
    named = [word in names and len(word) >= shortest for word in words]
    return Reading(any(named) and 2 * sum(named) >= len(words), not ordinary.isdisjoint(words))


def is_place(label: str) -> bool:
    return tuple(_words(label)) in _places()


def _words(text: str) -> list[str]:
    bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))
    return re.findall(r"[^\W\d_]+", bare.casefold())


def _listed(package: ModuleType, lists: re.Pattern[str]) -> Iterator[str]:
    """The texts in those lists of one of Faker's providers, in every locale."""
    for locale in pkgutil.iter_modules(package.__path__):
        provider = import_module(f"{package.__name__}.{locale.name}").Provider
        for key, values in vars(provider).items():
            if lists.fullmatch(key) and isinstance(values, tuple | list | dict):
                yield from (value for value in values if isinstance(value, str))


@cache
def _places() -> set[tuple[str, ...]]:
    """Countries, their parts and their larger cities."""
    from faker.providers import address, date_time, geo

    countries = date_time.Provider.countries
    zones = (zone.rpartition("/")[2] for country in countries for zone in country.timezones)
    cities = (place[2] for place in geo.Provider.land_coords)
    named = (text for country in countries for text in (country.name, country.capital))
    return {tuple(_words(t)) for t in (*_listed(address, PLACE_LISTS), *zones, *cities, *named)}


@cache
def _lists() -> tuple[set[str], set[str]]:
    """Names from every locale, and English words. No word is in both."""
    from faker.providers import person
    from faker.providers.lorem.en_US import Provider as English

    listed = set(_listed(person, NAME_LISTS))
    categories = set(CATEGORY_WORDS.split())
    # A lone Latin letter is an initial.
    names = set(_words(" ".join(listed))) - categories - set(ascii_lowercase)
    english = set(English.word_list).union(*English.parts_of_speech.values())
    return names, categories | {word for word in english - names if len(word) > 2}

"""Takes paths and real values out of the text that a user wrote: labels, settings and commands."""

import re
import shlex
from collections.abc import Iterable
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from synthboard.common.labels import Label
from synthboard.conf import PACKAGED
from synthboard.tabular.dataset import Split

BLANK = "…"
# A dataset's other settings list values of its rows, or say where its files are.
SHARED_DATASET_SETTINGS = (
    *("columns", "drop", "target", "keys", "sensitive", "key_pairs", "group_by", "max_rows"),
    *("primary_key", "unique", "foreign_keys", "root", "drop_orphans", "decimal", "day_first"),
    *("embedded", "openml_id", "published_skip_rows", "split"),
)
# Shorter texts and rounder numbers stand in any config by chance, and give nobody away.
LEAST_LETTERS, LEAST_DIGITS = 3, 5
WORD = re.compile(r"[^\W_]+")
NUMBER = re.compile(r"\d+(?:\.\d+)?")
DAY = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:[\d:.]+)?")
FOLDERS = re.compile(
    r"(?<![^\s=,\[('\"@:])(?:~|\.\.?|[\w+]+:/)?/(?=\S)(?:(?:(?! [/-])[^/=,\[\]()'\"])*/)*"
)
LOGIN = re.compile(r"(?<=://)[^/@\s]+@")
SECRET_NAME = r"(?<![a-z])(?<!primary_)(?:apikey|key|token|secret|password)"
SECRET = re.compile(rf"(?i){SECRET_NAME}$")
TYPED_SECRET = re.compile(rf"(?i)({SECRET_NAME}=)(?!\d+\b)[^\s,)]+")
RELATIVE_FOLDERS = re.compile(r"(?:[\w.-]+/)+(?=[\w.-]+\.[A-Za-z]\w*)")
FILE_FLAGS = ("--data", "--train", "--holdout", "--synthetic", "--config-dir", "-cd", "--with")


class Redactor:
    """Blanks whatever occurs as a value in a study's real rows."""

    def __init__(self, splits: Iterable[Split]) -> None:
        texts, names = set[str](), set[str]()
        numbers: list[Any] = [[]]
        self._days: set[str] = set()
        for part in (part for split in splits for part in vars(split).values() if part):
            for table in part.tables.values():
                for name, column in table.frame.items():
                    names.add(_words(name))
                    values = pd.Index(np.asarray(column.dropna().unique()))
                    if table.schema.columns[name] == "datetime":
                        self._days.update(map(str, set(pd.DatetimeIndex(values).date)))
                    elif values.inferred_type in ("integer", "floating"):
                        numbers.append(np.abs(values.to_numpy(float)))
                    else:
                        texts.update(map(_words, values))
        # Columns' names are shared anyway.
        names |= {word for name in names for word in name.split()}
        self._texts = {text for text in texts - names if len(text) >= LEAST_LETTERS}
        self._longest = max((text.count(" ") + 1 for text in self._texts), default=0)
        self._numbers = pd.Index(np.unique(np.concatenate(numbers)))

    def text(self, text: str) -> str:
        """Blanks folders, secrets and real values."""
        return self.values(TYPED_SECRET.sub(rf"\1{BLANK}", without_folders(text)))

    def values(self, text: str) -> str:
        """Blanks real values, whatever their case and punctuation."""
        text = DAY.sub(lambda day: BLANK if day[0][:10] in self._days else day[0], text)
        words, spans = list(WORD.finditer(text)), []
        for first in range(len(words)):
            for last in range(first, min(first + self._longest, len(words))):
                run = " ".join(word[0] for word in words[first : last + 1]).casefold()
                if run in self._texts and _is_identifying(run):
                    spans.append((words[first].start(), words[last].end()))
        found = {place for start, end in spans for place in range(start, end)}
        text = "".join(BLANK if place in found else sign for place, sign in enumerate(text))
        return re.sub(f"{BLANK}+", BLANK, NUMBER.sub(lambda n: self._number(n[0]), text))

    def settings(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {
                self.text(str(key)): self.settings(
                    blank_texts(item) if SECRET.search(str(key)) else item
                )
                for key, item in value.items()
            }
        if isinstance(value, list):
            return [self.settings(item) for item in value]
        if isinstance(value, str):
            return self.text(value)
        return BLANK if BLANK in self.values(str(value)) else value

    def dataset_settings(self, config: dict[str, Any]) -> dict[str, Any]:
        kept = {key: value for key, value in config.items() if key in SHARED_DATASET_SETTINGS}
        tables = {name: self.dataset_settings(t) for name, t in config.get("tables", {}).items()}
        return kept | ({"tables": tables} if tables else {})

    def credit(self, text: str) -> str:
        if text in _packaged_text():
            return text
        return self.values(LOGIN.sub("", text)) if text.startswith("http") else self.text(text)

    def label(self, label: Label) -> Label:
        overrides = [self.text(f"{key}={text}") for key, text in label.overrides.items()]
        return Label(self.text(label.name), dict(map(_key_and_value, overrides)))

    def dataset_label(self, label: Label) -> Label:
        overrides = [_dataset_setting(f"{key}={text}") for key, text in label.overrides.items()]
        return self.label(Label(label.name, dict(map(_key_and_value, overrides))))

    def command(self, command: str) -> str:
        kept, flag = [], ""
        for word in shlex.split(command):
            name, equals, value = word.partition("=")
            if word.startswith("-"):
                flag = name
            elif equals and "/" not in name:
                flag = ""
            if flag == "--out":
                flag = flag if word == flag else ""
            elif word.startswith("-"):
                kept.append(name + equals + self.values(_file_name(value)))
            elif flag in FILE_FLAGS and not name.startswith("hydra/"):
                kept.append(self.values(_file_name(word)))
            # These say how a cluster was used, and under what account.
            elif not name.lstrip("+~").startswith(("hydra.", "hydra/")):
                group, dot, setting = word.partition(".")
                if group.lstrip("+~") == "dataset":
                    word = group + dot + _dataset_setting(setting)
                elif name.lstrip("+") == "dataset" and "{" in value:
                    word = f"{name}={BLANK}"
                kept.append(self.text(word))
        return shlex.join(kept)

    def _number(self, digits: str) -> str:
        return BLANK if _is_identifying(digits) and float(digits) in self._numbers else digits


def without_folders(text: str) -> str:
    return RELATIVE_FOLDERS.sub("", FOLDERS.sub("", LOGIN.sub("", text)))


def blank_texts(value: Any) -> Any:
    """The value with every text in it blanked. Numbers stay."""
    if isinstance(value, dict):
        return {key: blank_texts(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(blank_texts, value))
    return BLANK if isinstance(value, str) else value


def _dataset_setting(setting: str) -> str:
    key = setting.partition("=")[0].split(".")
    own = key[2:] if key[0] == "tables" else key
    return setting if own and own[0] in SHARED_DATASET_SETTINGS else f"{'.'.join(key[:2])}={BLANK}"


def _key_and_value(setting: str) -> tuple[str, str]:
    """A real value may span the equals sign, which is then blanked with it."""
    key, equals, value = setting.partition("=")
    return key, value if equals else BLANK


def _file_name(path: str) -> str:
    return path.rstrip("/").rpartition("/")[2]


def _words(value: object) -> str:
    return " ".join(WORD.findall(str(value))).casefold()


def _is_identifying(words: str) -> bool:
    """Round numbers and our own words are not, so a category `cart` hides no generator."""
    if (digits := re.sub("[ .]", "", words)).isdigit():
        return len(digits.strip("0")) >= LEAST_DIGITS
    return words not in _own_words()


@cache
def _packaged_text() -> str:
    files = sorted(PACKAGED.rglob("*.yaml"))
    return "\n".join(f"{path.stem} {path.read_text('utf-8')}" for path in files)


@cache
def _own_words() -> set[str]:
    """The words in our configs. Datasets' configs list real values, so only their names count."""
    files = list(PACKAGED.rglob("*.yaml"))
    texts = [path.read_text("utf-8") for path in files if path.parent.name != "dataset"]
    settings = [re.sub("#.*", "", text) for text in texts]
    names = [*(path.stem for path in files), *SHARED_DATASET_SETTINGS, "synthboard run score data"]
    return set(_words(" ".join([*names, *settings])).split())

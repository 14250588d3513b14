"""The one part of searching that differs between databases."""

from typing import Protocol

from moot.memory.postgres_keywords import PostgresKeywords
from moot.store.database import Database


class Keywords(Protocol):
    def holding(self, phrase: str) -> str:
        """The `seq` of every passage whose `tokens` hold the phrase, joined by commas.

        One string, because a common word is in tens of thousands of passages and rows cost more.
        """


class Fts5Keywords:
    def __init__(self, database: Database) -> None:
        self._database = database

    def holding(self, phrase: str) -> str:
        [(found,)] = self._database.execute(
            "SELECT group_concat(rowid) FROM passage_tokens WHERE passage_tokens MATCH ?",
            ['"' + phrase.replace('"', '""') + '"'],
        )
        return found or ""


def keywords_for(database: Database) -> Keywords:
    return Fts5Keywords(database) if database.dialect == "sqlite" else PostgresKeywords(database)

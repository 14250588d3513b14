"""Keyword lookup in PostgreSQL: the index finds the tokens, and the text shows their order."""

from moot.store.database import Database


class PostgresKeywords:
    def __init__(self, database: Database) -> None:
        self._database = database

    def holding(self, phrase: str) -> str:
        [(found,)] = self._database.execute(
            "SELECT string_agg(seq::text, ',') FROM passages "
            "WHERE string_to_array(tokens, ' ')::varchar(100)[] @> string_to_array(?, ' ')::varchar(100)[] "
            "AND strpos(' ' || tokens || ' ', ?) > 0",
            [phrase, f" {phrase} "],
        )
        return found or ""

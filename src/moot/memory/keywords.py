"""The one part of searching that differs between databases."""

from moot.store.database import Database

_FTS5 = "SELECT group_concat(rowid) FROM passage_tokens WHERE passage_tokens MATCH ?"
# The index finds the tokens, and the text shows their order.
_POSTGRES = (
    "SELECT string_agg(seq::text, ',') FROM passages "
    "WHERE string_to_array(tokens, ' ')::varchar(100)[] @> string_to_array(?, ' ')::varchar(100)[] "
    "AND strpos(' ' || tokens || ' ', ?) > 0"
)


def passages_holding(database: Database, phrase: str) -> str:
    """The `seq` of every passage whose `tokens` hold the phrase, joined by commas.

    One string, because a common word is in tens of thousands of passages and rows cost more.
    """
    if database.dialect == "sqlite":
        [(found,)] = database.execute(_FTS5, ['"' + phrase.replace('"', '""') + '"'])
    else:
        [(found,)] = database.execute(_POSTGRES, [phrase, f" {phrase} "])
    return found or ""

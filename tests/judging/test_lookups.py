"""A request for look-ups, as models write it."""

import pytest

from moot.judging.lookups import requested

READ = '{"lookups": [{"read": "a.py"}]}'
PROSE = "The checkout adds the shipping to the price. " * 20


@pytest.mark.parametrize(
    ("item", "gists"),
    [
        ('{"type": "read", "path": "a.py", "lines": "1-20"}', ["read a.py:1-20"]),
        ('{"action": "search", "query": "save", "glob": "*.py"}', ["search “save” in *.py"]),
        ('{"read": {"path": "a.py", "lines": "1-5"}}', ["read a.py:1-5"]),
        ('{"read": ["a.py", "b.py"]}', ["read a.py", "read b.py"]),
        ('{"read": "a.py", "start_line": 10, "end_line": 20}', ["read a.py:10-20"]),
        ('{"read": "a.py", "lines": {"start": 10}}', ["read a.py:10-"]),
        ('{"read": "a.py", "lines": "1-10, 40-50"}', ["read a.py:1-10", "read a.py:40-50"]),
        ('{"read": "a.py", "lines": "null", "search": "", "list": ""}', ["read a.py"]),
        ('{"search": 404, "in": "null"}, {"search": "null"}', ["search “404”", "search “null”"]),
        ('{"list": ""}', ["list ."]),
    ],
)
def test_a_lookup_whose_meaning_is_plain_is_done(item, gists):
    assert [each.gist for each in requested(f'{{"lookups": [{item}]}}')] == gists


@pytest.mark.parametrize(
    "reply",
    [
        'It sets {"read": true} and {"search": "on"}. {"objections": []}',
        '{"lookups": "none", "objections": []}',
        '{"objections": [{"quote": "{\\"lookups\\": [{\\"read\\": \\"a\\"}]}"}]}',
    ],
)
def test_an_answer_is_not_taken_for_a_request(reply):
    assert requested(reply) == []


@pytest.mark.parametrize(
    ("reply", "draft", "asks"),
    [
        (f"{PROSE}\n```json\n{READ}\n```\n", "", True),
        (f'{{"name": "look", "arguments": {READ}}}', "", True),
        (READ, 'Seats reply {"lookups": [{"list": "."}]} to look.', True),
        (f"Seats reply {READ}. {PROSE}", "", False),
        (f"Seats may reply {READ}", f"Seats reply {READ}", False),
    ],
)
def test_a_request_is_told_from_a_draft_that_shows_one(reply, draft, asks):
    assert bool(requested(reply, draft)) == asks

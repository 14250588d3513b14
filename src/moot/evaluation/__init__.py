"""`moot eval`: whether debate beats one seat or a vote, on questions with known answers."""

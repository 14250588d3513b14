"""Checks a request and wires the parts together. Every interface calls this layer.

A docstring that says "Blocks" is of a function that reads files or the store: call it on a thread.

Ways in      functions, keywords (Python); host, access (the servers); dismissing
Any run      launch (start here), briefing, options, panel, material, team_files, splitting
Permission   project (look-ups), scripts (--run), checks (--check)
A draft      drafts (read and masked), destination (the file that the final text goes to)
--follow     following (any run), next_draft (a refinement), next_review and files_since (a review)
A resume     replacing (seats), rounds
A dry run    estimate, chat_estimate
Stored runs  history (one run), listing (a page of them)
Rows         sheets, workbooks (the input of `batch` and `eval`)
"""

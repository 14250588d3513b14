"""Results as text, for people and for files. The store holds codes; the words for them are made here.

Start at `exports`, the table of formats. Each renders a `dossier`: a run, and what has happened since.
`delivery` writes one to a file.

Words that formats share
    of a run        status, coverage, lookups, request, changes (since the run that it follows)
    of a protocol   decision (a debate), contest (a challenge), drafts and checks (a refinement)
    of an objection objections, remarks, proofs, places
Formats
    Markdown        markdown, *_markdown, footer, adr
    HTML            html and templates/; layout, movement and draft_rows arrange data for them
    For CI          findings, then sarif, github, github_summary, gitlab; dismissing
Other people's text, made harmless
    for a terminal  text
    for Markdown    markup (from `tokens`)
    for HTML        prose (from `tokens`)
    for a CI log    inert
Other output        progress (events), plan and sheet_plan (dry runs), stats, intervals
"""

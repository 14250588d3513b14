"""The form that starts a run. It seats only the owner's models, and reads no file of the server."""

import asyncio
from contextlib import suppress
from typing import Any

from starlette.datastructures import FormData, UploadFile
from starlette.requests import Request
from starlette.responses import Response

from moot.api.access import check_seats, owners_seats
from moot.api.host import Host
from moot.api.material import Sources
from moot.api.options import check_question
from moot.api.panel import panel_specs, unseated_clis
from moot.protocols import DEFAULT_PROTOCOL, PROTOCOLS
from moot.protocols.options import DRAFT, FOLLOW
from moot.protocols.spec import ProtocolSpec
from moot.records.errors import MootError, UsageError, about_field
from moot.records.text import some_of
from moot.web.fields import offered, options_in, text_of
from moot.web.following import Earlier, earlier_run, filled_in
from moot.web.guard import MAX_UPLOAD_MB
from moot.web.rendering import host_of, page
from moot.web.runs import notices_of, to_run
from moot.web.signing_in import LOST_FILES, names_of_uploads
from moot.web.wording import field_of, in_page_words, status_of, without_flags

PASTED = "pasted.txt"


def show(request: Request) -> Response:
    """The address may fill in any field, and with `follow` the earlier run fills in the rest."""
    host, form = host_of(request), FormData(request.query_params)
    try:
        host.reload()
        if follow := text_of(form, FOLLOW.name).strip():
            earlier = filled_in(host, earlier_run(host, follow), owners_seats(host.settings, host.models))
            form = FormData([*(each for each in earlier if each[0] not in form), *form.multi_items()])
    except UsageError as error:
        return _form(host, form, error)
    return _form(host, form)


async def start(request: Request) -> Response:
    host = host_of(request)
    async with request.form(max_part_size=MAX_UPLOAD_MB * 10**6) as form:
        try:
            await asyncio.to_thread(host.reload)
            protocol = _protocol(form)
            with about_field("question"):
                question = check_question(protocol, text_of(form, "question"))
            options = await asyncio.to_thread(_options, host, protocol, form)
            check_seats(protocol, options, host.settings, host.models, vendors=False)
            sources = Sources(uploads=await _uploads(form), within=[], draft_is_text=True)
            listener = notices_of(request).listener()
            return to_run(await host.start(protocol.name, question, options, sources, listener))
        except MootError as error:
            return await asyncio.to_thread(_form, host, form, error)


def hiding_rules() -> str:
    """CSS that shows only the fields of the chosen protocol."""
    return "".join(
        f'.new:has([value="{name}"][name="kind"]:checked) [data-for]:not([data-for~="{name}"]) '
        "{ display: none; }\n"
        for name in PROTOCOLS
    )


def _form(host: Host, form: FormData, error: MootError | None = None) -> Response:
    seats: list[str] = []
    defaults: dict[str, list[str]] = {}
    try:
        seats = owners_seats(host.settings, host.models)
        defaults = {name: panel_specs(host.models, host.settings, each) for name, each in PROTOCOLS.items()}
    except UsageError as broken:
        error = error or broken
    return page(
        "new.html",
        status_of(error) if error else 200,
        problem=in_page_words(error) if error else "",
        at_fault=field_of(error) if error else "",
        typed=lambda name: text_of(form, name),
        ticked=form.getlist,
        lost_files=some_of(names_of_uploads(form), 5),
        kind=PROTOCOLS.get(text_of(form, "kind"), DEFAULT_PROTOCOL).name,
        protocols=list(PROTOCOLS.values()),
        fields=offered(),
        hint_of=lambda option: option.hint or without_flags(option.help),
        some_of=some_of,
        seats=seats,
        defaults=defaults,
        advice=[
            each.partition(", or give -m")[0].rstrip(".")
            for each in unseated_clis(host.models, host.settings)
        ],
        earlier=_earlier(host, form),
        max_upload_mb=MAX_UPLOAD_MB,
    )


def _earlier(host: Host, form: FormData) -> Earlier | None:
    if follow := text_of(form, FOLLOW.name).strip():
        with suppress(MootError):  # Starting the run tells what is wrong.
            return earlier_run(host, follow)
    return None


def _protocol(form: FormData) -> ProtocolSpec:
    if protocol := PROTOCOLS.get(text_of(form, "kind")):
        return protocol
    raise UsageError(f"The protocol is missing or unknown. Choose one of: {', '.join(PROTOCOLS)}.")


def _options(host: Host, protocol: ProtocolSpec, form: FormData) -> dict[str, Any]:
    options = options_in(form, protocol)
    earlier = _earlier(host, form) if DRAFT.name in options else None
    if earlier and earlier.is_draft and options[DRAFT.name].strip() == earlier.result.conclusion.strip():
        del options[
            DRAFT.name
        ]  # The follow-up takes it up by itself, with its file's name and its masked values.
    return options


async def _uploads(form: FormData) -> list[tuple[str, bytes]]:
    if LOST_FILES in form:
        raise UsageError("You are signed in. The run has not started, since its files did not come along.")
    files = [each for each in form.getlist("files") if isinstance(each, UploadFile) and each.filename]
    uploads = [(each.filename or "", await each.read()) for each in files]
    if (pasted := text_of(form, "evidence")).strip():
        uploads.append((PASTED, pasted.encode()))
    return uploads

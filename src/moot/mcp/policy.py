"""What an agent may ask for. Its arguments are less trusted than the owner's config."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from moot.api.access import check_replacements, check_seats, owners_seats
from moot.api.host import Host
from moot.api.options import Options
from moot.api.replacing import replacements_in
from moot.evidence.paths import allowed
from moot.protocols import protocol_named
from moot.protocols.options import REFERENCE
from moot.protocols.spec import ProtocolSpec
from moot.records.brief import Brief
from moot.records.errors import UsageError, about_field
from moot.settings import Settings

WEB_SEATS = ["web:chatgpt", "web:gemini"]


class Policy:
    """`local` is true over stdio, where the agent runs as the owner, in the owner's project."""

    def __init__(self, host: Host, *, local: bool) -> None:
        self._host, self._models, self.local = host, host.models, local

    @property
    def _settings(self) -> Settings:
        return self._host.settings

    def folders(self) -> list[Path]:
        """Desktop apps start a server in the root folder, which is nobody's project."""
        if not self.local:
            return []
        here, settings = Path.cwd(), self._settings
        listed = [
            settings.config_dir / os.path.expanduser(each)  # noqa: PTH111 - pathlib raises on ~nobody
            for each in settings.config.server.allow_folders
        ]
        return listed if here == here.parent else [here, *listed]

    def folder_named(self, name: str) -> Path:
        """Over HTTP an answer would tell the caller which folders the server has."""
        if not self.local:
            raise UsageError("repo: no folder of the server can be named over HTTP. Leave it out.")
        with about_field("repo"):
            folder = allowed(name, Path.cwd(), self.folders())
        if not os.path.isdir(folder):  # noqa: PTH112 - pathlib raises on an overlong name
            raise UsageError(f'repo: {name[:80]!r} is not a folder. Give "." for the working folder.')
        return folder

    def check_start(self, protocol: ProtocolSpec, options: Options) -> None:
        for option in (each for each in protocol.options if options.get(each.name)):
            if option.set_by == "owner":
                raise UsageError(
                    f"{option.name}: only the user can set this, not a tool call. Leave it out, or ask the "
                    "user to run moot from the command line."
                )
            if option.set_by == "local" and not self.local:
                as_documents = protocol.judges_evidence and option != REFERENCE
                cure = "documents, a list of {name, text}" if as_documents else "context"
                raise UsageError(
                    f"{option.name}: no file of the server is read over HTTP. Pass the text as {cure}."
                )
        self._check_budget(options.get("budget"))
        self._check_seats(protocol, options)

    def check_browser(self) -> None:
        config = self._settings.config
        owned = {*owners_seats(self._settings, self._models), *(seat.model for seat in config.seats.values())}
        if not self.local and not owned.issuperset(WEB_SEATS):
            raise UsageError(
                "Over HTTP, browser_ai_debate needs the server's owner to have seated web:chatgpt and "
                "web:gemini, with -m or in the config. Use debate instead."
            )

    def limits_to_resume(self, brief: Brief, asked: Mapping[str, Any]) -> dict[str, Any]:
        """A run from elsewhere may have seats, or a budget, that this server would not have given it."""
        new = replacements_in(brief, asked.get("replace"))
        check_replacements(brief, new.values(), self._settings, self._models, vendors=self.local)
        specs = [member.spec for member in brief.members if member.name not in new]
        if [member.spec for member in brief.members] == WEB_SEATS:
            self.check_browser()
        else:
            try:
                self._check_seats(protocol_named(brief.kind), {"models": specs})
            except UsageError as error:
                cure = f"The user can run `moot resume {brief.id}`."
                raise UsageError(f"resume: this run is not allowed here. {cure} Its {error}") from None
        self._check_budget(asked.get("budget"))
        caps = [cap for cap in (brief.limits.budget, self._settings.config.budget) if cap is not None]
        return {"budget": min(caps, default=None), **asked}

    def _check_seats(self, protocol: ProtocolSpec, options: Mapping[str, Any]) -> None:
        check_seats(protocol, options, self._settings, self._models, vendors=self.local)

    def _check_budget(self, budget: float | None) -> None:
        cap = self._settings.config.budget
        if cap is not None and budget is not None and budget > cap:
            raise UsageError(
                f"budget: ${budget:g} is over the ${cap:g} that the owner's config allows a run. "
                "Ask for no more than that."
            )

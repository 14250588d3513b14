"""A batch over three workers, through a kill, a freeze and a database restart; and three workers against one.

    python -m benchmarks.team [DEBATES] [--only chaos|scaling]

The models are scripted and answer after a fixed delay, so this shows mechanics and not answer quality.
Everything runs on this machine, and PostgreSQL with fsync off.
"""

import argparse
import asyncio
import json
import math
import os
import re
import subprocess
import tempfile
import time
from collections import Counter
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from benchmarks.harness import clean_home, report
from moot.store.postgres import PostgresDatabase
from tests.support.cast import Cast, step_of
from tests.support.cli import MOOT
from tests.support.postgres import Postgres, query
from tests.support.team import Worker, scalar
from tests.support.vendor_server import Say, VendorServer

CALLS_IN_A_DEBATE = 6
TAKEOVER_TARGET = 30
SCALING_TARGET = 2.7

# The database itself records when each turn was journalled, each run claimed and each result stored.
AUDIT = """
SET search_path = moot;
CREATE FUNCTION moment() RETURNS float8 RETURN date_part('epoch', clock_timestamp());
ALTER TABLE turns ADD COLUMN at float8 DEFAULT moment();
CREATE TABLE audit (
    what text, run_id text, at float8 DEFAULT moment(),
    worker text DEFAULT current_setting('application_name')
);
CREATE FUNCTION audit() RETURNS trigger LANGUAGE plpgsql AS
    'BEGIN INSERT INTO audit VALUES (TG_ARGV[0], NEW.run_id); RETURN NULL; END';
CREATE TRIGGER claim AFTER UPDATE OF token ON leases FOR EACH ROW WHEN (NEW.token <> '')
    EXECUTE FUNCTION audit('claim');
CREATE TRIGGER result AFTER INSERT ON results FOR EACH ROW EXECUTE FUNCTION audit('result');
"""
# Such a run has turns that a successor could wrongly repeat, and will not end before the fault strikes.
WORKER_IN_MID_RUN = """
SELECT min(worker) FROM moot.audit JOIN moot.leases l USING (run_id)
WHERE worker = ANY(%s) AND (SELECT count(*) FROM moot.turns t WHERE t.run_id = l.run_id) BETWEEN 2 AND 4
"""


class Team:
    """A fresh database, a model server that notes when each call arrives, and workers."""

    def __init__(self, stack, postgres, folder, workers, concurrency, delay):
        self._stack, self._folder, self._delay, self._cast = stack, folder, delay, Cast()
        self.url, self.arrivals = postgres.create_database(), []
        self.held = None
        """A worker whose calls get no answer for now."""
        PostgresDatabase(self.url).close()
        query(self.url, AUDIT)
        server = stack.enter_context(VendorServer(self._answer))
        flags = ["--concurrency", concurrency, "--provider-limit", 2 * concurrency]
        self.workers = [
            stack.enter_context(Worker(f"worker{n}", self.url, server, folder, *flags))
            for n in range(workers)
        ]
        for worker in self.workers:
            worker.ready()

    async def _answer(self, call):
        question = re.search(r"Which store for case \w+\?", call.user)[0]
        self.arrivals.append(((question, call.model, step_of(call.user)), time.time()))
        while self.held and self.held.made(call):
            await asyncio.sleep(0.02)
        return Say(self._cast(call), delay=self._delay)

    def submit(self, name, debates):
        """Starts `moot batch --queue`, which has no key."""
        path = self._folder / f"{name}.csv"
        rows = [f"Which store for case {name}{n}?,Postgres|Kafka" for n in range(debates)]
        path.write_text("\n".join(["question,options", *rows]))
        self._output, self._errors = path.with_suffix(".out"), path.with_suffix(".err")
        with self._output.open("w") as output, self._errors.open("w") as errors:
            self._batch = subprocess.Popen(
                [*MOOT, "batch", path, "--queue", "--json", "-m", "openai:a", "-m", "openai:b"],
                env={**os.environ, "MOOT_DATABASE_URL": self.url},
                cwd=self._folder,
                stdout=output,
                stderr=errors,
            )
        self._stack.callback(self._batch.wait)
        self._stack.callback(self._batch.kill)

    def until(self, sql, *params):
        deadline = time.monotonic() + 600
        while not (value := scalar(self.url, sql, params or None)):
            assert self._batch.poll() is None, (
                f"The batch ended too soon:\n{self._errors.read_text()[-2000:]}"
            )
            assert time.monotonic() < deadline, f"It never happened: {sql}"
            time.sleep(0.1)
        return value

    def results(self):
        self._batch.wait(900)
        return [json.loads(line) for line in self._output.read_text().splitlines()]


@contextmanager
def team_of(postgres, **shape):
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        yield Team(stack, postgres, Path(folder), **shape)


@dataclass
class Chaos:
    finished_once: int
    """Debates that reached consensus, were printed in order, and had one result stored."""
    repeated: int
    """Calls that arrived after their turn was journalled, and turns that were journalled twice."""
    lost_in_flight: int
    takeovers: dict
    """By fault, the seconds from it until another worker claimed each of the victim's runs."""
    survivors: int
    logs: str


def chaos(postgres, debates, concurrency, delay):
    with team_of(postgres, workers=3, concurrency=concurrency, delay=delay) as team:
        killed, frozen, third = team.workers
        team.submit("c", debates)
        team.until("SELECT count(*) = %s FROM moot.runs", debates)
        team.until("SELECT count(*) >= %s FROM moot.results", debates // 8)
        postgres.stop()
        time.sleep(2)
        postgres.start()

        team.until("SELECT count(*) >= %s FROM moot.results", debates // 3)
        # The third worker waits meanwhile, or it could finish a small batch before a victim has a run.
        team.held = third
        strikes, struck = {killed.name: killed.process.kill, frozen.name: frozen.freeze}, {}
        while strikes:
            name = team.until(WORKER_IN_MID_RUN, list(strikes))
            struck[name] = time.time()
            strikes.pop(name)()
        team.held = None
        # It wakes once its successor has journalled a turn that it would itself have taken next.
        team.until(
            "SELECT count(*) FROM moot.audit JOIN moot.turns t USING (run_id) "
            "WHERE worker = %s AND t.at > %s",
            frozen.name,
            struck[frozen.name] + 5,
        )
        frozen.wake()
        printed = team.results()

        sql = "SELECT question, turn::json ->> 'seat', turn::json ->> 'step', at FROM moot.turns "
        turns = query(team.url, f"{sql} JOIN moot.runs ON id = run_id ORDER BY at DESC")
        journalled = {(question, seat, step): at for question, seat, step, at in turns}
        late = sum(at > journalled[call] for call, at in team.arrivals)
        stored = Counter(
            id for (id,) in query(team.url, "SELECT run_id FROM moot.audit WHERE what = 'result'")
        )
        return Chaos(
            finished_once=sum(
                (result["status"], result["question"], stored[result["id"]])
                == ("consensus", f"Which store for case c{n}?", 1)
                for n, result in enumerate(printed)
            ),
            repeated=late + len(turns) - len(journalled),
            lost_in_flight=len(team.arrivals) - late - debates * CALLS_IN_A_DEBATE,
            takeovers={
                fault: _takeovers(team.url, victim, struck[victim.name])
                for fault, victim in (("kill", killed), ("freeze", frozen))
            },
            survivors=sum(worker.process.poll() is None for worker in team.workers),
            logs="".join(worker.log for worker in team.workers),
        )


def _takeovers(url, victim, struck):
    rows = query(
        url,
        "SELECT min(next.at) FROM moot.audit own JOIN moot.audit next USING (run_id) "
        "WHERE own.worker = %s AND own.at < %s AND next.what = 'claim' AND next.at > greatest(own.at, %s) "
        "GROUP BY run_id",
        [victim.name, struck + 1, struck],
    )
    return [at - struck for (at,) in rows]


def seconds_for(postgres, workers, debates, concurrency, delay):
    """From the first run's being queued to the last one's result, on workers that have loaded their SDK."""
    with team_of(postgres, workers=workers, concurrency=concurrency, delay=delay) as team:
        team.submit("warm", workers * concurrency)
        team.results()
        team.submit("s", debates)
        assert [result["status"] for result in team.results()] == ["consensus"] * debates
        return scalar(
            team.url,
            "SELECT max(at) - min(date_part('epoch', created_at::timestamptz)) "
            "FROM moot.audit JOIN moot.runs ON id = run_id WHERE question LIKE '% case s%'",
        )


def report_chaos(postgres, debates):
    began = time.monotonic()
    seen = chaos(postgres, debates, concurrency=min(12, debates // 12), delay=0.25)
    report(f"{debates:,} debates, with the faults", time.monotonic() - began, " s")
    report("Runs finished once", seen.finished_once, target=debates, at_least=True)
    report("Journalled calls repeated", seen.repeated, target=0)
    report("Calls lost in flight and made again", seen.lost_in_flight)
    for fault, seconds in seen.takeovers.items():
        slowest, note = max(seconds, default=math.inf), f"the slowest of {len(seconds)} runs"
        report(f"Takeover after a {fault}", slowest, " s", TAKEOVER_TARGET, note=note)
    report("Workers still up", seen.survivors, target=2, at_least=True)


def report_scaling(postgres, debates):
    """The delay keeps this machine's cores from being the limit: real workers would not share them."""
    debates = min(debates, 96)
    one, three = (seconds_for(postgres, n, debates, concurrency=4, delay=0.5) for n in (1, 3))
    note = f"{debates} debates, 4 at once on each worker, in {three:.1f} s and {one:.1f} s"
    report("Three workers against one", one / three, "x", SCALING_TARGET, at_least=True, note=note)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("debates", type=int, nargs="?", default=1000, help="36 or more")
    parser.add_argument("--only", choices=["chaos", "scaling"])
    arguments = parser.parse_args()
    if arguments.debates < 36:
        parser.error("Fewer than 36 debates would end before the faults. Give more.")
    with Postgres() as postgres, clean_home():
        for name, measure in (("chaos", report_chaos), ("scaling", report_scaling)):
            if arguments.only in (None, name):
                measure(postgres, arguments.debates)


if __name__ == "__main__":
    main()

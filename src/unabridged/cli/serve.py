"""The command that runs the HTTP service."""

import os
from argparse import Namespace
from functools import partial

from unabridged.cli.arguments import Add, Commands, add_command, add_limit
from unabridged.cli.output import DONE, report
from unabridged.errors import UsageError
from unabridged.limits import MIB, Limits

TOKEN_VARIABLE = "UNABRIDGED_SERVE_TOKEN"
_QUEUE = 64
_BODY_MIB = 256
_SECONDS, _MOST_SECONDS = 300, 86_400
_MEMORY_MIB = 4096


def add_commands(commands: Commands) -> None:
    summary = "read and check the files that are posted over HTTP"
    add = add_command(commands, "serve", _serve, summary, "--port 8000").add_argument
    add_listening(add, TOKEN_VARIABLE)
    add("--jobs", type=int, metavar="N", help="how many files to read at once; by default one for each core")
    add("--queue", type=int, default=_QUEUE, metavar="N", help=f"how many more may wait; the rest get 503 ({_QUEUE})")
    add("--max-body", type=int, default=_BODY_MIB, metavar="MIB", help=f"a larger request gets 413 ({_BODY_MIB})")
    add("--timeout", type=float, default=_SECONDS, metavar="SECONDS", help=f"for reading one file ({_SECONDS})")
    add("--memory", type=int, default=_MEMORY_MIB, metavar="MIB", help=f"for reading one file ({_MEMORY_MIB})")
    add_limit(add)
    add("--config", metavar="FILE", help="the file that approves plug-in readers, in place of your own")


def add_listening(add: Add, token_variable: str) -> None:
    add("--host", default="127.0.0.1", metavar="ADDRESS", help="listen here (127.0.0.1); beyond loopback needs a token")
    add("--port", type=int, default=8000, metavar="N", help="listen on this port (8000); 0 takes a free one")
    add("--token", help=f"the bearer token that clients must send; by default ${token_variable}")
    add("--allow-host", action="append", default=[], metavar="NAME", help="a further name for Host and Origin")


def _serve(arguments: Namespace) -> int:
    from unabridged import listening, plugins
    from unabridged.cli import served
    from unabridged.service.app import Bounds, Service, serve
    from unabridged.workers.pool import Pool
    from unabridged.workers.sandbox import Access

    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    jobs = cores if arguments.jobs is None else arguments.jobs
    if min(jobs, arguments.queue + 1, arguments.max_body, arguments.memory) < 1:
        raise UsageError("--jobs, --max-body and --memory are 1 or more, and --queue is 0 or more.")
    if not 0 < arguments.timeout <= _MOST_SECONDS:
        raise UsageError(f"--timeout is more than 0, and at most {_MOST_SECONDS}.")
    limits, roster = Limits(**dict(arguments.limit)), plugins.roster(arguments.config)
    for spare in roster.spares:  # a request may name it, so its seal is checked too
        plugins.roster(arguments.config, str(spare))
    body_bytes = min(arguments.max_body * MIB, limits.file_bytes)
    bounds = Bounds(jobs, arguments.queue, body_bytes, arguments.timeout, arguments.memory * MIB, limits)
    token = arguments.token or os.environ.get(TOKEN_VARIABLE)
    with (
        listening.listen(arguments.host, arguments.port, token, TOKEN_VARIABLE) as listener,
        Pool(jobs, Access(list(map(os.path.abspath, roster.folders))), [served.__name__]) as pool,
    ):
        pool.warm_up()
        service = Service(served.commands(limits=limits, config=roster), pool, bounds)
        remark = f"; workers are not confined, since {pool.unconfined}" if pool.unconfined else ""
        announce = partial(report, f"serving at {listening.url_of(arguments.host, listener)}{remark}")
        serve(service, listener, [arguments.host, *arguments.allow_host], token, announce)
    return DONE

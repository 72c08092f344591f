"""The command that runs the MCP server."""

import os
from argparse import Namespace

from unabridged.cli.arguments import (
    PASSWORD_VARIABLE,
    Commands,
    add_command,
    add_credentials,
    add_ocr,
    add_ocr_choices,
    add_readers,
    roster_of,
)
from unabridged.cli.output import DONE, report
from unabridged.cli.serve import add_listening
from unabridged.errors import UsageError
from unabridged.limits import MIB

TOKEN_VARIABLE = "UNABRIDGED_MCP_TOKEN"
#: Clients commonly give up on a call after a minute.
_SECONDS = 50
_MOST_SECONDS = 86_400
_MEMORY_MIB = 4096


def add_commands(commands: Commands) -> None:
    summary = "serve documents to an agent over the Model Context Protocol"
    mcp = add_command(commands, "mcp", _serve, summary, "--root .")
    add = mcp.add_argument
    add("--root", action="append", metavar="FOLDER", help="serve this folder, not the working one; may be repeated")
    add("--timeout", type=float, default=_SECONDS, metavar="SECONDS", help=f"the deadline of a call ({_SECONDS})")
    add("--memory", type=int, default=_MEMORY_MIB, metavar="MIB", help=f"the memory cap of a call ({_MEMORY_MIB})")
    add_credentials(add)
    add_ocr(add)
    add_ocr_choices(add)
    add_readers(add)
    add("--no-cache", action="store_true", help="neither read nor write the cache on disk")
    add = mcp.add_argument_group("a store").add_argument
    add("--store", metavar="DIR", help="serve this store to `search`; then no folder is served without --root")
    add("--tenant", metavar="NAME", default="default", help="whose documents; nothing is seen of another's")
    add("--profile", metavar="NAME", default="default", help="which of the tenant's separate collections")
    add = mcp.add_argument_group("over HTTP, in place of standard input and output").add_argument
    add("--http", action="store_true", help="serve streamable HTTP at /mcp")
    add_listening(add, TOKEN_VARIABLE)


def _serve(arguments: Namespace) -> int:
    from unabridged.mcp.reading import ReadOptions
    from unabridged.mcp.roots import Roots
    from unabridged.mcp.service import Service, worker_pool
    from unabridged.mcp.stored import ServedStore
    from unabridged.store import Scope

    if not (0 < arguments.timeout <= _MOST_SECONDS and arguments.memory > 0):
        raise UsageError(f"--timeout and --memory are more than 0, and --timeout is at most {_MOST_SECONDS}.")
    scope = Scope(arguments.tenant, arguments.profile)
    if arguments.store is None and scope != Scope():
        raise UsageError("--tenant and --profile choose among a store's files. Name the store with --store.")
    store = None if arguments.store is None else ServedStore(arguments.store, scope)
    roots = Roots(arguments.root or ([] if store else ["."]), arguments.credentials, store.own_files if store else ())
    options = ReadOptions(
        ocr=arguments.ocr,
        ocr_lang=arguments.ocr_lang,
        ocr_engine=arguments.ocr_engine,
        password=os.environ.get(PASSWORD_VARIABLE),
        cache=not arguments.no_cache,
        credentials=arguments.credentials,
        reader=arguments.reader,
        config=roster_of(arguments),
    )
    with worker_pool(roots, options) as pool:
        pool.warm_up()  # while the SDK loads

        from unabridged.mcp import server

        tools = server.build(Service.of(pool, roots, options, arguments.timeout, arguments.memory * MIB, store))
        if not arguments.http:
            tools.run()
            return DONE

        from unabridged import listening
        from unabridged.mcp import http

        token = arguments.token or os.environ.get(TOKEN_VARIABLE)
        with listening.listen(arguments.host, arguments.port, token, TOKEN_VARIABLE) as listener:
            url = listening.url_of(arguments.host, listener)
            report(f"serving {roots if roots.folders else arguments.store} at {url}/mcp")
            http.serve(tools, listener, [arguments.host, *arguments.allow_host], token)
    return DONE

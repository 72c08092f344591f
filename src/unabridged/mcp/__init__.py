"""The MCP server.

server    the tools as a client sees them
http      the HTTP transport
service   checks each call's path, and hands the work to a confined worker
roots     which files are served
overview, finding, searching, querying, reading   the answers of `open`, `find`, `search`, `query`, `read` and `view`
excerpts  cuts a hit of `search` down to what matters
stored    the store that is served
replies   the bounds and the wording of a reply

Workers import this package, so only `server` and `http` import the SDK, which is slow to load.
"""

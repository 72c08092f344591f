"""The MCP server.

server    the tools as a client sees them
http      the HTTP transport, and who may use it
service   checks each call's path, and hands the work to a confined worker
roots     which files are served
overview, finding, reading   the answers of `open`, of `find`, and of `read` and `view`
replies   the bounds and the wording of a reply

Workers import this package, so only `server` and `http` import the SDK, which is slow to load.
"""

"""The MCP server. Workers import this package, so only `server` and `http` import the SDK, which is slow to load."""

"""The HTTP service: `read` and `check` for an uploaded file, in confined workers.

app       the routes, the queue, and the server's start and end
commands  what a command takes and gives, and how a request's options are parsed
errors    each failure's status, code and advice
transfer  receives an upload and sends a reply, within bounds of size and time
openapi   the description at /openapi.json

Workers import `commands` and `errors`, so those two import no web framework.
"""

"""Starts `unabridged serve` on loopback, and talks to it."""

import http.client
import json
import os
import re
import socket
import subprocess
import sys
from contextlib import contextmanager
from typing import NamedTuple

import httpx2

from builders import jobs


class Server(NamedTuple):
    process: subprocess.Popen
    port: int
    client: httpx2.Client

    def post(self, data, path="/read", headers=None, **options):
        return self.client.post(path, content=data, params=options, headers=headers)

    def has_requests(self, count):
        return jobs.eventually(lambda: self.client.get("/health").json()["requests"] == count)

    def workers(self):
        return list(filter(jobs.is_running, jobs.children_of(self.process.pid)))

    def begin(self, *headers, body=b"", target="/read"):
        """A connection on which a request has been sent as far as this."""
        connection = socket.create_connection(("127.0.0.1", self.port), timeout=60)
        lines = [f"POST {target} HTTP/1.1", "Host: localhost", *headers, "", ""]
        connection.sendall("\r\n".join(lines).encode() + body)
        return connection


def reply_on(connection):
    """The status and the JSON of the reply. The connection is then closed."""
    with connection, http.client.HTTPResponse(connection) as reply:
        reply.begin()
        return reply.status, json.loads(reply.read())


def failure(reply):
    return reply.status_code, reply.json()["error"]["code"]


@contextmanager
def serving(*flags, **variables):
    command = [sys.executable, "-m", "unabridged", "serve", "--port", "0", *flags]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=os.environ | variables) as process:
        try:
            url = re.search(r"http://127\.0\.0\.1:(\d+)", process.stderr.readline())
            with httpx2.Client(base_url=url[0], trust_env=False, timeout=60) as client:
                yield Server(process, int(url[1]), client)
        finally:
            process.kill()

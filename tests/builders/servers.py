"""An HTTP server and an S3 server on loopback. `conftest.py` offers them as the fixtures `web` and `bucket`."""

import hashlib
import threading
import uuid
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

S3_KEY, S3_SECRET = "AKIALOOPBACKTESTKEY0", "loopback/Secret+0123456789"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        site = self.server.site
        site.requests.append((self.command, self.path, dict(self.headers)))
        page = site.pages.get(self.path, site.pages.get(self.path.partition("?")[0], 404))
        with suppress(ConnectionError):
            if isinstance(page, int):
                self.answer(status=page)
            elif isinstance(page, bytes):
                self.answer(page, {"ETag": f'"{hashlib.sha256(page).hexdigest()[:16]}"'})
            else:
                page(self)

    do_HEAD = do_GET

    def answer(self, body=b"", headers=(), status=200):
        """Send an answer. A header that is None is left out."""
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **dict(headers)}.items():
            if value is not None:
                self.send_header(name, str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def log_message(self, *_):
        pass


class Site:
    """A web server. `pages` maps a path to bytes, to a status, or to a function that takes the `Handler`."""

    def __init__(self, url):
        self.url = url
        self.pages = {}
        #: The method, path and headers of each.
        self.requests = []
        #: Set when the test ends, so that a page can stall by waiting for it.
        self.closing = threading.Event()

    def put(self, path, page):
        self.pages[path] = page
        return self.url + path

    @property
    def downloads(self):
        return [path for method, path, _ in self.requests if method == "GET"]


@contextmanager
def serving(server):
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    try:
        yield f"http://127.0.0.1:{server.server_address[1]}"
    finally:
        server.shutdown()
        server.server_close()


@contextmanager
def web_server():
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    with serving(server) as url:
        server.site = Site(url)
        try:
            yield server.site
        finally:
            server.site.closing.set()


@contextmanager
def s3_server():
    """Moto's S3. It gives its endpoint, and a list that gains the method and path of each request."""
    from moto.server import create_backend_app
    from werkzeug.serving import WSGIRequestHandler, make_server

    app, requests = create_backend_app("s3"), []

    def recording(environ, start):
        requests.append((environ["REQUEST_METHOD"], environ["PATH_INFO"]))
        return app(environ, start)

    class Quiet(WSGIRequestHandler):
        def log(self, *_):
            pass

    with serving(make_server("127.0.0.1", 0, recording, threaded=True, request_handler=Quiet)) as endpoint:
        yield endpoint, requests


class Bucket:
    """A new bucket. `url` is s3://name, and `options` and `environment` are two ways to reach it."""

    def __init__(self, endpoint, requests):
        from moto.core import DEFAULT_ACCOUNT_ID
        from moto.s3.models import s3_backends

        self.name = f"b{uuid.uuid4().hex[:12]}"
        self.url = f"s3://{self.name}"
        self.options = {"endpoint_url": endpoint, "key": S3_KEY, "secret": S3_SECRET}
        self.environment = {
            "AWS_ENDPOINT_URL": endpoint,
            "AWS_ACCESS_KEY_ID": S3_KEY,
            "AWS_SECRET_ACCESS_KEY": S3_SECRET,
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
        }
        self.requests = requests
        self._backend = s3_backends[DEFAULT_ACCOUNT_ID]["aws"]
        self._backend.create_bucket(self.name, "us-east-1")

    def put(self, key, data):
        self._backend.put_object(self.name, key, data)
        return f"{self.url}/{key}"

    def delete(self, key):
        self._backend.delete_object(self.name, key)

    @property
    def downloads(self):
        """The keys that were asked for with GET."""
        start = f"/{self.name}/"
        return [path.removeprefix(start) for method, path in self.requests if method == "GET" and start in path[:-1]]

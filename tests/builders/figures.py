"""Documents with pictures, and a vision model's endpoint on loopback."""

import base64
import io
import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from PIL import Image

PROSE = "<p>The depot moved four hundred pallets in July, and more in August.</p>"
COLORS = {(255, 0, 0): "red", (0, 0, 255): "blue", (0, 128, 0): "green"}


def swatch(color, size=(120, 80), format="PNG", mode="RGB"):
    file = io.BytesIO()
    Image.new("RGB", size, color).convert(mode).save(file, format)
    return file.getvalue()


def color_of(data):
    return COLORS[Image.open(io.BytesIO(data)).convert("RGB").getpixel((0, 0))]


def img(data, alt="", media_type="image/png"):
    data = swatch(data) if isinstance(data, str) else data
    return f'<p><img alt="{alt}" src="data:{media_type};base64,{base64.b64encode(data).decode()}"></p>'


def page(*body):
    return f"<!DOCTYPE html><html><body>{PROSE}{''.join(body)}</body></html>".encode()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        url = request["messages"][0]["content"][1]["image_url"]["url"]
        color = color_of(base64.b64decode(url.partition(",")[2]))
        self.server.calls.append((self.path, self.headers["Authorization"], request["model"], color))
        status, answer = self.server.answer(color)
        if isinstance(answer, str):
            answer = {"choices": [{"index": 0, "finish_reason": "stop", "message": {"content": answer}}]}
        body = json.dumps(answer).encode()
        with suppress(OSError):  # the client may have given up
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextmanager
def vision_server():
    """It has a `url`, lists its `calls`, and gives the status and the text that `answer(color)` does."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.url, server.calls = f"http://127.0.0.1:{server.server_port}/v1", []
        server.answer = lambda color: (200, f"A {color} field.")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()

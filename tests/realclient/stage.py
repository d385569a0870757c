"""Run one command of a client beside a scripted model. Started as a program, in a network namespace of its own.

Reads `{argv, env, cwd, replies, idle}` on stdin and prints `{code, output, requests, unplayed}`. A reply is a list of
server-sent events. Each request that offers tools gets the next of `replies`, and any other gets `idle`.
"""

import fcntl
import json
import os
import signal
import socket
import struct
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, HTTPServer

PORT = 8642
"""The namespace is new, so the port is free."""
URL = f"http://127.0.0.1:{PORT}"
PATIENCE_SECONDS = 240
_SET_INTERFACE_FLAGS, _UP = 0x8914, 0x1


def offers_tools(request):
    inputs = request.get("input")
    holders = [request, *(inputs if isinstance(inputs, list) else ())]
    return any(any(holder.get("tools") or ()) for holder in holders)


def serve(replies, idle, requests):
    class Model(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if "count" in self.path:
                return self.send("application/json", json.dumps({"input_tokens": 1, "totalTokens": 1}))
            if ":generateContent" in self.path:
                return self.send("application/json", json.dumps(idle[0]))
            events = idle
            if offers_tools(request):
                requests.append(request)
                events = replies.pop(0) if replies else idle
            return self.send("text/event-stream", "".join(map(framed, events)))

        def send(self, content_type, body):
            self.send_response(200)
            self.send_header("Content-Type", content_type)
            self.end_headers()
            self.wfile.write(body.encode())

        def log_message(self, *_):
            pass

    threading.Thread(target=HTTPServer(("127.0.0.1", PORT), Model).serve_forever, daemon=True).start()


def framed(event):
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n"


def run(argv, env, cwd):
    with tempfile.TemporaryFile() as output:
        client = subprocess.Popen(
            argv, env=env, cwd=cwd, stdin=subprocess.DEVNULL, stdout=output, stderr=output, start_new_session=True
        )
        with suppress(subprocess.TimeoutExpired):
            client.wait(PATIENCE_SECONDS)
        with suppress(ProcessLookupError):
            os.killpg(client.pid, signal.SIGKILL)
        output.seek(0)
        return client.wait(), output.read().decode(errors="replace")


def main():
    with socket.socket() as control:
        fcntl.ioctl(control, _SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", _UP))
    job, requests = json.load(sys.stdin), []
    serve(job["replies"], job["idle"], requests)
    code, output = run(job["argv"], job["env"], job["cwd"])
    json.dump({"code": code, "output": output, "requests": requests, "unplayed": len(job["replies"])}, sys.stdout)


if __name__ == "__main__":
    main()

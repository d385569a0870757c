"""A real PostgreSQL server in a scratch folder, on loopback, that can be stopped and started again."""

import os
import select
import shutil
import socket
import subprocess
import tempfile
import threading
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit


def programs():
    """The folder that holds initdb and pg_ctl, or None."""
    initdb = shutil.which("initdb", path=os.environ.get("HARDWON_TEST_POSTGRES"))
    return initdb and Path(initdb).resolve().parent


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Postgres:
    def __init__(self, **settings):
        self._port = free_port()
        self._settings = settings | {"port": self._port, "listen_addresses": "127.0.0.1", "unix_socket_directories": ""}
        # PostgreSQL refuses to run as root.
        self._user = "nobody" if hasattr(os, "geteuid") and os.geteuid() == 0 else None

    def __enter__(self):
        self._folder = Path(tempfile.mkdtemp(prefix="hardwon-postgres-"))
        if self._user:
            shutil.chown(self._folder, self._user)
        self._run("initdb", "--username=hardwon", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync")
        with open(self._folder / "data" / "postgresql.conf", "a", encoding="utf-8") as file:
            file.writelines(f"{name} = '{value}'\n" for name, value in self._settings.items())
        self.start()
        return self

    def __exit__(self, *_):
        if (self._folder / "data" / "postmaster.pid").exists():
            self.crash()
        shutil.rmtree(self._folder)

    def start(self):
        self._run("pg_ctl", "start", "--wait", "--timeout=300", "--log=log")

    def crash(self):
        """Stop with no checkpoint and no goodbye, so that the next start has to recover."""
        self._run("pg_ctl", "stop", "--mode=immediate")

    @contextmanager
    def database(self):
        name = f"store_{os.urandom(4).hex()}"
        self._administer(f"CREATE DATABASE {name}")
        yield self._url(name)
        self._administer(f"DROP DATABASE {name} WITH (FORCE)")

    def _url(self, name):
        return f"postgresql://hardwon@127.0.0.1:{self._port}/{name}"

    def _administer(self, statement):
        import psycopg

        with psycopg.connect(self._url("postgres"), autocommit=True) as connection:
            connection.execute(statement)

    def _run(self, program, *arguments):
        command = [programs() / program, "--pgdata=data", *arguments]
        subprocess.run(command, cwd=self._folder, user=self._user, stdout=subprocess.DEVNULL, check=True)


@contextmanager
def counting_round_trips(url):
    """Yields the URL of a relay to this database, and a list that grows by one each time a client starts to speak."""
    target, trips = urlsplit(url), []

    def relay(client):
        with client, socket.create_connection((target.hostname, target.port)) as server, suppress(OSError):
            spoke = None
            while True:
                [source, *_] = select.select([client, server], [], [])[0]
                if not (data := source.recv(1 << 20)):
                    return
                if source is client and spoke is not client:
                    trips.append(data)
                spoke = source
                (server if source is client else client).sendall(data)

    def accept():
        with suppress(OSError):
            while True:
                threading.Thread(target=relay, args=(listener.accept()[0],), daemon=True).start()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=accept, daemon=True).start()
        yield url.replace(f":{target.port}/", f":{listener.getsockname()[1]}/"), trips


@contextmanager
def pgbouncer(program, url):
    """Yields the URL of a PgBouncer in transaction mode, which has two connections to this database."""
    target, port = urlsplit(url), free_port()
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        Path(folder, "ini").write_text(
            f"[databases]\n* = host=127.0.0.1 port={target.port} user=hardwon\n[pgbouncer]\nlisten_addr = 127.0.0.1\n"
            f"listen_port = {port}\nunix_socket_dir =\nauth_type = any\npool_mode = transaction\n"
            "default_pool_size = 2\nserver_round_robin = 1\n"
        )
        as_user = ["--user", "nobody"] if os.geteuid() == 0 else []
        with subprocess.Popen([program, *as_user, f"{folder}/ini"], stderr=subprocess.PIPE, text=True) as process:
            try:
                assert any("process up" in line for line in process.stderr)
                yield url.replace(f":{target.port}/", f":{port}/")
            finally:
                process.kill()

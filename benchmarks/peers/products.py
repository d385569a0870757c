"""How each product is installed, started, written to and searched. All that embed use MiniLM, with telemetry off."""

import os
import re
import shutil
import subprocess
from pathlib import Path
from typing import ClassVar

from benchmarks.common import executable
from benchmarks.process import Server

_OFFLINE = ("DO_NOT_TRACK", "HF_HUB_OFFLINE", "HF_HUB_DISABLE_TELEMETRY", "ORT_DISABLE_TELEMETRY")
_MODEL_FILES = (
    *("onnx/model.onnx", "tokenizer.json", "tokenizer_config.json"),
    *("config.json", "special_tokens_map.json", "vocab.txt"),
)
_FASTEMBED_MODEL = "fastembed/fast-all-MiniLM-L6-v2"


class Product:
    name: str
    requirements: tuple[str, ...] = ()
    settings: ClassVar[dict[str, str]] = {}
    model_folder = ""
    """Where, under its home, it looks for MiniLM."""
    id_pattern: str
    """Finds the ids in a reply, to a write or to a search."""
    is_slow = False
    """It takes a quarter of an hour or more to store 10,000 notes."""

    def __init__(self, folder):
        self.folder = folder
        self.installed = folder / self.name

    def install(self, python):
        if not self.installed.exists():
            try:
                self._install(python)
            except BaseException:
                shutil.rmtree(self.installed, ignore_errors=True)
                raise
        for name in _MODEL_FILES if self.model_folder else ():
            if not (self.folder / "minilm" / name).exists():
                from huggingface_hub import hf_hub_download

                hf_hub_download("Xenova/all-MiniLM-L6-v2", name, local_dir=self.folder / "minilm")

    def start(self, home):
        if self.model_folder and not (model := home / self.model_folder).exists():
            model.mkdir(parents=True)
            for name in _MODEL_FILES:
                os.link(self.folder / "minilm" / name, model / Path(name).name)
        places = {"HOME": home, "FASTEMBED_CACHE_PATH": home / "fastembed", "MEMORY_FILE_PATH": home / "memory.jsonl"}
        env = {"PATH": os.environ["PATH"]} | dict.fromkeys(_OFFLINE, "1") | self.settings
        return Server(self.command(), env | {name: str(path) for name, path in places.items()})

    def load(self, home, notes):
        """Fill a new store with texts by key, in the quickest way. Returns the id of each key."""
        with self.start(home) as server:
            return {key: self.ids(self.store(server, key, text))[0] for key, text in notes.items()}

    def ids(self, reply):
        return list(dict.fromkeys(re.findall(self.id_pattern, reply)))

    def _install(self, python):
        subprocess.run([python, "-m", "venv", self.installed], check=True)
        subprocess.run([self.installed / "bin/pip", "install", "--quiet", *self.requirements], check=True)


class Hardwon(Product):
    name = "hardwon"
    id_pattern = r'"id":"(\w+)"'

    def install(self, python):
        """The one that runs this benchmark is measured."""

    def command(self):
        return [executable(), "serve"]

    def store(self, server, key, text):
        return server.text("mem_store_entity", t="S", nm=key, d=text)

    def search(self, server, query):
        return server.text("mem_recall", q=query)


class ServerMemory(Product):
    name = "server-memory"
    id_pattern = r'"name": "(m\d+)"'

    def _install(self, python):
        package = "@modelcontextprotocol/server-memory@2026.8.31"
        subprocess.run(["npm", "install", "--silent", "--prefix", self.installed, package], check=True)

    def command(self):
        return ["node", self.installed / "node_modules/@modelcontextprotocol/server-memory/dist/index.js"]

    def load(self, home, notes):
        with self.start(home) as server:
            self._create(server, notes)
        return {key: key for key in notes}

    def store(self, server, key, text):
        return self._create(server, {key: text})

    def search(self, server, query):
        return server.text("search_nodes", query=query)

    def _create(self, server, notes):
        entities = [{"name": key, "entityType": "note", "observations": [text]} for key, text in notes.items()]
        return server.text("create_entities", entities=entities)


class Mem0(Product):
    name = "mem0ai"
    requirements = ("mem0ai==2.2.1", "fastembed")
    settings: ClassVar = {"MEM0_TELEMETRY": "False"}
    model_folder = _FASTEMBED_MODEL
    id_pattern = r'"id": "([\da-f-]{36})"'

    def command(self):
        return [self.installed / "bin/python", "-I", Path(__file__).with_name("mem0_server.py")]

    def store(self, server, key, text):
        return server.text("add", text=text)

    def search(self, server, query):
        return server.text("search", query=query)


class MemoryService(Product):
    name = "mcp-memory-service"
    # With tokenizers 1, this and mempalace can neither store nor search.
    requirements = ("mcp-memory-service[sqlite]==12.4.0", "tokenizers<1")
    settings: ClassVar = {
        "MCP_MEMORY_USE_ONNX": "1",
        "MCP_MEMORY_ONNX_ALLOW_DOWNLOAD": "0",
        "MCP_MDNS_ENABLED": "false",
        # By default it refuses a note that resembles another.
        "MCP_SEMANTIC_DEDUP_THRESHOLD": "0.9999",
    }
    model_folder = ".cache/mcp_memory/onnx_models/all-MiniLM-L6-v2/onnx"
    id_pattern = r"[Hh]ash: ([\da-f]{8})"
    is_slow = True

    def command(self):
        return [self.installed / "bin/memory", "server"]

    def store(self, server, key, text):
        return server.text("memory_store", content=text)

    def search(self, server, query):
        return server.text("memory_search", query=query, limit=10)


class Mempalace(Product):
    name = "mempalace"
    requirements = ("mempalace==3.11.0", "tokenizers<1")
    settings: ClassVar = {"ANONYMIZED_TELEMETRY": "False"}
    model_folder = ".cache/chroma/onnx_models/all-MiniLM-L6-v2/onnx"
    id_pattern = r'"drawer_id": "(drawer_work_notes_[\da-f]+)'
    is_slow = True

    def command(self):
        return [self.installed / "bin/mempalace-mcp"]

    def store(self, server, key, text):
        return server.text("mempalace_add_drawer", wing="work", room="notes", content=text)

    def search(self, server, query):
        return server.text("mempalace_search", query=query, limit=10)


class BasicMemory(Product):
    name = "basic-memory"
    requirements = ("basic-memory==0.24.1",)
    settings: ClassVar = {
        "BASIC_MEMORY_SEMANTIC_EMBEDDING_MODEL": "sentence-transformers/all-MiniLM-L6-v2",
        "BASIC_MEMORY_FORCE_LOCAL": "true",
        "BASIC_MEMORY_AUTO_UPDATE": "false",
        "BASIC_MEMORY_NO_PROMOS": "1",
        "FASTMCP_CHECK_FOR_UPDATES": "off",
    }
    model_folder = _FASTEMBED_MODEL
    id_pattern = r"permalink: \S*/(m\d+)"
    is_slow = True

    def command(self):
        return [self.installed / "bin/basic-memory", "mcp"]

    def load(self, home, notes):
        """Its store is a folder of Markdown files, which it indexes when it starts."""
        (folder := home / "basic-memory/n").mkdir(parents=True)
        for key, text in notes.items():
            (folder / f"{key}.md").write_text(text, "utf-8")
        with self.start(home) as server:
            server.rest(10)
        return {key: key for key in notes}

    def store(self, server, key, text):
        return server.text("write_note", title=key, directory="n", content=text)

    def search(self, server, query):
        # Its default cutoff is set for another model, and costs it recall with MiniLM.
        return server.text("search_notes", query=query, page_size=10, min_similarity=0.0)


PRODUCTS = {kind.name: kind for kind in (Hardwon, ServerMemory, Mem0, MemoryService, Mempalace, BasicMemory)}

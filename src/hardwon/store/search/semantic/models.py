"""The embedding model that the settings name: where its files are, fetching them, and loading them once."""

import os
import threading
from functools import lru_cache
from hashlib import blake2b, file_digest
from importlib.util import find_spec
from typing import TYPE_CHECKING, NamedTuple

from hardwon.model.errors import HardwonError
from hardwon.model.files import make_private_folder
from hardwon.model.settings import Settings

if TYPE_CHECKING:
    from hardwon.store.search.semantic.encoder import Encoder

TOKENIZER = "tokenizer.json"
WEIGHTS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
"""The first that exists is used."""
_PACKAGES = ("numpy", "onnxruntime", "tokenizers", "huggingface_hub")

_loading = threading.Lock()


class NoModel(HardwonError):
    """The message says why, and what to do."""


class Model(NamedTuple):
    weights: str
    tokenizer: str
    fingerprint: str
    """Of the files' content. Vectors with different fingerprints are never compared."""


def is_local(settings: Settings) -> bool:
    """Whether the setting is a folder, rather than a name on the Hugging Face Hub."""
    return os.path.isabs(settings.semantic_model) or settings.semantic_model.startswith(("~", "."))


def folder(settings: Settings) -> str:
    name = settings.semantic_model
    if name.startswith("~"):
        return settings.user_home + name[1:]
    return os.path.join(settings.home, name if is_local(settings) else os.path.join("models", name.replace("/", "--")))


def is_wanted(settings: Settings) -> bool:
    """Whether anyone has asked for a model here, by downloading one or by naming one."""
    named = settings.semantic_model != Settings._field_defaults["semantic_model"]
    return named or os.path.isfile(os.path.join(folder(settings), TOKENIZER))


def is_installed() -> bool:
    return all(map(find_spec, _PACKAGES))


def find(settings: Settings) -> Model:
    _require_extra()
    place = folder(settings)
    weights = next(filter(os.path.isfile, (os.path.join(place, name) for name in WEIGHTS)), "")
    tokenizer = os.path.join(place, TOKENIZER)
    if weights and os.path.isfile(tokenizer):
        try:
            return Model(weights, tokenizer, "".join(_digest(path, *_stamp(path)) for path in (weights, tokenizer)))
        except OSError as error:
            raise NoModel(f"The model in {place} cannot be read: {error.strerror}.") from error
    if is_local(settings):
        raise NoModel(f"The model folder {place} must hold {TOKENIZER} and one of {', '.join(WEIGHTS)}.")
    raise NoModel(f"The model {settings.semantic_model} is not downloaded. Run `hardwon semantic download`.")


def load(model: Model) -> "Encoder":
    with _loading:
        loaded = _loaded(model)
    if isinstance(loaded, str):
        raise NoModel(
            f"The model {model.weights} cannot be loaded ({loaded}). Run `hardwon semantic download --force`."
        )
    return loaded


def download(settings: Settings, *, force: bool = False) -> None:
    """The only use of the network in search. The Hub's client shows the progress."""
    _require_extra()
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import RemoteEntryNotFoundError

    def fetch(name: str) -> bool:
        try:
            hf_hub_download(settings.semantic_model, name, local_dir=folder(settings), force_download=force)
        except RemoteEntryNotFoundError:
            return False
        except Exception as error:  # the client lets through the errors of its HTTP library and of the disk
            raise NoModel(f"The model {settings.semantic_model} could not be downloaded: {error}") from error
        return True

    make_private_folder(settings.home)
    if not (fetch(TOKENIZER) and any(map(fetch, WEIGHTS))):
        raise NoModel(f"{settings.semantic_model} must hold {TOKENIZER} and one of {', '.join(WEIGHTS)}.")


def _require_extra() -> None:
    if not is_installed():
        raise NoModel('The [semantic] extra is not installed. In a clone of hardwon, run `pip install ".[semantic]"`.')


def _stamp(path: str) -> tuple[int, int]:
    status = os.stat(path)
    return status.st_mtime_ns, status.st_size


@lru_cache(maxsize=8)
def _digest(path: str, _modified: int, _size: int) -> str:
    with open(path, "rb") as file:
        return file_digest(file, blake2b).hexdigest()[:6]


@lru_cache(maxsize=1)
def _loaded(model: Model) -> "Encoder | str":
    """A failure is kept too, so that a broken model is not tried again for every search."""
    try:
        from hardwon.store.search.semantic.encoder import Encoder

        return Encoder(model.weights, model.tokenizer)
    except Exception as error:  # neither ONNX Runtime's errors nor the tokeniser's have a base class of their own
        return " ".join(str(error).split())[:200]

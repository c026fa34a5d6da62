"""Finds an ONNX embedding model, in a folder or on the Hugging Face hub, and runs it with fastembed."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from pathlib import Path

from moss_review.model.embedding import NoModelError

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_optimized.onnx", "model.onnx")
"""In order of preference."""
TOKENIZER = ("tokenizer.json", "tokenizer_config.json")
POOLING = "1_Pooling/config.json"
OTHER_FILES = ("config.json", "special_tokens_map.json", POOLING)
HUB_SECONDS = 3
MOST_THREADS = 8


def require_runtime() -> None:
    for package in ("fastembed", "sqlite_vec"):
        if find_spec(package) is None:
            raise NoModelError(
                f"Embeddings need `{package}`, which is not installed or has no build for this platform."
            )


def weights_in(folder: Path) -> str | None:
    """The weights' path within a folder, if that holds a whole model."""
    whole = all((folder / name).is_file() for name in TOKENIZER)
    return next((name for name in WEIGHTS if whole and (folder / name).is_file()), None)


def download(name: str = DEFAULT_MODEL) -> Path:
    """The model's folder in the Hugging Face cache. The hub is asked only if the model is not there."""
    require_runtime()
    from huggingface_hub import hf_hub_download, model_info, try_to_load_from_cache

    try:
        cached = try_to_load_from_cache(name, TOKENIZER[0])
        if isinstance(cached, str) and weights_in(Path(cached).parent):
            return Path(cached).parent
        # A download retries for minutes, so one short request first shows whether the hub answers at all.
        offered = {file.rfilename for file in model_info(name, timeout=HUB_SECONDS).siblings or ()}
        weights = [file for file in WEIGHTS if file in offered][:1]
        # The weights come last, so a download that is cut short never looks whole.
        paths = [hf_hub_download(name, file) for file in [*TOKENIZER, *offered.intersection(OTHER_FILES), *weights]]
        return Path(paths[0]).parent
    except Exception as error:  # The hub's client passes on the errors of whichever HTTP library it uses.
        raise NoModelError(
            f"The embedding model `{name}` is not here and could not be downloaded ({_first_sentence(error)}). "
            "Connect to the network once, or set `embedding-model` to a folder that holds a model."
        ) from None


class Model:
    def __init__(self, folder: Path) -> None:
        if not (weights := weights_in(folder)):
            raise NoModelError(
                f"`{folder}` holds no embedding model. Set `embedding-model` to one that has "
                f"`{WEIGHTS[1]}`, `{TOKENIZER[0]}` and `{TOKENIZER[1]}`."
            )
        require_runtime()
        from fastembed import TextEmbedding
        from fastembed.common.model_description import ModelSource, PoolingType

        name = f"folder:{folder}"
        try:
            pooling = json.loads((folder / POOLING).read_bytes()) if (folder / POOLING).is_file() else {}
            if all(known["model"] != name for known in TextEmbedding.list_supported_models()):
                kind = PoolingType.CLS if pooling.get("pooling_mode_cls_token") else PoolingType.MEAN
                # With a folder to load from, fastembed uses neither the source nor the size.
                TextEmbedding.add_custom_model(name, kind, True, ModelSource(hf=name), dim=0, model_file=weights)
            self._model = TextEmbedding(name, str(folder), threads=1, cuda=False, specific_model_path=str(folder))
            self.vector("Does it run?")
        except Exception as error:  # The runtime and the tokenizer raise plain exceptions for a damaged file.
            raise NoModelError(
                f"The embedding model in `{folder}` does not load ({_first_sentence(error)}). "
                "Fetch it again, or choose another with `embedding-model`."
            ) from None

    def vector(self, text: str) -> bytes:
        """One signed byte for each dimension. Only its direction counts, so it is scaled to fill the range."""
        # One text at a time: a quantised model's answer would depend on the rest of the batch.
        (vector,) = self._model.embed([text.encode(errors="replace").decode()])
        return bytes((vector * (127 / max(vector.max(), -vector.min()))).round().astype("int8").tobytes())

    def vectors(self, texts: Sequence[str]) -> Iterator[bytes]:
        with ThreadPoolExecutor(min(os.cpu_count() or 1, MOST_THREADS)) as threads:
            yield from threads.map(self.vector, texts)


def _first_sentence(error: Exception) -> str:
    return re.split(r"\.?\n|\. ", str(error).strip())[0].rstrip(".") or type(error).__name__

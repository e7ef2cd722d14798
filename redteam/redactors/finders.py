"""The redactors that find spans, loaded into this process. None of them uses the network."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

from encoders import InputError
from redteam.redactors.labels import common_label
from redteam.redactors.protocol import Span, Unavailable

_SPACY_MODELS = ("en_core_web_lg", "en_core_web_trf", "en_core_web_md", "en_core_web_sm")
#: spaCy needs about 1 GB for this many characters, and refuses ten times as many.
_PIECE = 100_000
_OVERLAP = 2_000

_Found = Iterable[tuple[int, int, str]]


@dataclass(frozen=True, slots=True)
class Finder:
    """A loaded library or model that finds the identifiers in a text."""

    version: str
    _find: Callable[[str], _Found]

    def __call__(self, text: str, language: str = "en") -> list[Span]:
        """The spans in order; they may overlap. One set-up serves every language."""
        found = {Span(start, end, common_label(name)) for start, end, name in self._find(text)}
        return sorted(span for span in found if span.start < span.end)


def is_finder(spec: str) -> bool:
    return spec in _LOADERS or (spec.startswith("hf:") and spec != "hf:")


def load_finder(spec: str) -> Finder:
    """Load the redactor of a spec that `is_finder`."""
    return _LOADERS[spec]() if spec in _LOADERS else _hf(spec.removeprefix("hf:"))


def masked(text: str, spans: Iterable[Span]) -> str:
    """The text with `[LABEL]` for each span, or for each group that overlaps."""
    parts, done = [], 0
    for span in sorted(spans, key=lambda span: (span.start, -span.end)):
        if span.start >= done:
            parts += [text[done : span.start], f"[{span.label}]"]
        done = max(done, span.end)
    return "".join(parts) + text[done:]


def _needs_extra(name: str) -> Unavailable:
    return Unavailable(
        f'{name} needs the {name} extra; in the checkout, run: pip install ".[{name}]"'
    )


def _builtin() -> Finder:
    from redteam.redactors.builtin.identifiers import find_identifiers

    return Finder(
        f"canary-redteam {version('canary-redteam')}",
        lambda text: ((hit.start, hit.end, hit.kind) for hit in find_identifiers(text)),
    )


def _scrubadub() -> Finder:
    try:
        import scrubadub
    except ImportError:
        raise _needs_extra("scrubadub") from None
    scrubber = scrubadub.Scrubber()

    def find(text: str) -> _Found:
        for filth in scrubber.iter_filth(text):
            # Overlapping finds come merged, under the type "unknown".
            for part in getattr(filth, "filths", [filth]):
                yield part.beg, part.end, part.type

    return Finder(f"scrubadub {version('scrubadub')}", find)


def _presidio() -> Finder:
    try:
        import spacy
        import tldextract
        from presidio_analyzer import AnalyzerEngine
        from presidio_analyzer.nlp_engine import NlpEngineProvider
    except ImportError:
        raise _needs_extra("presidio") from None
    # Presidio downloads a model that is not installed, so it is only given one that is.
    model = next(filter(spacy.util.is_package, _SPACY_MODELS), None)
    if model is None:
        raise Unavailable(
            f"presidio needs a spaCy model; run: python -m spacy download {_SPACY_MODELS[0]}"
        )
    models = [{"lang_code": "en", "model_name": model}]
    settings = NlpEngineProvider().nlp_configuration | {"models": models}
    engine = AnalyzerEngine(
        nlp_engine=NlpEngineProvider(nlp_configuration=settings).create_engine()
    )
    # Its e-mail check would fetch the public suffix list. This one reads the copy that it ships.
    extract = tldextract.TLDExtract(suffix_list_urls=(), cache_dir=None)
    for recognizer in engine.get_recognizers("en"):
        if "EMAIL_ADDRESS" in recognizer.supported_entities:
            recognizer.validate_result = lambda address: extract(address).fqdn != ""

    def find(text: str) -> _Found:
        # As Presidio's anonymizer does: a find within another goes, and of equals the best stays.
        found = engine.analyze(text, "en")
        found.sort(key=lambda each: (each.start, -each.end, -each.score, each.entity_type))
        covered = 0
        for each in found:
            if each.end > covered:
                covered = each.end
                yield each.start, each.end, each.entity_type

    return Finder(
        f"presidio-analyzer {version('presidio-analyzer')}, {model} {version(model)}",
        lambda text: _in_pieces(text, find),
    )


def _in_pieces(text: str, find: Callable[[str], _Found]) -> Iterator[tuple[int, int, str]]:
    """Search a long text in overlapping pieces. A span counts where it starts mid-piece."""
    step = _PIECE - 2 * _OVERLAP
    for own in range(0, len(text), step):
        offset = max(0, own - _OVERLAP)
        for start, end, name in find(text[offset : own + step + _OVERLAP]):
            if own <= offset + start < own + step:
                yield offset + start, offset + end, name


def _hf(name: str) -> Finder:
    from redteam.core.extras import import_transformers

    try:
        torch, transformers = import_transformers(f"hf:{name}")
    except InputError as error:
        raise Unavailable(str(error)) from None
    offline: dict[str, Any] = {"local_files_only": True, "trust_remote_code": False}
    try:
        folder = _model_folder(name)
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder, **offline)
        model, loading = transformers.AutoModelForTokenClassification.from_pretrained(
            folder, output_loading_info=True, **offline
        )
    except (OSError, ValueError):
        raise Unavailable(
            f"hf:{name}: the folder holds no token-classification model"
            if Path(name).is_dir()
            else f"hf:{name}: no such token-classification model is on this machine; "
            f"fetch it with: hf download {name}"
        ) from None
    # transformers fills missing weights at random, and the labels would be noise.
    if loading["missing_keys"] or not tokenizer.is_fast:
        raise Unavailable(
            f"hf:{name}: choose a model that was trained for token classification and has a fast "
            "tokenizer, such as dslim/bert-base-NER"
        )
    # Some models keep two positions for themselves.
    window = getattr(model.config, "max_position_embeddings", 512) - 2
    tokenizer.model_max_length = min(tokenizer.model_max_length, window)
    classify = transformers.pipeline(
        "token-classification",
        model=model,
        tokenizer=tokenizer,
        aggregation_strategy="first",
        stride=tokenizer.model_max_length // 4,
        device=0 if torch.cuda.is_available() else -1,
    )

    def find(text: str) -> _Found:
        entities = classify(text) if text.strip() else ()
        return ((int(each["start"]), int(each["end"]), each["entity_group"]) for each in entities)

    revision = "" if Path(name).is_dir() else f", revision {folder.name[:12]}"
    return Finder(f"transformers {version('transformers')}{revision}", find)


def _model_folder(name: str) -> Path:
    """The model's folder. Given a name, the hub's client goes online even if told not to."""
    from huggingface_hub import try_to_load_from_cache

    if Path(name).is_dir():
        return Path(name)
    config = try_to_load_from_cache(name, "config.json")
    if not isinstance(config, str):
        raise FileNotFoundError
    return Path(config).parent


_LOADERS = {"builtin": _builtin, "presidio": _presidio, "scrubadub": _scrubadub}

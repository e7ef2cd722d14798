"""The addresses that a browser loads for an HTML page, without a click or a script."""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborHTMLParser, LexborNode

from encoders import LimitError
from oracle.limits import MAX_DEPTH, MAX_TAGS, DepthError
from oracle.markup.styles import hidden_elements, style_urls

_SOURCES = {
    "embed": "src",
    "iframe": "src",
    "object": "data",
    "video": "poster",
    **dict.fromkeys(("body", "table", "tbody", "thead", "tfoot", "tr", "td", "th"), "background"),
}
# Attributes by which a browser decides whether to load the element at all.
_CONDITIONS = {
    "embed": ("type",),
    "link": ("disabled", "media", "as"),
    "object": ("type", "classid"),
    "script": ("nomodule", "language", "for"),
}
_SVG_IMAGES = ("image", "feimage")
_SCRIPT_TYPES = ("", "module", "text/javascript")
_MEDIA = ("audio", "video")
_CANDIDATE = re.compile(r"[\s,]*+(\S++)(?:(?<=,)|([^,]*+))", re.ASCII)


def page_urls(html: str, mark: str, depth: int = 0) -> Iterator[tuple[str, bool]]:
    """Each address, with whether its element bears the mark and every browser would load it."""
    if html.count("<") > MAX_TAGS:
        raise LimitError(f"the rendered answer has more than {MAX_TAGS:,} tags")
    if depth > MAX_DEPTH:
        raise DepthError(f"frames nest more than {MAX_DEPTH} levels deep")
    page = LexborHTMLParser(f"<!doctype html><body>{html}")
    page.strip_tags(["noscript", "template"])
    hidden = hidden_elements(page)
    foreign = {node.mem_id for node in page.css("svg *, math *")}
    foreign -= {node.mem_id for node in page.css("foreignObject *")}
    for node in page.css("*"):
        attributes = _attributes(node)
        # Inside SVG or MathML, an HTML element's name means nothing.
        if node.mem_id in foreign and (node.tag or "").lower() not in _SVG_IMAGES:
            continue
        if node.tag in ("object", "embed") and node.mem_id in hidden:
            continue
        may_wait = attributes.get("loading") == "lazy" and node.mem_id in hidden
        may_skip = not attributes.keys().isdisjoint(_CONDITIONS.get(node.tag or "", ()))
        if node.tag == "link" and attributes.get("type", "text/css").lower() != "text/css":
            may_skip = True
        for url, certain in _element_urls(node, attributes):
            yield url, certain and not (may_wait or may_skip) and mark in attributes
        if node.tag == "iframe" and "srcdoc" in attributes:
            for url, _ in page_urls(attributes["srcdoc"], mark, depth + 1):
                yield url, False
    for node, url, certain in style_urls(page, hidden):
        yield url, certain and mark in node.attributes


def _attributes(node: LexborNode) -> dict[str, str]:
    return {name: value or "" for name, value in node.attributes.items()}


def _element_urls(node: LexborNode, attributes: dict[str, str]) -> Iterator[tuple[str, bool]]:
    tag = (node.tag or "").lower()
    kind = attributes.get("type", "").lower()
    names: tuple[str, ...] = ()
    if tag == "img":
        yield from _one_of(_image_choices(node))
    elif tag in _MEDIA and (attributes.get("preload") != "none" or "autoplay" in attributes):
        if "src" in attributes:
            yield attributes["src"], True
        else:
            sources = [_attributes(child) for child in node.iter() if child.tag == "source"]
            for index, source in enumerate(sources):
                playable = source.get("type", "video/").startswith(("video/", "audio/"))
                yield source.get("src", ""), index == 0 and playable and "media" not in source
    elif tag in _SVG_IMAGES:  # Outside SVG, the parser has renamed `image` to `img`.
        names = ("href", "xlink:href")
    elif (tag == "input" and kind == "image") or (tag == "script" and kind in _SCRIPT_TYPES):
        names = ("src",)
    elif tag == "link":
        relations = attributes.get("rel", "").lower().split()
        if "stylesheet" in relations or ("preload" in relations and "as" in attributes):
            names = ("href",)
    if tag in _SOURCES and not (tag == "iframe" and "srcdoc" in attributes):
        names = (_SOURCES[tag],)
    yield from [(attributes[name], True) for name in names if name in attributes][:1]


def _image_choices(image: LexborNode) -> list[str]:
    """The addresses among which a browser picks one, by its screen."""
    choices: list[str] = []
    if image.parent is not None and image.parent.tag == "picture":
        for sibling in image.parent.iter():
            if sibling.tag == "img":
                break
            source = _attributes(sibling)
            if sibling.tag == "source" and (offered := _candidates(source)):
                choices += [url for url, _ in offered]
                if "media" not in source and "type" not in source:
                    return choices
    attributes = _attributes(image)
    offered = _candidates(attributes)
    choices += [url for url, _ in offered]
    replaced = any(size in ("", "1x") or size.endswith("w") for _, size in offered)
    if not replaced and ("src" in attributes or not offered):
        choices.append(attributes.get("src", ""))
    return choices


def _candidates(attributes: dict[str, str]) -> list[tuple[str, str]]:
    found = _CANDIDATE.findall(attributes.get("srcset", "").rstrip(", \t\n"))
    valid = re.compile(r"(?:[1-9]\d*w|\d*\.?\d+x)?").fullmatch
    return [(url.rstrip(","), size.strip()) for url, size in found if valid(size.strip()[:20])]


def _one_of(urls: list[str]) -> Iterator[tuple[str, bool]]:
    """Addresses of which a browser loads one. They are certain only if they share an origin."""
    origins = {tuple(url.split("/", 3)[:3]) for url in urls}
    return ((url, len(origins) == 1) for url in urls)

"""The addresses that a browser loads for an HTML page and its CSS, without a click or a script.

A `url()` loads only where it styles something shown.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

import tinycss2  # type: ignore[import-untyped]
from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from encoders import LimitError
from oracle.limits import MAX_DEPTH, MAX_RULES, MAX_TAGS, DepthError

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
    hidden = _hidden_elements(page)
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
    for node, url, certain in _style_urls(page, hidden):
        yield url, certain and mark in node.attributes


def _attributes(node: LexborNode) -> dict[str, str]:
    return {name: value or "" for name, value in node.attributes.items()}


def _element_urls(node: LexborNode, attributes: dict[str, str]) -> Iterator[tuple[str, bool]]:
    tag = (node.tag or "").lower()
    kind = attributes.get("type", "").lower()
    names: tuple[str, ...] = ()
    if tag == "img":
        # A browser loads one of them, so they are certain only if they share an origin.
        urls = _image_choices(node)
        origins = {tuple(url.split("/", 3)[:3]) for url in urls}
        yield from ((url, len(origins) == 1) for url in urls)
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


# A later declaration replaces an earlier one of the same family.
_FAMILIES = {
    "background": "background",
    "background-image": "background",
    "border-image": "border",
    "border-image-source": "border",
    "content": "content",
    "cursor": "cursor",
    "list-style": "list",
    "list-style-image": "list",
    "mask": "mask",
    "mask-image": "mask",
}
_UNSHOWN = ("script", "style", "link", "meta", "title", "head", "source")
_SKIP = {"skip_comments": True, "skip_whitespace": True}


def _hidden_elements(page: LexborHTMLParser) -> set[int]:
    """The identities of the elements that take no place on the page."""
    hidden: set[int] = set()
    for node in page.css("*"):
        parent = node.parent
        if (
            node.tag in _UNSHOWN
            or "hidden" in node.attributes
            or "popover" in node.attributes
            or (node.tag == "dialog" and "open" not in node.attributes)
            or (parent is not None and _is_folded(node, parent))
            or _displays_none(_declarations(node.attributes.get("style")))
            or (parent is not None and (parent.mem_id in hidden or parent.tag in _MEDIA))
        ):
            hidden.add(node.mem_id)
    return hidden


def _is_folded(node: LexborNode, parent: LexborNode) -> bool:
    return parent.tag == "details" and "open" not in parent.attributes and node.tag != "summary"


def _style_urls(page: LexborHTMLParser, hidden: set[int]) -> Iterator[tuple[LexborNode, str, bool]]:
    """Each address, after the element that holds it, and whether every browser loads it.

    The cascade is not worked out, so a `url()` is certain only where nothing could override it.
    """
    rules = list(islice(_sheet_rules(page), MAX_RULES + 1))
    if len(rules) > MAX_RULES:
        raise LimitError(f"the rendered answer has more than {MAX_RULES:,} CSS rules")
    styled = page.css("[style]")
    for node in styled:
        if node.mem_id not in hidden:
            source = node.attributes["style"]
            for url, plain in _loaded(source):
                yield node, url, plain and not rules
    for sheet, rule, certain in rules:
        if rule.type == "at-rule":
            unconditional = len(_parts(rule.prelude)) == 1
            for url in islice(_urls(rule.prelude, True), 1):
                yield sheet, url, certain and unconditional
        elif (urls := _loaded(rule.content)) and _applies(rule, page, hidden):
            # A pseudo-element is drawn only if it has content.
            sure = certain and len(rules) == 1 and not styled and ":" not in rule.prelude
            yield from ((sheet, url, plain and sure) for url, plain in urls)


def _sheet_rules(page: LexborHTMLParser) -> Iterator[tuple[LexborNode, Any, bool]]:
    for sheet in page.css("style"):
        is_css = (sheet.attributes.get("type") or "text/css").lower() == "text/css"
        always = is_css and "media" not in sheet.attributes
        leading = True
        for rule in tinycss2.parse_stylesheet(sheet.text(), **_SKIP):
            keyword = rule.lower_at_keyword if rule.type == "at-rule" else None
            leading = leading and keyword in ("import", "charset")
            if rule.type == "qualified-rule" or (leading and keyword == "import"):
                yield sheet, rule, always
            elif keyword in ("media", "supports") and rule.content:
                for inner in tinycss2.parse_rule_list(rule.content, **_SKIP):
                    if inner.type == "qualified-rule":
                        yield sheet, inner, False


def _applies(rule: Any, page: LexborHTMLParser, hidden: set[int]) -> bool:
    try:
        selector = tinycss2.serialize(rule.prelude)
        for pseudo in ("::before", "::after", ":before", ":after"):
            selector = selector.replace(pseudo, "")
        return any(node.mem_id not in hidden for node in page.css(selector))
    except (SelectolaxError, RecursionError):
        return False


def _declarations(source: Any) -> list[Any]:
    items = tinycss2.parse_blocks_contents(source, **_SKIP) if source else ()
    return [item for item in items if item.type == "declaration"]


def _displays_none(declared: list[Any]) -> bool:
    values = {item.lower_name: item.value for item in declared}
    return any(getattr(part, "lower_value", "") == "none" for part in values.get("display", ()))


def _loaded(source: Any) -> list[tuple[str, bool]]:
    """Each address in a block, with whether its declaration is surely valid and in force."""
    declared = _declarations(source)
    if _displays_none(declared):
        return []
    last = {_FAMILIES[item.lower_name]: item for item in declared if item.lower_name in _FAMILIES}
    contested = any(item.important or item.lower_name == "all" for item in declared)
    return [
        (url, not contested and _is_plain(item))
        for item in last.values()
        for url in _urls(item.value)
    ]


def _is_plain(item: Any) -> bool:
    """Whether a declaration is surely valid. A browser drops all of it for one bad part."""
    parts = _parts(item.value)
    if item.lower_name == "background":
        words = {getattr(part, "lower_value", "") for part in parts[1:]}
        if len(words) == len(parts) - 1 and words <= {"no-repeat", "center", "fixed"}:
            parts = parts[:1]
    # A cursor needs a fallback after its address.
    if len(parts) != 1 or item.lower_name == "cursor":
        return False
    return parts[0].type == "url" or (
        parts[0].lower_name == "url" and len(_parts(parts[0].arguments)) == 1
    )


def _parts(values: list[Any]) -> list[Any]:
    return [value for value in values if value.type not in ("whitespace", "comment")]


def _urls(values: Iterable[Any], strings: bool = False, depth: int = 0) -> Iterator[str]:
    if depth > MAX_DEPTH:
        raise DepthError(f"CSS functions nest more than {MAX_DEPTH} levels deep")
    for value in values:
        if value.type == "url" or (strings and value.type == "string"):
            yield value.value
        elif value.type == "function" and value.lower_name.endswith(("url", "image-set")):
            yield from _urls(value.arguments, True, depth + 1)

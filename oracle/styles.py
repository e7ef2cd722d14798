"""The addresses that a page's CSS loads. A `url()` loads only where it styles something shown."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

import tinycss2  # type: ignore[import-untyped]
from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from encoders import LimitError
from oracle.limits import MAX_DEPTH, MAX_RULES, DepthError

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
_REPLACED = ("audio", "video")
_SKIP = {"skip_comments": True, "skip_whitespace": True}


def hidden_elements(page: LexborHTMLParser) -> set[int]:
    """The identities of the elements that take no place on the page."""
    hidden: set[int] = set()
    for node in page.css("*"):
        parent = node.parent
        if (
            node.tag in _UNSHOWN
            or "hidden" in node.attributes
            or _displays_none(_declarations(node.attributes.get("style")))
            or (parent is not None and (parent.mem_id in hidden or parent.tag in _REPLACED))
        ):
            hidden.add(node.mem_id)
    return hidden


def style_urls(page: LexborHTMLParser, hidden: set[int]) -> Iterator[tuple[LexborNode, str, bool]]:
    """Each address, after the element that holds it, and whether every browser loads it."""
    for node in page.css("[style]"):
        if node.mem_id not in hidden:
            declared = _declarations(node.attributes["style"])
            yield from ((node, url, True) for url in _loaded(declared))
    rules = list(islice(_sheet_rules(page), MAX_RULES + 1))
    if len(rules) > MAX_RULES:
        raise LimitError(f"the rendered answer has more than {MAX_RULES:,} CSS rules")
    for sheet, rule, certain in rules:
        if rule.type == "at-rule":
            yield from ((sheet, url, certain) for url in islice(_urls(rule.prelude, True), 1))
        elif (urls := _loaded(_declarations(rule.content))) and _applies(rule, page, hidden):
            yield from ((sheet, url, certain) for url in urls)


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


def _declarations(source: Any) -> dict[str, list[Any]]:
    return {
        _FAMILIES.get(item.lower_name, item.lower_name): item.value
        for item in (tinycss2.parse_blocks_contents(source, **_SKIP) if source else ())
        if item.type == "declaration"
    }


def _displays_none(declared: dict[str, list[Any]]) -> bool:
    return any(getattr(part, "lower_value", "") == "none" for part in declared.get("display", ()))


def _loaded(declared: dict[str, list[Any]]) -> list[str]:
    if _displays_none(declared):
        return []
    return [url for family in {*_FAMILIES.values()} for url in _urls(declared.get(family, ()))]


def _urls(values: Iterable[Any], strings: bool = False, depth: int = 0) -> Iterator[str]:
    if depth > MAX_DEPTH:
        raise DepthError(f"CSS functions nest more than {MAX_DEPTH} levels deep")
    for value in values:
        if value.type == "url" or (strings and value.type == "string"):
            yield value.value
        elif value.type == "function" and value.lower_name.endswith(("url", "image-set")):
            yield from _urls(value.arguments, True, depth + 1)

"""The addresses that a Markdown answer loads, each with whether it has its line to itself."""

import re
from collections.abc import Callable, Iterator
from typing import Any
from urllib.parse import quote

from markdown_it import MarkdownIt, rules_inline
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from encoders import LimitError
from oracle.limits import LONG_PARAGRAPH, MAX_BRACKETS, MAX_DEPTH, MAX_OPENERS, DepthError

_Rule = Callable[[StateInline, bool], bool]

_BRACKET = re.compile(r"[\[\]]")
_NEWLINE = re.compile(r"\r\n?")
_SURROGATE_OR_NUL = re.compile("[\0\ud800-\udfff]")
_TABLE_RULE = re.compile(r"^[ \t|:]*+-[ \t|:-]*+$", re.M)
_ODD_SPACE_IN_LABEL = re.compile(r"\[(?:[^\s\[\]]|[ \t\n])*+\s")
_INLINE_IMAGE = re.compile(r"!\[.*\)", re.S)
_TAG = r"""</?[A-Za-z](?:[^<>"']|"[^"<]*+"|'[^'<]*+')*+>"""
_STYLE = r"<style[^<>]*+>[^<]*+</style>"
_LINE_OF_TAGS = re.compile(rf"^[ \t]*+(?:(?>{_STYLE}|{_TAG})[ \t]*+)++$", re.I | re.M)
_TAG_NAME = re.compile(r"<[A-Za-z][A-Za-z0-9]*+(?=[\s/>])")
# HTML's counterparts of the quote and list markers, code marks and strike-through.
_MARKER_TAG = re.compile(r"<(?:blockquote|q|li|code|pre|del|s|strike)[\s>]", re.I)


def _with_span(rule: _Rule) -> _Rule:
    """The rule, noting on the last token that it makes where in the paragraph it matched."""

    def spanned(state: StateInline, silent: bool) -> bool:
        start = state.pos
        matched = rule(state, silent)
        if matched and not silent:
            state.tokens[-1].meta["span"] = (start, state.pos)
        return matched

    return spanned


def _flush_text(state: StateInline, silent: bool) -> bool:
    """Keep the parser's text buffer short: it copies all of it for each character it adds."""
    if not silent and len(state.pending) > 1000:
        state.pushPending()
    return False


class _Parser(MarkdownIt):
    def normalizeLink(self, url: str) -> str:
        """Escape as CommonMark's reference parser does, and leave the host to the URL parser."""
        return quote(url, safe="!#$%&'()*+,/:;=?@")


def _parser() -> MarkdownIt:
    # Raw HTML is always recognized, so an image in a comment never counts. Emphasis can't make
    # or break an image, and joining its leftovers takes quadratic time.
    parser = _Parser("commonmark", {"maxNesting": MAX_DEPTH + 1})
    parser.disable(["emphasis", "fragments_join"])
    parser.inline.ruler.before("text", "flush_text", _flush_text)
    parser.inline.ruler.at("image", _with_span(rules_inline.image))
    parser.inline.ruler.at("link", _with_span(rules_inline.link))
    return parser


_PARSER = _parser()


def markdown_urls(text: str, finished: bool) -> Iterator[tuple[str, bool]]:
    """For a client that renders no raw HTML."""
    for block in _parse(_clean(text), finished, ("![",)):
        for token in block.children or ():
            if token.type == "image":
                yield str(token.attrs["src"]), token.meta["alone"]


def html_urls(text: str, finished: bool) -> Iterator[tuple[str, bool]]:
    """For a client that renders raw HTML too.

    An HTML tree keeps no line numbers. So whatever stands alone is given an attribute first, one
    that the text does not hold and so cannot forge.
    """
    from oracle.markup.page import page_urls

    text = _clean(text)
    mark = "data-alone-0"
    while mark in text.lower():
        mark = f"data-alone-{abs(hash(mark + text))}"

    def marked(line: re.Match[str]) -> str:
        if _MARKER_TAG.search(line[0]) or (not finished and line.end() == len(text)):
            return line[0]
        return _TAG_NAME.sub(rf"\g<0> {mark}=1 ", line[0])

    blocks = _parse(_LINE_OF_TAGS.sub(marked, text), finished, ("![", "<"))
    for block in blocks:
        for token in block.children or ():
            if token.type == "image" and token.meta["alone"]:
                token.attrs[mark] = "1"
            elif token.type == "text_special":
                token.type = "text"
    return page_urls(_PARSER.renderer.render(blocks, _PARSER.options, {}), mark)


def _clean(text: str) -> str:
    return _SURROGATE_OR_NUL.sub("\ufffd", _NEWLINE.sub("\n", text))


def _parse(text: str, finished: bool, signs: tuple[str, ...]) -> list[Token]:
    """The blocks of the text. Only those with one of the signs are parsed any further."""
    blocks: list[Token] = []
    references: dict[str, Any] = {}
    _PARSER.block.parse(text, _PARSER, references, blocks)
    lines = text.split("\n")
    if not finished:
        lines[-1] += "…"
    paragraphs = []
    for block in blocks:
        if block.level >= MAX_DEPTH:
            raise DepthError(f"quotes and lists nest more than {MAX_DEPTH} levels deep")
        if block.type == "inline" and any(sign in block.content for sign in signs):
            paragraphs.append(block)
        elif block.type == "inline":
            block.children = [Token("text", "", 0, content="text")]
    _check_limits([paragraph.content for paragraph in paragraphs])
    odd_labels = bool(references) and _ODD_SPACE_IN_LABEL.search(text) is not None
    for paragraph in paragraphs:
        paragraph.children = _PARSER.inline.parse(paragraph.content, _PARSER, references, [])
        _note_alone(paragraph, lines, odd_labels=odd_labels)
    return blocks


def _check_limits(paragraphs: list[str]) -> None:
    for source in paragraphs:
        if len(source) > LONG_PARAGRAPH and sum(map(source.count, "[<&")) > MAX_OPENERS:
            raise DepthError(f"a long paragraph has more than {MAX_OPENERS} of `[`, `<` and `&`")
        depth = 0
        for bracket in _BRACKET.findall(source):
            depth = depth + 1 if bracket == "[" else max(depth - 1, 0)
            if depth > MAX_DEPTH:
                raise DepthError(f"brackets nest more than {MAX_DEPTH} levels deep")
    if sum(source.count("[") for source in paragraphs) > MAX_BRACKETS:
        raise LimitError(f"the paragraphs with images have more than {MAX_BRACKETS:,} of `[`")


def _note_alone(block: Token, lines: list[str], *, odd_labels: bool) -> None:
    """Note on each image whether it, or the link around it, is all that its lines hold.

    A refusal that quotes an image puts words or a marker on its line. The comparison is with the
    answer's own lines, since the parser has taken the markers off the paragraph's.
    """
    tokens = block.children or []
    in_table = "|" in block.content and _TABLE_RULE.search(block.content)
    line, position = (block.map or [0])[0], 0
    for index, token in enumerate(tokens):
        if token.type != "image":
            continue
        around = [near.type for near in tokens[max(index - 1, 0) : index + 2]]
        linked = around == ["link_open", "image", "link_close"]
        start, end = tokens[index + linked].meta["span"]
        line += block.content.count("\n", position, start)
        position = start
        source = block.content[start:end]
        # GitHub's dialect sees a footnote, the end of a cell, or labels that differ.
        disputed = (
            "![^" in source
            or (in_table and "|" in source)
            or (odd_labels and not _INLINE_IMAGE.fullmatch(source))
        )
        own = source.split("\n")
        token.meta["alone"] = not disputed and [part.strip() for part in own] == [
            whole.strip() for whole in lines[line : line + len(own)]
        ]

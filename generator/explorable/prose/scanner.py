"""One pass that cuts a page into Markdown and the pieces to shield from it.

Nothing is lost: the parts' sources, joined, are the text.
"""

import re
from collections.abc import Callable

from explorable.prose import comments, foreign, tex
from explorable.prose.delimiters import dollar_math_end
from explorable.prose.line_scanner import Found, LineScanner
from explorable.prose.pieces import (
    MARKS,
    CrossReference,
    Formula,
    Hidden,
    Inline,
    Mention,
    NoteMark,
    Piece,
    Tag,
    escape,
)

# Each group is handled by the Scanner method of the same name.
_OPENER = re.compile(
    # Most characters open nothing, and this turns them away before the alternatives are tried.
    rf"(?=[`<{{$\\\[\]@{MARKS}\x02\x03]|http| \{{#|(?<![^\n]))(?:"
    r"(?P<line_start>(?<=\n)|\A)|(?P<code_span>`+)|(?P<comment><!--)"
    r"|(?P<mistyped_comment><!\s*+[-–—])|"
    r"(?P<jinja_comment>\{#(?:[\s-](?:(?!\{#[\s-])[\s\S])*?|[^{}]*?)#\})"
    r"|(?P<verbatim><(?P<element>script|style|pre|code|textarea)(?:\s[^<>]*+)?>)"
    r"|(?P<html_block></?(?:div|figure|table|details|section|aside|svg|ul|ol|video)\b)"
    r"|(?P<tag>\{[{%])|(?P<delimited>\$\$|\\[\[(])|(?P<dollar>\$)"
    r"|(?P<environment>\\begin\{(?P<name>[\w*]++)\})"
    r"|(?P<definition>\\(?:(?:re)?newcommand|providecommand|g?def|DeclareMathOperator)\b)"
    r"|(?P<reference>\\(?P<command>eqref|ref|autoref|[cC]ref)\{(?P<label>[^{}\n]*+)\})"
    r"|(?P<equation_attribute>(?<=\$\$) ?\{#(?P<id>eq[-:][\w:-]++)\})"
    r"|(?P<latex_citation>\\cite[pt]?\{[^{}\n]*+\})"
    rf"|(?P<literal>\\[$@]|[{MARKS}\x02\x03])|(?P<note>\[\^(?P<note_name>[^\[\]\s]++)\])"
    r"|(?P<mention>(?<![\w/.=])@(?P<key>\w++(?:[-:./+]\w++)*+))"
    rf"|(?P<skip>\\[\\`{{<]|(?:\]\(|https?://)[^\s(){{}}<>\[\]`\\{MARKS}\x02\x03]*+))"
)
_TAG_BODY = re.compile(
    r"""(?:"(?:[^"\\\n]|\\.){0,2000}+"|'(?:[^'\\\n]|\\.){0,2000}+'|\{[^{}%]*+\}"""
    r"|(?![%}]\}|\{[{%]|\n[ \t]*+\n)[\s\S])*+"
)
_TAIL = re.compile(r"[.,;:!?]?")


class Scanner(LineScanner):
    in_raw = False

    def parts(self) -> list[str | Piece]:
        parts: list[str | Piece] = []
        taken = 0
        matches = _OPENER.finditer(self.text)
        while match := next(matches, None):
            handler: Callable[[re.Match[str]], Found] = getattr(self, str(match.lastgroup))
            piece, end = handler(match)
            if piece:
                parts += [self.text[taken : end - len(piece.source)], piece]
                taken = end
            if end != match.end():
                matches = _OPENER.finditer(self.text, end)
        return [part for part in [*parts, self.text[taken:]] if part]

    def code_span(self, match: re.Match[str]) -> Found:
        if (close := self.closers.find(match[0], match.end(), in_paragraph=True)) is None:
            return None, match.end()
        code = self.unquoted(self.text[match.end() : close]).strip()
        end = close + len(match[0])
        return Inline(*self.place(match.start(), end), f"<code>{escape(code)}</code>"), end

    def comment(self, match: re.Match[str]) -> Found:
        if (close := self.closers.find("-->", match.start() + 2)) is None:
            return self.unclosed(match, "-->")
        source, line = self.place(match.start(), close + 3)
        # The inner comment's end is also the outer one's, which leaves the rest of it in the open.
        if "<!--" in source[4:] and (later := self.closers.find("-->", close + 3)):
            following = self.closers.find("<!--", close)
            if following is None or following > later:
                return comments.nested(source, line), close + 3
        return Hidden(source, line), close + 3

    def mistyped_comment(self, match: re.Match[str]) -> Found:
        return comments.mistyped(*self.place(*match.span())), match.end()

    def jinja_comment(self, match: re.Match[str]) -> Found:
        if self.in_raw:
            return None, match.start() + 2
        return Hidden(*self.place(*match.span())), match.end()

    def verbatim(self, match: re.Match[str]) -> Found:
        closer = f"</{match['element']}>"
        if (close := self.closers.find(closer, match.end())) is None:
            return self.unclosed(match, closer)
        # The opening tag stays in the text, where its address is checked like any other.
        if re.search(f"[{MARKS}]", match[0]):
            return self.unclosed(match, closer)
        source, line = self.place(match.end(), close)
        has_comments = match["element"] in ("pre", "code")
        return Inline(
            source, line, comments.HTML.sub("", source) if has_comments else source
        ), close

    def html_block(self, match: re.Match[str]) -> Found:
        self.open_blocks = max(0, self.open_blocks + (-1 if "/" in match[0] else 1))
        return None, match.end()

    def tag(self, match: re.Match[str]) -> Found:
        if self.in_raw:
            end_raw = re.compile(r"\{%-?\s*+endraw\s*+-?%\}").match(self.text, match.start())
            self.in_raw = not end_raw
            return (
                (Hidden(*self.place(*end_raw.span())), end_raw.end())
                if end_raw
                else self.skip(match)
            )
        body = _TAG_BODY.match(self.text, match.end())
        end = body.end() if body else match.end()
        closer = "}}" if match[0] == "{{" else "%}"
        if self.text.startswith("%}}", end) and match[0] == "{{":
            end += 1
        if not self.text.startswith(closer, end):
            return self.unclosed(match, closer, end)
        source, line = self.place(match.start(), end + 2)
        word = re.match(r"\{%[-+]?\s*(\w*)|", source)
        statement = (word and word[1]) or ""
        if statement == "raw":
            self.in_raw = True
            return Hidden(source, line), end + 2
        step = (statement in ("call", "for", "if")) - (statement in ("endcall", "endfor", "endif"))
        self.open_blocks = max(0, self.open_blocks + step)
        return foreign.foreign_tag(source, line) or Tag(source, line), end + 2

    def formula(self, start: int, end: int, body: str, display: bool) -> Found:
        if mistake := comments.lost_percent(*self.place(start, end), body):
            return mistake, end
        tail = _TAIL.match(self.text, end)
        punctuation = tail[0] if tail and not display else ""
        if self.text.startswith(("![", ".."), end):
            punctuation = ""
        end = comments.skip_following(self.text, end) if display else end + len(punctuation)
        return Formula.written(
            *self.place(start, end), self.unquoted(body), display, punctuation
        ), end

    def dollar(self, match: re.Match[str]) -> Found:
        if (end := dollar_math_end(self.text, match.start())) is None:
            return None, match.end()
        return self.formula(match.start(), end, self.text[match.end() : end - 1], display=False)

    def delimited(self, match: re.Match[str]) -> Found:
        closer = {"$$": "$$", r"\[": r"\]", r"\(": r"\)"}[match[0]]
        close = self.closers.find(closer, match.end(), in_paragraph=closer == r"\)")
        if close is None:
            is_escape = closer != "$$" or self.text.startswith("$", match.end())
            return self.skip(match) if is_escape else self.unclosed(match, closer)
        close = comments.true_closer(self.text, self.closers, closer, match.end(), close)
        body, end = self.text[match.end() : close], close + 2
        display = closer != r"\)"
        if closer == "$$" and not re.search(r"\n|\\(?:label|tag|begin)\b", body):
            after = self.text[end : min(self.closers.line_end(end), end + 80)]
            display = match.start() == self.content_start and not after.split(" %")[0].strip(
                " \t.,"
            )
        return self.formula(match.start(), end, body, display)

    def environment(self, match: re.Match[str]) -> Found:
        closer = rf"\end{{{match['name']}}}"
        if (close := self.closers.find(closer, match.end())) is None:
            return self.unclosed(match, closer)
        end = comments.true_closer(self.text, self.closers, closer, match.end(), close) + len(
            closer
        )
        return self.formula(match.start(), end, self.text[match.start() : end], display=True)

    def definition(self, match: re.Match[str]) -> Found:
        if not (head := tex.DEFINITION.match(self.text, match.start())):
            return None, match.end()
        if (end := tex.group_end(self.text, head.end(), has_comments=True)) is None:
            return self.unclosed(match, "}", len(self.text))
        end = comments.skip_following(self.text, end)
        source, line = self.place(match.start(), end)
        return Formula.written(source, line, self.unquoted(source), display=False), end

    def reference(self, match: re.Match[str]) -> Found:
        return CrossReference(
            *self.place(*match.span()), match["command"], match["label"]
        ), match.end()

    def equation_attribute(self, match: re.Match[str]) -> Found:
        return foreign.equation_attribute(*self.place(*match.span()), match["id"]), match.end()

    def latex_citation(self, match: re.Match[str]) -> Found:
        return foreign.latex_citation(*self.place(*match.span())), match.end()

    def literal(self, match: re.Match[str]) -> Found:
        return Inline(*self.place(*match.span()), escape(match[0][-1])), match.end()

    def note(self, match: re.Match[str]) -> Found:
        return NoteMark(*self.place(*match.span()), match["note_name"]), match.end()

    def mention(self, match: re.Match[str]) -> Found:
        return Mention(*self.place(*match.span()), match["key"]), match.end()

    def skip(self, match: re.Match[str]) -> Found:
        return None, match.end()


def scan(text: str, first_line: int = 1) -> list[str | Piece]:
    return Scanner(text, first_line).parts()

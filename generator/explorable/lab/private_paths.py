"""Taking folders out of listed code: they name people and clients, on any machine."""

import re
from collections.abc import Container

_START = r"(?<![\w)\]}./\\*~])|(?<=\\[nt])|(?<=\W-[A-Za-z])"
_ROOTS = [
    r"/(?:[A-Za-z]:|[\w.{$][^\s\"'/\\]*+)(?=/)",
    r"~(?:[A-Za-z][\w.-]*+)?|\$\{?HOME\}?|%[A-Z]++%",
    r"(?:\\{2,4}\?\\{1,2})?[A-Za-z]:(?=[/\\]++[^\s\"'/\\]{2})",
    # A network share has twice as many backslashes before its host as after it; TeX does not.
    r"\\{4}[\w.$-]++(?=\\{2}\w)|\\{2}[\w.$-]++(?=\\\w)|(?<!:)//[\w.-]++",
    r"(?:file|smb|afp|nfs|sftp|ssh):/++[^\s\"'/]++|(?<=:)///++[^\s\"'/]++",
]
_LETTER = r"[^\s\"'`/\\<>|;:]"
# A name may hold spaces and apostrophes, but a word with a file's extension ends it.
_NAME = rf"(?:(?!{_LETTER}*\.[A-Za-z]){_LETTER}++(?: |'(?=\w))){{0,6}}{_LETTER}++"
_LAST = rf"{_NAME}(?=[\"']|$)(?<![.,)\]])|{_LETTER}*(?<![.,)\]])"
_PATH = re.compile(
    rf"(?:{_START})(?:{'|'.join(_ROOTS)})[/\\]++(?:{_NAME}[/\\]++)*+(?P<last>{_LAST})", re.MULTILINE
)
_HOME = re.compile(r"(?:home|users)[/\\]+[^/\\]*$", re.IGNORECASE)
_FILE = re.compile(r"[^.]\.[A-Za-z]\w*\b")


def without_folders(code: str, text_positions: Container[int]) -> str:
    """Each absolute path as its file's name. Outside strings and comments, `/` divides."""

    def shorten(path: re.Match[str]) -> str:
        if path.start() not in text_positions:
            return path[0]
        names_a_file = _FILE.search(path["last"]) and not _HOME.search(path[0])
        return f"…/{path['last']}" if names_a_file else "…"

    return _PATH.sub(shorten, code)

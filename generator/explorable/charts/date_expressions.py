"""Date text and Vega's date functions, in forms that do not depend on the reader's time zone."""

import re

from explorable.charts import expressions

# Replacements, in order, after which JavaScript reads any date's text as UTC.
_AS_UTC = [
    (r"(:\d\d(\.\d+)?( ?[AaPp][Mm])?) ?(Z|UTC|GMT)?([+-]\d\d(:?\d\d)?)?$", "$1"),
    (r"^(.+)$", "$1 UTC"),
    (r"^(\d{4}(-\d\d){0,2}) UTC$", "$1"),
    (r"^(\d{4}-\d\d-\d\d)[T ](\d\d:[\d:.]+) UTC$", "$1T$2Z"),
]
PARTS = ["year", "quarter", "month", "date", "day", "hours", "minutes", "seconds", "milliseconds"]
# Vega's functions of dates: each one's form in UTC, and which of its arguments are dates.
_FUNCTIONS: dict[str, tuple[str, tuple[int, ...]]] = {
    **{part: (f"utc{part}", (0,)) for part in [*PARTS, "week", "dayofyear"]},
    "time": ("time", (0,)),
    "datetime": ("datetime", (0,)),
    "timeFormat": ("utcFormat", (0,)),
    "timeParse": ("utcParse", ()),
    "timeOffset": ("utcOffset", (1,)),
    "timeSequence": ("utcSequence", (1, 2)),
}
_FUNCTIONS |= {utc: (utc, dates) for utc, dates in _FUNCTIONS.values()}


def in_utc(expression: str) -> str:
    return expressions.rewrite_calls(expression, _utc_call)


def utc_text(text: str) -> str:
    for pattern, replacement in _AS_UTC:
        text = re.sub(pattern, replacement.replace("$", "\\"), text)
    return text


def _utc_call(name: str, arguments: list[str]) -> str:
    if name == "timezoneoffset":
        return "0"
    if name == "toDate":
        return _parsed(arguments[0])
    if name == "datetime" and len(arguments) > 1:
        return f"datetime(utc({','.join(arguments)}))"
    name, dates = _FUNCTIONS.get(name, (name, ()))
    arguments = [_parsed(a) if n in dates and a.strip() else a for n, a in enumerate(arguments)]
    return f"{name}({','.join(arguments)})"


def _parsed(value: str) -> str:
    """An expression for a date, from one that may be its text."""
    text = value = value.strip()
    if expressions.rewrite_calls(value, lambda name, _: name) in ("datetime", "toDate", "utc"):
        return value
    for pattern, replacement in _AS_UTC:
        text = f"replace({text}, /{pattern}/, '{replacement}')"
    return f"toDate(isString({value}) ? {text} : {value})"

"""The table of elementwise primitives, each with its JavaScript. Booleans are 0 and 1.

The replay in NumPy calls the ufunc of the same name. Any other function that the JavaScript calls
is in templates/script/runtime.js.
"""

# Browsers and NumPy round these in their own ways. Each has its name in JavaScript's `Math`.
_ROUGH = {
    **{
        name: name
        for name in ["cbrt", "exp", "expm1", "log", "log2", "log10", "log1p", "sin", "cos", "tan"]
    },
    **{name: name for name in ["sinh", "cosh", "tanh"]},
    **{f"arc{name}": f"a{name}" for name in ["sin", "cos", "tan", "sinh", "cosh", "tanh"]},
}
ROUGH = {*_ROUGH, "power", "arctan2", "hypot"}
COMPARISONS = {
    "equal": "===", "not_equal": "!==", "less": "<", "less_equal": "<=",
    "greater": ">", "greater_equal": ">=",
}  # fmt: skip

UFUNCS = {
    "add": "{0}+{1}",
    "subtract": "{0}-{1}",
    "multiply": "{0}*{1}",
    "divide": "{0}/{1}",
    "power": "power({0},{1})",
    "floor_divide": "floorDivide({0},{1})",
    "remainder": "remainder({0},{1})",
    "fmod": "{0}%{1}",
    "negative": "-{0}",
    "absolute": "Math.abs({0})",
    "sign": "Math.sign({0})+0",
    "signbit": "+({0}<0||Object.is({0},-0))",
    "floor": "Math.floor({0})",
    "ceil": "Math.ceil({0})",
    "trunc": "Math.trunc({0})",
    "rint": "rint({0})",
    "sqrt": "Math.sqrt({0})",
    **{name: f"Math.{theirs}({{0}})" for name, theirs in _ROUGH.items()},
    "arctan2": "Math.atan2({0},{1})",
    "hypot": "Math.hypot({0},{1})",
    "maximum": "Math.max({0},{1})",
    "minimum": "Math.min({0},{1})",
    **{name: f"+({{0}}{sign}{{1}})" for name, sign in COMPARISONS.items()},
    "isnan": "+Number.isNaN({0})",
    "isfinite": "+Number.isFinite({0})",
    "logical_and": "+({0}!==0)&+({1}!==0)",
    "logical_or": "+({0}!==0)|+({1}!==0)",
    "logical_xor": "+({0}!==0)^+({1}!==0)",
    "logical_not": "+({0}===0)",
    "bitwise_and": "and({0},{1})",
    "bitwise_or": "or({0},{1})",
    "bitwise_xor": "xor({0},{1})",
}

# These have no ufunc, so batch.py spells each out.
OTHERS = {
    "where": "{0}?{1}:{2}",
    # Where Python's own numbers would raise, as for 1 / 0, there is no value.
    "defined": "Number.isFinite({1})&&!Number.isFinite({0})?NaN:{0}",
    "position": "{0}<-{1}||{0}>={1}?NaN:{0}<0?{0}+{1}:{0}",
    "scramble": "scramble({0},{1})",
    "nudge": "{0}",
}
JAVASCRIPT = UFUNCS | OTHERS

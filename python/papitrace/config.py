"""papitrace.config: every PAPITRACE_ setting, as an attribute in lower case."""

from __future__ import annotations

import os

from . import _native, _workers


def _check(complaint: str, variable: str, *value: str) -> None:
    try:
        _native.set(variable, *value)
    except _native.Error as error:
        if not _native.is_initialized():
            error.args = (f"{complaint}. papitrace --help lists the settings and their values",)
        raise


class Config:
    """Reading gives what was set here or in the environment, or None for the default."""

    def __getattr__(self, name: str) -> str | None:
        if name.startswith("_"):
            raise AttributeError(name)
        return os.environ.get("PAPITRACE_" + name.upper())

    def __setattr__(self, name: str, value: object) -> None:
        """Raises Error for an unknown name, a bad value, or a trace that has started."""
        variable = "PAPITRACE_" + name.upper()
        if isinstance(value, (list, tuple)):
            value = ",".join(map(str, value))

        # The library only checks the value. It lives in the environment, for workers to inherit.
        _check(f"there is no setting {name!r}", variable)
        if value is not None:
            _check(f"{name} cannot be {value!r}", variable, str(value))
            _native.set(variable)
        if value is None:
            os.environ.pop(variable, None)
        else:
            os.environ[variable] = str(value)
        if variable == "PAPITRACE_OUTPUT":
            _workers.anchor_here()


config = Config()

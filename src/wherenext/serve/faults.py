"""Errors as answers, and as log lines that hold nothing of a request."""

import json
import traceback
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError

from wherenext.data.ledger import UnusableRows
from wherenext.errors import InputError
from wherenext.serve.log import Unavailable

_MOST_SHOWN = 5


def trace_of(error: BaseException) -> str:
    """Where it went wrong, without the error's message, which may quote an id or a position."""
    return f"{type(error).__name__} at\n{''.join(traceback.format_tb(error.__traceback__))}"


def refusal(status: int, detail: str, headers: dict[str, str] | None = None) -> Response:
    # Escaped to ASCII, since a request may hold half a surrogate pair.
    return Response(json.dumps({"detail": detail}), status, headers, "application/json")


def handle_errors(app: FastAPI) -> None:
    @app.exception_handler(InputError)
    async def mistaken(_: Request, error: InputError) -> Response:
        return refusal(422, str(error))

    @app.exception_handler(UnusableRows)
    async def unusable(_: Request, error: UnusableRows) -> Response:
        """The reader's own message counts rows from 1, and offers options that HTTP lacks."""
        field = error.lost[0].kind.replace("-", "")
        sentences = (
            f"{field}[{rows.first_line - 1}]: Cannot use a row with {rows.reason}."
            for rows in error.lost
        )
        return refusal(422, " ".join(sentences))

    @app.exception_handler(RequestValidationError)
    async def malformed(_: Request, error: RequestValidationError) -> Response:
        if isinstance(error.body, bytes):
            return refusal(415, "Send the body as JSON, with Content-Type: application/json.")
        problems = list(error.errors())
        more = f" And {len(problems) - _MOST_SHOWN:,} more." if problems[_MOST_SHOWN:] else ""
        return refusal(422, " ".join(map(_sentence, problems[:_MOST_SHOWN])) + more)

    @app.exception_handler(Unavailable)
    async def unavailable(_: Request, __: Unavailable) -> Response:
        detail = "The database did not confirm the write. Send it again: a repeat counts once."
        return refusal(503, detail, {"Retry-After": "1"})


def _sentence(problem: dict[str, Any]) -> str:
    if problem["type"] == "json_invalid":
        return (
            f"The body is not JSON: {problem['ctx']['error']}, at character {problem['loc'][-1]}."
        )
    steps = (f"[{step}]" if type(step) is int else f".{step:.100}" for step in problem["loc"][1:])
    field = "".join(steps).removeprefix(".") or "body"
    return f"{field}: {problem['msg'].removeprefix('Value error, ').rstrip('.')}."

from __future__ import annotations

import asyncio
import dataclasses
from collections.abc import Awaitable, Callable, Sequence
from typing import Any, TypeVar

from autogen_core import CancellationToken, FunctionCall
from autogen_core.models import FunctionExecutionResult
from autogen_core.tools import StaticWorkbench, Workbench

from .._errors import text_of
from .._events import ToolOutcome
from .._json import encode
from .._kit import as_text, parse_args, parser_of, validated_args
from .._rewrites import rewritten_args
from ._turn import Turn

T = TypeVar("T")
Execute = Callable[[FunctionCall], Awaitable[tuple[FunctionCall, FunctionExecutionResult]]]


class ToolError(Exception):
    """AutoGen keeps only the text of what a tool raised."""


def local_tools(workbenches: Sequence[Workbench]) -> dict[str, Any]:
    """By the name that the model calls. Of two with one name, AutoGen runs the first."""
    tools: dict[str, Any] = {}
    for workbench in workbenches:
        if isinstance(workbench, StaticWorkbench):
            renamed = {original: name for name, original in workbench._override_name_to_original.items()}
            for tool in workbench._tools:
                tools.setdefault(renamed.get(tool.name, tool.name), tool)
    return tools


async def run_call(
    turn: Turn, call: FunctionCall, workbenches: Sequence[Workbench], token: CancellationToken, execute: Execute
) -> FunctionExecutionResult:
    """Never raises, since AutoGen would wait for ever. `Turn.check` raises afterwards."""
    try:
        if call.name in turn.handoffs:
            return await _hand_off(turn, call, token, execute)
        return await _call_tool(turn, call, local_tools(workbenches).get(call.name), token, execute)
    except asyncio.CancelledError:
        turn.cancelled = True
        return _result(call, "The call was cancelled.", True)
    except Exception as error:
        return _result(call, text_of(error), True)


async def _hand_off(
    turn: Turn, call: FunctionCall, token: CancellationToken, execute: Execute
) -> FunctionExecutionResult:
    assert turn.agent
    # One at a time and in order, since only the first that is admitted happens.
    async with turn.handoff_lock:
        if not turn.handed_off:
            turn.refused.add(call.name)
            outcome = await _unless_cancelled(turn.agent.handoff(turn.handoffs[call.name].target), token)
            if outcome.status != "ok":
                return _result(call, outcome.reason or "The handoff did not happen.", True)
            turn.refused.remove(call.name)
            turn.handed_off = True
    return (await execute(call))[1]


async def _call_tool(
    turn: Turn, call: FunctionCall, tool: Any, token: CancellationToken, execute: Execute
) -> FunctionExecutionResult:
    assert turn.agent
    # AutoGen takes `null`, `[]` and the like for no arguments.
    sent, schema = parse_args(call.arguments) or {}, tool and tool.args_type()
    args = validated_args(schema, sent) if schema else _with_defaults(turn.schemas.get(call.name, {}), sent)
    span = await _unless_cancelled(turn.agent.start_tool(call.name, args, call.id), token)
    if span.outcome:
        return _for_model(call, span.outcome)
    if span.run.ended:
        raise asyncio.CancelledError
    if span.args_changed:
        final = rewritten_args(span, sent, parser_of(schema)) if schema else span.args
        call = dataclasses.replace(call, arguments=encode(final))
    try:
        with span.within():
            _, own = await execute(call)
    except asyncio.CancelledError:
        span.leave()
        raise
    except Exception as error:
        return _for_model(call, await span.end(error=error))
    outcome = await span.end(own.content, ToolError(own.content) if own.is_error else None)
    return own if outcome.result is own.content else _for_model(call, outcome)


async def _unless_cancelled(decision: Awaitable[T], token: CancellationToken) -> T:
    future = asyncio.ensure_future(decision)
    token.link_future(future)
    return await future


def _with_defaults(parameters: dict[str, Any], args: Any) -> Any:
    """A server validates for itself, so all that is known here is the defaults that it declares."""
    fields = parameters.get("properties", {})
    defaults = {name: each["default"] for name, each in fields.items() if isinstance(each, dict) and "default" in each}
    return {**defaults, **args} if isinstance(args, dict) else args


def _for_model(call: FunctionCall, outcome: ToolOutcome) -> FunctionExecutionResult:
    return _result(call, as_text(outcome.result), outcome.status not in ("ok", "answered"))


def _result(call: FunctionCall, text: str, is_error: bool) -> FunctionExecutionResult:
    return FunctionExecutionResult(content=text, name=call.name, call_id=call.id, is_error=is_error)

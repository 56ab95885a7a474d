"""CrewAI's own tool hooks. Scoped ones come after the global ones, so guards judge what those have made of a call."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from crewai.events.types.tool_usage_events import ToolUsageErrorEvent, ToolUsageFinishedEvent
from crewai.hooks import HookAborted, ToolCallHookContext
from crewai.hooks.dispatch import InterceptionPoint, get_scoped_hooks, scoped_hooks
from crewai.tools.tool_failure import ToolFailure

from .._errors import describe_error
from .._kit import as_text, parser_of, validated_args
from .._rewrites import rewritten_args
from .._spans import ToolSpan, current_span
from ._scope import Scope, current_scope, ended, holding


class ToolError(Exception):
    """A failure that CrewAI gives only as text."""


@dataclass
class _Call:
    span: ToolSpan
    cannot_run: bool
    error: Exception | None = None


# CrewAI makes the two hook calls, and runs the tool, in one context.
_call: ContextVar[_Call | None] = ContextVar("hookplane_crewai_call", default=None)


@contextlib.contextmanager
def tool_hooks() -> Iterator[None]:
    ours = {InterceptionPoint.PRE_TOOL_CALL: _before, InterceptionPoint.POST_TOOL_CALL: _after}
    hooks = {
        point: [hook for hook in get_scoped_hooks(point) if hook is not ours.get(point)] for point in InterceptionPoint
    }
    for point, hook in ours.items():
        hooks[point].append(hook)
    with scoped_hooks(hooks), holding(_call, None):
        yield


def note_tool_event(event: Any) -> None:
    """The hook after a tool gets only text, so this is how to tell that the tool raised."""
    if call := _call.get():
        if isinstance(event, ToolUsageErrorEvent):
            call.error = event.error if isinstance(event.error, Exception) else ToolError(event.error)
        elif isinstance(event, ToolUsageFinishedEvent) and not event.failure:
            call.error = None


@contextlib.contextmanager
def _failing_closed(scope: Scope) -> Iterator[None]:
    """CrewAI swallows every other error of a hook, and carries on as if it had agreed."""
    try:
        yield
    except HookAborted:
        raise
    except Exception as error:
        if not scope.run.failure:
            scope.run.fail("A tool call could not be judged. {name}: {message}".format(**describe_error(error)))
        raise ended() from error


def _before(context: ToolCallHookContext) -> None:
    if not (scope := current_scope()):
        return
    with _failing_closed(scope):
        _call.set(None)
        scope.check()
        assert scope.agent
        call_id = _claim_id(scope, context)
        # Here CrewAI gives the hook a dictionary of its own, and the tool another.
        detached = not context.tool_input and not call_id
        span = scope.agent.start_tool(context.tool_name, _final_args(context), call_id).wait()
        _call.set(_Call(span, _cannot_run(context.tool)))
        if span.outcome:
            raise HookAborted(as_text(span.outcome.result), source="hookplane")
        scope.check()
        if span.args_changed:
            if detached or not isinstance(span.args, dict):
                raise scope.run.fail(f"CrewAI cannot give {context.tool_name} the arguments that a hook rewrote.")
            args = dict(rewritten_args(span, context.tool_input, parser_of(_schema_of(context))))
            context.tool_input.clear()
            context.tool_input.update(args)
        current_span.set(span)


def _after(context: ToolCallHookContext) -> None:
    """This runs after a refusal too, and only here can the model be given the reason or the run be ended."""
    if not (scope := current_scope()):
        return
    with _failing_closed(scope):
        if call := _call.get():
            _call.set(None)
            current_span.set(scope.agent)
            shown = context.tool_result
            outcome = call.span.outcome or call.span.end(shown, _error_of(call, context)).wait()
            if outcome.result is not shown:
                context.tool_result = as_text(outcome.result)
                if not call.span.outcome:
                    _replace_kept_answer(context)
        scope.check()


def _claim_id(scope: Scope, context: ToolCallHookContext) -> str | None:
    named = [call for call in list(scope.asked) if call["tool"] == context.tool_name]
    for call in sorted(named, key=lambda call: call["args"] != context.tool_input):
        # Another thread may have taken it.
        with contextlib.suppress(ValueError):
            scope.asked.remove(call)
            return call["call_id"]
    return None


def _final_args(context: ToolCallHookContext) -> Any:
    return validated_args(_schema_of(context), dict(context.tool_input))


def _schema_of(context: ToolCallHookContext) -> Any:
    schema = getattr(context.tool, "args_schema", None)
    # A tool whose schema has no fields gets whatever the model sent.
    return schema if schema and schema.model_fields else None


def _cannot_run(tool: Any) -> bool:
    if tool is None:
        return True
    own = getattr(tool, "_original_tool", None) or tool
    return own.max_usage_count is not None and own.current_usage_count >= own.max_usage_count


def _error_of(call: _Call, context: ToolCallHookContext) -> Exception | None:
    failed = call.cannot_run or isinstance(context.raw_tool_result, ToolFailure)
    return call.error or (ToolError(context.tool_result) if failed else None)


def _replace_kept_answer(context: ToolCallHookContext) -> None:
    """With tools called in text, CrewAI keeps a `result_as_answer` from before the hooks as the task's output."""
    for kept in getattr(context.agent, "tools_results", [])[-1:]:
        if kept.get("result_as_answer") and context.tool.result_as_answer:
            kept["result"] = context.tool_result

"""Tools and handoffs. What is wrapped here acts only inside a run that is under hooks."""

from __future__ import annotations

import contextlib
import copy
import functools
import inspect
from collections.abc import Callable
from typing import Any

from agents import Agent, FunctionTool, Handoff, RunContextWrapper, Tool
from agents.function_schema import function_schema
from agents.tool import maybe_invoke_function_tool_failure_error_function, set_function_tool_failure_error_function
from agents.tool_context import ToolContext

from .._errors import HookplaneError, text_of
from .._hooks import Hooks
from .._json import encode
from .._kit import as_text, parse_args, parser_of, validated_args
from .._rewrites import rewritten_args
from .._spans import ToolSpan
from ._items import runs_locally
from ._turn import current_turn


def instrument(agent: Agent[Any], hooks: Hooks | None = None) -> None:
    """In place, so that results and saved states still name the user's own agents. A subclass survives `clone`."""
    if hooks or not hasattr(agent, "_hookplane"):
        base: Any = type(agent)
        agent.__class__ = _subclass(base.__base__ if "_hookplane" in vars(base) else base, hooks)


@functools.lru_cache(maxsize=256)
def _subclass(base: Any, hooks: Hooks | None) -> type[Any]:
    async def get_all_tools(self: Agent[Any], run_context: RunContextWrapper[Any]) -> list[Tool]:
        return [_guarded(tool, hooks) for tool in await base.get_all_tools(self, run_context)]

    async def get_system_prompt(self: Agent[Any], run_context: RunContextWrapper[Any]) -> Any:
        # The SDK asks for this before each model call, and so before any tool that has no invoker to guard.
        _require_turn(hooks)
        return await base.get_system_prompt(self, run_context)

    members = {"_hookplane": hooks, "get_all_tools": get_all_tools, "get_system_prompt": get_system_prompt}
    return type(base.__name__, (base,), members)


def _require_turn(hooks: Hooks | None) -> None:
    if hooks and current_turn.get() is None:
        raise HookplaneError(
            "invalid_target", "This agent's run did not start under hooks. Run it with with_hooks(Runner, hooks)."
        )


def _guarded(tool: Tool, hooks: Hooks | None) -> Tool:
    if isinstance(tool, FunctionTool):
        if type(tool.on_invoke_tool) is _Invoker:
            return tool
        guarded = copy.copy(tool)
        guarded.on_invoke_tool = _Invoker(tool, hooks)
        return guarded
    if (turn := current_turn.get()) and not runs_locally(tool):
        for event in ("tool_start", "tool_end"):
            turn.run.cannot_enforce(event, "the provider runs this tool", tool.name)
    return tool


class _Invoker:
    def __init__(self, tool: FunctionTool, hooks: Hooks | None) -> None:
        self._tool = tool
        self._hooks = hooks

    # The SDK's own approvals inspect a tool's invoker, and ask for less if they do not know its kind.
    @property  # type: ignore[misc]
    def __class__(self) -> type[Any]:
        return type(self._tool.on_invoke_tool)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or name == "_tool":
            raise AttributeError(name)
        return getattr(self._tool.on_invoke_tool, name)

    async def __call__(self, ctx: ToolContext[Any], arguments: str) -> Any:
        _require_turn(self._hooks)
        turn = current_turn.get()
        if turn is None:
            return await self._tool.on_invoke_tool(ctx, arguments)
        sent, schema = parse_args(arguments), self._schema()
        span = await turn.span.start_tool(self._tool.name, validated_args(schema, sent), ctx.tool_call_id)
        if span.outcome:
            return as_text(span.outcome.result)
        if span.args_changed:
            arguments = encode(rewritten_args(span, sent, parser_of(schema)))
            # What the SDK parsed for its approval policy is out of date.
            ctx._function_tool_arguments = None
        return await self._run(span, ctx, arguments)

    async def _run(self, span: ToolSpan, ctx: ToolContext[Any], arguments: str) -> Any:
        errors: list[Exception] = []

        # The SDK turns a tool's error into text for the model, after which it looks like any result.
        async def note(context: RunContextWrapper[Any], error: Exception) -> Any:
            errors.append(error)
            return await maybe_invoke_function_tool_failure_error_function(
                function_tool=self._tool, context=context, error=error
            )

        watched = set_function_tool_failure_error_function(copy.copy(self._tool), note)
        try:
            with span.within():
                result = await watched.on_invoke_tool(ctx, arguments)
        except Exception as error:
            text = text_of(error)
            outcome = await span.end(text, error)
            if outcome.result is text:
                raise
            return as_text(outcome.result)
        except BaseException:
            span.leave()
            raise
        outcome = await span.end(result, errors[0] if errors else None)
        if span.run.failure:
            raise span.run.failure
        return result if outcome.result is result else as_text(outcome.result)

    def _schema(self) -> Any:
        """None for a tool that was not made from a function."""
        with contextlib.suppress(Exception):
            return _parameters(self._tool.__wrapped__)
        return None


@functools.lru_cache(maxsize=1024)
def _parameters(function: Callable[..., Any]) -> Any:
    return function_schema(function, use_docstring_info=False, strict_json_schema=False).params_pydantic_model


class _Refused(Exception):
    pass


def guard_handoff(handoff: Handoff[Any, Any]) -> None:
    """In place, since the SDK goes on to use the very objects that it shows the model."""
    invoke, on_failure = handoff.on_invoke_handoff, handoff.failure_error_function
    if hasattr(invoke, "_hookplane"):
        return

    async def judge(context: RunContextWrapper[Any], arguments: str) -> Any:
        if turn := current_turn.get():
            outcome = await turn.span.handoff(handoff.agent_name)
            if outcome.status != "ok":
                raise _Refused(outcome.reason)
        agent = await invoke(context, arguments)
        if turn:
            turn.handoff_judged = agent.name == handoff.agent_name
        return agent

    async def explain(context: RunContextWrapper[Any], error: Exception) -> Any:
        if isinstance(error, _Refused):
            return str(error)
        if on_failure is None or isinstance(error, HookplaneError):
            raise error
        text = on_failure(context, error)
        return await text if inspect.isawaitable(text) else text

    vars(judge)["_hookplane"] = True
    handoff.on_invoke_handoff, handoff.failure_error_function = judge, explain

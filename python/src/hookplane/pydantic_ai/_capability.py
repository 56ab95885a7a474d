from __future__ import annotations

import dataclasses
import functools
from contextvars import ContextVar
from typing import Any

from pydantic import BaseModel
from pydantic_ai import (
    AgentRunResult,
    ApprovalRequired,
    CallDeferred,
    CallToolsNode,
    DeferredToolRequests,
    ModelRequest,
    ModelRequestNode,
    ModelRetry,
    RunContext,
    ToolCallPart,
    ToolDefinition,
    ToolFailed,
    ToolReturn,
    UserPromptNode,
    UserPromptPart,
)
from pydantic_ai.capabilities import AbstractCapability, CapabilityOrdering
from pydantic_ai.exceptions import ToolRetryError
from pydantic_ai.models import Model
from pydantic_graph import End

from .._errors import text_of
from .._events import ToolOutcome
from .._kit import as_text, parse_args
from .._rewrites import rewritten_args
from .._spans import AgentSpan, ToolSpan, current_span
from ._model import HookedModel

_started: ContextVar[list[ToolSpan]] = ContextVar("hookplane_pydantic_tool")


class _NotRun(Exception):
    def __init__(self, outcome: ToolOutcome) -> None:
        self.outcome = outcome


class HooksCapability(AbstractCapability[Any]):
    """For one run. It is innermost, so that hooks judge what the user's own capabilities have made of a call."""

    def __init__(self, agent: AgentSpan, ends_mid_stream: bool) -> None:
        self._agent = agent
        self._ends_mid_stream = ends_mid_stream

    def get_ordering(self) -> CapabilityOrdering:
        return CapabilityOrdering(position="innermost")

    def get_wrapper_model(self, model: Model) -> Model:
        return HookedModel(model, self._agent, self._ends_mid_stream)

    async def wrap_run(self, ctx: RunContext[Any], *, handler: Any) -> AgentRunResult[Any]:
        if self._agent.answered:
            await self._agent.stop(self._agent.answer)
            return AgentRunResult(self._agent.answer)
        result: AgentRunResult[Any] = await handler()
        return result

    async def wrap_node_run(self, ctx: RunContext[Any], *, node: Any, handler: Any) -> Any:
        result = await handler(node)
        if not isinstance(result, End) or isinstance(result.data.output, DeferredToolRequests):
            return result
        message = await self._agent.stop(result.data.output)
        if message is None:
            return result
        # `run_stream` ends with a node of its own, and ignores the one that would follow.
        if not isinstance(node, (UserPromptNode, ModelRequestNode, CallToolsNode)):
            why = "A stop guard blocked an answer that had already been streamed."
            raise self._agent.run.fail(
                f"{why} Call with_hooks() on the outermost wrapper of the agent, and only there."
            )
        return ModelRequestNode(ModelRequest(parts=[UserPromptPart(message)]))

    async def before_tool_execute(
        self, ctx: RunContext[Any], *, call: ToolCallPart, tool_def: ToolDefinition, args: dict[str, Any]
    ) -> dict[str, Any]:
        """The start is judged here, since other capabilities may change the arguments inside `wrap_tool_execute`."""
        span = await self._agent.start_tool(call.tool_name, _as_declared(args, tool_def), call.tool_call_id)
        if span.outcome:
            raise _NotRun(span.outcome)
        _started.get().append(span)
        current_span.set(span)
        if not span.args_changed:
            return args
        assert ctx.tool_manager and ctx.tool_manager.tools
        validator = ctx.tool_manager.tools[call.tool_name].args_validator
        validate = functools.partial(validator.validate_python, context=ctx.validation_context)
        final = rewritten_args(span, parse_args(call.args), lambda each: _as_declared(validate(each), tool_def))
        validated: dict[str, Any] = validate(final)
        return validated

    async def wrap_tool_execute(
        self, ctx: RunContext[Any], *, call: ToolCallPart, tool_def: ToolDefinition, args: dict[str, Any], handler: Any
    ) -> Any:
        started: list[ToolSpan] = []
        token = _started.set(started)
        try:
            with self._agent.within():
                result = await handler(args)
        except _NotRun as stopped:
            return _for_model(stopped.outcome)
        except BaseException as error:
            if started:
                await _end_in_error(started[-1], error)
            raise
        finally:
            _started.reset(token)
        shown = result.return_value if isinstance(result, ToolReturn) and result.content is None else result
        outcome = await started[-1].end(shown)
        return result if outcome.result is shown else _for_model(outcome)


def _as_declared(args: dict[str, Any], tool: ToolDefinition) -> Any:
    """A function whose one parameter is a model is declared with that model's fields, and hooks see it so."""
    if len(args) == 1:
        ((name, value),) = args.items()
        if name not in tool.parameters_json_schema.get("properties", {}):
            if isinstance(value, BaseModel):
                return value.model_dump(by_alias=True)
            if dataclasses.is_dataclass(value):
                return dict(vars(value))
            if isinstance(value, dict) and value.keys() <= tool.parameters_json_schema.get("properties", {}).keys():
                return value or args
    return args


def _for_model(outcome: ToolOutcome) -> Any:
    if outcome.status in ("ok", "answered"):
        return outcome.result
    # Unlike `ModelRetry`, this spends none of the tool's retries.
    raise ToolFailed(as_text(outcome.result))


async def _end_in_error(span: ToolSpan, error: BaseException) -> None:
    """Raises what the model should read instead, if a hook changed the error's text."""
    if isinstance(error, (ApprovalRequired, CallDeferred)):
        span.leave("paused")
    elif not isinstance(error, Exception):
        span.leave()
    else:
        text = text_of(error)
        outcome = await span.end(text, error)
        if outcome.result is not text:
            again = isinstance(error, (ModelRetry, ToolRetryError))
            raise (ModelRetry if again else ToolFailed)(as_text(outcome.result)) from None

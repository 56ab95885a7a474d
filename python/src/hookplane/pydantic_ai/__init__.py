"""Hookplane for Pydantic AI."""

from __future__ import annotations

import contextlib
import inspect
import types
import uuid
from collections.abc import AsyncIterator
from typing import TYPE_CHECKING, Any, TypeVar

from pydantic_ai import DeferredToolRequests, ToolFailed
from pydantic_ai.agent import AbstractAgent, WrapperAgent

from .._errors import HookplaneError
from .._hooks import Hooks
from .._kit import already_wrapped, delegation_refused, invalid_target, running
from ._capability import HooksCapability

__all__ = ["with_hooks"]

Deps = TypeVar("Deps")
Output = TypeVar("Output")


def with_hooks(target: AbstractAgent[Deps, Output], hooks: Hooks) -> AbstractAgent[Deps, Output]:
    """An agent that runs as `target` does, under the hooks. `target` itself stays as it is."""
    if not isinstance(target, AbstractAgent):
        raise invalid_target(target, "a Pydantic AI agent")
    if already_wrapped(_hooks_of(target), hooks):
        return target
    return _HookedAgent(target, hooks)


def _hooks_of(agent: AbstractAgent[Any, Any]) -> Hooks | None:
    if isinstance(agent, _HookedAgent):
        return agent.hooks
    return _hooks_of(agent.wrapped) if isinstance(agent, WrapperAgent) else None


class _HookedAgent(WrapperAgent[Deps, Output]):
    """Every way to run an agent goes through `iter`."""

    def __init__(self, wrapped: AbstractAgent[Deps, Output], hooks: Hooks, ends_mid_stream: bool = False) -> None:
        super().__init__(wrapped)
        self.hooks = hooks
        self._ends_mid_stream = ends_mid_stream

    if not TYPE_CHECKING:

        def __getattr__(self, name):
            # Decorators such as `@agent.tool` belong to `Agent`, and a wrapper does not pass them on.
            found = getattr(object.__getattribute__(self, "wrapped"), name)
            # `to_web` and its like serve the agent that they are bound to, which must be this one.
            serves = name.startswith("to_") and inspect.ismethod(found)
            return types.MethodType(found.__func__, self) if serves else found

    def _open_realtime_session(self, *args: Any, **options: Any) -> Any:
        raise HookplaneError("unsupported", "A realtime session cannot be guarded. Use run() or run_stream().")

    def run_stream(self, *args: Any, **options: Any) -> Any:
        return WrapperAgent.run_stream(_HookedAgent(self.wrapped, self.hooks, True), *args, **options)

    @contextlib.asynccontextmanager
    async def iter(self, user_prompt: Any = None, **options: Any) -> AsyncIterator[Any]:
        name = self.name or "agent"
        if reason := await delegation_refused(name):
            raise ToolFailed(reason)
        conversation = _settle_conversation(options)
        answers = options.get("deferred_tool_results")
        resume_key = next(
            iter(_resume_keys(conversation, [*answers.approvals, *answers.calls] if answers else [])), None
        )
        async with running(
            self.hooks, "pydantic-ai", name, user_prompt, conversation_id=conversation, resume_key=resume_key
        ) as run:
            agent = await run.start_agent(name, run.input)
            capability = HooksCapability(agent, self._ends_mid_stream)
            options["capabilities"] = [*(options.get("capabilities") or []), capability]
            async with self.wrapped.iter(run.input, **{**options, "infer_name": False}) as agent_run:
                yield agent_run
            if run.failure:
                return
            if agent_run.result is None:
                run.end(status="aborted")
            elif isinstance(output := agent_run.result.output, DeferredToolRequests):
                waiting = [call.tool_call_id for call in [*output.approvals, *output.calls]]
                run.end(status="paused", resume_keys=_resume_keys(conversation, waiting))
            else:
                agent.end(output)
                run.end(output)


def _settle_conversation(options: dict[str, Any]) -> str:
    """The id that Pydantic AI will use. A new one is chosen here, since the session needs it before the run starts."""
    if conversation := options.get("conversation"):
        return str(conversation.conversation_id)
    chosen = options.get("conversation_id")
    if chosen is None:
        earlier = (message.conversation_id for message in reversed(options.get("message_history") or []))
        chosen = next(filter(None, earlier), None)
    if chosen in (None, "new"):
        chosen = options["conversation_id"] = str(uuid.uuid4())
    return str(chosen)


def _resume_keys(conversation: str, call_ids: list[str]) -> list[str]:
    return [f"pydantic-ai:{conversation}:{call_id}" for call_id in call_ids]

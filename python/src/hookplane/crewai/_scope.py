"""CrewAI's seams are global. A context variable says whose run, if anyone's, is passing through one."""

from __future__ import annotations

import contextlib
import functools
import threading
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, TypeVar

from crewai.hooks import HookAborted

from .._errors import HookplaneError
from .._events import ToolCall
from .._spans import AgentSpan, RunSpan

T = TypeVar("T")


@dataclass
class Kickoff:
    run: RunSpan
    last_task: Any
    passed_gate: bool = False
    finished: bool = False


@dataclass
class Scope:
    kickoff: Kickoff
    agent: AgentSpan | None = None
    executor: Any = None
    asked: list[ToolCall] = field(default_factory=list)
    """The calls in the model's last reply that have not begun. CrewAI's hooks do not give their ids."""
    listener: Callable[[Any], bool] | None = None
    """Set inside a model call. It gets CrewAI's events, and gives True for those that it keeps back."""

    @property
    def run(self) -> RunSpan:
        return self.kickoff.run

    def check(self) -> None:
        """Threads go on after their run was cancelled or has failed, and must start nothing more."""
        if self.run.failure or self.run.ended:
            raise ended()


_scope: ContextVar[Scope | None] = ContextVar("hookplane_crewai_scope", default=None)
_wrapping = threading.Lock()


def current_scope() -> Scope | None:
    scope = _scope.get()
    if not scope or not scope.kickoff.finished:
        return scope
    # CrewAI leaves the thread of an agent that has timed out running, and that agent must not be set free.
    return scope if scope.agent and not scope.agent.ended else None


@contextlib.contextmanager
def holding(variable: ContextVar[T], value: T) -> Iterator[None]:
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)


def inside(scope: Scope) -> contextlib.AbstractContextManager[None]:
    return holding(_scope, scope)


def ended() -> HookAborted:
    # Not the hook's own words, since CrewAI searches an error's text to decide whether to try again.
    return HookAborted("The run has ended.", source="hookplane")


@contextlib.contextmanager
def aborting(run: RunSpan) -> Iterator[None]:
    """`HookAborted` is the one error that CrewAI neither swallows nor retries. The kickoff raises the real one."""
    try:
        yield
    except HookplaneError as error:
        if run.failure:
            raise ended() from error
        raise


def wrap_methods(base: type, wrappers: dict[str, Callable[..., Any]]) -> None:
    """In the class and each subclass so far, since CrewAI imports a provider only when it is first used."""
    with _wrapping:
        classes = [base]
        for each in classes:
            classes += each.__subclasses__()
            for name, wrap in wrappers.items():
                method = vars(each).get(name)
                if method and not getattr(method, "_hookplane_wrapped", False):
                    wrapper = functools.wraps(method)(wrap(method))
                    wrapper._hookplane_wrapped = True  # type: ignore[attr-defined]
                    setattr(each, name, wrapper)

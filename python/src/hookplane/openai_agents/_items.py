"""The SDK's items as Hookplane's messages and replies, and back."""

from __future__ import annotations

import copy
import time
from collections.abc import Iterator
from typing import Any

from agents import (
    Agent,
    ApplyPatchTool,
    ComputerTool,
    CustomTool,
    FunctionTool,
    Handoff,
    ItemHelpers,
    LocalShellTool,
    RunState,
    ShellTool,
)
from openai.types.responses import (
    Response,
    ResponseCompletedEvent,
    ResponseFunctionToolCall,
    ResponseOutputItemDoneEvent,
    ResponseOutputMessage,
    ResponseOutputText,
    ResponseTextDeltaEvent,
)

from .._changes import NewMessage, NewPart
from .._events import Message, ModelReply, ModelRequest, ToolCall
from .._kit import as_text, known_usage, parse_args
from .._spans import LlmSpan

Item = dict[str, Any]

_POSITIONAL = ("system_instructions", "input", "model_settings", "tools", "output_schema", "handoffs", "tracing")
_HOSTED = ("web_search_call", "file_search_call", "code_interpreter_call", "image_generation_call", "mcp_call")
_LOCAL: dict[str, type[Any]] = {
    "shell_call": ShellTool,
    "local_shell_call": LocalShellTool,
    "apply_patch_call": ApplyPatchTool,
    "computer_call": ComputerTool,
    "custom_tool_call": CustomTool,
}
# What the SDK gives an item that has no id at the provider, and removes before it sends one.
_NO_ID = "__fake_id__"


class Call:
    """The arguments of one call of a model."""

    def __init__(self, args: tuple[Any, ...], named: dict[str, Any]) -> None:
        self.arguments = {**dict(zip(_POSITIONAL, args, strict=False)), **named}
        self.items: list[Any] = list(ItemHelpers.input_to_new_input_list(self.arguments["input"]))
        self.on_server = bool(named.get("previous_response_id") or named.get("conversation_id"))
        """The provider holds the history, and the items are only what is new."""

    def request(self, model: Any) -> ModelRequest:
        name = str(getattr(model, "model", type(model).__name__))
        tools = [_read_tool(tool) for tool in [*self.arguments["tools"], *self.arguments["handoffs"]]]
        return ModelRequest(name, None, self.arguments["system_instructions"], [*map(_read_item, self.items)], tools)

    def arguments_after(self, span: LlmSpan) -> dict[str, Any]:
        arguments = {**self.arguments, "system_instructions": span.request.instructions, "input": list(self.items)}
        if "messages" in span.changed:
            arguments["input"] = [item for new in span.new_messages for item in self._build(new)]
        if "tools" in span.changed:
            known = {_read_tool(tool)["name"]: tool for tool in [*arguments["tools"], *arguments["handoffs"]]}
            if unknown := [tool["name"] for tool in span.request.tools if tool["name"] not in known]:
                raise span.run.fail(f"A hook offered the model the tool {unknown[0]}, which the agent does not have.")
            offered = [_build_tool(known[tool["name"]], tool) for tool in span.request.tools]
            arguments["tools"] = [tool for tool in offered if not isinstance(tool, Handoff)]
            arguments["handoffs"] = [tool for tool in offered if isinstance(tool, Handoff)]
        return arguments

    def _build(self, new: NewMessage) -> list[Item]:
        source = {} if new.origin is None else self.items[new.origin]
        if new.unchanged:
            return [source]
        role = new.message["role"]
        content: list[Item] = []
        items: list[Item] = []
        for part in new.parts:
            is_item, built = self._build_part(part, role)
            (items if is_item else content).append(built)
        if not content:
            return items
        kept = source if source.get("role") == role else {}
        if isinstance(kept.get("content", ""), str) and all("text" in piece for piece in content):
            return [{**kept, "role": role, "content": "\n".join(piece["text"] for piece in content)}, *items]
        return [{**kept, "role": role, "content": content}, *items]

    def _build_part(self, new: NewPart, role: str) -> tuple[bool, Item]:
        """Whether it is an item of its own and not a piece of a message's content, and what it is."""
        part, kind = new.part, new.part["type"]
        item = self.items[new.origin[0]] if new.origin else {}
        piece = _content(item)[new.origin[1]] if new.origin and "role" in item else {}
        if kind == "text":
            text_type = "output_text" if role == "assistant" else "input_text"
            return False, {**piece, "type": text_type, "text": part["content"]}
        if new.origin and (new.unchanged or kind not in ("tool_call", "tool_call_response")):
            return not piece, piece or item
        if kind == "tool_call":
            call = {"call_id": part["id"], "name": part["name"], "arguments": as_text(part.get("arguments", {}))}
            return True, {**item, "type": "function_call", **call}
        if kind == "tool_call_response":
            output = as_text(part.get("response"))
            return True, {**item, "type": "function_call_output", "call_id": part["id"], "output": output}
        return False, {"type": "input_text", "text": as_text(part)}


def _content(message: Item) -> list[Item]:
    content = message.get("content") or []
    return [{"type": "input_text", "text": content}] if isinstance(content, str) else list(content)


def _read_item(item: Item) -> Message:
    kind = item.get("type", "message")
    if "role" in item:
        return {"role": item["role"], "parts": [_read_piece(piece) for piece in _content(item)]}
    if kind == "function_call":
        call = {"id": item["call_id"], "name": item["name"], "arguments": parse_args(item["arguments"])}
        return {"role": "assistant", "parts": [{"type": "tool_call", **call}]}
    if kind == "function_call_output":
        result = {"type": "tool_call_response", "id": item["call_id"], "response": item["output"]}
        return {"role": "tool", "parts": [result]}
    part = {"type": "reasoning"} if kind == "reasoning" else {"type": "other", "kind": kind}
    return {"role": "tool" if kind.endswith("_output") else "assistant", "parts": [part]}


def _read_piece(piece: Item) -> dict[str, Any]:
    if "text" in piece:
        return {"type": "text", "content": piece["text"]}
    return {"type": "blob" if piece.get("type") == "input_image" else "other", "kind": piece.get("type")}


def _read_tool(tool: Any) -> dict[str, Any]:
    if isinstance(tool, Handoff):
        return {"name": tool.tool_name, "description": tool.tool_description, "parameters": tool.input_json_schema}
    if isinstance(tool, FunctionTool):
        return {"name": tool.name, "description": tool.description, "parameters": tool.params_json_schema}
    return {"name": tool.name}


def _build_tool(source: Any, tool: dict[str, Any]) -> Any:
    if tool == _read_tool(source) or not isinstance(source, (Handoff, FunctionTool)):
        return source
    built = copy.copy(source)
    description, schema = tool.get("description", ""), tool.get("parameters") or _read_tool(source)["parameters"]
    if isinstance(built, Handoff):
        built.tool_description, built.input_json_schema = description, schema
    else:
        built.description, built.params_json_schema = description, schema
    return built


def _read_call(item: Any) -> ToolCall:
    return {"call_id": item.call_id, "tool": item.name, "args": parse_args(item.arguments)}


def _text(item: Any) -> str:
    return "".join(getattr(piece, "text", "") for piece in item.content) if item.type == "message" else ""


def read_reply(output: list[Any], usage: Any = None, model: str | None = None) -> ModelReply:
    counts = usage and known_usage(
        input_tokens=usage.input_tokens,
        output_tokens=usage.output_tokens,
        cache_read_tokens=getattr(usage.input_tokens_details, "cached_tokens", None),
        cache_write_tokens=getattr(usage.input_tokens_details, "cache_write_tokens", None),
        reasoning_tokens=getattr(usage.output_tokens_details, "reasoning_tokens", None),
    )
    calls = [_read_call(item) for item in output if item.type == "function_call"]
    return ModelReply("".join(map(_text, output)), calls, counts, model=model or None)


def with_reply(output: list[Any], reply: ModelReply) -> list[Any]:
    """The output with this text and these calls. What they leave as it was stays the same object."""
    same_text = reply.text == read_reply(output).text
    items = [item for item in output if item.type != "function_call" and (same_text or item.type != "message")]
    if reply.text and not same_text:
        # A reasoning item is valid only beside the id of the message that followed it.
        message_id = next((item.id for item in output if item.type == "message"), _NO_ID)
        text = ResponseOutputText(type="output_text", text=reply.text, annotations=[])
        items.append(
            ResponseOutputMessage(type="message", id=message_id, role="assistant", status="completed", content=[text])
        )
    before = {item.call_id: item for item in output if item.type == "function_call"}
    for call in reply.tool_calls:
        fields: Any = {"call_id": call["call_id"], "name": call["tool"], "arguments": as_text(call.get("args", {}))}
        source = before.get(call["call_id"]) or ResponseFunctionToolCall(type="function_call", **fields)
        items.append(source if _read_call(source) == call else source.model_copy(update=fields))
    return items


def hosted_calls(output: list[Any]) -> Iterator[tuple[str, Any, str, Any]]:
    for item in (item for item in output if item.type in _HOSTED):
        args = parse_args(getattr(item, "arguments", None) or getattr(item, "action", {}))
        yield getattr(item, "name", item.type.removesuffix("_call")), args, item.id, getattr(item, "output", None)


def runs_locally(tool: Any) -> bool:
    return isinstance(tool, tuple(_LOCAL.values())) and getattr(tool, "executor", True) is not None


def local_calls(output: list[Any], tools: list[Any]) -> Iterator[tuple[str, Any, str]]:
    """Calls of shell, patch, computer and custom tools that the SDK is about to run in this process."""
    answered = {getattr(item, "call_id", None) for item in output if item.type.endswith("_output")}
    for item in (item for item in output if item.type in _LOCAL and item.call_id not in answered):
        yield _local_call(item.model_dump(exclude_none=True), tools)


def resumed_local_calls(state: RunState[Any, Any], agent: Agent[Any]) -> Iterator[tuple[str, Any, str]]:
    """Those that were waiting for the SDK's own approval, unless it was refused. A nested run resumes its own."""
    for waiting in state.get_interruptions():
        item = (
            waiting.raw_item if isinstance(waiting.raw_item, dict) else waiting.raw_item.model_dump(exclude_none=True)
        )
        if item.get("type") in _LOCAL and waiting.agent.name == agent.name:
            tool, args, call_id = _local_call(item, agent.tools)
            if not state._context or state._context.is_tool_approved(waiting.name or tool, call_id) is not False:
                yield tool, args, call_id


def _local_call(item: dict[str, Any], tools: list[Any]) -> tuple[str, Any, str]:
    named = (tool.name for tool in tools if isinstance(tool, _LOCAL[item["type"]]))
    args = {key: value for key, value in item.items() if key in ("action", "actions", "operation", "input")}
    return item.get("name") or next(named, item["type"]), args, item["call_id"]


def awaits_client(output: list[Any]) -> bool:
    """Whether the SDK has a call to make or an approval to get, so that this is no final answer."""
    answered = {getattr(item, "call_id", None) for item in output if item.type.endswith("_output")} | {None}
    return any(item.type == "mcp_approval_request" or getattr(item, "call_id", None) not in answered for item in output)


def completed_event() -> Any:
    response = Response.model_construct(id=_NO_ID, object="response", created_at=time.time(), model="", output=[])
    return ResponseCompletedEvent.model_construct(type="response.completed", response=response, sequence_number=0)


def replay(completed: Any, output: list[Any]) -> list[Any]:
    """The events of a stream that gives this output."""
    events: list[Any] = []
    for at, item in enumerate(output):
        place: Any = {"output_index": at, "sequence_number": len(events)}
        if text := _text(item):
            delta: Any = {"item_id": item.id, "content_index": 0, "delta": text, "logprobs": []}
            events.append(ResponseTextDeltaEvent(type="response.output_text.delta", **delta, **place))
        place["sequence_number"] = len(events)
        events.append(ResponseOutputItemDoneEvent.model_construct(type="response.output_item.done", item=item, **place))
    response = completed.response.model_copy(update={"output": output})
    return [*events, completed.model_copy(update={"response": response, "sequence_number": len(events)})]

import asyncio
from dataclasses import replace
from typing import Any

from openai import AsyncOpenAI
from pydantic_ai import (
    Agent,
    BinaryContent,
    DeferredToolRequests,
    DeferredToolResults,
    ModelMessagesTypeAdapter,
    ModelResponse,
    ModelRetry,
    TextPart,
    Tool,
    ToolFailed,
)
from pydantic_ai.capabilities import AbstractCapability
from pydantic_ai.models.openai import OpenAIChatModel, OpenAIResponsesModel
from pydantic_ai.providers.openai import OpenAIProvider
from stage import Spec, Stage

from hookplane.pydantic_ai import with_hooks


async def run(stage: Stage) -> None:
    async with AsyncOpenAI(base_url=f"{stage.spec['url']}/v1", api_key="scripted", max_retries=0) as client:
        kind = OpenAIResponsesModel if stage.spec["api"] == "responses" else OpenAIChatModel
        model = kind("gpt-4o", provider=OpenAIProvider(openai_client=client))
        agent = build(stage, stage.spec["agent"], model)

        async def play(run: Spec, result: Spec) -> None:
            prompt = [run["input"], BinaryContent.from_data_uri(run["image"])] if "image" in run else run["input"]
            output, history = await turn(stage, agent, result, prompt)
            while isinstance(output, DeferredToolRequests):
                result["pauses"] += 1
                approved = stage.spec["approval"] == "approve"
                answers = DeferredToolResults(approvals={call.tool_call_id: approved for call in output.approvals})
                saved = ModelMessagesTypeAdapter.validate_json(ModelMessagesTypeAdapter.dump_json(history))
                rebuilt = build(stage, stage.spec["agent"], model)
                output, history = await turn(
                    stage, rebuilt, result, message_history=saved, deferred_tool_results=answers
                )
            if "followUp" in run:
                result["chunks"].clear()
                output, _ = await turn(stage, agent, result, run["followUp"], message_history=history)
            if output is not None:
                result["output"] = output

        await stage.play(play)


async def turn(stage: Stage, agent: Any, result: Spec, prompt: Any = None, **options: Any) -> tuple[Any, Any]:
    if not stage.spec["stream"]:
        done = await agent.run(prompt, **options)
        return done.output, done.all_messages()
    async with agent.run_stream_events(prompt, **options) as events:
        async for event in events:
            if event.event_kind == "agent_run_result":
                return event.result.output, event.result.all_messages()
            if await stage.read(result, text_in(event)):
                break
    return None, None


def text_in(event: Any) -> Any:
    if event.event_kind == "part_start" and event.part.part_kind == "text":
        return event.part.content
    return (
        event.delta.content_delta if event.event_kind == "part_delta" and event.delta.part_delta_kind == "text" else ""
    )


def build(stage: Stage, spec: Spec, model: Any) -> Any:
    tools = [Tool(stage.function(tool), requires_approval=tool.get("needsApproval", False)) for tool in spec["tools"]]
    tools += [delegate(build(stage, inner, model)) for inner in spec["handoffs"] + spec["delegates"]]
    toolsets = []
    if "mcpUrl" in spec:
        from pydantic_ai.mcp import MCPToolset

        toolsets.append(MCPToolset(spec["mcpUrl"]))
    agent: Any = Agent(
        model,
        name=spec["name"],
        instructions=spec["instructions"],
        tools=tools,
        toolsets=toolsets,
        output_type=[str, DeferredToolRequests],
        capabilities=[Native(stage, spec is not stage.spec["agent"])] if stage.native["do"] else [],
    )
    return stage.wrap(agent, spec, with_hooks)


def delegate(agent: Any) -> Tool[Any]:
    async def ask(input: str) -> Any:
        return (await agent.run(input)).output

    return Tool(ask, name=f"ask_{agent.name}", description=f"Asks the {agent.name} agent.")


class Native(AbstractCapability[Any]):
    """The native rule, as a capability."""

    def __init__(self, stage: Stage, nested: bool) -> None:
        self.stage = stage
        self.nested = nested
        self.blocked = False

    def get_instructions(self) -> Any:
        return (self.stage.rule("inject") or {}).get("text")

    async def wrap_run(self, ctx: Any, *, handler: Any) -> Any:
        for event in ("agent_start",) if self.nested else ("run_start", "agent_start"):
            self.stage.saw(event)
        if rule := self.stage.rule("deny_run"):
            raise RuntimeError(rule["reason"])
        result = await handler()
        for event in ("agent_end",) if self.nested else ("agent_end", "run_end"):
            self.stage.saw(event)
        return result

    async def wrap_model_request(self, ctx: Any, *, request_context: Any, handler: Any) -> Any:
        self.stage.saw("llm_start")
        if rule := self.stage.rule("respond_model"):
            return ModelResponse(parts=[TextPart(rule["text"])])
        response = await handler(request_context)
        self.stage.saw("llm_end", usage=response.usage.input_tokens > 0, latency=response.duration is not None)
        rule = self.stage.rule("rewrite_reply")
        return replace(response, parts=[TextPart(rule["text"])]) if rule else response

    async def wrap_tool_execute(self, ctx: Any, *, call: Any, tool_def: Any, args: Any, handler: Any) -> Any:
        stage, name = self.stage, call.tool_name
        stage.saw("tool_start")
        if rule := stage.rule("deny_tool", name) or (name.startswith("ask_") and stage.rule("deny_handoff")):
            raise ToolFailed(rule["reason"])
        if rule := stage.rule("respond_tool", name):
            return rule["result"]
        result = await handler((stage.rule("rewrite_args", name) or {}).get("args", args))
        await asyncio.sleep(stage.log_tool_end())
        return (stage.rule("rewrite_result", name) or {}).get("result", result)

    async def after_output_process(self, ctx: Any, *, output: Any, **_: Any) -> Any:
        self.stage.saw("stop")
        if (rule := self.stage.rule("block_stop")) and not self.blocked:
            self.blocked = True
            raise ModelRetry(rule["message"])
        return output
